"""Builds git repositories with pull requests in their history."""

import os
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

# One day for all tests, so that they share locks and built environments.
DAY = "2025-01-15"
PYPROJECT = """\
[build-system]
requires = ["flit_core>=3.4,<4"]
build-backend = "flit_core.buildapi"

[project]
name = "calc"
version = "1.0"
description = "Sums"

[dependency-groups]
test = ["pytest"]
"""


class Repo:
    """In `files`, text or bytes is content, a Path is a link's target, and None deletes."""

    def __init__(self, path, files=None, day=DAY):
        self.path = Path(path)
        self.path.mkdir(parents=True)
        self.clock = datetime.fromisoformat(f"{day}T01:00:00+00:00")
        self.git("init", "--quiet", "--initial-branch=main")
        if files:
            self.commit("Start", files)

    def __str__(self):
        return str(self.path)

    def git(self, *arguments, **variables):
        self.clock += timedelta(seconds=1)
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@localhost"}
            env[f"GIT_{role}_DATE"] = self.clock.isoformat()
        done = subprocess.run(["git", *arguments], cwd=self.path, env=env | variables, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, files):
        for name, content in sorted(files.items(), key=lambda item: item[1] is not None):
            path = self.path / name
            path.unlink(missing_ok=True)
            if content is None:
                for folder in path.parents:
                    if any(folder.iterdir()):
                        break
                    folder.rmdir()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                path.symlink_to(content)
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, message, files, **variables):
        self.write(files)
        self.git("add", "--all", "--force")
        self.git("commit", "--quiet", "--allow-empty", "--message", message, **variables)
        return self.git("rev-parse", "HEAD").decode().strip()

    def squash(self, number, files, title="Make the sums come out right"):
        return self.commit(f"{title} (#{number})", files)

    def merge(self, number, files, title="Make the sums come out right"):
        self.git("checkout", "--quiet", "-b", f"pr-{number}")
        self.commit(title, files)
        self.git("checkout", "--quiet", "-")
        return self.merge_branch(number, f"pr-{number}", title)

    def merge_branch(self, number, branch, title="Make the sums come out right"):
        message = f"Merge pull request #{number} from fork/{branch}\n\n{title}"
        self.git("merge", "--quiet", "--no-ff", "--message", message, branch)
        return self.git("rev-parse", "HEAD").decode().strip()

    def patch(self, base, files):
        """The diff that these files would make on a commit. The repository stays as it is."""
        self.git("checkout", "--quiet", "--detach", base)
        self.commit("Scratch", files)
        patch = self.git("diff", "--binary", "HEAD^", "HEAD")
        self.git("checkout", "--quiet", "main")
        return patch

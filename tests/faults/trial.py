"""Runs that something disturbs, and their comparison with one that nothing did."""

import shutil
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import yaml
from mergemine.files import digest, read_folder
from mergemine.sandbox import cache_folder
from mergemine.usage import adopt_orphans
from support import PYPROJECT, Repo, mine
from support.command import MERGEMINE, environment

START = {"pyproject.toml": PYPROJECT, "src/calc/__init__.py": ""}
# In seconds. Nothing comes near it unless it hangs.
PATIENCE = 600


def fix(number, check="m.value"):
    test = f"def test_value():\n    from calc import m{number} as m\n    assert {check}\n"
    return {f"src/calc/m{number}.py": f"value = {number}\n", f"tests/test_{number}.py": test}


def calc(folder):
    """A task, and a PR that only its test runs can reject."""
    repo = Repo(folder / "calc", START)
    repo.squash(1, fix(1))
    repo.merge(2, fix(2) | {"tests/test_2.py": "def test_proves_nothing():\n    pass\n"})
    return repo


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def outcome(result):
    tasks = {task.name: digest(read_folder(task)) for task in result.folder.glob("results/tasks/*")}
    return tasks, {key: result.manifest[key] for key in ("tasks", "checksums", "funnel")}, result.reasons


class Trial:
    """Mines a repository undisturbed, and then again with a cache of its own, which a test may spoil."""

    def __init__(self, repo, **settings):
        self.settings = {"repos": str(repo), "sandbox": "local", **settings}
        self.undisturbed = mine(repo.path.parent / "undisturbed", **self.settings)
        self.cache, self.temporary = repo.path.parent / "cache", repo.path.parent / "tmp"
        self.temporary.mkdir()
        self.env = {"MERGEMINE_CACHE": str(self.cache), "TMPDIR": str(self.temporary)}
        # Toolchains take too long to install for each trial. They are only read.
        for pattern in ("conda/*", "system/*", "downloads/conda-index"):
            for layer in cache_folder().glob(pattern):
                if layer.suffix != ".partial":
                    link = self.cache / layer.relative_to(cache_folder())
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(layer)

    def prepare(self, folder, *, cold=False):
        """A cold run must resolve its lock and install its dependencies."""
        folder.mkdir(exist_ok=True)
        (folder / "config.yaml").write_text(yaml.safe_dump(self.settings))
        if cold:
            shutil.rmtree(self.cache / "dependencies", ignore_errors=True)
        else:
            shutil.copytree(self.undisturbed.folder / "envs/.resolved", folder / "envs/.resolved")
        return folder

    def start(self, folder, output=subprocess.DEVNULL):
        return subprocess.Popen(
            [MERGEMINE, "run", "--cores", "2"],
            cwd=folder,
            env=environment(**self.env),
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, folder, *arguments, status=0):
        settings = dict(self.settings)
        return mine(folder, settings.pop("repos"), *arguments, status=status, env=self.env, **settings)

    def finish(self, folder):
        """The same command must end as the undisturbed one did."""
        found, expected = outcome(self.run(folder)), outcome(self.undisturbed)
        assert found == expected, (found, expected)

    def check_nothing_is_left(self, folder):
        left = [
            *self.cache.glob("project/*"),
            *self.cache.glob("*/*.partial"),
            *self.cache.glob("containers/*/*"),
        ]
        # Snakemake leaves an empty folder there.
        left += self.temporary.glob("*/*")
        left += [*folder.glob("results/work/.publishing"), *folder.glob("results/work/*/clone.git/scratch/*")]
        assert not left, left


@contextmanager
def no_process_left(patience=30):
    """Whatever is started inside stays our descendant, even when its parent dies."""

    def alive():
        found = []
        for process in set(psutil.Process().children(recursive=True)) - earlier:
            with suppress(psutil.NoSuchProcess):
                if process.status() != psutil.STATUS_ZOMBIE:
                    found.append((process, process.cmdline()))
        return found

    earlier = set(psutil.Process().children(recursive=True))
    adopt_orphans(True)
    try:
        yield
        deadline = time.monotonic() + patience
        while left := alive():
            assert time.monotonic() < deadline, left
            time.sleep(0.1)
    finally:
        for process, _ in alive():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        adopt_orphans(False)

"""A repository with what a forge knows about it: its PRs, merged in each of the ways, and its issues."""

import subprocess
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime


def stamp(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass
class Commit:
    oid: str
    tree: str
    authored: int
    parents: list
    message: str


@dataclass
class Pull:
    number: int
    how: str
    # As the author pushed them, oldest first.
    commits: list
    # Where the branch stood before and after.
    base: str
    landing: str
    created: int
    merged: int
    title: str = "Make the sums come out right"
    body: str | None = None
    closes: list = field(default_factory=list)
    draft: bool = False
    branch: str = "main"
    squash: str | None = None
    updated: int = 0

    def __post_init__(self):
        self.updated = self.updated or self.merged


@dataclass
class Issue:
    """Each version is a time and a text, oldest first."""

    titles: list
    bodies: list
    confidential: bool = False


class Project:
    def __init__(self, repo):
        self.repo = repo
        self.pulls = {}
        self.issues = {}
        self.private = False

    @property
    def now(self):
        return int(self.repo.clock.timestamp())

    def file(self, number, title, body, **more):
        self.issues[number] = Issue([(self.now, title)], [(self.now, body)], **more)
        return self.issues[number]

    def land(self, number, how, *changes, into="main", **said):
        """`changes` holds each commit's files. No message names the PR, so only the forge knows it."""
        git = self.repo.git
        git("checkout", "--quiet", "-b", f"pr-{number}", into)
        for step, files in enumerate(changes):
            self.repo.commit(f"Step {step} of change {number}", files)
        commits, created = self.log(f"{into}..HEAD"), self.now
        git("checkout", "--quiet", into)
        if how != "fast-forward":
            self.repo.commit("Work on something else", {f"notes/{number}.txt": "Meanwhile.\n"})
        base, squash = self._head(), None
        if how in ("squash", "squash and merge"):
            git("merge", "--quiet", "--squash", f"pr-{number}")
            squash = self.repo.commit(f"All of change {number}", {})
        if how == "squash and merge":
            git("reset", "--quiet", "--hard", base)
        if how in ("merge", "squash and merge"):
            git("merge", "--quiet", "--no-ff", "--message", "Merge the branch", squash or f"pr-{number}")
        if how == "rebase":
            git("cherry-pick", *(commit.oid for commit in commits))
        if how == "fast-forward":
            git("merge", "--quiet", "--ff-only", f"pr-{number}")
        pull = Pull(number, how, commits, base, self._head(), created, self.now, branch=into, squash=squash)
        vars(pull).update(said)
        git("checkout", "--quiet", "main")
        git("branch", "--quiet", "-D", f"pr-{number}")
        self.pulls[number] = pull
        return pull

    def log(self, *revisions):
        log = self.repo.git("log", "-z", "--reverse", "--format=%H%n%T%n%at%n%P%n%B", *revisions).decode()
        rows = (row.split("\n", 4) for row in log.split("\0")[:-1])
        return [Commit(oid, tree, int(at), parents.split(), text) for oid, tree, at, parents, text in rows]

    def _head(self):
        return self.repo.git("rev-parse", "HEAD").decode().strip()

    def merged_by_update(self):
        return sorted(self.pulls.values(), key=lambda pull: (pull.updated, pull.number), reverse=True)


def fix(number):
    """Two commits: half of a fix, then the rest of it with a test."""
    return (
        {f"calc/f{number}.py": "def answer():\n    return 0\n"},
        {
            f"calc/f{number}.py": f"def answer():\n    return {number}\n",
            f"tests/test_f{number}.py": "def test_answer():\n"
            f"    from calc.f{number} import answer\n\n    assert answer() == {number}\n",
        },
    )


def busy(repo, count):
    """A PR an hour, each rebased from two commits and each closing an issue of its own."""
    project, stream = Project(repo), ""
    start = project.now
    for number in range(1, count + 1):
        for step, files in enumerate(fix(number)):
            message, time = f"Step {step} of change {number}", start + 3600 * number + step
            stream += f"commit refs/heads/main\nauthor T <t@localhost> {time - 600} +0000\n"
            stream += f"committer T <t@localhost> {time} +0000\ndata {len(message)}\n{message}\n"
            stream += "from refs/heads/main^0\n" * (number == 1 and not step)
            stream += "".join(f"M 100644 inline {p}\ndata {len(text)}\n{text}\n" for p, text in files.items())
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.path, input=stream.encode(), check=True)
    log = project.log("main")[-2 * count :]
    for number, copies in enumerate(zip(log[::2], log[1::2], strict=True), 1):
        time = copies[1].authored + 600
        originals = [replace(copy, oid=copy.oid[::-1]) for copy in copies]
        base, issue = copies[0].parents[0], count + number
        project.pulls[number] = Pull(
            number, "rebase", originals, base, copies[1].oid, time - 300, time, closes=[issue]
        )
        project.file(issue, f"There is no answer {number}", "It should exist.")
    return project

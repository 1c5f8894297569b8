"""Our readers of git's listings, on repositories whose content the generator knows."""

import io
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from mergemine.ecosystems.node.test_files import _is_shipped
from mergemine.errors import Rejection
from mergemine.history import archive
from mergemine.history.change import list_edits
from mergemine.history.git import ABSENT, Git, Tree
from mergemine.history.graph import Graph
from mergemine.publish.licences import find_licences
from mergemine.review.cases import corpus, places, wording
from mergemine.review.repo_tools import RepoTools
from parsers.seeded import names, saved, seeded, some, text
from support import Repo

PATHS = ["a.py", "b c.py", "é.py", 'q"\\.py', "d/ 12 e.py", "t\tb", "n\nl", "100", "c:d"]


def started(chance, folder, files):
    repo = Repo(folder / str(chance.random()))
    return repo, Git(repo.path / ".git"), repo.commit("Start", files)


@seeded(8)
def test_an_archive_is_refused_one_byte_over_the_limit(chance, tmp_path, monkeypatch):
    files = {path: chance.randbytes(chance.choice([0, 7, 12_345])) for path in some(chance, PATHS)}
    repo, git, first = started(chance, tmp_path, files | {"link": Path("a b")})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{first},module")
    repo.git("commit", "--quiet", "--message", "Add a submodule")
    size = sum(map(len, files.values())) + len("a b")
    monkeypatch.setattr(archive, "TREE_LIMIT", size)
    with tarfile.open(fileobj=io.BytesIO(archive.archive(Tree(git, "HEAD")))) as tar:
        assert {each.name: tar.extractfile(each).read() for each in tar if each.isfile()} == files
    monkeypatch.setattr(archive, "TREE_LIMIT", size - 1)
    with pytest.raises(Rejection):
        archive.archive(Tree(git, "HEAD"))


@seeded(8)
def test_the_edits_renames_and_counts_of_a_commit(chance, tmp_path):
    old = {path: f"{path!a} {chance.random()}\n" * 200 for path in PATHS}
    repo, git, base = started(chance, tmp_path, old)
    moved, grown, gone = chance.sample(PATHS, 3)
    count, message = chance.randint(1, 30), f"A{text(chance)}.\n\n{base}\n\n1 {text(chance)}."
    new = {moved: None, f"to/{moved}": old[moved], grown: old[grown] + "a\n" * count, gone: None, "z": "\0"}
    head = repo.commit(message, new)

    edits, nothing = list_edits(git, [(base, head), (head, head)])
    assert {e.path: e.new_mode == ABSENT for e in edits} == {p: data is None for p, data in new.items()}
    assert not nothing
    assert places._renames(Tree(git, base), Tree(git, head)) == {moved: f"to/{moved}"}
    commits = Graph(git, head).commits.values()
    assert [(c.oid, c.parents, c.message) for c in commits] == [(head, [base], message), (base, [], "Start")]

    case = {"messages": [message], "base": base, "head": head, "pr": count}
    entry = corpus._entry(case, {"repo": "a/b", "url": "https://a.test/a/1/pull/77"}, "", "go", git)
    assert (entry.lines_added, entry.lines_removed, entry.files_changed) == (count, 200, 4)
    assert entry.repo_size_kb == sum(len(data or "") for data in (old | new).values()) // 1024
    assert entry.pr_url == f"https://a.test/a/1/pull/{count}"


@seeded(8)
def test_licence_files_and_changelog_entries_among_their_look_alikes(chance, tmp_path):
    licences = some(chance, ["LICENSE", "LICENCE-MIT.md", "COPYING.LESSER", "NOTICE", "LICENSES/0BSD.txt"])
    others = ["license.py", "docs/LICENSE", "licenses.json", "README.md"]
    repo, git, base = started(chance, tmp_path, {path: path for path in licences + others})
    assert sorted(file.content.decode() for file in find_licences(git, [base])) == sorted(licences)

    every, forms = names(chance), ["- %s `a`", "* %s :func:`a`", "  %s {class}`a`:issue:`12`"]
    entries = "".join(chance.choice(forms) % name + "\n" for name in every)
    log = chance.choice(["CHANGES.rst", "docs/history.md", "changelog.d/1.txt", "NEWS"])
    new = {log: saved(chance, entries), "exchange.md": "No.", "changes.py": "no"}
    other = [SimpleNamespace(path=path) for path in new]
    change = SimpleNamespace(base=base, merged=repo.commit("Change", new), other=other)
    assert wording._changelog(change, git) == " ".join(f"{name} `a`" for name in every)


@seeded(10)
def test_searches_of_a_commit_name_the_files_and_lines_that_match(chance, tmp_path):
    user = chance.choice(["src/a b.js", "src/é.ts", "src/a.test.js", "README.md"])
    folder, number = chance.choice(["fixtures", "fixtures", "fixtures2"]), chance.randint(1, 20)
    line = chance.choice(['import a from "./%s/a"', "require('../%s')", "import('./%s.js')"]) % folder
    _, git, head = started(chance, tmp_path, {user: "// a\f\n" * (number - 1) + f"{line}\n// b\n"})
    is_shipped = folder == "fixtures" and user in ("src/a b.js", "src/é.ts")
    assert _is_shipped("fixtures", Tree(git, head)) == is_shipped
    tools = RepoTools(git, head)
    assert tools._search(folder, "") == f"{user}:{number}:{line}"
    assert tools.lines(user, number, 99) == f"{number}: {line}\n{number + 1}: // b"

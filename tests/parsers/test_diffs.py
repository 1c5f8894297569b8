"""Our readers of diffs, against git's own writing and applying."""

import subprocess

from mergemine.history.git import Git, Tree
from mergemine.review.agent.diff import read_diff, split
from mergemine.review.cases.hunks import Hunk, follow, hunks, lines_of, spliced
from mergemine.verifier.globs import Globs, literal
from mergemine.verifier.patches import line_hashes, readings
from parsers.seeded import damaged, saved, seeded, some
from support import Repo

PATHS = ["a.py", "b c.py", "é.py", 'q"\\.py', "d/ b/e.py"]
LINES = ["", "", "", "x = 1", "  é", "@@ -1 +1 @@", "diff --git a/x b/x", "-- ", "+", "\\ No newline"]


def change(chance, folder, lines=LINES, ends=("\n", "\n", "\n", "")):
    """A repository whose last commit edits some files."""

    def edited(old):
        return [
            new for line in old for new in chance.choice([[line]] * 6 + [[], [line, chance.choice(lines)]])
        ]

    old = {path: chance.choices(lines, k=20) for path in chance.sample(PATHS, 3)}
    new = {path: ["new", *edited(content)] for path, content in old.items()}
    before, after = ({p: "\n".join(c) + chance.choice(ends) for p, c in side.items()} for side in (old, new))
    repo = Repo(folder / str(chance.random()), before)
    repo.commit("Change", after)
    return repo, after


def diff(chance, repo):
    return repo.git(
        "-c", f"core.quotePath={chance.choice(['on', 'off'])}", "diff", "--binary", "HEAD^", "HEAD"
    )


@seeded(12)
def test_a_trimmed_patch_makes_the_same_change(chance, tmp_path):
    end = chance.choice(["\n", "\r\n"])
    last = chance.choice([f"z{end}{end * chance.randint(0, 4)}", "\0z"])
    repo = Repo(tmp_path / str(chance.random()), {"a": "a\n\n", "z": f"{end}old{end}{last}"})
    repo.commit("Change", {"a": "b\n\n", "z": f"{end}new{end}{last}"})
    patch, wanted = diff(chance, repo).decode(), repo.git("write-tree")
    forms = [patch.strip().encode(), patch.removesuffix("\n").encode()]
    if "\r" not in patch:
        forms += [f"{patch.strip()}\n".encode(), saved(chance, patch.strip()), saved(chance, patch)]
    for form in forms:
        repo.git("read-tree", "HEAD^")
        apply = ["git", "apply", "--cached", "--whitespace=nowarn"]
        assert any(not subprocess.run(apply, input=text, cwd=repo.path).returncode for text in readings(form))
        assert repo.git("write-tree") == wanted


@seeded(8)
def test_only_the_changed_lines_of_counted_files_are_hashed(chance, tmp_path):
    repo, after = change(chance, tmp_path, ["x = 1", "  é", "@@ -1 +1 @@", "-- a/x", "++ b/x", "+"])
    left_out, patch = some(chance, after), diff(chance, repo)
    rows = (row.split("\t") for row in repo.git("diff", "--numstat", "-z", "HEAD^").decode().split("\0")[:-1])
    changed = sum(int(added) + int(removed) for added, removed, path in rows if path not in left_out)
    assert len(line_hashes(patch, Globs(map(literal, left_out)))) == changed
    for _ in range(30):
        for reading in readings(damaged(chance, patch)):
            line_hashes(reading, Globs([]))


@seeded(8)
def test_a_reviewer_sees_each_line_with_its_number_at_the_head(chance, tmp_path):
    repo, after = change(chance, tmp_path)
    patch = diff(chance, repo)
    files = read_diff(patch)
    assert {file.path for file in files} == set(after)
    rows = [row for file in files for hunk in file.hunks for row in hunk]
    numbered = [(row.path, int(row.text[:5]), row.text[7:]) for row in rows if row.text[:5].strip().isdigit()]
    assert {path for path, _, _ in numbered} == set(after)
    assert all(after[path].split("\n")[number - 1] == line for path, number, line in numbered)
    assert [row for part in split(files) for row in part] == rows
    for _ in range(30):
        read_diff(damaged(chance, patch))


@seeded(8)
def test_hunks_rebuild_the_new_file_and_follow_each_line(chance, tmp_path):
    repo, after = change(chance, tmp_path)
    old, new = (Tree(Git(repo.path / ".git"), commit) for commit in ("HEAD^", "HEAD"))
    for path, content in after.items():
        changes, was, now = hunks(old, path, new), lines_of(old, path), lines_of(new, path)
        assert spliced(was, now, changes) == content.encode()
        for number, line in enumerate(was):
            assert isinstance(place := follow(number, changes), Hunk) or now[place] == line

"""What the scripts inside a sandbox read: uv's lock, git's account of a patch, bytecode and archives."""

import io
import json
import py_compile
import tarfile
import zipfile

from mergemine.ecosystems.python.locking import _PINNED
from mergemine.task.inside import leak_scan
from mergemine.verifier.globs import Globs, literal
from mergemine.verifier.inside.stage import submission
from parsers.seeded import names, seeded, some, text, version
from support.repo import Repo


@seeded(60)
def test_a_lock_keeps_pins_and_hashes_alone(chance):
    kept, lines = [], some(chance, ["--index-url https://a.test/simple", "--find-links a==1", ""])
    for name in names(chance):
        pin = (
            f"{name}{chance.choice(['', '-a', '.b_c'])}=={version(chance)}{chance.choice(['', 'rc1', '+a'])}"
        )
        own = [pin, *(f"    --hash=sha256:{chance.randbytes(32).hex()}" for _ in names(chance))]
        own = [f"{line} \\" for line in own[:-1]] + own[-1:]
        kept += own
        lines += [*own, *some(chance, ["    # via a==1", "# The following packages were excluded:", "# a"])]
    assert "".join(_PINNED.findall("\n".join([*lines, ""]))) == "\n".join([*kept, ""])


@seeded(12)
def test_a_patch_changes_its_paths_less_the_protected_ones_even_if_those_do_not_fit(
    chance, tmp_path, monkeypatch
):
    paths = [text(chance, "ab é*?[]!#\\") + name for name in names(chance, 8)]
    repo = Repo(tmp_path / str(chance.random()), dict.fromkeys(paths[1:], "old\n") | {"a": ""})
    base = repo.git("rev-parse", "HEAD").decode().strip()
    after = {path: "new\n" if path == paths[0] else chance.choice(["new\n", None]) for path in paths}
    patch = repo.git("diff", "--no-renames", base, repo.commit("Change", after))
    repo.git("reset", "--hard", base)
    protected = some(chance, paths)
    repo.commit("Hidden tests", dict.fromkeys(protected, "other\n"))
    monkeypatch.chdir(repo.path)
    monkeypatch.setitem(submission.GIT_ENV, "GIT_INDEX_FILE", f"{repo.path}.index")
    assert set(submission.apply([patch], Globs(map(literal, protected)))) == set(paths) - set(protected)
    for path, content in (after | dict.fromkeys(protected, "other\n")).items():
        assert ((repo.path / path).read_text() if (repo.path / path).exists() else None) == content


@seeded(30)
def test_bytecode_belongs_to_its_neighbour_until_that_changes(chance, tmp_path):
    source = tmp_path / f"{text(chance, 'abé_ ')}.py"
    source.write_text(f"a = {text(chance)!r}")
    stamp = py_compile.PycInvalidationMode.TIMESTAMP
    bytecode = py_compile.compile(source, optimize=chance.randint(0, 2), invalidation_mode=stamp)
    assert leak_scan.is_compiled_from_neighbour(bytecode)
    source.write_text(source.read_text() + "\n" * chance.randint(1, 600))
    assert not leak_scan.is_compiled_from_neighbour(bytecode)


def packed(ending, member, content):
    buffer = io.BytesIO()
    if ending in leak_scan.ZIPS:
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(member, content)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            entry = tarfile.TarInfo(member)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


@seeded(80)
def test_a_line_of_the_fix_counts_only_in_a_copy_of_its_file(chance, monkeypatch):
    package, stem = (f"{kind}{text(chance, 'abé_')}" for kind in "pm")
    line = f"return {text(chance)!r}"
    file = {
        "path": f"{chance.choice(['', 'src/', 'lib/'])}{package}/{stem}.py",
        "stem": stem,
        "old_lines": [],
    }
    job = json.dumps({"lines": [line], "literals": [], "files": [file]})
    monkeypatch.setattr(leak_scan, "read", lambda _: job)
    folder, holds = chance.choice([package, f"x{package}", f"{package}/a"]), chance.random() < 0.7
    name, content = f"a-1.0/{folder}/{stem}.py", (f"    {line}\r\n" if holds else "pass\n").encode()
    found = name
    if chance.random() < 0.6:
        ending = chance.choice(leak_scan.ZIPS + leak_scan.TARS)
        name, content, found = f"a{ending}", packed(ending, name, content), f"a{ending}/{name}"
    scan = leak_scan.Scan()
    scan.look(name, content, own=False)
    assert scan.finds == ([found] if holds and folder == package else [])

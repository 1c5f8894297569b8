import os
import time

from mergemine.sandbox.shared_files import LEAST_SIZE, share

BIG = b"x" * LEAST_SIZE


def test_only_files_that_are_alike_in_all_that_matters_are_shared(tmp_path):
    started = time.time() - 10
    for layer, last in (("a", b"1"), ("b", b"2")):
        (folder := tmp_path / layer).mkdir()
        for name in ("same", "mode", "dated"):
            (folder / name).write_bytes(BIG + name.encode())
        (folder / "content").write_bytes(BIG + last)
        (folder / "link").symlink_to("same")
    (tmp_path / "b/mode").chmod(0o755)
    os.utime(tmp_path / "b/dated", (1000, 1000))
    for layer in "ab":
        share(tmp_path / layer, tmp_path / "store", started)
    names = sorted(os.listdir(tmp_path / "b"))
    assert names == ["content", "dated", "link", "mode", "same"]
    assert [n for n in names if (tmp_path / "a" / n).samefile(tmp_path / "b" / n)] == ["link", "same"]
    assert (tmp_path / "b/link").is_symlink()
    assert (tmp_path / "b/content").read_bytes() == BIG + b"2"


def test_a_damaged_twin_spoils_no_later_layer(tmp_path):
    for layer in "ab":
        (tmp_path / layer).mkdir()
        (tmp_path / layer / "file").write_bytes(BIG)
    share(tmp_path / "a", tmp_path / "store", 0)
    (tmp_path / "a/file").write_bytes(b"")
    share(tmp_path / "b", tmp_path / "store", 0)
    assert (tmp_path / "b/file").read_bytes() == BIG

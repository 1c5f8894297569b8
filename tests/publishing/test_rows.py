"""`reproduce=<SWE-bench rows>`."""

import json
from datetime import UTC, datetime

import pyarrow
import pyarrow.parquet
import pytest
from mergemine.errors import BadInput
from mergemine.reproduce.lists import compare_lists
from mergemine.reproduce.rows import read_rows
from publishing.hub import Hub
from publishing.project import CALC, FIXED, P2P, TEST_ADD, TESTS, calc_repository
from publishing.steps import candidates, failures, numbers
from support import mine

ADD = "tests/test_calc.py::test_add"
STATEMENT = "Adding subtracts\r\nadd(1, 2) gives -1, and I expect 3. See https://github.com/acme/calc/pull/7"


@pytest.fixture(scope="module")
def clones(tmp_path_factory):
    return tmp_path_factory.mktemp("clones")


@pytest.fixture(scope="module")
def row(clones):
    repo = calc_repository(clones)
    # A base that no branch reaches.
    repo.git("checkout", "--quiet", "--detach", "v1.0")
    base = repo.commit("On a branch that is gone", {"calc/__init__.py": CALC + "# Old.\n"})
    fields = {
        "repo": "acme/calc",
        "base_commit": base,
        "patch": repo.patch(base, {"calc/__init__.py": FIXED + "# Old.\n"}).decode(),
        "test_patch": repo.patch(
            base, {"tests/test_calc.py": TESTS + TEST_ADD.split("\n\n\ndef")[0]}
        ).decode(),
        "problem_statement": STATEMENT,
        "created_at": "2025-01-10T00:00:00Z",
        "FAIL_TO_PASS": json.dumps([ADD]),
        "PASS_TO_PASS": json.dumps(sorted({test.split()[0] for test in P2P})),
    }
    return lambda pr, **changes: {"instance_id": f"acme__calc-{pr}", **fields, **changes}


def lines(rows):
    return "".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows)


def parquet(rows, path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    return path


@pytest.mark.slow
def test_rows_become_gated_tasks_beside_their_published_lists(row, clones, tmp_path):
    rows = [
        row(7),
        row(8, base_commit="main"),
        '{"instance_id": ',
        row(9, FAIL_TO_PASS=[ADD, "tests/test_calc.py::test_other"]),
        row(10, patch=row(10)["patch"].replace("a - b", "a * b")),
    ]
    (tmp_path / "rows.jsonl").write_text(lines(rows))
    settings = {"reproduce": str(tmp_path / "rows.jsonl"), "clones": str(clones)}
    result = mine(tmp_path / "run", **settings)
    assert result.lists(7) == ([ADD], P2P) and result.reasons == {10: "patch_does_not_apply"}
    found = {entry["pr"]: entry for entry in result.manifest["reproduction"]["tasks"]}
    assert {pr: entry["result"] for pr, entry in found.items()} == {
        7: "exact",
        9: "different",
        10: "not_derived",
    }
    assert found[7]["p2p"]["match"] == "exact"
    assert found[9]["f2p"]["missing"] == ["tests/test_calc.py::test_other"]
    assert "rows.jsonl, line 2, field `base_commit`" in result.output
    assert "rows.jsonl, line 3: it is not JSON" in result.output
    instruction = (result.tasks[7] / "instruction.md").read_text()
    assert "# Adding subtracts" in instruction and "pull/7" not in instruction

    # Another published list is compared without a test run.
    ran = (log := result.folder / "results/work/acme__calc/9/post.log").stat().st_mtime_ns
    (tmp_path / "rows.jsonl").write_text(lines([*rows[:3], row(9, FAIL_TO_PASS=[]), rows[4]]))
    assert "1 exact, 1 superset" in mine(result.folder, **settings).output and log.stat().st_mtime_ns == ran

    # Its commits are in no repository, and it can be reproduced all the same.
    again = mine(tmp_path / "again", reproduce=str(result.folder), prs=7)
    assert again.digests == {"acme__calc-7": result.digests["acme__calc-7"]}


def test_a_missing_commit_stops_no_other_row(row, clones, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.json").write_text(json.dumps([row(1, base_commit="a" * 40), row(2), row(2), row(3)]))
    index = candidates("rows.json", clones=[str(clones)], prs=[1, 2, 3, 99], limit=2)
    assert numbers(index) == [2]
    assert f"Commit {'a' * 40} is missing from acme/calc" in failures(index)[1]
    assert "(row 3): it repeats" in index["reproduction"]["malformed"][0]
    assert "names #99" in index["reproduction"]["malformed"][1]
    # It was opened before its base was made.
    assert (
        json.loads((tmp_path / "results/work/acme__calc/2/change.json").read_text())["merged_at"]
        > "2025-01-15"
    )


def test_a_patch_cannot_leave_the_tree(row, clones, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patch = "--- /dev/null\n+++ b/../x.py\n@@ -0,0 +1 @@\n+1\n"
    (tmp_path / "rows.json").write_text(json.dumps(row(1, patch=patch)))
    assert (
        candidates("rows.json", clones=[str(clones / "calc")])["rejected"][0]["reason"]
        == "patch_does_not_apply"
    )


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.jsonl", lambda rows: b"\xef\xbb\xbf" + lines(["", *rows, " "]).replace("\n", "\r\n").encode()),
        ("a.jsonl", lambda rows: lines(rows).encode("utf-16")),
        ("array.jsonl", lambda rows: json.dumps(rows).encode()),
        ("commas first.json", lambda rows: f"[{json.dumps(rows[0])}\n,{json.dumps(rows[1])}]".encode()),
        ("lines.json", lambda rows: lines(rows).encode()),
        ("A.JSON", lambda rows: json.dumps(rows, indent=2).encode("utf-8-sig")),
        ("by id.json", lambda rows: json.dumps({row["instance_id"]: row for row in rows}).encode()),
    ],
)
def test_files_as_people_save_them(row, tmp_path, name, write):
    (tmp_path / name).write_bytes(write([row(1), row(2)]))
    rows, malformed = read_rows([tmp_path / name])
    assert [(one.pr, one.FAIL_TO_PASS) for one in rows.values()] == [(1, [ADD]), (2, [ADD])] and not malformed


def test_parquet_with_columns_of_its_own_types(row, tmp_path):
    typed = {"FAIL_TO_PASS": [ADD], "created_at": datetime(2025, 1, 2, tzinfo=UTC)}
    rows, malformed = read_rows(
        [parquet([row(1, **typed), row(2, patch=None, **typed)], tmp_path / "a.parquet")]
    )
    assert [one.created_at.day for one in rows.values()] == [2]
    assert malformed[0].startswith("a.parquet, row 2, field `patch`")


@pytest.mark.parametrize(
    "change",
    [{"repo": "../x"}, {"repo": "-o/x"}, {"instance_id": "x"}, {"FAIL_TO_PASS": "[a"}, {"test_patch": " "}],
    ids=str,
)
def test_a_malformed_row_names_its_line_and_field(row, tmp_path, change):
    (tmp_path / "a.json").write_text(f"[\n{json.dumps(row(1))},\n\n{json.dumps(row(2, **change))}\n]")
    rows, malformed = read_rows([tmp_path / "a.json"])
    assert len(rows) == 1 and malformed[0].startswith(f"a.json, line 4 (row 2), field `{next(iter(change))}`")


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.json", "[\n{", "not valid JSON.*line 2"),
        ("a.jsonl", "", "no usable task"),
        ("a.parquet", "text", "not a readable Parquet"),
        ("a.csv", "", "must end in"),
        ("gone/a.jsonl", None, "There is no gone/a.jsonl"),
    ],
)
def test_a_file_that_holds_no_rows(tmp_path, monkeypatch, name, content, said):
    monkeypatch.chdir(tmp_path)
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(BadInput, match=said):
        candidates(name)


@pytest.mark.slow
def test_rows_on_the_hub(row, clones, tmp_path):
    shards = {"test-00000-of-00002": 1, "test-00001-of-00002": 2, "dev-00000-of-00001": 3, "latest-00000": 4}
    files = {
        f"data/{name}.parquet": parquet([row(pr)], tmp_path / "a").read_bytes() for name, pr in shards.items()
    }

    def listed(origin, status=0):
        settings = {"reproduce": origin, "clones": str(clones), "env": hub.env, "status": status}
        result = mine(tmp_path / "run", None, "candidates", **settings)
        return result.output if status else numbers(json.loads((result.folder / index).read_text()))

    index = "results/work/candidates.json"
    with Hub(tmp_path / "home") as hub:
        hub.datasets["acme/rows"] = {"private": False, "files": files}
        assert listed("acme/rows") == [1, 2]
        assert listed("acme/rows:dev") == [3]
        assert "refuses or lacks the dataset acme/none" in listed("acme/none", 2)


@pytest.mark.parametrize(
    ("ours", "published", "match"),
    [
        (["f::t[a b]", "f::t[a c]"], ["f::t[a"], "exact"),
        (["f::t[a b]", "f::t[a c]"], ["f::t[a b]"], "superset"),
        (["f::t[ab]"], ["f::t[a"], "different"),
        (["f::t[x::y]"], ["y]"], "different"),
        (["f.py::test_a", "f.py::test_b"], ["test_a"], "superset"),
        (["tests.views.tests.Case.test_a"], ["test_a (views.tests.Case)"], "exact"),
        (["src/ATest.java::org.ATest::adds"], ["org.ATest#adds"], "exact"),
        (["views.Case.test_a"], ["test_a (views.Other)"], "different"),
    ],
)
def test_published_ids_are_matched_as_consoles_spell_them(ours, published, match):
    assert compare_lists(ours, published, loosely=True)["match"] == match

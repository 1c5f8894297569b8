"""The settings, and config.yaml as people save it."""

import subprocess
from pathlib import Path

import pytest
import yaml
from mergemine.errors import BadInput
from mergemine.settings import Settings, load

DEFAULTS = Path(__file__).parents[2] / "config.yaml"
TEXT = """\
repos: [a/b]

since: 2024-01-31
recipes:
  a/b:
    install: |
      echo é
      true
limit: 5
"""


def test_config_yaml_lists_every_setting_with_its_default(tmp_path):
    # As git has it, since users keep their own settings there.
    staged = subprocess.run(
        ["git", "show", ":./config.yaml"], cwd=DEFAULTS.parent, capture_output=True
    ).stdout
    (path := tmp_path / "config.yaml").write_bytes(staged or DEFAULTS.read_bytes())
    assert set(yaml.safe_load(path.read_bytes())) == set(Settings.model_fields)
    assert load([path], {}) == load([], {})


def test_values_as_people_shorten_them(tmp_path):
    (path := tmp_path / "config.yaml").write_text(
        "llm: off\nrecipes:\n a/b:\n  tools: graphviz\n  toolchain:"
    )
    settings = load([path], {})
    assert (settings["llm"], settings["recipes"]) == (None, {"a/b": {"tools": ["graphviz"]}})
    with pytest.raises(BadInput, match="valid list"):
        load([], {"recipes": {"a/b": {"tools": "graphviz less"}}})


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        f"\n\n{TEXT}".rstrip().encode(),
        TEXT.replace("2024-01-31", '"2024-01-31"').encode(),
    ],
)
def test_a_file_as_people_save_it(tmp_path, saved):
    (tmp_path / "clean").write_bytes(TEXT.encode())
    (tmp_path / "saved").write_bytes(saved)
    assert load([tmp_path / "saved"], {}) == load([tmp_path / "clean"], {})


@pytest.mark.parametrize("typed", ["12,13", "12, 13", "#12 #13", [12, 13], ["12", "13"]])
def test_prs_as_people_type_them(typed):
    assert load([], {"prs": typed})["prs"] == [12, 13]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"limt": 3}, "Unknown setting `limt`. Did you mean `limit`"),
        ({"limit": 0}, "Bad value 0 for `limit`"),
        ({"prs": "twelve"}, "Bad value 'twelve' for `prs"),
        ({"since": "2024-02-01", "until": "2024-01-01"}, "is after until"),
        ({"sandbox": "none"}, "'auto', 'local' or 'docker'"),
        ({"recipes": {"a/b": {"tool": []}}}, "Did you mean `tools`"),
        ({"recipes": {"a/b": {"runner": "nose"}}}, "runner must be one of"),
        ({"base_image": "debian\nRUN true"}, "for `base_image`"),
    ],
)
def test_a_bad_setting_is_named(given, message):
    with pytest.raises(BadInput, match=message):
        load([], given)

"""The settings, and config.yaml as people save it."""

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


def test_config_yaml_lists_every_setting_with_its_default():
    assert set(yaml.safe_load(DEFAULTS.read_bytes())) == set(Settings.model_fields)
    assert load([DEFAULTS], {}) == load([], {})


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

"""Licences, and the names that leave the machine."""

import pytest
from mergemine import settings
from mergemine.errors import BadInput
from mergemine.history.git import Git
from mergemine.publish.card import card
from mergemine.publish.eval_script import harness_name
from mergemine.publish.licences import LicenceFile, find_licences
from publishing.project import MIT
from support import Repo

BSD = "Redistribution and use in source and binary forms ... if those in binary form must reproduce it."


@pytest.mark.parametrize(
    ("text", "spdx"),
    [
        (MIT + "vendor/ is under the Apache License, Version 2.0.", "MIT"),
        (BSD, "BSD-2-Clause"),
        (BSD + " Names may not be used to endorse or\n    promote products.", "BSD-3-Clause"),
        ("  Apache License\n  Version 2.0, January 2004", "Apache-2.0"),
        ("GNU LESSER GENERAL PUBLIC LICENSE Version 3 ... GNU General Public License, version 3", "LGPL-3.0"),
        (MIT + '"Commons Clause" License Condition', ""),
        ("All rights reserved.", ""),
    ],
)
def test_a_licence_is_named_by_its_wording(text, spdx):
    assert LicenceFile("LICENSE", text.encode()).spdx == spdx


def test_every_version_of_a_licence_is_kept(tmp_path):
    repo = Repo(tmp_path / "r")
    old = repo.commit("Start", {"LICENSE.rst": BSD, "license.py": "", "vendor/LICENSE": "Theirs."})
    new = repo.commit("Change", {"LICENSE.rst": MIT, "LICENSES/Other.txt": "Other."})
    found = find_licences(Git(repo.path / ".git"), [new, old])
    assert [(file.name[-11:], file.spdx) for file in found] == [
        ("LICENSE.rst", "MIT"),
        ("S-Other.txt", ""),
        ("LICENSE.rst", "BSD-2-Clause"),
    ]
    assert len({file.name for file in found}) == 3


def test_a_repositorys_name_stays_text_in_the_card():
    name = "a|<b>/[c](d)"
    task = {"repo": name, "merged_at": "2025-01-15", "language": "python", "instruction": {"source": "issue"}}
    manifest = {
        "mergemine": "1",
        "settings": {"base_image": "debian", "egress": "deny"},
        "funnel": {"prs": 1, "candidates": 1},
        "repos": [{"repo": name, "url": "javascript:x()", "head": "abc"}],
        "tasks": [task],
    }
    line = card("a/b", manifest, {name: []}, "", has_rows=False).decode().split("| --- |\n")[1].split("\n")[0]
    assert line.count("|") == 7 and not set("<[(") & set(line) and "No licence file" in line


def test_test_names_survive_the_harness():
    tests = ["a b", "é[a]", "a ", "a\\x20", "a\nb", "a\\nb", ">>>>> End Test Output"]
    names = list(map(harness_name, tests))
    assert names[:2] == tests[:2] and len(set(names)) == len(tests)
    assert all(name == name.strip() and name.isprintable() and ">>>>> " not in name for name in names)


@pytest.mark.parametrize(
    ("name", "value"),
    [("image_repository", "me/tasks"), ("image_repository", "r.example/a:1"), ("hub_dataset", "../x")],
)
def test_a_destination_must_be_named_in_full(name, value):
    with pytest.raises(BadInput, match=name):
        settings.load([], {name: value})

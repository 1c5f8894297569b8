"""Which Rust a PR gets, and where its crates come from."""

from unittest.mock import Mock

import pytest
from mergemine.bootstrap.subject import Subject
from mergemine.ecosystems.rust.units import merged_workspace
from mergemine.ecosystems.rust.versions import wanted
from mergemine.ecosystems.rust.workspace import Workspace
from mergemine.history.git import Git, Tree
from mergemine.sandbox.host import host_files
from support import Repo

PACKAGE = '[package]\nname = "a"\n'


@pytest.mark.parametrize(
    ("files", "day", "spec"),
    [
        ({}, "2016-01-01", "rust>=1.70,<1.71"),
        ({}, "2025-01-15", "rust>=1.70,<1.89"),
        ({"Cargo.toml": PACKAGE + 'rust-version = "1.90"'}, "2025-01-15", "rust>=1.70,<1.97"),
        ({"rust-toolchain.toml": '[toolchain]\r\nchannel = "1.81.0"'}, "2025-01-15", "rust=1.81"),
        ({"rust-toolchain": "1.40.0"}, "2020-01-01", "rust>=1.70,<1.71"),
        ({"rust-toolchain": "nightly-2024-01-01"}, "2024-01-15", "rust>=1.70,<1.80"),
    ],
)
def test_a_pin_wins_and_otherwise_the_date_decides(tmp_path, files, day, spec):
    repo = Repo(tmp_path / "repo", {"Cargo.toml": PACKAGE} | files)
    assert wanted(Workspace(Tree(Git(repo.path / ".git"), "HEAD"), ""), day) == spec


def test_installs_get_the_hosts_mirror(tmp_path, monkeypatch):
    config = (
        '[source.crates-io]\nreplace-with = "near"\n[source.near]\nregistry = "sparse+https://near.example/"'
    )
    (tmp_path / "config.toml").write_text(config)
    monkeypatch.setenv("CARGO_HOME", str(tmp_path))
    monkeypatch.delenv("CARGO_MIRROR", raising=False)
    assert b"export CARGO_MIRROR=sparse+https://near.example/\n" in host_files("/job")["host.sh"]


@pytest.mark.parametrize(
    ("source", "more", "is_kept"),
    [('branch = "b"', {}, False), ('rev = "1"', {}, True), ('branch = "b"', {"Cargo.lock": ""}, True)],
)
def test_a_new_git_patch_counts_only_where_it_is_pinned(tmp_path, source, more, is_kept):
    repo = Repo(tmp_path / "repo", {"Cargo.toml": PACKAGE} | more)
    patch = f'[patch.crates-io]\nb = {{ git = "https://forge.example/b", {source} }}\n'
    merged = repo.commit("Patch", {"Cargo.toml": PACKAGE + patch})
    change = Mock(base="HEAD^", merged=merged, tests=[], source=[Mock(path="src/lib.rs")])
    space = merged_workspace(Subject(Git(repo.path / ".git"), change, None, {}, False, 1))
    assert bool(space.manifests["Cargo.toml"]["patch"]["crates-io"]) == is_kept

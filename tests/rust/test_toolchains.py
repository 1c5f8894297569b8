"""Which Rust a PR gets, and where its crates come from."""

import pytest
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

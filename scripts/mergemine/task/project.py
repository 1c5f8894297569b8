"""The project layer: the base tree as a repository of one commit, with the project installed."""

import shlex
from pathlib import Path

from ..verifier.layout import HOME, JOB, REPO, USER


def project_files(base_archive: bytes, tag: str, install: str) -> dict[str, bytes]:
    setup = f"""\
mkdir -p {REPO}/.git/info && cd {REPO}
tar -xf {JOB}/base.tar
git init --quiet --initial-branch=main --template=
# Files are bytes: no conversion may come between the tree, a patch and the tests.
echo '* -text -filter -ident -working-tree-encoding !diff' >.git/info/attributes
echo '[core]
logAllRefUpdates = false
checkStat = minimal
trustCtime = false
[user]
name = {USER}
email = {USER}@localhost' >>.git/config
# One pack is smaller and quicker than a file per object.
git -c core.bigFileThreshold=1 -c core.compression=1 add --all --force
GIT_AUTHOR_DATE='@946684800 +0000' GIT_COMMITTER_DATE='@946684800 +0000' \\
  git -c maintenance.auto=false commit --quiet --allow-empty --message=Base
{f"git tag -- {shlex.quote(tag)}" if tag else ""}
bash -e {JOB}/install.sh
# What the install made is no part of the agent's change.
git ls-files -z --others --directory | sed -z 's/[][*?\\\\ ]/\\\\&/g; s|^|/|' |
  tr '\\0' '\\n' >.git/info/exclude
find /tmp /var/tmp {HOME} -mindepth 1 -uid $UID -delete 2>/dev/null || true
"""
    return {
        "base.tar": base_archive,
        "collect.py": (Path(__file__).parent / "inside/collect.py").read_bytes(),
        "install.sh": install.encode(),
        "setup.sh": setup.encode(),
    }

"""Makes a Node lock: from the repository's lock file, or else resolved by npm as of the PR's date."""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from ...bootstrap.lock import Lock
from ...bootstrap.recipe import Recipe
from ...sandbox.conda_solve import Packages
from ...sandbox.failures import BUILD_TIMEOUT, BuildFailure, require_success
from ...sandbox.parts import PACKAGE_CACHE
from ...verifier.launch import Launch
from ...verifier.layout import DEPENDENCIES, JOB, PYTHON, REPO, TOOLCHAIN
from ...verifier.runners.node import INSTALLED
from . import lock_files, skeleton, versions
from .manifests import SECTIONS, Json, Workspace, read_json, read_yaml, table
from .own_releases import withheld
from .recipes import RUNNERS, TOOLING, workspace

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject
    from ...bootstrap.workshop import Workshop

# In a recipe's `env`, it lets dependencies run their install scripts.
RUN_SCRIPTS = {"npm_config_ignore_scripts": "false"}
# Folders of links to the installed packages, laid out as in the work tree.
LINKS = f"{DEPENDENCIES}/links"
_BERRY = "@yarnpkg/cli-dist"
_VARIABLES = {
    "npm_config_update_notifier": "false",
    # Or pnpm would try to install before each script, and to fetch another version of itself.
    "pnpm_config_verify_deps_before_run": "false",
    "npm_config_verify_deps_before_run": "false",
    "npm_config_manage_package_manager_versions": "false",
}
_PRELUDE = f"""\
downloads=/tmp/downloads; if [ -d {PACKAGE_CACHE} ]; then downloads={PACKAGE_CACHE}; fi
export CI=true NODE_ENV=development npm_config_cache=$downloads/npm npm_config_nodedir={TOOLCHAIN}
export npm_config_logs_max=0 npm_config_loglevel=error npm_config_audit=false npm_config_fund=false
export npm_config_ignore_scripts=${{npm_config_ignore_scripts:-true}}
registry=$(npm config get registry)
"""
_INSTALL = {
    "npm": "npm ci || npm ci --legacy-peer-deps",
    "pnpm": """\
pnpm install --frozen-lockfile --registry="$registry" --store-dir="$downloads/pnpm" --reporter=append-only \\
  --ignore-pnpmfile --package-import-method=copy --config.ignore-scripts=$npm_config_ignore_scripts \\
  --config.engine-strict=false --config.strict-dep-builds=false --config.minimum-release-age=0 >&2""",
    "yarn": f"""\
sed -i "s|{lock_files.REGISTRY}|${{registry%/}}|" yarn.lock
export YARN_IGNORE_SCRIPTS=$npm_config_ignore_scripts
yarn install --frozen-lockfile --ignore-engines --non-interactive --no-progress \\
  --registry="$registry" --cache-folder="$downloads/yarn" --mutex="file:$downloads/yarn.lock" >&2""",
    # Its lock also describes the workspace, which we have cut down, so it cannot be immutable.
    _BERRY: """\
export YARN_NPM_REGISTRY_SERVER=${registry%/} YARN_NODE_LINKER=node-modules YARN_ENABLE_TELEMETRY=0
export YARN_GLOBAL_FOLDER=$downloads/berry YARN_ENABLE_GLOBAL_CACHE=1 YARN_ENABLE_IMMUTABLE_INSTALLS=0
export YARN_CHECKSUM_BEHAVIOR=update YARN_HTTPS_PROXY=$https_proxy YARN_HTTP_PROXY=$http_proxy
YARN_ENABLE_SCRIPTS=$([ $npm_config_ignore_scripts = true ] && echo 0 || echo 1) yarn install >&2""",
}
# A package's name may end in git or github, as in `simple-git@npm:3.0.0` and `passport-github: 1.0.0`.
_FOREIGN = re.compile(r"://|\bgit@(?!npm:|workspace:)[a-z]|github:\S|@exec:|type: git")
_RESOLVED = r'"resolved": "http[^"]*/-/[^"]*"'


def lock(subject: Subject, recipe: Recipe) -> Lock:
    toolchain = subject.workshop.conda([*recipe.toolchain, *recipe.tools], subject.date)
    major = versions.major_of([package["file"] for package in toolchain])
    if recipe.runner not in RUNNERS or major < versions.usable(0, subject.date, recipe.runner):
        needed = f"nodejs={versions.OLDEST} or later ({versions.OLDEST_FOR_ITS_RUNNER} for its own runner)"
        raise BuildFailure(
            "resolve", f"The recipe needs one of the runners {', '.join(RUNNERS)}, and {needed}."
        )
    packages = workspace(subject)
    wanted = dict(map(_name_and_range, recipe.dependencies))
    added = {
        name: spec or "*" for name, spec in wanted.items() if spec or name not in packages.declared(*SECTIONS)
    }
    left_out = set(filter(TOOLING.fullmatch, packages.declared("devDependencies")))
    left_out -= {*wanted, *packages.declared("dependencies", "optionalDependencies", "peerDependencies")}
    # npm refuses an override that refers to a dependency which is gone.
    left_out -= set(re.findall(r'"\$([^"]+)"', json.dumps(packages.members["."])))
    manifests = skeleton.manifests(packages, left_out, added)
    tools = [] if added else list(recipe.build_dependencies[:1])
    manager = _name_and_range(tools[0])[0] if tools else ""
    # The npm that comes with older versions reads no workspaces and no current lock file.
    tools = [tool for tool in tools if tool != "npm"] + ["npm@8.19.4"] * (major < 16)
    name, text = _from_lock_file(packages, manager, manifests, left_out)
    if not text:
        manager, name, manifests = "npm", "package-lock.json", skeleton.for_npm(manifests, packages)
        tools = [tool for tool in tools if tool.startswith("npm@")]
        text = lock_files.npm_lock(_resolve(subject, toolchain, tools, manifests), manifests)
    setup = f"""\
{_prelude(tools)}mkdir -p {INSTALLED} {LINKS}
cp -r {JOB}/manifests/. {INSTALLED}
cd {shlex.quote(posixpath.join(INSTALLED, packages.root))}
{_INSTALL[manager]}
rm -rf {name} .yarn
{PYTHON} {JOB}/link_packages.py {INSTALLED} {LINKS} {REPO} {JOB}/withheld.json
"""
    tree = {**skeleton.files(packages, manifests, manager), name: text}
    files = {
        **{f"manifests/{packages.path(path)}": content for path, content in tree.items()},
        "setup.sh": setup,
        "withheld.json": json.dumps(withheld(subject, packages, toolchain, text), indent=1) + "\n",
        "link_packages.py": (Path(__file__).parent / "inside/link_packages.py").read_text(),
    }
    is_foreign = bool(_FOREIGN.search(text)) or skeleton.has_foreign_sources(manifests)
    runs_code = is_foreign or RUN_SCRIPTS.keys() <= recipe.env.keys()
    return Lock(toolchain, files, _VARIABLES, runs_code)


def default_indexes(workshop: Workshop) -> str:
    launch = Launch("npm config get registry; yarn config get registry", 300)
    outcome = workshop.run(workshop.conda(["nodejs=22", "yarn=1"]), launch, network=False, runs_code=False)
    require_success("resolve", outcome, network=False)
    return outcome.stdout.decode()


def _name_and_range(requirement: str) -> tuple[str, str]:
    name, _, wanted = requirement[1:].partition("@")
    return requirement[:1] + name, wanted


def _prelude(tools: list[str]) -> str:
    # npm 6 crashes when it may keep no log.
    options = f"--global --logs-max=10 --prefix={DEPENDENCIES}"
    install = f"npm install {options} -- {shlex.join(tools)} >&2; hash -r\n"
    return _PRELUDE + (install if tools else "")


def _from_lock_file(
    packages: Workspace, manager: str, manifests: dict[str, Json], left_out: set[str]
) -> tuple[str, str]:
    """The name and text of the lock file to install. No text means that there is none to go by."""
    path = manager in _INSTALL and packages.lock_file("yarn" if manager == _BERRY else manager)
    if not path:
        return "", ""
    if manager == "pnpm":
        return "pnpm-lock.yaml", lock_files.pnpm_lock(read_yaml(packages.tree, path), left_out)
    if manager != "npm":
        return "yarn.lock", lock_files.yarn_lock(packages.tree.text(path))
    found = read_json(packages.tree, path)
    return "package-lock.json", lock_files.npm_lock(found, manifests) if table(found, "packages") else ""


def _resolve(subject: Subject, toolchain: Packages, tools: list[str], manifests: dict[str, Json]) -> Json:
    packages = workspace(subject)
    files = skeleton.files(packages, manifests, "npm")
    # npm keeps the versions that it finds there, where they fit.
    if path := packages.lock_file("npm"):
        old = read_json(packages.tree, path) | {"version": ""}
        files["package-lock.json"] = re.sub(f"{_RESOLVED}, |, {_RESOLVED}", "", json.dumps(old))

    def as_of(moment: str) -> Json:
        install = f"npm install --package-lock-only --lockfile-version=3 --before={moment}"
        script = _prelude(tools).replace(f"={DEPENDENCIES} ", "=/tmp/tools ") + (
            f"PATH=/tmp/tools/bin:$PATH; cd {JOB}/manifests\n"
            f"{install} &>log || {{ cat log; grep -q ERESOLVE log; {install} --legacy-peer-deps; }} >&2\n"
            "cat package-lock.json"
        )
        launch = Launch(
            script, BUILD_TIMEOUT, {f"manifests/{name}": text.encode() for name, text in files.items()}
        )
        is_foreign = skeleton.has_foreign_sources(manifests)
        outcome = subject.workshop.run(toolchain, launch, network=True, runs_code=is_foreign)
        require_success("resolve", outcome, network=True)
        return table(json.loads(lock_files.npm_lock(json.loads(outcome.stdout), manifests)))

    def remembered(moment: str) -> Json:
        return subject.workshop.remembered(["npm", toolchain, files, moment], lambda: as_of(moment))

    try:
        # The month keeps locks shared, where the day itself would give each PR its own.
        return remembered(f"{subject.date[:7]}-01T00:00:00Z")
    except BuildFailure:
        return remembered(subject.change.merged_at)

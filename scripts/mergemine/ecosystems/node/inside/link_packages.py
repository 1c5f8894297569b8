"""Readies installed packages for a work tree: `python link_packages.py INSTALLED LINKS REPO WITHHELD.json`.

The packages are read-only. Each `node_modules` of the work tree is a folder of links to them, in which
tools can keep their caches.
"""

import json
import os
import shutil
import sys

# The package managers' notes, which name the machine's registry and folders.
NOTES = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml", ".pnpm-workspace-state")


def release_in(folder: str) -> str:
    try:
        with open(f"{folder}/package.json", "rb") as file:
            package = json.load(file)
        return f"{package['name']}@{package['version']}"
    except (OSError, ValueError, KeyError, TypeError):
        return ""


def point_at_work_tree(installed: str, repo: str, withheld: dict[str, str]) -> None:
    """The workspace's packages, and the releases that could show the fix, become links to the work tree."""
    names = {os.path.basename(release.rpartition("@")[0]) for release in withheld}
    for folder, folders, files in os.walk(installed):
        if "/node_modules" not in folder:
            continue
        for name in [*folders, *files]:
            path, own = f"{folder}/{name}", None
            if name.startswith(NOTES) and folder.endswith("/node_modules"):
                os.unlink(path)
            elif os.path.islink(path):
                target = os.path.relpath(os.path.realpath(path), installed)
                if "node_modules" not in target.split("/") and not target.startswith("../"):
                    os.unlink(path)
                    own = target
            elif names and name in folders and (own := withheld.get(release_in(path))):
                shutil.rmtree(path)
            if own:
                os.symlink(os.path.normpath(f"{repo}/{own}"), path)


def mirror(installed: str, links: str) -> None:
    for folder, folders, _ in os.walk(installed):
        if "node_modules" in folders:
            folders.remove("node_modules")
            link_all(f"{folder}/node_modules", f"{links}{folder[len(installed) :]}/node_modules")


def link_all(source: str, target: str) -> None:
    os.makedirs(target)
    for name in os.listdir(source):
        if name.startswith("@"):
            link_all(f"{source}/{name}", f"{target}/{name}")
        elif name == ".bin" or not name.startswith("."):
            os.symlink(f"{source}/{name}", f"{target}/{name}")


def main(installed: str, links: str, repo: str, withheld: str) -> None:
    with open(withheld, "rb") as file:
        point_at_work_tree(installed, repo, json.load(file))
    mirror(installed, links)


if __name__ == "__main__":
    main(*sys.argv[1:])

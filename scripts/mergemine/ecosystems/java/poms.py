"""A tree's POMs: where they are, and what in them decides the dependencies."""

import posixpath
import re
from xml.etree import ElementTree

from ...history.git import Tree

_POM = re.compile(r"(?:.*/)?(?:pom|pom-[^/]*|[^/]*-pom)\.xml")
_DESCRIPTIVE = {
    *(
        "name",
        "description",
        "url",
        "inceptionYear",
        "organization",
        "licenses",
        "developers",
        "contributors",
    ),
    *("mailingLists", "scm", "issueManagement", "ciManagement", "distributionManagement", "reporting"),
}
_SETTINGS = ("maven.config", "jvm.config", "extensions.xml")


def pom_paths(tree: Tree) -> list[str]:
    """Those under a module's sources are templates or fixtures."""
    return [
        path
        for path in tree.entries
        if _POM.fullmatch(path) and not re.search(r"(^|/)src/(main|test|it)/", path)
    ]


def folders_above(tree: Tree, path: str) -> list[str]:
    """The folders with a POM that hold a path, outermost first."""
    parts = path.split("/")
    folders = ("/".join(parts[:depth]) for depth in range(len(parts)))
    return [folder for folder in folders if posixpath.join(folder, "pom.xml") in tree]


def skeleton(tree: Tree) -> dict[str, bytes]:
    """The tree without its code: the POMs, Maven's settings, and the paths that can switch a profile on."""
    poms = pom_paths(tree)
    settings = [path for path in tree.entries if path.endswith(tuple(f".mvn/{name}" for name in _SETTINGS))]
    files = dict(zip(poms + settings, tree.read_all(poms + settings), strict=True))
    named = {
        re.sub(r"^\$\{[\w.]*basedir\}/", "", name).rstrip("/")
        for pom in poms
        for name in re.findall(r"<(?:exists|missing)>\s*([^<]+?)\s*<", tree.text(pom))
    }
    # A parent POM from a repository may ask about the usual folders.
    named |= {f"src/{part}/{kind}" for part in ("main", "test") for kind in ("java", "resources")}
    folders = {path[:end] for path in tree.entries for end in (m.start() for m in re.finditer("/", path))}
    for path in {
        posixpath.normpath(posixpath.join(posixpath.dirname(p), name)) for p in poms for name in named
    }:
        if path in tree or path in folders:
            files.setdefault(path if path in tree else f"{path}/.keep", b"")
    return files


def essence(files: dict[str, bytes]) -> dict[str, str]:
    """The same for skeletons that differ only in prose, layout and the project's own version."""
    found = {path: data.decode("latin-1") for path, data in files.items()}
    roots = {
        path: root for path in files if _POM.fullmatch(path) and (root := _parse(files[path])) is not None
    }
    own = {
        (root.findtext("{*}artifactId"), root.findtext("{*}version") or root.findtext("{*}parent/{*}version"))
        for root in roots.values()
    }
    for path, root in roots.items():
        root[:] = [child for child in root if child.tag.rpartition("}")[2] not in _DESCRIPTIVE]
        for element in root.iter():
            if (element.findtext("{*}artifactId"), element.findtext("{*}version")) in own:
                element[:] = [child for child in element if child.tag.rpartition("}")[2] != "version"]
            if element.tag.endswith("outputTimestamp"):
                element.text = ""
        found[path] = ElementTree.canonicalize(ElementTree.tostring(root), strip_text=True)
    return found


def _parse(pom: bytes) -> ElementTree.Element | None:
    try:
        return ElementTree.fromstring(pom)
    except (ElementTree.ParseError, ValueError, LookupError):
        return None

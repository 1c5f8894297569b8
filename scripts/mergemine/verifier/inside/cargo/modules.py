"""The files that make up a crate, found through its `mod` lines."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from .syntax import only_in_tests, parse

_PATH = re.compile(r'\bpath="([^"]*)"')
_IN_MACRO = re.compile(r"\bmod\s+(?:r#)?(\w+)\s*;")
_WHOLE_FOLDER = re.compile(r'automod::dir!\([^"]*"([^"]*)"')


class Module(NamedTuple):
    path: str
    # Where the files of its own modules lie.
    folder: str
    # Whether only test builds hold it.
    is_test: bool = False
    # Those of its `mod` line, and of the modules around it.
    attributes: tuple[str, ...] = ()


def crate_root(path: str) -> Module:
    return Module(path, posixpath.dirname(path))


def declared(parent: Module, text: str, paths: Collection[str] = ()) -> Iterator[Module]:
    """Each file that may hold a module which this text declares. `paths` are all that there are."""
    source = parse(text)
    queue = [(source.root, parent._replace(attributes=(*parent.attributes, *source.root.attributes)))]
    for scope, outer in queue:
        for item in scope.children:
            is_test = outer.is_test or item.is_test or only_in_tests(scope.attributes)
            inner = Module("", "", is_test, (*outer.attributes, *item.attributes))
            named = _PATH.findall(" ".join(item.attributes))
            # Where a `path` attribute starts.
            start = posixpath.dirname(parent.path) if scope is source.root else outer.folder
            if item.is_scope:
                folder = _join(start, named[0]) if named else _join(outer.folder, item.name)
                queue.append((item, inner._replace(folder=folder)))
                continue
            names = [item.name] if item.kind == "mod" else []
            if item.kind == "call":
                names = _IN_MACRO.findall(source.code, item.head, item.end)
                if listed := _WHOLE_FOLDER.match(source.tokens(item.head, item.end)):
                    yield from (
                        inner._replace(path=p, folder=p[:-3]) for p in _in_folder(listed[1], parent, paths)
                    )
            for name in names:
                for given in named:
                    path = _join(start, given)
                    yield inner._replace(path=path, folder=posixpath.dirname(path))
                if not any(attribute.startswith("path=") for attribute in item.attributes):
                    folder = _join(outer.folder, name)
                    yield inner._replace(path=f"{folder}.rs", folder=folder)
                    yield inner._replace(path=f"{folder}/mod.rs", folder=folder)


def walk(root: str, read: Callable[[str], str | None], paths: Collection[str] = ()) -> dict[str, Module]:
    """`read` gives a file's text, or None where there is no such file."""
    found: dict[str, Module] = {}
    queue = [crate_root(root)]
    for module in queue:
        if module.path not in found and (text := read(module.path)) is not None:
            is_test = module.is_test or only_in_tests(parse(text).root.attributes)
            found[module.path] = module._replace(is_test=is_test)
            queue += declared(module, text, paths)
    return found


def _in_folder(name: str, parent: Module, paths: Collection[str]) -> list[str]:
    """The name starts at the package's folder, which is one of those above."""
    parts = parent.path.split("/")
    for depth in range(len(parts) - 1, -1, -1):
        folder = _join("/".join(parts[:depth]), name)
        if found := [path for path in paths if path.endswith(".rs") and posixpath.dirname(path) == folder]:
            return sorted(found)
    return []


def _join(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))

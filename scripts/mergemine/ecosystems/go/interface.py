"""The names, messages and dependencies that a Go fix introduces and its tests use.

Types are not inferred. A member counts as used when the tests name it and can reach the type that has it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from ...task.evidence import Evidence, FileVersions
from ..needs import Literals, Need, new_messages
from . import syntax
from .declarations import Declaration, declarations
from .manifests import Manifest
from .modules import folder_of
from .usage import Usage, usage

_PACKAGE = re.compile(rb"^(?:\xef\xbb\xbf)?package +(\w+)", re.MULTILINE)


def needs(evidence: Evidence) -> list[Need]:
    used = usage(evidence.tests)
    packages: dict[str, list[FileVersions]] = defaultdict(list)
    for file in (file for file in evidence.source if file.path.endswith(".go")):
        packages[folder_of(file.path)].append(file)
    names = [need for files in packages.values() for need in _Package(evidence, used, files).needs()]
    known = {word for need in names for word in re.findall(r"\w+", f"{need.name} {need.signature}")}
    literals = [
        Literals(f.path, _literals(f.path, f.before), _literals(f.path, f.after)) for f in evidence.source
    ]
    messages = new_messages(evidence, literals, used.searched, used.strings)
    return [*names, *_dependencies(evidence), *(message for message in messages if message.name not in known)]


class _Package:
    """Its changed files together, since a declaration may move between them."""

    def __init__(self, evidence: Evidence, used: Usage, files: list[FileVersions]) -> None:
        self.used, self.files, self.folder = used, files, folder_of(files[0].path)
        self.in_base = cache(evidence.base_has_word)
        self.old: dict[tuple[str, str], set[str]] = defaultdict(set)
        for each in (each for file in files for each in declarations(syntax.parse(file.before))):
            self.old[each.owner, each.name].add(each.shape)
        self.new = {
            each: file.path
            for file in files
            for each in declarations(syntax.parse(file.after))
            if each.shape not in self.old.get((each.owner, each.name), ()) and each.name not in ("_", "init")
        }
        self.new_types = {
            each.name for each in self.new if not each.owner and ("", each.name) not in self.old
        }
        self.named = used.names(self.folder)
        # Templates and reflection reach members by string.
        self.in_strings = {
            word for text in used.strings | used.searched for word in re.findall(r"\.(\w+)", text)
        }

    def needs(self) -> Iterator[Need]:
        stated: set[Declaration] = set()
        while more := {each for each in self.new if each not in stated and self._is_needed(each)}:
            stated |= more
            self.named |= {
                word for each in more for word in re.findall(r"\w+", f"{each.owner} {each.signature}")
            }
        clause = _PACKAGE.search(b"\n".join(file.after for file in self.files))
        name = clause[1].decode() if clause else ""
        is_new = all(not file.before for file in self.files) and not self.in_base(f"package {name}")
        if is_new and stated:
            yield Need("package", self.folder, self.files[0].path, f"package {name}")
        interfaces = {each.name for each in stated if each.kind == "interface"}
        for each, path in self.new.items():
            if each in stated and each.owner not in interfaces:
                full = ".".join(filter(None, [name, each.owner, each.name]))
                yield Need(each.kind, full, path, each.signature, not each.name[0].isupper())

    def _is_needed(self, each: Declaration) -> bool:
        if not each.owner:
            # A test can give a function of this type without naming the type.
            is_callback = each.name not in self.new_types and each.shape.startswith("func[")
            return each.name in self.named or (is_callback and each.name[0].isupper())
        if each.kind.endswith("field") and each.owner in self.used.unkeyed:
            return True
        if each.kind.endswith("method") and each.name in self.used.own_fields - self.used.called:
            return False
        is_reachable = each.owner in self.named or each.owner not in self.new_types
        if each.name not in self.used.members:
            # What a test calls on the value may come from the embedded type.
            promotes = each.kind == "embedded field" and each.owner in self.named and self._lends(each.name)
            return promotes or (each.name in self.in_strings and not self.in_base(each.name))
        if (each.owner, each.name) in self.old or not self.in_base(each.name):
            return True
        return is_reachable and each.name in self.used.fresh_members

    def _lends(self, owner: str) -> bool:
        return any(each.owner == owner and each.name in self.used.fresh_members for each in self.new)


def _literals(path: str, content: bytes) -> list[str]:
    if path.endswith(".go"):
        return list(map(syntax.string_value, syntax.strings(syntax.parse(content))))
    # Templates and scripts that the code embeds.
    return [] if b"\0" in content else [content.decode(errors="replace")]


def _dependencies(evidence: Evidence) -> Iterator[Need]:
    """The tests are built with the PR's go.mod, so a fix must know what that brings. It is installed."""
    for file in (file for file in evidence.other if file.path.rpartition("/")[2] == "go.mod" and file.before):
        old = Manifest(file.before.decode(errors="replace")).requirements
        direct = re.sub(r".*// indirect.*", "", file.after.decode(errors="replace"))
        for module, version in Manifest(direct).requirements.items():
            imported = re.compile(rb'"%b["/]' % re.escape(module.encode()))
            is_imported = any(imported.search(each.after) for each in evidence.source + evidence.tests)
            if old.get(module) != version and is_imported:
                yield Need("dependency", module, file.path, f"require {module} {version}")

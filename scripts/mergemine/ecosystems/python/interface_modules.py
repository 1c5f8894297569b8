"""The Python modules that a fix changes, before and after."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from mergemine.ecosystems.needs import Literals
from mergemine.ecosystems.python import interface_syntax as syntax
from mergemine.ecosystems.python.interface_symbols import Symbol, symbols
from mergemine.task.evidence import FileVersions


@dataclass(frozen=True, eq=False)
class Module:
    path: str
    name: str
    is_new: bool
    before: dict[str, Symbol]
    after: dict[str, Symbol]
    literals: Literals

    def introduces(self, name: str) -> bool:
        """Whether a name is new here, or has turned from a value into something to call."""
        old, new = self.before.get(name), self.after[name]
        if old is None or (new.kind == "deprecated name" and old.kind != new.kind):
            return True
        was_value = old.kind in ("attribute", "variable") and not old.target
        return was_value and new.is_definition and "property def" not in new.signature


class Modules:
    def __init__(self, source: list[FileVersions]) -> None:
        files = [file for file in source if file.path.endswith((".py", ".pyi"))]
        paths = {file.path for file in files}
        # A stub speaks only for a module whose code is not in sight, such as an extension.
        self.all = [_read(file) for file in files if file.path.removesuffix("i") not in paths - {file.path}]
        self._by_name: dict[str, Module] = {}
        self._classes = defaultdict(list)
        for module in self.all:
            # Which folder is the import root is unknown, so any tail of two names or more may be the name.
            parts = module.name.split(".")
            for start in range(1, len(parts) - (not module.path.endswith("__init__.py"))):
                self._by_name.setdefault(".".join(parts[start:]), module)
            for name, symbol in module.after.items():
                if symbol.kind == "class":
                    self._classes[name].append(module)
        self._by_name |= {module.name: module for module in self.all}

    def along(self, dotted: str) -> Iterator[tuple[Module, list[str]]]:
        """Each changed module that a dotted name passes through, with the rest of the name."""
        parts = dotted.split(".")
        for end in range(1, len(parts) + 1):
            if module := self._by_name.get(".".join(parts[:end])):
                yield module, parts[end:]

    def definition(self, module: Module, name: str) -> tuple[Module, str]:
        """Follow imports and aliases for as long as they lead to changed modules."""
        seen = set()
        while (module, name) not in seen and (target := module.after[name].target):
            seen.add((module, name))
            if module.after[name].kind != "import":
                name = target
                continue
            if level := len(target) - len(target.lstrip(".")):
                package = module.name.split(".") + ["__init__"] * PurePosixPath(module.path).match(
                    "__init__.py*"
                )
                target = ".".join([*package[:-level], target[level:]])
            for other, rest in self.along(target):
                if ".".join(rest) in other.after:
                    module, name = other, ".".join(rest)
        return module, name

    def inherited(self, module: Module, name: str, side: Literal["before", "after"]) -> Symbol | None:
        """What `Class.member` means on one side of the fix, wherever in the class's lineage it is defined."""
        owner, _, member = name.rpartition(".")
        line = self.lineage(module, owner) if owner in module.after else []
        names = [(module, name), *((holder, f"{ancestor}.{member}") for holder, ancestor in line)]
        return next(filter(None, (getattr(holder, side).get(each) for holder, each in names)), None)

    def lineage(self, module: Module, name: str) -> list[tuple[Module, str]]:
        """A class, then those of its ancestors that the changed modules define."""
        line = [(module, name)]
        for holder, each in line:
            for base in holder.after[each].bases:
                owners = self._classes.get(base, [])
                line += [
                    (owner, base)
                    for owner in ([holder] if holder in owners else owners)
                    if (owner, base) not in line
                ]
        return line


def _read(file: FileVersions) -> Module:
    parts = list(PurePosixPath(file.path).with_suffix("").parts)
    if "src" in parts[:-1]:
        parts = parts[parts.index("src") + 1 :]
    elif parts[0] in ("lib", "python") and len(parts) > 1:
        parts = parts[1:]
    name = ".".join(parts).removesuffix(".__init__")
    before, after = syntax.parse(file.before), syntax.parse(file.after)
    literals = Literals(file.path, syntax.literals(before), syntax.literals(after))
    return Module(file.path, name, not file.before, symbols(before), symbols(after), literals)

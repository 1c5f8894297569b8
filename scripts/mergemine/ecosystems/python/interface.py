"""The names and messages that a Python fix introduces and its listed tests use.

Types are not inferred. Where a use may or may not be of a new name, a public name is stated, since a missing
one makes a task unfair; a private one is stated only when nothing else can be meant.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache

from mergemine.ecosystems.needs import Need, new_messages
from mergemine.ecosystems.python.interface_modules import Module, Modules
from mergemine.ecosystems.python.interface_parameters import changed_calls
from mergemine.ecosystems.python.interface_symbols import is_private
from mergemine.ecosystems.python.interface_usage import Usage, usage
from mergemine.task.evidence import Evidence


def needs(evidence: Evidence) -> list[Need]:
    modules, used = Modules(evidence.source), usage(evidence)
    names = _Names(evidence, modules, used).find()
    names += _undeclared(evidence, used, _words(names))
    known = _words(names)
    messages = new_messages(
        evidence, [module.literals for module in modules.all], used.searched, used.strings
    )
    return names + [message for message in messages if message.name not in known]


class _Names:
    def __init__(self, evidence: Evidence, modules: Modules, used: Usage) -> None:
        self.modules, self.used = modules, used
        self.in_base = cache(evidence.base_has_word)
        self.found: dict[tuple[Module, str], Need] = {}
        # The definitions that the tests name, new or not, and their ancestors.
        self.named: set[tuple[Module, str]] = set()
        self.attributes = set(used.attributes)
        self.strings = used.searched | used.strings
        self.in_strings = {word for string in self.strings for word in re.findall(r"\w+", string)}

    def find(self) -> list[Need]:
        # Names that a module which did not change hands on, as with `import *`.
        unplaced = set(self.used.bare if self.used.star_import else ())
        for dotted in sorted(self.used.dotted):
            unplaced.update(self._follow(dotted))
        self.attributes |= unplaced
        new = [
            (module, name) for module in self.modules.all for name in module.after if module.introduces(name)
        ]
        for module, name in new:
            kind = module.after[name].kind
            if "." not in name and kind != "import" and (module, name) not in self.named:
                deprecated = kind == "deprecated name" and name in self.strings
                if name in unplaced or deprecated or self._surely_meant(name):
                    self._state(module, name)
        for module, name in new:
            if "." in name and self._member_is_used(module, name):
                self._state(module, name)
        for module, name in new:
            if module.after[name].kind == "class" and (module, name) in self.named:
                self._constructor(module, name)
        self.found |= {(module, name): need for module, name, need in changed_calls(self.modules, self.used)}
        places = (
            (module, name) for module in self.modules.all for name in ["", *module.after | module.before]
        )
        return [self.found[place] for place in places if place in self.found]

    def _follow(self, dotted: str) -> list[str]:
        """State what is new along a dotted name, and return the parts that no changed module accounts for."""
        root, *unplaced = dotted.split(".")
        if root in sys.stdlib_module_names or root == "pytest":
            unplaced = []
        for module, rest in self.modules.along(dotted):
            if module.is_new:
                self.found[module, ""] = Need("module", module.name, module.path, "", is_private(module.name))
            unplaced = rest
            if rest and rest[0] in module.after:
                if module.introduces(rest[0]):
                    self._state(module, rest[0])
                self._name(module, rest[0])
                unplaced = rest[1:]
        return unplaced

    def _name(self, module: Module, name: str) -> None:
        self.named.update(self.modules.lineage(*self.modules.definition(module, name)))

    def _state(self, module: Module, name: str) -> None:
        self._name(module, name)
        home, original = self.modules.definition(module, name)
        symbol = home.after[original]
        if symbol.kind == "import":
            origin, dot, imported = symbol.target.rpartition(".")
            origin += "." * (not origin.strip("."))
            signature = f"from {origin} import {imported}" if dot else f"import {imported}"
        else:
            own, alias = (each.rpartition(".")[2] for each in (original, name))
            signature = re.sub(rf"\b{re.escape(own)}\b", alias, symbol.signature, count=1)
        full = f"{module.name}.{name}"
        self.found[module, name] = Need(symbol.kind, full, module.path, signature, is_private(name))

    def _member_is_used(self, module: Module, name: str) -> bool:
        owner, _, member = name.rpartition(".")
        if self._surely_meant(member):
            return True
        if member not in self.attributes or member.startswith("__"):
            return False
        # An override is how the fix works, not something that the tests need.
        ancestors = self.modules.lineage(module, owner)[1:]
        if any(f"{ancestor}.{member}" in holder.after for holder, ancestor in ancestors):
            return False
        return (module, owner) in self.named or not is_private(name) or name in module.before

    def _surely_meant(self, name: str) -> bool:
        """Whether the tests mention a name that the base tree holds nowhere."""
        is_code = "_" in name or not (name.islower() or name.istitle())
        mentioned = name in self.attributes or name in self.strings or (is_code and name in self.in_strings)
        return mentioned and not self.in_base(name)

    def _constructor(self, module: Module, name: str) -> None:
        """State how to make an instance of a new class, if the tests make one."""
        calls = self.used.calls.get(name.rpartition(".")[2], ())
        if not any(call.positional or call.keywords or call.unpacks for call in calls):
            return
        line = self.modules.lineage(module, name)
        methods = [
            (holder, f"{each}.{method}") for holder, each in line for method in ("__init__", "__new__")
        ]
        members = [(holder, method) for holder, method in methods if method in holder.after][:1]
        if not members and not any(base.endswith(("Enum", "Flag")) for base in module.after[name].bases):
            members = [(holder, field) for holder, each in line for field in _fields(holder, each)]
        for holder, member in members:
            if holder.introduces(member):
                self._state(holder, member)


def _fields(module: Module, owner: str) -> Iterator[str]:
    for name, symbol in module.after.items():
        if symbol.is_field and name.rpartition(".")[0] == owner and ".__" not in name:
            yield name


def _undeclared(evidence: Evidence, used: Usage, stated: set[str]) -> Iterator[Need]:
    """New names with no `def` or `class`: set by string, on another object, or in another language."""
    keywords = {keyword for calls in used.calls.values() for call in calls for keyword in call.keywords}
    wanted = (
        used.attributes | keywords | {word for each in used.dotted for word in each.split(".")}
    ) - stated
    for file in evidence.source:
        code = "" if b"\0" in file.after else b"\n".join(file.added_lines()).decode(errors="replace")
        pattern = r"""(?<=["'])\w++(?=["'])|(?<=\.)\w++(?= = )""" if file.path.endswith(".py") else r"\w+"
        for name in dict.fromkeys(re.findall(pattern, code)):
            if name in wanted and not evidence.base_has_word(name):
                wanted.remove(name)
                yield Need("keyword" if name in keywords else "name", name, file.path, "", is_private(name))


def _words(found: list[Need]) -> set[str]:
    return {word for need in found for word in re.findall(r"\w+", f"{need.name} {need.signature}")}

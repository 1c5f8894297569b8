"""The names and messages that a Python fix introduces and its listed tests use.

Types are not inferred. Where a use may or may not be of a new name, a public name is stated, since a missing
one makes a task unfair; a private one is stated only when nothing else can be meant.
"""

import re
import sys
from functools import cached_property

from mergemine.ecosystems.needs import Need, new_messages
from mergemine.ecosystems.python.interface_modules import Module, Modules
from mergemine.ecosystems.python.interface_symbols import Symbol
from mergemine.ecosystems.python.interface_usage import Call, Usage, usage
from mergemine.task.evidence import Evidence


def needs(evidence: Evidence) -> list[Need]:
    modules, used = Modules(evidence.source), usage(evidence)
    names = _Names(evidence, modules, used).find()
    known = {word for need in names for word in re.findall(r"\w+", f"{need.name} {need.signature}")}
    messages = new_messages(evidence, [module.literals for module in modules.all], used.checked, used.strings)
    return names + [message for message in messages if message.name not in known]


class _Names:
    def __init__(self, evidence: Evidence, modules: Modules, used: Usage) -> None:
        self.base, self.modules, self.used = evidence.base, modules, used
        self.found: dict[tuple[Module, str], Need] = {}
        # The definitions that the tests name, new or not.
        self.named: set[tuple[Module, str]] = set()
        self.attributes = set(used.attributes)
        self.strings = used.checked | used.strings
        self.in_strings = {word for string in self.strings for word in re.findall(r"\w+", string)}

    def find(self) -> list[Need]:
        unplaced = set(self.used.bare if self.used.star_import else ())
        for dotted in sorted(self.used.dotted):
            unplaced.update(self._follow(dotted))
        self.attributes |= unplaced
        for module in self.modules.all:
            for name, symbol in module.after.items():
                if "." not in name and name not in module.before and symbol.kind != "import":
                    # Exported by a module that did not change, or reached by a route that cannot be followed.
                    wanted = name in unplaced or self._surely_meant(name)
                    if wanted and (module, name) not in self.named:
                        self._state(module, name)
        for module in self.modules.all:
            for name in module.after:
                if "." in name and name not in module.before and self._member_is_used(module, name):
                    self._state(module, name)
        for module, name in sorted(self.named, key=lambda each: (each[0].path, each[1])):
            if module.after[name].kind == "class" and name not in module.before:
                self._constructor(module, name)
        for module in self.modules.all:
            for name in module.after:
                if name in module.before:
                    self._parameters(module, name)
        order = {key: at for at, key in enumerate((m, n) for m in self.modules.all for n in ["", *m.after])}
        return [self.found[key] for key in sorted(self.found, key=order.__getitem__)]

    def _follow(self, dotted: str) -> list[str]:
        """State what is new along a dotted name, and return the parts that no changed module accounts for."""
        root, *unplaced = dotted.split(".")
        for module, rest in self.modules.along(dotted):
            if module.is_new and module.after:
                self.found[module, ""] = Need(
                    "module", module.name, module.path, "", _is_private(module.name)
                )
            if rest and rest[0] in module.after:
                if rest[0] not in module.before:
                    self._state(module, rest[0])
                self.named.add(self.modules.definition(module, rest[0]))
                unplaced = rest[1:]
            else:
                unplaced = rest
        return [] if root in sys.stdlib_module_names or root == "pytest" else unplaced

    def _state(self, module: Module, name: str) -> None:
        home, original = self.modules.definition(module, name)
        symbol = home.after[original]
        self.named.add((home, original))
        signature = symbol.signature
        if symbol.kind == "import":
            origin, _, imported = symbol.target.rpartition(".")
            signature = (
                f"from {origin or '.'} import {imported}" if "." in symbol.target else f"import {imported}"
            )
        elif module.after[name].kind not in ("import", symbol.kind):
            signature = signature.replace(f" {original}", f" {name.rpartition('.')[2]}", 1)
        full = f"{module.name}.{name}"
        self.found[module, name] = Need(symbol.kind, full, module.path, signature, _is_private(name))

    def _member_is_used(self, module: Module, name: str) -> bool:
        owner, _, member = name.rpartition(".")
        if self._surely_meant(member):
            return True
        if member not in self.attributes or member.startswith("__"):
            return False
        line = self.modules.lineage(module, owner)
        if any(f"{ancestor}.{member}" in holder.before for holder, ancestor in line[1:]):
            return False
        return (module, owner) in self._named_lineages or not _is_private(name)

    @cached_property
    def _named_lineages(self) -> set[tuple[Module, str]]:
        return {each for module, name in self.named for each in self.modules.lineage(module, name)}

    def _surely_meant(self, name: str) -> bool:
        """Whether the tests mention a name that the base tree holds nowhere."""
        is_code = "_" in name or not (name.islower() or name.istitle())
        mentioned = name in self.attributes or name in self.strings or (is_code and name in self.in_strings)
        return mentioned and name.encode() not in self._base_words

    @cached_property
    def _base_words(self) -> set[bytes]:
        return set(self.base.translate(_WORDS_ONLY).split())

    def _constructor(self, module: Module, name: str) -> None:
        """State how to make an instance of a new class, if the tests make one."""
        calls = self.used.calls.get(name.rpartition(".")[2], ())
        if not any(call.positional or call.keywords or call.unpacks for call in calls):
            return
        for holder, ancestor in self.modules.lineage(module, name):
            for method in (f"{ancestor}.__init__", f"{ancestor}.__new__"):
                if method in holder.after:
                    if method not in holder.before:
                        self._state(holder, method)
                    return
            for member, symbol in holder.after.items():
                is_field = symbol.is_field and member.rpartition(".")[0] == ancestor and "__" not in member
                if is_field and member not in holder.before and not _is_enum(holder.after[ancestor]):
                    self._state(holder, member)

    def _parameters(self, module: Module, name: str) -> None:
        old, new = module.before[name], module.after[name]
        if old.parameters == new.parameters or {old.kind, new.kind} - {"function", "method"}:
            return
        callee = name.removesuffix(".__init__").removesuffix(".__new__").rpartition(".")[2]
        added = {each.name for each in new.parameters} - {each.name for each in old.parameters}
        calls = self.used.calls.get(callee, set())
        passed = {each for call in calls for each in _passed(new, call)} & added
        if not _is_private(name) or any(call.unpacks for call in calls):
            # Decorators, factories and subclasses hand their keywords on.
            passed |= added & self._keywords
        if passed or any(_fits(new, call) and not _fits(old, call) for call in calls):
            listed = ", ".join(each.name for each in new.parameters if each.name in passed)
            full = f"{module.name}.{name}" + (f"({listed})" if listed else "")
            kind = "parameter" if listed else new.kind
            self.found[module, name] = Need(kind, full, module.path, new.signature, _is_private(name))

    @cached_property
    def _keywords(self) -> set[str]:
        calls = [call for group in self.used.calls.values() for call in group]
        keywords = {keyword for call in calls for keyword in call.keywords}
        return keywords | self.strings if any(call.unpacks for call in calls) else keywords


_WORDS_ONLY = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == 95 else 32 for byte in range(256))


def _passed(function: Symbol, call: Call) -> set[str]:
    positional = [each.name for each in function.parameters if each.positional]
    return {*positional[: call.positional], *call.keywords}


def _fits(function: Symbol, call: Call) -> bool:
    return {each.name for each in function.parameters if each.required} <= _passed(function, call)


def _is_enum(symbol: Symbol) -> bool:
    return any(base.endswith(("Enum", "Flag")) for base in symbol.bases)


def _is_private(name: str) -> bool:
    return any(part.startswith("_") and not part.endswith("__") for part in name.split("."))

"""Existing functions that the tests call in a way that only the fix allows."""

from collections.abc import Iterator

from mergemine.ecosystems.needs import Need
from mergemine.ecosystems.python.interface_modules import Module, Modules
from mergemine.ecosystems.python.interface_symbols import Symbol, is_private
from mergemine.ecosystems.python.interface_usage import Call, Usage


def changed_calls(modules: Modules, used: Usage) -> Iterator[tuple[Module, str, Need]]:
    everywhere = [call for calls in used.calls.values() for call in calls]
    keywords = {keyword for call in everywhere for keyword in call.keywords}
    if any(call.unpacks for call in everywhere):
        keywords |= used.strings
    mentioned = {dotted.rpartition(".")[2] for dotted in used.dotted} | used.attributes
    for module, name, old, new in _pairs(modules):
        callee = name.removesuffix(".__init__").removesuffix(".__new__").rpartition(".")[2]
        calls = used.calls.get(callee, set())
        added = set(_names(new)) - set(_names(old))
        passed = {each for call in calls for each in _passed(new, call)} & added
        if not is_private(name) or any(call.unpacks for call in calls):
            # Decorators, factories and subclasses hand their keywords on.
            passed |= added & keywords
        # A test that calls or replaces a private function depends on its whole shape.
        reshaped = is_private(name) and callee in mentioned and _is_reshaped(old, new)
        if passed or reshaped or any(_fits(new, call) and not _fits(old, call) for call in calls):
            listed = ", ".join(each for each in _names(new) if each in passed)
            full = f"{module.name}.{name}" + (f"({listed})" if listed else "")
            kind = "parameter" if listed else new.kind
            yield module, name, Need(kind, full, module.path, new.signature, is_private(name))


def _pairs(modules: Modules) -> Iterator[tuple[Module, str, Symbol, Symbol]]:
    """Each changed function before and after. A method may have moved to or from an ancestor."""
    for module in modules.all:
        for name in module.after | module.before:
            owner, _, member = name.rpartition(".")
            if owner and not (owner in module.before and owner in module.after):
                continue
            old, new = (modules.inherited(module, name, side) for side in ("before", "after"))
            if member in ("__init__", "__new__"):
                old = old or Symbol("method")
            if old and new and old != new and {old.kind, new.kind} <= {"function", "method"}:
                yield module, name, old, new


def _is_reshaped(old: Symbol, new: Symbol) -> bool:
    returned, returns = (symbol.signature.partition(") -> ")[2] for symbol in (old, new))
    return _names(old) != _names(new) or bool(returned and returns and returned != returns)


def _names(function: Symbol) -> list[str]:
    return [each.name for each in function.parameters]


def _passed(function: Symbol, call: Call) -> set[str]:
    positional = [each.name for each in function.parameters if each.positional]
    return {*positional[: call.positional], *call.keywords}


def _fits(function: Symbol, call: Call) -> bool:
    return {each.name for each in function.parameters if each.required} <= _passed(function, call)

"""The names that a Python module defines, with their declarations."""

import re
from dataclasses import dataclass, replace

from tree_sitter import Node

from mergemine.ecosystems.python import interface_syntax as syntax
from mergemine.ecosystems.python.interface_syntax import children, field, text

# Decorators that change how a name is used. Any other is the fix's own business.
_SHAPING = re.compile(
    r"@(?:\w+\.)*(property|cached_property|classmethod|staticmethod|(?:async)?contextmanager)"
)
_PLAIN_DEFAULT = re.compile(r"""[\w.-]{1,40}|\(\)|\[\]|\{\}|"[^"\n]{0,20}"|'[^'\n]{0,20}'""")
_LITERAL_TYPES = {"dictionary": "dict", "list": "list", "set": "set", "tuple": "tuple", "string": "str"}


@dataclass(frozen=True)
class Parameter:
    name: str
    positional: bool
    required: bool


@dataclass(frozen=True)
class Symbol:
    # class, function, method, attribute, constant, variable, import or deprecated name.
    kind: str
    signature: str = ""
    # Those that a caller passes, so not `self`.
    parameters: tuple[Parameter, ...] = ()
    bases: tuple[str, ...] = ()
    # The dotted name that an import or an alias stands for.
    target: str = ""
    # Declared in the class body, as a dataclass's fields are.
    is_field: bool = False

    @property
    def is_definition(self) -> bool:
        return self.kind in ("class", "function", "method")


def is_private(name: str) -> bool:
    return any(part.startswith("_") and not part.endswith("__") for part in name.split("."))


def symbols(root: Node) -> dict[str, Symbol]:
    """By name within the module, such as `Group.add_command`."""
    found: dict[str, Symbol] = {}
    _scope(root.named_children, "", found)
    return found


def _scope(body: list[Node], owner: str, found: dict[str, Symbol]) -> None:
    for statement in syntax.statements(body):
        node, decorators = syntax.undecorated(statement)
        name = field(node, "name")
        if node.type == "class_definition":
            bases = [text(base) for base in children(node, "superclasses") if base.type != "keyword_argument"]
            signature = f"class {name}({', '.join(bases)})" if bases else f"class {name}"
            plain = tuple(base.partition("[")[0].rpartition(".")[2] for base in bases)
            found[owner + name] = Symbol("class", _one_line(signature), bases=plain)
            _scope(children(node, "body"), f"{owner}{name}.", found)
        elif node.type == "function_definition":
            if not any(text(decorator).endswith((".setter", ".deleter")) for decorator in decorators):
                found[owner + name] = _function(node, decorators, bool(owner))
            if owner or name == "__getattr__":
                _indirect_names(node, owner, found)
        elif node.type in syntax.IMPORTS:
            for bound, target, _ in syntax.imports(node):
                found.setdefault(owner + bound, Symbol("import", target=target))
        elif node.type == "type_alias_statement":
            found[owner + field(node, "left").partition("[")[0]] = Symbol("variable")
        elif node.type == "assignment":
            _assignment(node, owner, found)


def _assignment(node: Node, owner: str, found: dict[str, Symbol]) -> None:
    annotation = field(node, "type")
    targets, value = [], node
    while value.type == "assignment":
        targets += _targets(value)
        value = value.child_by_field_name("right") or value.children[0]
    if owner and field(node, "left") == "__slots__":
        for slot in (each for each in syntax.walk(value) if each.type == "string"):
            found.setdefault(owner + syntax.string_value(slot), Symbol("attribute"))
    if not owner and len(targets) == 1:
        annotation = annotation or _LITERAL_TYPES.get(value.type, "")
    for name in (text(target) for target in targets if target.type == "identifier"):
        kind = "attribute" if owner else "constant" if name.isupper() else "variable"
        symbol = Symbol(kind, _one_line(f"{name}: {annotation}") if annotation else "", is_field=bool(owner))
        if text(value) != name and (same := found.get(owner + text(value))) and kind != "constant":
            # Another name for a function, a method or a class of this scope.
            symbol = replace(symbol, target=owner + text(value)) if same.is_definition else symbol
        found.setdefault(owner + name, symbol)


def _targets(assignment: Node) -> list[Node]:
    left = assignment.children[0]
    return left.named_children if left.type.endswith(("pattern", "pattern_list")) else [left]


def _indirect_names(function: Node, owner: str, found: dict[str, Symbol]) -> None:
    """Attributes that a method sets on `self`, and names that a module's `__getattr__` serves."""
    served = Symbol("deprecated name" if not owner and "DeprecationWarning" in text(function) else "variable")
    for node in syntax.walk(function):
        if owner and node.type == "assignment":
            for target in _targets(node):
                if target.type == "attribute" and field(target, "object") in ("self", "cls"):
                    name, annotation = field(target, "attribute"), field(node, "type")
                    signature = _one_line(f"{name}: {annotation}") if annotation else ""
                    found.setdefault(owner + name, Symbol("attribute", signature))
        elif not owner and node.type == "string" and (name := syntax.string_value(node)).isidentifier():
            found.setdefault(name, served)


def _function(node: Node, decorators: list[Node], is_method: bool) -> Symbol:
    shaping = [f"@{match[1]}" for decorator in decorators if (match := _SHAPING.fullmatch(text(decorator)))]
    shown, parameters, positional = [], [], True
    for parameter in children(node, "parameters"):
        declared = text(parameter)
        value = parameter.child_by_field_name("value")
        if value and not _PLAIN_DEFAULT.fullmatch(text(value)):
            declared = declared.removesuffix(text(value)) + "..."
        shown.append(declared)
        positional = positional and not declared.startswith("*")
        if name := re.match(r"\w+", declared):
            parameters.append(Parameter(name[0], positional, value is None))
    keyword = "async def" if node.children[0].type == "async" else "def"
    returns = f" -> {field(node, 'return_type')}" if field(node, "return_type") else ""
    signature = " ".join([*shaping, keyword, f"{field(node, 'name')}({', '.join(shown)}){returns}"])
    bound = is_method and "@staticmethod" not in shaping
    return Symbol("method" if is_method else "function", _one_line(signature), tuple(parameters[bound:]))


def _one_line(code: str) -> str:
    lines = (line.partition("  # ")[0] for line in code.splitlines() if not line.lstrip().startswith("#"))
    return " ".join(" ".join(lines).split()).replace("[ ", "[").replace(", ]", "]").replace(" ]", "]")

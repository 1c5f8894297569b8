"""Tests that must fail, set beside a file's own so that they meet the same macros."""

import re

from .syntax import parse, scopes, splice

# One canary each, since a crate without `std` cannot catch a panic.
_CHECKS = {
    "assert": "1 > 2",
    "assert_eq": "1, 2",
    "assert_ne": "1, 1",
    "panic": "",
    "unreachable": "",
    "matches": "1, 2",
}
_MACRO = re.compile(rf"(?<![\w:])({'|'.join(_CHECKS)})\s*!")
_PLAIN_TEST = re.compile(r"#\[test\]\s*(?:#\[[^\]]*\]\s*)*(?:pub\s+)?fn\b")
# Panics with no macro at all.
_PANIC = '"".split_at(1);'


def canary_names(words: list[str]) -> list[str]:
    return ["_".join([*words, *words[:1] * extra]) for extra in range(len(_CHECKS))]


def with_canaries(text: str, words: list[str], *, all_tests: bool, imported: set[str] | None = None) -> str:
    """Adds them to each module with tests or helpers. `all_tests` is for a file that holds nothing else.

    `imported` gathers the names that tests import, from one file to the next.
    """
    source, imported = parse(text), set() if imported is None else imported
    edits = []
    tests_only: dict[tuple[str, ...], bool] = {(): all_tests}
    for path, scope in scopes(source.root):
        tests_only[path] = tests_only[path[:-1]] or scope.is_test
        own = [item for item in scope.children if not item.is_scope and (tests_only[path] or item.is_test)]
        code = " ".join(source.code[item.start : item.end] for item in own)
        used = set(_MACRO.findall(code))
        named = {name for item in own for name in source.imports(item)}
        imported |= named
        # A macro may expand to tests.
        if used or any(item.is_test_function or item.kind == "call" for item in own):
            # Another module's macro may expand to the usual ones here.
            usual = set() if "no_implicit_prelude" in source.code else {"assert", "assert_eq", "panic"}
            # One that `use super::*` brings in, such as pretty_assertions', is ambiguous.
            used |= usual - (imported - named if "*" in named else set())
            # On the last item's line, so that no line of a test moves.
            end = scope.children[-1].end
            edits.append((end, end, _functions(code, used, words)))
    return splice(text, edits)


def doc_canary(crate: str, examples: list[str]) -> str:
    """An example that fails only if every macro does. Each example costs a compiler run."""
    imports = f"#[macro_use] extern crate {crate};\n" * any("macro_use" in text for text in examples)
    caught = (f"std::panic::catch_unwind(|| {{ {_call(name)} }}).is_err()" for name in _CHECKS)
    return f"```\n{imports}fn main() {{ if {' && '.join(caught)} {{ {_PANIC} }} }}\n```"


def _functions(code: str, macros: set[str], words: list[str]) -> str:
    # A module may import another `test`, which takes only async functions.
    attribute, start = "test", ""
    if not _PLAIN_TEST.search(code):
        # The project may have a module named `core`.
        core = f"{'_'.join(words)}_core"
        attribute, start = f"{core}::prelude::v1::test", f" extern crate core as {core};"
    bodies = [_call(name) for name in sorted(macros)] or [_PANIC]
    pairs = zip(canary_names(words), bodies, strict=False)
    tests = (f" #[{attribute}] #[allow(warnings)] fn {name}() {{ {body} }}" for name, body in pairs)
    return start + "".join(tests)


def _call(macro: str) -> str:
    call = f"{macro}!({_CHECKS[macro]})"
    return f"if !{call} {{ {_PANIC} }}" if macro == "matches" else f"{call};"

"""What hidden Rust tests need from a fix. One unknown name stops a whole crate from compiling."""

import re
from collections.abc import Iterator

from ...task.evidence import Evidence, FileVersions
from ...verifier.inside.cargo import manifests
from ...verifier.inside.cargo.graft import graft, tests_of
from ...verifier.inside.cargo.syntax import decode, encode
from ..needs import Literals, Need, new_messages
from .doc_tests import new_examples
from .symbols import Symbol, literals, symbols, words

# Traits that tests use without naming them, and a sign of that use. Any other is known by its methods.
_IMPLICIT = {
    "Debug": r"assert_(?:eq|ne)!|\?\}|unwrap|expect",
    "Display": r"to_string|\{[\w:<>^.]*\}",
    "PartialEq": r"assert_(?:eq|ne)!|[=!]=|contains",
    "From": r"\b(?:into|from)\b|\?[;.,)]",
    "TryFrom": r"try_(?:into|from)",
    "FromStr": r"\b(?:parse|from_str)\b",
    "FromIterator": r"collect|from_iter",
    "Error": r"Error|source\(",
    "Default": r"default",
    "Clone": r"clone",
    "Write": r"write|flush|BufWriter|io::copy",
    "Read": r"\.read|BufReader|from_reader|io::copy",
    "Serialize": r"to_(?:string|vec|value|writer)|json!|(?<![Dd]e)[Ss]erialize|tokens",
    "Deserialize": r"from_(?:str|slice|value|reader)|[Dd]eserialize|tokens",
    **dict.fromkeys(("Eq", "Hash"), r"Eq\b|[Hh]ash"),
    **dict.fromkeys(("Ord", "PartialOrd"), r" [<>]=? |cmp|sort|BTree|\b(?:min|max)\("),
    **dict.fromkeys(
        ("Copy", "Send", "Sync", "Deref", "DerefMut", "Index", "IndexMut", "AsRef", "Borrow"), ""
    ),
    **dict.fromkeys(("Iterator", "IntoIterator", "DoubleEndedIterator", "ExactSizeIterator", "Future"), ""),
}
_OPERATOR = re.compile(r"(?:Add|Sub|Mul|Div|Rem|Neg|Not|Sh[lr]|Bit(?:And|Or|Xor))(?:Assign)?")
_SEARCH = re.compile(rb"(?:contains|starts_with|ends_with|expected\s*=)\s*\(?\s*(\"(?:[^\"\\]|\\.)*\")")


class _Tests:
    def __init__(self, evidence: Evidence) -> None:
        shared = {file.path for file in evidence.source + evidence.other}
        self.inline: dict[str, bytes] = {}
        parts, fresh = [], []
        for file in (file for file in evidence.tests if file.path.endswith(".rs")):
            before, after = decode(file.before), decode(file.after)
            if file.path in shared or (before == after and "tests/" not in file.path):
                docs = [re.sub(r"(?m)^\s*# ", "", example.code) for example in new_examples(before, after)]
                self.inline[file.path] = encode(tests_of(after))
                before, after = tests_of(before), "\n".join([tests_of(after), *docs])
            parts.append(encode(after))
            fresh += FileVersions(file.path, encode(before), encode(after)).added_lines()
        self.code, self.fresh = b"\n".join(parts), decode(b"\n".join(fresh))
        self.words = {word for part in parts for word in words(part)}
        self.fresh_words = set(re.findall(r"\w+", self.fresh))
        self.literals = {text for part in parts for text in literals(part)}


def needs(evidence: Evidence) -> list[Need]:
    tests = _Tests(evidence)
    files = [
        FileVersions(file.path, *(encode(graft(decode(side), "")) for side in (file.before, file.after)))
        for file in evidence.source
        if file.path.endswith(".rs")
    ]
    searched = {
        text for match in _SEARCH.findall(tests.code) for text in literals(b"const A: B = %s;" % match)
    }
    source = [Literals(file.path, literals(file.before), literals(file.after)) for file in files]
    messages = new_messages(evidence, source, searched, tests.literals - searched)
    return [*_in_manifests(evidence, tests, files), *_names(evidence, tests, files), *messages]


def _names(evidence: Evidence, tests: _Tests, files: list[FileVersions]) -> list[Need]:
    new = []
    for file in files:
        old = {_identity(symbol) for symbol in symbols(file.before)}
        new += [(file.path, symbol) for symbol in symbols(file.after) if _identity(symbol) not in old]
    # A new file's tests can only be grafted onto a file of that name.
    homes = {file.path for file in files if not file.before and tests.inline.get(file.path)}
    stated: dict[tuple[str, Symbol], None] = {}
    # What a stated signature names, the agent has to provide as well.
    reached: set[str] = set()
    while fresh := [
        (path, symbol)
        for path, symbol in new
        if (path, symbol) not in stated and _is_needed(symbol, path, evidence, tests, reached)
    ]:
        stated |= dict.fromkeys(fresh)
        reached |= {word for _, symbol in fresh for word in re.findall(r"\b[A-Z]\w*", symbol.signature)}
    found = [Need("module", "::".join(_module(path)) or "crate", path) for path in sorted(homes)]
    for path, symbol in (pair for pair in new if pair in stated):
        name = "::".join(filter(None, [*_module(path), *symbol.scope, symbol.owner, symbol.name]))
        if symbol.kind == "implementation":
            name = f"{symbol.name} for {symbol.owner}"
        found.append(Need(symbol.kind, name, path, symbol.signature, private=not symbol.public))
    return found


def _is_needed(symbol: Symbol, path: str, evidence: Evidence, tests: _Tests, reached: set[str]) -> bool:
    own_tests = tests.inline.get(path, b"")
    if symbol.kind == "import":
        # Through `use super::*`, a file's tests see what it imports.
        if b"super::*" not in own_tests or any(s.name == symbol.name for s in symbols(own_tests)):
            return False
        sign = _IMPLICIT.get(symbol.name) if symbol.name in ("FromStr", "Write", "Read", "TryFrom") else None
        return symbol.name in words(own_tests) or bool(sign and re.search(sign, decode(own_tests)))
    if symbol.kind == "implementation":
        sign = "" if _OPERATOR.fullmatch(symbol.name) else _IMPLICIT.get(symbol.name)
        called = (name for name in symbol.members if f".{name}" in tests.words)
        used = not tests.fresh_words.isdisjoint([symbol.name, *called])
        used = used or (sign is not None and bool(re.search(sign, tests.fresh)))
        types = {symbol.owner, *re.findall(r"\w\w+", symbol.shape)}
        return used and (symbol.owner in reached or not types.isdisjoint(tests.fresh_words))
    if not symbol.owner:
        is_type = symbol.kind in ("struct", "enum", "union", "trait", "type")
        visible = (
            symbol.public or symbol.signature.startswith("pub") or bool(own_tests) or symbol.kind == "macro"
        )
        return (visible and symbol.name in tests.words) or (is_type and symbol.name in reached)
    if f".{symbol.name}" not in tests.words and not (symbol.kind == "variant" and symbol.name in tests.words):
        return False
    if not (symbol.signature.startswith("pub") or symbol.public or own_tests):
        return False
    # Any type may have a `new` or a `len`.
    concerned = symbol.owner in tests.words or symbol.owner in reached
    known_owner = evidence.base_has_word(symbol.owner) and symbol.name in tests.fresh_words
    return concerned or known_owner or not evidence.base_has_word(symbol.name)


def _in_manifests(evidence: Evidence, tests: _Tests, files: list[FileVersions]) -> Iterator[Need]:
    """New features that gate tests, and new dependencies: with no network, an agent cannot choose any."""
    gated = b"\n".join([tests.code, *(file.after for file in files if tests.inline.get(file.path))])
    for file in (file for file in evidence.other if file.path.endswith("Cargo.toml")):
        old, new = map(manifests.load, (file.before, file.after))
        for name, version in sorted(_dependencies(new) - _dependencies(old)):
            yield Need("dependency", name, file.path, f'{name} = "{version}"')
        for name in sorted(manifests.feature_names(new) - manifests.feature_names(old)):
            if f'"{name}"'.encode() in gated:
                yield Need("feature", name, file.path)


def _dependencies(manifest: manifests.Table) -> set[tuple[str, str]]:
    holders = [manifest.get("workspace", {}), *(holder for _, holder in manifests.platforms(manifest))]
    return {
        (name, details if isinstance(details, str) else details["version"])
        for holder in holders
        for name, details in holder.get("dependencies", {}).items()
        if isinstance(details, str) or ("version" in details and "path" not in details)
    }


def _identity(symbol: Symbol) -> tuple[object, ...]:
    return symbol.kind, symbol.scope, symbol.owner, symbol.name, symbol.shape


def _module(path: str) -> list[str]:
    parts = f"/{path}".rpartition("/src/")[2].removesuffix(".rs").strip("/").split("/")
    return parts[:-1] if parts[-1] in ("lib", "main", "mod") else parts

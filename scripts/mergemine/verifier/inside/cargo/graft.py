"""Takes the tests out of one version of a Rust file, and puts them into another."""

import re
from collections.abc import Iterator

from .syntax import Item, Source, parse, splice

_Edit = tuple[int, int, str]


def tests_of(text: str) -> str:
    """The file's test items and nothing else, inside empty copies of the modules that hold them."""
    source = parse(text)

    def within(scope: Item) -> str:
        parts = []
        for item in scope.children:
            if item.is_test:
                parts.append(_spaced(source, item))
            elif item.is_scope and (inner := within(item)):
                parts.append(f"\nmod r#{item.name} {{{inner}\n}}")
        return "".join(parts)

    return within(source.root)


def graft(text: str, tests: str) -> str:
    """`text` with the test items of `tests` in place of its own."""
    source, donor = parse(text), parse(tests)
    return splice(text, list(_edits(source, source.root, donor, donor.root.children)))


def with_old_imports(text: str, base: str) -> str:
    """Gives the tests back what they had of `std` through `use super::*`, once the code has no need of it."""
    source, old = parse(text), parse(base)
    items = source.root.children
    if not any(item.is_test for item in items):
        return text
    code = " ".join(source.code[item.start : item.end] for item in items if not item.is_test)
    # The last two would change what `.borrow()` means in the code.
    taken = {"*", "Borrow", "BorrowMut"}
    taken.update(name for item in items for name in (item.name, *source.imports(item)))
    taken.update(re.findall(r"(?<![:.\w])\w+", code))
    dropped = (
        path
        for item in old.root.children
        for name, path in old.imports(item).items()
        if not item.attributes and name not in taken and path.startswith("std::")
    )
    # By a name of its own, in case the fix makes the crate `no_std`.
    lines = [f"\n#[cfg(test)] use self::base_{path};" for path in dropped]
    return "".join([text, "\n#[cfg(test)] extern crate std as base_std;", *lines]) if lines else text


def has_room(text: str, tests: str) -> bool:
    """Whether `text` has every module that holds one of these tests."""
    return listing(tests) == listing(graft(text, tests))


def listing(text: str) -> list[tuple[str, str]]:
    """The test items as the compiler sees them, in no particular order, each with its module."""
    source = parse(text)

    def within(scope: Item, path: str) -> Iterator[tuple[str, str]]:
        for item in scope.children:
            if item.is_test:
                yield path, source.tokens(item.start, item.end)
            elif item.is_scope:
                yield from within(item, f"{path}::{item.name}")

    return sorted(within(source.root, ""))


def _edits(source: Source, scope: Item, donor: Source, offered: list[Item]) -> Iterator[_Edit]:
    waiting = [item for item in offered if item.is_test]
    holders = [item for item in offered if item.is_scope and not item.is_test]
    for item in scope.children:
        if item.is_test:
            if match := _take(waiting, donor, source.key(item)):
                yield item.start, item.end, donor.text[match.start : match.end]
            else:
                # What follows on the same line must not end up in a comment that stands above.
                alone = source.text[item.end : item.end + 1] in ("", "\r", "\n")
                yield _space_before(source, item.start) if alone else item.start, item.end, ""
        elif item.is_scope:
            match = _take(holders, donor, source.key(item))
            yield from _edits(source, item, donor, match.children if match else [])
    assert scope.body
    bottom = max(scope.top, _space_before(source, scope.body[1]))
    # The fix may have begun to use what only the tests imported.
    shipped = (item for item in scope.children if not any(a.startswith("cfg") for a in item.attributes))
    imported = {source.key(item) for item in shipped if item.kind in ("use", "extern")}
    for item in (item for item in waiting if donor.key(item) not in imported):
        # A macro is known only below its definition.
        if item.kind == "macro_rules" or any(name.startswith("macro_use") for name in item.attributes):
            yield scope.top, scope.top, f"\n{donor.text[item.start : item.end]}\n"
        else:
            spaced = _spaced(donor, item)
            yield bottom, bottom, spaced if spaced[0] in "\r\n" else f"\n{spaced}"


def _take(items: list[Item], source: Source, key: str) -> Item | None:
    found = next((item for item in items if source.key(item) == key), None)
    if found:
        items.remove(found)
    return found


def _spaced(source: Source, item: Item) -> str:
    return source.text[_space_before(source, item.start) : item.end]


def _space_before(source: Source, at: int) -> int:
    while at and source.text[at - 1].isspace():
        at -= 1
    return at

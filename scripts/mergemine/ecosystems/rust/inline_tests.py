"""Tells a fix from the test modules and doc tests that share its file."""

from ...verifier.inside.cargo.graft import graft, listing, tests_of
from ...verifier.inside.cargo.syntax import decode, encode, parse, splice
from .doc_tests import new_examples


class RustInlineTests:
    suffix = ".rs"

    def changes_tests(self, before: bytes, after: bytes) -> bool:
        old, new = decode(before), decode(after)
        has_items = any(mark in text for text in (old, new) for mark in ("test", "quickcheck"))
        return (has_items and listing(old) != listing(new)) or bool(new_examples(old, new))

    def changes_code(self, before: bytes, after: bytes) -> bool:
        return _code(decode(before)) != _code(decode(after))

    def fix(self, before: bytes, after: bytes) -> bytes:
        old = decode(before)
        text = graft(decode(after), tests_of(old))
        dropped = {example.name: old[example.start : example.end] for example in new_examples(text, old)}
        edits = []
        for example in new_examples(old, text):
            # The base's example stays, where it was written with the same kind of comment.
            earlier, marker = dropped.get(example.name, ""), text[example.start : example.end].lstrip()[:3]
            edits.append((example.start, example.end, earlier if earlier.lstrip().startswith(marker) else ""))
        return encode(splice(text, edits))

    def rejoins(self, before: bytes, fix: bytes, after: bytes) -> bool:
        old, fixed, new = decode(before), decode(fix), decode(after)
        joined = graft(fixed, tests_of(new))
        whole = (_code(joined), listing(joined)) == (_code(new), listing(new))
        return whole and set(listing(fixed)) <= set(listing(old)) and not new_examples(old, fixed)


def _code(text: str) -> str:
    rest = graft(text, "")
    return parse(rest).tokens(0, len(rest))

"""What the property tests share: seeds, awkward text, and a commit that needs no git."""

import functools
import inspect
import random
from types import SimpleNamespace

from mergemine.bootstrap.subject import Subject
from mergemine.history.change import Edit
from mergemine.history.git import Entry, Tree

AWKWARD = "ab1 é\"'\\#/*(){}[]<>;:=,&|-+@"


def seeded(count):
    """Runs a test once for each seed, with that seed's `chance` as its first argument."""

    def decorate(test):
        @functools.wraps(test)
        def run(**fixtures):
            for seed in range(count):
                try:
                    test(random.Random(seed), **fixtures)
                except Exception as error:
                    error.add_note(f"With seed {seed}.")
                    raise

        run.__signature__ = inspect.Signature(list(inspect.signature(test).parameters.values())[1:])
        return run

    return decorate


def text(chance, letters=AWKWARD, most=10):
    return "".join(chance.choices(letters, k=chance.randint(1, most)))


def names(chance, most=6):
    """Distinct, and good as identifiers in any language."""
    return [f"{text(chance, 'abxy', 4)}{number}" for number in range(chance.randint(1, most))]


def some(chance, items):
    return [item for item in items if chance.random() < 0.5]


def version(chance):
    return ".".join(str(chance.randint(0, 12)) for _ in range(3))


def saved(chance, content):
    """As an editor may leave it."""
    content = chance.choice([content, content.rstrip("\n"), f"{content}\n\n"])
    return content.replace("\n", chance.choice(["\n", "\r\n"])).encode(chance.choice(["utf-8", "utf-8-sig"]))


def damaged(chance, content):
    """With a stretch dropped, repeated or replaced, or with its end cut off."""
    start, end = sorted(chance.randint(0, len(content)) for _ in range(2))
    junk = text(chance).encode() if isinstance(content, bytes) else text(chance)
    middle = chance.choice([content[:0], content[start:end] * 2, junk])
    return content[:start] + middle + chance.choice([content[end:], content[:0]])


def tree(files):
    found = Tree(None, "")
    contents = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
    found.entries = {path: Entry("100644", str(hash(data))) for path, data in contents.items()}
    found.read_all = lambda paths: [contents.get(path, b"") for path in paths]
    return found


def subject(files, tests=(), source=(), before=None):
    """A PR of 2024 that ends with `files`, having edited the paths in `tests` and `source`."""
    tests, source = ([Edit(path, "100644", "100644", "", "") for path in paths] for paths in (tests, source))
    change = SimpleNamespace(
        tests=tests, source=source, other=[], inline=[], merged_at="2024-03-01", test_paths=["**/test*/**"]
    )
    found = Subject(None, change, SimpleNamespace(platform="linux-64"), {}, False, 60)
    found.base, found.merged = tree(files | (before or {})), tree(files)
    return found


def listed(chance, items, comment="//"):
    """What stands between brackets: on one line, or an item to a line among comments."""
    if chance.random() < 0.4:
        return chance.choice([", ", ",", " ,  "]).join(items)
    ends = ["\n", "\n\n", f"  {comment} it's (a, b]\n", f"\n  {comment} {text(chance, 'ab ,:()')}\n"]
    return chance.choice(ends) + "".join(f"  {item},{chance.choice(ends)}" for item in items)

"""The names and messages that a JavaScript or TypeScript fix introduces and its tests use.

Types are not inferred. Where a use may or may not be of a new name, the name is stated, since a missing one
makes a task unfair.
"""

import posixpath
import re

from ...task.evidence import Evidence, FileVersions
from ..needs import Literals, Need, new_messages
from .interface_syntax import Definition, Source
from .test_files import CODE

# A body that reads one of these says nothing about the project's own names.
_BUILT_IN = frozenset(
    """length name message stack code value values keys entries then catch finally map filter includes push
    slice join split toString call apply bind prototype constructor default test error log exit env size has
    get set replace trim startsWith endsWith forEach find some every sort concat indexOf match""".split()  # noqa: SIM905
)


def needs(evidence: Evidence) -> list[Need]:
    code = [file for file in evidence.source if file.path.endswith((*CODE, ".vue"))]
    # Declaration files last: the code that runs says where a name belongs.
    code.sort(key=lambda file: bool(re.search(r"\.d\.[cm]?ts$", file.path)))
    sides = [(file, Source(file.path, file.before), Source(file.path, file.after)) for file in code]
    tests = [
        (file, Source(file.path, file.after, file.before))
        for file in evidence.tests
        if file.path.endswith(CODE)
    ]
    used = {name for _, test in tests for name in test.names}
    as_key = {name for _, test in tests for name in test.keys}
    snapshots = {
        line.decode(errors="replace")
        for file in evidence.tests
        if ".snap" in file.path
        for line in file.added_lines()
    }
    as_key |= {key for line in snapshots for key in re.findall(r'^"?(\w+)"?:', line)}
    old_properties = {name for _, before, _ in sides for name in before.properties}
    found: dict[str, Need] = {}
    for file, before, after in sides:
        if not file.before and any(_imports(test_file, test, file.path) for test_file, test in tests):
            found[file.path] = Need("module", file.path, file.path)
        for name, new in after.definitions.items():
            old, short = before.definitions.get(name), name.rpartition(".")[2]
            calls = [count for _, test in tests for count in test.calls.get(_called_as(name), ())]
            if old:
                is_needed = new.parameters > old.parameters and max(calls, default=0) > old.parameters
            elif name == "default":
                is_needed = any(_imports(path, test, file.path) for path, test in tests)
            else:
                is_needed = bool(calls) or short in (used if new.is_exported or "." in name else ())
                is_needed &= new.is_exported or "." in name
            if is_needed:
                found.setdefault(name, _need(name, new, file.path))
    stated = {
        word for need in found.values() for word in re.findall(r"[\w$]+", f"{need.name} {need.signature}")
    }
    for file, _, after in sides:
        for name in sorted((after.properties & used) - old_properties - stated - _BUILT_IN):
            # An option that the fix starts to read, or a field that it starts to give.
            if name in as_key or name in after.keys or not evidence.base_has_word(name):
                found.setdefault(name, Need("property", name, file.path, private=name.startswith("_")))
    literals = [Literals(file.path, before.strings, after.strings) for file, before, after in sides]
    searched = {text for _, test in tests for text in test.searched}
    others = {text for _, test in tests for text in test.strings} | snapshots
    messages = new_messages(evidence, literals, searched, others)
    return [*found.values(), *(message for message in messages if message.name not in found)]


def _need(name: str, definition: Definition, path: str) -> Need:
    return Need(definition.kind, name, path, definition.signature, name.rpartition(".")[2].startswith("_"))


def _called_as(name: str) -> str:
    return name.removesuffix(".constructor").rpartition(".")[2]


def _imports(file: FileVersions, test: Source, path: str) -> bool:
    def stem(name: str) -> str:
        return re.sub(r"(?:/index)?(?:\.[cm]?[jt]sx?)?$", "", name, count=1)

    for name in test.imports:
        if name.startswith("."):
            if stem(posixpath.normpath(posixpath.join(posixpath.dirname(file.path), name))) == stem(path):
                return True
        # Through an alias such as `@/`, or the package's own name.
        elif "/" in name and stem(path).endswith("/" + stem(name).partition("/")[2]):
            return True
    return False

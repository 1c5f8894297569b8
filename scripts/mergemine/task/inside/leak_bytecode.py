"""Prints which bytecode files hold a function as the fix leaves it. It runs on the project's Python."""

import json
import marshal
import os
import sys
from types import CodeType
from typing import Any, Set


def functions(code: CodeType) -> Set[Any]:
    """What each function does, apart from where it stands."""
    plain = tuple(repr(value) for value in code.co_consts if not isinstance(value, (CodeType, frozenset)))
    found = {(code.co_name, code.co_code, code.co_names, plain)} if code.co_name.isidentifier() else set()
    return found.union(*(functions(value) for value in code.co_consts if isinstance(value, CodeType)))


def compiled(path: str) -> Set[Any]:
    with open(path, "rb") as file:
        try:
            return functions(compile(file.read(), path, "exec", dont_inherit=True))
        except (SyntaxError, ValueError):
            return set()


def main() -> None:
    from importlib.util import MAGIC_NUMBER

    folder = os.path.join(os.path.dirname(__file__), "python")
    sides = {"before": set(), "after": set()}  # type: ignore[var-annotated]
    for name in os.listdir(folder):
        sides[name.partition(".")[2]] |= compiled(os.path.join(folder, name))
    fixed = sides["after"] - sides["before"]
    finds = []
    for name, text in json.load(sys.stdin).items():
        data = bytes.fromhex(text)
        if data.startswith(MAGIC_NUMBER):
            try:
                code = marshal.loads(data[16 if sys.version_info >= (3, 7) else 12 :])
            except (EOFError, ValueError, TypeError):
                continue
            if isinstance(code, CodeType) and fixed & functions(code):
                finds.append(name)
    print(json.dumps(finds))


if __name__ == "__main__":
    main()

"""Compiles every module under a folder, reusing what earlier environments compiled. Python 3.6 or later."""

import hashlib
import importlib.util
import os
import py_compile
import shutil
import sys
import warnings


def main(folder: str, cache: str) -> None:
    warnings.simplefilter("ignore")
    os.makedirs(cache, exist_ok=True)
    for parent, _, names in os.walk(folder):
        for source in (os.path.join(parent, name) for name in names if name.endswith(".py")):
            # Bytecode records its source's time. A fixed one makes it the same in every build.
            os.utime(source, (946684800, 946684800))
            with open(source, "rb") as file:
                key = hashlib.sha256(os.fsencode(sys.version + source) + file.read()).hexdigest()
            kept, target = os.path.join(cache, key), importlib.util.cache_from_source(source)
            if os.path.exists(kept) or py_compile.compile(source, kept):
                os.makedirs(os.path.dirname(target), exist_ok=True)
                shutil.copyfile(kept, target)


if __name__ == "__main__":
    main(*sys.argv[1:])

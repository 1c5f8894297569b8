"""Writes and removes files in the work tree, whatever links a submission has left there."""

import os


def remove(path: str) -> None:
    """Removes a path without following links, and the folders that this leaves empty."""
    parent = os.path.dirname(path)
    if os.path.realpath(parent) != os.path.abspath(parent) or not os.path.lexists(path):
        return
    if os.path.isdir(path) and not os.path.islink(path):
        import shutil

        shutil.rmtree(path)
    else:
        os.unlink(path)
    while parent and not os.listdir(parent):
        os.rmdir(parent)
        parent = os.path.dirname(parent)


def restore(hidden: list[tuple[str, str, bytes]], delete: list[str]) -> None:
    for path in delete:
        remove(path)
    for path, mode, content in hidden:
        parts = path.split("/")
        for depth in range(1, len(parts)):
            if os.path.islink(parent := "/".join(parts[:depth])) or os.path.isfile(parent):
                os.unlink(parent)
        remove(path)
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        if mode == "120000":
            os.symlink(content, path)
        else:
            with open(path, "xb") as file:
                file.write(content)
            os.chmod(path, int(mode[-3:], 8))

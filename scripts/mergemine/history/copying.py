"""Copies a local repository's history into our clone.

Quicker than a fetch, which also fails outright when one file of the past is missing, as in a partial clone.
No link is made, since git touches the objects that it reuses.
"""

import os
import shutil
from pathlib import Path

from ..files import write_file
from .git import Git


def copy_history(source: Path, clone: Path) -> None:
    git = Git(source / ".git" if (source / ".git").exists() else source)
    head = git.text("rev-parse", "HEAD")
    references = git("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags")
    common = Path(os.fsdecode(git("rev-parse", "--path-format=absolute", "--git-common-dir")[:-1]))
    counts = os.fsdecode(git("-c", "core.quotePath=false", "count-objects", "--verbose")).splitlines()
    borrowed = [Path(line.removeprefix("alternate: ")) for line in counts if line.startswith("alternate: ")]
    for store in [common / "objects", *borrowed]:
        for path in [*store.glob("??/*"), *store.glob("pack/*.pack"), *store.glob("pack/*.idx")]:
            # An object's name stands for its content.
            if not (target := clone / "objects" / path.relative_to(store)).exists():
                target.parent.mkdir(exist_ok=True)
                shutil.copyfile(path, target)
    if (common / "shallow").exists():
        shutil.copyfile(common / "shallow", clone / "shallow")
    write_file(clone / "packed-refs", references)
    Git(clone)("update-ref", "refs/mined", head)

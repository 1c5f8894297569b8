"""A whole review: focused passes over each part of the diff, and then a check of what they found."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ...errors import BadInput, MachineFault, Rejection
from ...history.git import Git
from ...model import CapReached, without_secrets
from ..repo_tools import RepoTools
from . import prompts
from .comments import Comment, Repairer, merged
from .conversation import WORKERS, Session, Unusable
from .diff import SMALLEST_PART, Row, halves, read_diff, render, size_of, split
from .options import Options

# As shares of the time and the money: when the last job starts, when all must wrap up, and when they end.
PASSES, CHECKS = (0.55, 0.65, 0.8), (0.9, 0.9, 0.98)
CHECKED_TOGETHER = 10
# A part that overflows the model's context is halved down to this.
_SMALLEST_HALF = 2000


def say(text: str) -> None:
    sys.stderr.write(f"{printable(without_secrets(text))}\n")
    sys.stderr.flush()


def printable(text: str) -> str:
    """A repository or a model must not steer the terminal."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)


class Review:
    def __init__(self, options: Options, git: Git, head: str, diff: bytes, title: str, body: str) -> None:
        self.session = Session(options, RepoTools(git, head))
        self.breadth = prompts.BREADTHS[options.breadth]
        self.files = read_diff(diff)
        if diff.strip() and not self.files:
            raise BadInput("The diff is not in git's format. Give the plain output of `git diff`.")
        self.repairer = Repairer(self.session.tools.tree, self.files)
        about = {
            "title": title[:300],
            "description": body[:4000],
            "files": [f.path for f in self.files[:150]],
        }
        self.about = f"Pull request: {json.dumps(about, ensure_ascii=False)}".encode(
            errors="replace"
        ).decode()
        # Threads add to these, and may go on doing so after their time is up.
        self._found: list[Comment] = []
        self._read: list[int] = []
        self._problems: list[str] = []

    def comments(self) -> list[Comment]:
        """The gravest first. None at all means that every part was read, and nothing found."""
        say(str(self.session.options))
        parts = split(self.files)
        # Every part has its first pass before any has its second.
        jobs = [partial(self._pass, n, rows, f) for f in self.breadth.focuses for n, rows in enumerate(parts)]
        self.session.in_parallel(jobs, PASSES[0], PASSES[2])
        read, found = list(self._read), merged(list(self._found))[: 2 * self.breadth.in_all]
        say(f"{len(read)} of {len(jobs)} passes finished, over {len(parts)} parts of the diff.")
        cause = next(iter(self._problems), "It ran out of time or money. Raise max-seconds or max-dollars.")
        if parts and not read:
            raise MachineFault(printable(f"No pass finished. {cause}"))
        kept = sorted(self._checked(found), key=lambda each: each.rank)[: self.breadth.in_all]
        unread = [rows for number, rows in enumerate(parts) if number not in read]
        if paths := list(dict.fromkeys(row.path for rows in unread for row in rows)):
            gap = f"{len(paths)} files were not reviewed in full ({', '.join(paths[:10])}). {cause}"
            if not kept:
                raise MachineFault(printable(gap))
            say(gap)
        model = self.session.model
        price = f"{'at most about ' if model.price_assumed else ''}${model.dollars:.2f}"
        say(f"{len(kept)} findings; {model.tokens} tokens, {price}, {self.session.seconds:.0f} s.")
        return kept

    @contextmanager
    def _surviving(self, what: str) -> Iterator[None]:
        try:
            yield
        except (BadInput, MachineFault, Rejection, CapReached, Unusable) as error:
            problem = f"The model {error}." if isinstance(error, CapReached) else str(error)
            if problem not in self._problems:
                say(f"{what} failed: {problem}")
            self._problems.append(problem)

    def _pass(self, number: int, rows: list[Row], focus: str) -> None:
        # A wrong key or a dead endpoint would fail all the others alike.
        if self.session.model.steps or len(self._problems) < WORKERS:
            with self._surviving(f"The {focus} pass over part {number + 1}"):
                self._find(rows, focus)
                self._read.append(number)

    def _find(self, rows: list[Row], focus: str) -> None:
        salvaged: list[Comment] = []

        def read(objects: list[Any], is_whole: bool) -> list[Comment]:
            lists = [each["findings"] for each in objects if isinstance(each.get("findings"), list)]
            entries = lists[-1] if lists and is_whole else [*objects, *(e for each in lists for e in each)]
            comments = list(filter(None, map(self.repairer.comment, entries[: self.breadth.per_pass])))
            if not lists or not is_whole:
                salvaged[:] = comments if len(comments) > len(salvaged) else salvaged
                raise ValueError("there is no whole JSON object with a list of findings")
            if entries and not comments:
                raise ValueError("no finding has both a message and a file of this repository")
            return comments

        role = prompts.finding(focus, self.breadth.per_pass)
        try:
            comments = self.session.ask(role, f"{self.about}\n\n{render(rows)}", read, PASSES[1])
        except Unusable:
            if not salvaged:
                raise
            comments = []
        except CapReached:
            if len(rows) < 2 or size_of(rows) < _SMALLEST_HALF or self.session.used >= PASSES[1]:
                raise
            for half in halves(rows):
                self._find(half, focus)
            return
        self._found.extend([*comments, *salvaged])

    def _checked(self, comments: list[Comment]) -> list[Comment]:
        """A comment that could not be checked is kept."""
        batches: list[list[Comment]] = []
        for path in dict.fromkeys(comment.finding.file for comment in comments):
            own = sorted((c for c in comments if c.finding.file == path), key=lambda c: c.finding.start_line)
            batches += [own[at : at + CHECKED_TOGETHER] for at in range(0, len(own), CHECKED_TOGETHER)]

        def check(number: int) -> None:
            with self._surviving(f"The check of {batches[number][0].finding.file}"):
                batches[number] = self._check(batches[number])

        self.session.in_parallel([partial(check, n) for n in range(len(batches))], CHECKS[0], CHECKS[2])
        return [comment for batch in batches for comment in batch]

    def _check(self, batch: list[Comment]) -> list[Comment]:
        path, tools = batch[0].finding.file, self.session.tools
        rows = [row for file in self.files if file.path == path for hunk in file.hunks for row in hunk]
        shown = [
            {
                "id": number,
                **(found := comment.finding).model_dump(exclude={"producer"}),
                "code": tools.lines(
                    path, found.start_line - 5, min(found.end_line, found.start_line + 40) + 5
                ),
            }
            for number, comment in enumerate(batch)
        ]
        listed = json.dumps(shown, ensure_ascii=False)
        question = f"{self.about}\n\nComments: {listed}\n\n{render(rows)[:SMALLEST_PART]}"
        return self.session.ask(prompts.VERIFYING, question, partial(_judged, batch), CHECKS[1])


def _judged(batch: list[Comment], objects: list[Any], _: bool) -> list[Comment]:
    lists = [each["verdicts"] for each in objects if isinstance(each.get("verdicts"), list)]
    if not lists:
        raise ValueError("there is no whole JSON object with a list of verdicts")
    kept = {str(number): comment for number, comment in enumerate(batch)}
    verdicts = [verdict for verdict in lists[-1] if isinstance(verdict, dict)]
    for verdict in verdicts:
        if verdict.get("verdict") == "drop" and str(verdict.get("evidence") or "").strip():
            kept.pop(str(verdict.get("id")), None)
    for verdict in verdicts:
        own, other = str(verdict.get("id")), str(verdict.get("same_as"))
        # Two that name each other leave one.
        if verdict.get("verdict") == "duplicate" and own != other and {own, other} <= kept.keys():
            kept[other] = kept[other].with_duplicate(kept.pop(own))
    return list(kept.values())

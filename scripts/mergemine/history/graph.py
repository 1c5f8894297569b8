"""The commits that HEAD reaches."""

import heapq
from dataclasses import dataclass
from functools import cached_property

from .git import Git


@dataclass(frozen=True)
class Commit:
    oid: str
    parents: list[str]
    time: int
    authored: int
    committer: str
    message: str
    # Its place in an order that puts children before their parents.
    rank: int

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()


class Graph:
    def __init__(self, git: Git, head: str) -> None:
        self.git = git
        self.head = head
        self.commits: dict[str, Commit] = {}
        log = git("log", "-z", "--date-order", "--format=%H%n%P%n%ct%n%at%n%ce%n%B", head)
        for rank, record in enumerate(log.decode(errors="replace").split("\0")[:-1]):
            oid, parents, time, authored, committer, message = record.split("\n", 5)
            self.commits[oid] = Commit(
                oid, parents.split(), int(time or 0), int(authored or 0), committer, message.strip(), rank
            )

    @cached_property
    def main_line(self) -> set[str]:
        """HEAD and its first parents."""
        line, oid = {self.head}, self.head
        while parents := self.commits[oid].parents:
            line.add(oid := parents[0])
        return line

    def brought_in(self, merge: Commit) -> list[Commit]:
        """What a merge's other parents reach and its first parent does not, oldest first."""
        is_new = dict.fromkeys(merge.parents[1:], True) | {merge.parents[0]: False}
        queue = sorted((self.commits[oid].rank, oid) for oid in is_new)
        waiting, found = sum(is_new.values()), []
        while waiting:
            commit = self.commits[heapq.heappop(queue)[1]]
            if new := is_new[commit.oid]:
                found.append(commit)
                waiting -= 1
            for parent in commit.parents:
                if parent not in is_new:
                    heapq.heappush(queue, (self.commits[parent].rank, parent))
                    is_new[parent] = new
                    waiting += new
                elif is_new[parent] and not new:
                    is_new[parent] = False
                    waiting -= 1
        return found[::-1]

"""Finds the base of a pull request, given the commit at which its forge says that it landed."""

from ..errors import Rejection
from ..forges.records import Details, Merged, OwnCommit
from .graph import Commit, Graph
from .pulls import Pull, number_in

# Seconds between a merge and the making of its commit.
_SAME_TIME = 3600


def landing_of(graph: Graph, record: Merged, from_git: Pull | None) -> Commit | None:
    """Where HEAD's history has the PR, if it does. `from_git` is the PR of that number in commit messages."""
    landing = graph.commits.get(record["landing"])
    if not from_git:
        return landing
    if landing:
        # GitLab gives only the head for a merge that was made by hand.
        return from_git.merged if landing.oid in from_git.merged.parents[1:] else landing
    # History was rewritten, or the PR was cherry-picked. But in a fork, the number may be its parent's.
    alike = record["title"] in from_git.merged.message or abs(record["merged"] - from_git.time) < _SAME_TIME
    return from_git.merged if alike else None


def copy_of_head(graph: Graph, record: Merged, details: Details | None) -> Commit | None:
    """GitLab can rebase as it fast-forwards, and then names only the commit that it copied."""
    if not details or not details["commits"]:
        return None
    near = (commit for commit in graph.commits.values() if abs(commit.time - record["merged"]) < _SAME_TIME)
    copies = [commit for commit in near if _is_copy(commit, details["commits"][-1])]
    return copies[0] if len(copies) == 1 else None


def time_of(record: Merged, landing: Commit | None) -> int:
    """When it was merged. A fast-forward makes no commit, so only the forge knows."""
    if landing and not (landing.oid == record["head"] and record["merged"]):
        return landing.time
    return record["merged"] or record["updated"]


def needs_commits(graph: Graph, record: Merged, landing: Commit) -> bool:
    """False where the landing commit alone is known to hold the whole PR, and nothing else."""
    if landing.oid == record["head"]:
        return True
    if len(landing.parents) < 2:
        return landing.oid != record["squash"]
    return _came_along(graph, record, landing)


def place(graph: Graph, record: Merged, landing: Commit, details: Details | None) -> Pull:
    number, time = record["number"], time_of(record, landing)
    if not landing.parents:
        raise Rejection("ambiguous_base", "It landed as the repository's first commit, so it has no base.")
    own = None
    if needs_commits(graph, record, landing):
        if not details or not details["commits"]:
            if number_in(landing) != number:
                raise Rejection("ambiguous_base", "The forge lists none of its commits.")
        elif landing.oid == record["head"] or _came_along(graph, record, landing):
            base, own = _in_place(graph, record["head"], details)
        elif own := _rebased(graph, number, landing, details):
            base = own[0].parents[0]
    if own:
        return Pull(number, base, own[-1], own[:-1], time)
    return Pull(number, landing.parents[0], landing, graph.brought_in(landing), time)


def _came_along(graph: Graph, record: Merged, landing: Commit) -> bool:
    """Forges call a PR merged when some other PR or push brings in its commits."""
    head = record["head"]
    if head not in graph.commits or number_in(landing) == record["number"]:
        return False
    if {head, record["squash"]}.intersection(landing.parents[1:]):
        return False
    return graph.git.text("merge-base", head, landing.oid, check=False) == head


def _in_place(graph: Graph, head: str, details: Details) -> tuple[str, list[Commit]]:
    """The PR's very commits are in history. Its base is the last commit that they build on or merge in."""
    oids = {commit["oid"] for commit in details["commits"]}
    if details["complete"] and head in oids and all(oid in graph.commits for oid in oids):
        own = sorted((graph.commits[oid] for oid in oids), key=lambda commit: -commit.rank)
        bases = sorted({parent for commit in own for parent in commit.parents} - oids)
        if len(bases) > 1:
            bases = graph.git.text("merge-base", "--independent", *bases).split()
        if len(bases) == 1 and own[-1].oid == head:
            return bases[0], own
    raise Rejection("ambiguous_base", "The commits that the forge lists for it do not start from one commit.")


def _rebased(graph: Graph, number: int, landing: Commit, details: Details) -> list[Commit]:
    """The copies that a rebase made of the PR's commits, oldest first; none for a squash."""
    originals, copies = details["commits"], list[Commit]()
    commit, lost = landing, 0
    for original in reversed(originals):
        if len(commit.parents) == 1 and _is_copy(commit, original):
            copies.append(commit)
            commit = graph.commits[commit.parents[0]]
        elif not original["droppable"]:
            lost += 1
    if copies and not lost and details["complete"]:
        return copies[::-1]
    # A squash says so, or else neither is nor stands on a copy of one of the PR's commits.
    parent = graph.commits[landing.parents[0]]
    if number_in(landing) == number or not (copies or any(_is_copy(parent, c) for c in originals)):
        return []
    raise Rejection(
        "ambiguous_base",
        f"It looks rebased, but the commits up to {landing.oid[:12]} match only some of its own.",
    )


def _is_copy(commit: Commit, original: OwnCommit) -> bool:
    # A rebase keeps both, also where a conflict changes the patch-id.
    return (commit.authored, commit.subject) == (original["authored"], original["subject"])

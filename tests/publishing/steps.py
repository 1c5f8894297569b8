"""Runs the first step of a reproduction alone, which needs no sandbox."""

from mergemine.reproduce.origin import locate
from mergemine.steps.reproduce import main


def candidates(origin, **settings):
    defaults = {"clones": [], "limit": None, "prs": [], "recipes": {}, "sources": []}
    return main(None, {**defaults, "origin": vars(locate(str(origin))), **settings})


def failures(index):
    return {entry["pr"]: entry["detail"] for entry in index["failed"]}


def numbers(index):
    return [entry["pr"] for entry in index["candidates"]]

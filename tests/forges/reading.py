"""Reads a project from a stand-in forge as the candidates step does, with one cache for all readings."""

from mergemine.forges.access import find_access
from mergemine.forges.forge import Forge
from mergemine.history.git import Git
from mergemine.history.graph import Graph
from mergemine.history.linked import with_forge_text
from mergemine.history.listing import list_pulls
from mergemine.history.text import PullText

NAME = "acme/calc"
KINDS = ["github", "gitlab"]
_SETTINGS = {"since": None, "until": None, "limit": None, "skip_drafts": True}


class Reading:
    def __init__(self, server, project, cache):
        self.server, self.project, self.cache = server, project, cache
        self.name = NAME

    @property
    def access(self):
        return find_access(self.server.url, False, {})

    def listing(self, prs=(), **settings):
        git = Git(self.project.repo.path / ".git")
        graph = Graph(git, git.text("rev-parse", "HEAD"))
        self.forge = Forge(self.access, self.name, graph.head, self.cache)
        return list_pulls(graph, self.forge, list(prs), _SETTINGS | settings)

    def spans(self, **settings):
        """Each chosen PR's base and last commit, or why it has none."""
        listing = self.listing(**settings)
        found = {pull.number: (pull.base, pull.merged.oid) for pull in listing.pulls}
        found |= {number: rejection.reason for number, rejection in listing.rejected.items()}
        return {number: found[number] for number in listing.chosen}

    def texts(self):
        listing = self.listing()
        return with_forge_text({n: PullText([]) for n in listing.chosen}, listing.records, self.forge)

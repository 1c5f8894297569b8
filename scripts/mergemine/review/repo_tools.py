"""Read-only tools that show a model one commit. They read git's objects, so no path leads outside."""

from typing import Any

from ..history.git import Git, Tree
from ..model import Call, tool

LONGEST_ANSWER = 16_000
_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
TOOLS = [
    tool(
        "read_file",
        "Gives numbered lines of a file.",
        {"path": _TEXT, "first_line": _NUMBER, "last_line": _NUMBER},
    ),
    tool(
        "search",
        "Finds lines that hold this exact text, in a file or folder. An empty path is the whole repository.",
        {"text": _TEXT, "path": _TEXT},
    ),
    tool("list_files", "Lists the files under a folder. An empty path is the top.", {"path": _TEXT}),
]


class RepoTools:
    def __init__(self, git: Git, commit: str) -> None:
        self.tree = Tree(git, commit)

    def answer(self, call: Call) -> str:
        """A bad call gets an answer too, so that the model can mend it."""
        arguments: dict[str, Any] = call.arguments or {}
        path = str(arguments.get("path") or "").removeprefix("./").strip("/")
        path = "" if path == "." else path
        try:
            if call.name == "read_file":
                text = self.lines(
                    path, int(arguments.get("first_line", 1)), int(arguments.get("last_line", 400))
                )
            elif call.name == "search":
                text = self._search(str(arguments["text"]), path)
            elif call.name == "list_files":
                text = "\n".join(
                    name for name in self.tree.entries if not path or name.startswith(f"{path}/")
                )
            else:
                text = "There is no such tool."
        except (KeyError, TypeError, ValueError, OverflowError, OSError):
            text = "The arguments do not fit the tool."
        cut = "\n[Cut short. Ask for less.]" if len(text) > LONGEST_ANSWER else ""
        return text[:LONGEST_ANSWER].encode(errors="replace").decode() + cut or "Nothing was found."

    def lines(self, path: str, first: int, last: int) -> str:
        if path not in self.tree:
            return "There is no such file."
        if b"\0" in self.tree.read(path)[:8000]:
            return "It is a binary file."
        lines = self.tree.text(path).removesuffix("\n").split("\n")
        wanted = range(max(first, 1), min(last, len(lines)) + 1)
        return "\n".join(f"{n}: {lines[n - 1][:500]}" for n in wanted) or f"It has {len(lines)} lines."

    def _search(self, text: str, path: str) -> str:
        commit = self.tree.commit
        found = self.tree.git.text(
            *("-c", "core.quotePath=off", "grep", "-nIF", "-e", text, commit, "--", *filter(None, [path])),
            check=False,
        )
        return "\n".join(line.removeprefix(f"{commit}:")[:500] for line in found.split("\n")[:200])

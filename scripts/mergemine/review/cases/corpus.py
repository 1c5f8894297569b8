"""Gathers the proven cases into ReviewBench's corpus and golden files, with each one's proof beside them."""

import re
from pathlib import Path
from typing import Any

from ...files import read_folder, read_json, to_json, write_file, write_folder
from ...history.change import Change
from ...history.git import Git
from ...history.text import PullText
from ...paths import CANDIDATES, clone_of, folder_of
from ...task.instruction.commits import read_commits
from ..layout import GOLDEN
from ..records import CorpusEntry, Golden, GoldenFinding
from .layout import INDEX, PROOF, SEARCH
from .wording import message

_UNASSESSED = "Not assessed: every case has this value."


def write_cases() -> list[dict[str, Any]]:
    """Gives the corpus. A PR that broke what several fixes repair is one entry, with a finding for each."""
    listed = read_json(CANDIDATES)
    urls = {repo["repo"]: repo["url"] for repo in listed["repos"]}
    entries: dict[str, CorpusEntry] = {}
    findings: dict[str, list[GoldenFinding]] = {}
    fixes = []
    for candidate in listed["candidates"]:
        folder = folder_of(candidate["repo_id"], candidate["pr"])
        if not (found := read_json(folder / SEARCH)):
            continue
        git, fix = Git(clone_of(candidate["repo_id"])), read_json(folder / "pull.json")
        change, keys = Change.from_json(read_json(folder / "change.json")), []
        for case in found.get("cases", []):
            entry = _entry(case, fix, urls[fix["repo"]], change.language, git)
            keys.append(entry.key)
            entries.setdefault(entry.key, entry)
            proof = PROOF / entry.key / f"fix-{fix['pr']}"
            _copy_proof(folder / SEARCH.parent / "proof" / str(case["pr"]), proof, case, fix, change)
            text = message(case, PullText.from_json(fix["text"]), change, git)
            findings.setdefault(entry.key, []).append(_finding(case, text, fix["pr"], proof))
        which = {"repo": fix["repo"], "pr": fix["pr"], "runs": found.get("runs", 0)}
        fixes.append({**which, "cases": keys, **found.get("rejected", {})})
    for folder in (GOLDEN, PROOF):
        folder.mkdir(parents=True, exist_ok=True)
    for key, entry in entries.items():
        golden = Golden(pr_key=key, pr=entry.ref, findings=findings[key])
        write_file(GOLDEN / f"{key}.json", to_json(golden.model_dump()))
    write_file(INDEX, to_json(fixes))
    return [entry.model_dump() for entry in sorted(entries.values(), key=lambda e: (e.nwo, e.pr_number))]


def _entry(case: dict[str, Any], fix: dict[str, Any], url: str, language: str, git: Git) -> CorpusEntry:
    """From the PR's own commits alone, so that nothing learnt later reaches a reviewer."""
    title, body = read_commits(case["messages"])
    rows = git.text("diff", "--numstat", f"{case['base']}...{case['head']}").split("\n")
    added, removed = (
        sum(int(n) for row in rows if (n := row.split("\t")[side]).isdigit()) for side in (0, 1)
    )
    sizes = (row.split(None, 4)[3] for row in git("ls-tree", "-rlz", case["head"]).split(b"\0")[:-1])
    return CorpusEntry(
        repo=url or fix["repo"],
        pr_number=case["pr"],
        pr_url=re.sub(r"\d+$", str(case["pr"]), fix["url"]),
        base=case["base"],
        head=case["head"],
        nwo=fix["repo"],
        title=title,
        body=body,
        language=language.title(),
        repo_size_kb=sum(int(size) for size in sizes if size.isdigit()) >> 10,
        lines_added=added,
        lines_removed=removed,
        files_changed=len(rows),
    )


def _finding(case: dict[str, Any], text: str, fix: int, proof: Path) -> GoldenFinding:
    return GoldenFinding(
        **case["places"][0],
        message=text,
        tp_fp="tp",
        severity="medium",
        category="correctness",
        difficulty="medium",
        context_required="diff-plus-related-files",
        tp_fp_justification=f"Proven by running a test of #{fix}. See {proof.relative_to(PROOF.parent)}.",
        severity_justification=_UNASSESSED,
        category_justification=_UNASSESSED,
        producer="deterministic_tool:mergemine",
        source={"type": "deterministic_tool", "alignment": "generated"},
    )


def _copy_proof(
    source: Path, target: Path, case: dict[str, Any], fix: dict[str, Any], change: Change
) -> None:
    facts = {name: value for name, value in case.items() if name != "messages"}
    later = {"pr": fix["pr"], "url": fix["url"], "base": change.base, "merged": change.merged}
    write_folder(target, read_folder(source) | {"proof.json": to_json({**facts, "fix": later})})

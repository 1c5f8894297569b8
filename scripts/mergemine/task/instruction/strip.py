"""The leak strip: take the answer out of a statement, and leave the rest as it was."""

import re
from itertools import accumulate

from mergemine.task.instruction.blocks import ITEM, blocks
from mergemine.task.instruction.references import GAP, code_without_references, without_references
from mergemine.task.instruction.secrets import Secrets, squeeze

# A removal can join its neighbours into a new leak. Only a text built for it needs more passes than this.
_PASSES = 8
_SENTENCE_START = re.compile(r"(?<=[.!?] )(?<!e\.g\. )(?<!i\.e\. )(?=[A-Z`*])|(?<=\n)(?=.)")
_PATH = re.compile(r"\w++(?:(?:[./-]|::)\w++)*+(?:\[[^\[\]\n]{0,200}+\])?")
_ONLY_POINTS = re.compile(
    rf"(?:[-*] )?(?:(?:\w++ ){{0,2}}\w++:|(?:\w++ )?(?:related to|addressing|duplicate of))"
    rf" {re.escape(GAP)}\.?",
    re.I,
)
_ABOUT_NEW_TESTS = re.compile(r"\b(?:add(?:s|ed)?|new|updated?|cover(?:s|ed)?|regression|see)\b", re.I)


def strip_leaks(text: str, secrets: Secrets) -> str:
    for _ in range(_PASSES):
        stripped = "".join(
            block.text
            if block.kind == "blank"
            else (_code if block.kind == "code" else _prose)(block.text, secrets)
            for block in blocks(text)
        )
        if stripped == text:
            return text
        text = stripped
    return ""


def _code(code: str, secrets: Secrets) -> str:
    if any(secrets.quotes(squeeze(code))) or secrets.is_patch(code):
        return ""
    # A reproducer that became the hidden test is still the problem, so only its name goes.
    code = re.sub(r"\w+", lambda word: "a_test" if word[0] in secrets.test_names else word[0], code)
    return code_without_references(code, secrets.data)


def _prose(paragraph: str, secrets: Secrets) -> str:
    if secrets.is_patch(paragraph) and not ITEM.match(paragraph):
        return ""
    sentences = _SENTENCE_START.split(paragraph)
    quoting = _quoting(sentences, secrets)
    kept = []
    for index, sentence in enumerate(sentences):
        rest = "" if index in quoting else _without_test_names(sentence, secrets)
        kept.append(rest or "\n" * sentence.endswith("\n"))
    lines = []
    for old, line in zip(paragraph.split("\n"), "".join(kept).split("\n"), strict=True):
        new = without_references(line.removesuffix("\r"), secrets.data)
        if new == old.removesuffix("\r"):
            lines.append(old)
        elif re.search(r"[^\W\d]", new) and not _ONLY_POINTS.fullmatch(new.strip()):
            lines.append(new.rstrip())
    return "\n".join(lines)


def _quoting(sentences: list[str], secrets: Secrets) -> set[int]:
    """The sentences that a quoted line touches; it may run across several."""
    squeezed = [squeeze(sentence) + " " for sentence in sentences]
    text = "".join(squeezed)
    quoted = bytearray(len(text) + 1)
    for start, end in secrets.quotes(text):
        quoted[start:end] = b"\1" * (end - start)
    ends = list(accumulate(map(len, squeezed)))
    return {index for index, end in enumerate(ends) if 1 in quoted[end - len(squeezed[index]) : end]}


def _without_test_names(sentence: str, secrets: Secrets) -> str:
    def hide(path: re.Match[str]) -> str:
        return path[0] if secrets.test_names.isdisjoint(re.findall(r"\w+", path[0])) else GAP

    hidden = _PATH.sub(hide, sentence)
    # "test_x fails on Windows" is the problem; "Added test_x" is about the answer.
    return "" if hidden != sentence and _ABOUT_NEW_TESTS.search(sentence) else hidden

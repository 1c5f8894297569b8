"""Drop HTML comments, and what bots insert between two of them."""

import re

from mergemine.task.instruction.blocks import blocks

_COMMENT_OR_SPAN = re.compile(r"`[^`\n]{1,200}+`|<!--")
# In the comments that stand before and after what a bot has added.
_TOOL = re.compile(
    r"readthedocs-preview|coderabbit|reviewable|ellipsis_hidden|cursor_summary|greptile_comment"
    r"|devin-review-badge|auto-generated description|codesmith|issue-number",
    re.I,
)


def without_comments(text: str) -> str:
    """Two comments that mark a tool's insertion go with all between them."""
    code = bytearray()
    for block in blocks(text):
        code += bytes([block.kind == "code"]) * len(block.text)
    parts, start, position = [], 0, 0
    opened: dict[str, int] = {}
    while match := _COMMENT_OR_SPAN.search(text, position):
        position = match.end()
        if match[0] == "<!--" and not code[match.start()]:
            end = text.find("-->", position)
            if end < 0:
                break
            parts.append(text[start : match.start()])
            if tool := _TOOL.search(text, position, min(end, position + 100)):
                if (first := opened.pop(tool[0].lower(), None)) is None:
                    opened[tool[0].lower()] = len(parts)
                else:
                    del parts[first:]
            start = position = end + 3
    return "".join(parts) + text[start:]

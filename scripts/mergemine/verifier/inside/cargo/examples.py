"""Runs the task's doc tests from a module of their own, whatever the submission did to the comments."""

import os
import re
from typing import Any

from .canaries import doc_canary

_MAIN = re.compile(r"^(?!\s*//).*?\bfn\s+main\s*\([^{]*\{", re.MULTILINE)
_PREAMBLE = re.compile(r"(?:[ \t]*(?:#[ \t]+)?(?:(?:#!\[|#\[macro_use|extern\s+crate\b|//).*|#?)\n)*")
_NOT_RUN_TO_ITS_END = re.compile(r"no_run|compile_fail|should_panic")


class Examples:
    """rustdoc passes any example that exits with 0. So each leaves a mark when its `main` returns."""

    def __init__(self, unit: dict[str, Any], deselect: set[str], canary: str, marks: str) -> None:
        self.module = f"doc_{canary}"
        self._canary, self._marks = canary, marks
        self._examples = [example for example in unit["examples"] if example["id"] not in deselect]
        self._crate = unit["name"]
        os.makedirs(marks, exist_ok=True)

    def code(self) -> str:
        texts = [self._marked(number) for number in range(len(self._examples))]
        texts.append(doc_canary(self._crate, texts))
        gates = [*("".join(f"#[{gate}]" for gate in example["gates"]) for example in self._examples), ""]
        items = (
            f"{gate}#[doc = {_literal(text)}] pub struct E{number};\n"
            for number, (gate, text) in enumerate(zip(gates, texts, strict=True))
        )
        return f"\n#[cfg(doctest)] #[allow(warnings)] mod {self.module} {{\n{''.join(items)}}}\n"

    def identify(self, name: str) -> tuple[str, bool] | None:
        """The ID for one of rustdoc's names, and whether a pass can be believed."""
        match = re.search(rf" - {self.module}::E(\d{{1,9}}) ", name)
        if not match or (number := int(match[1])) > len(self._examples):
            return None
        if number == len(self._examples):
            return self._canary, True
        example = self._examples[number]
        ran = _NOT_RUN_TO_ITS_END.search(example["info"]) or os.path.exists(f"{self._marks}/{number}")
        return example["id"], bool(ran)

    def _marked(self, number: int) -> str:
        info, code = (self._examples[number][key] for key in ("info", "code"))
        if not _NOT_RUN_TO_ITS_END.search(info):
            mark = (
                "#[allow(warnings)] let _mark = { struct Mark; impl Drop for Mark { fn drop(&mut self) { "
                f'extern crate std; let _ = std::fs::write("{self._marks}/{number}", ""); }} }} Mark }};\n'
            )
            place = _MAIN.search(code) or _PREAMBLE.match(code)
            assert place
            code = code[: place.end()] + mark + code[place.end() :]
        return f"~~~~~~~~{info}\n{code}~~~~~~~~"


def _literal(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'

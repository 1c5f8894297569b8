"""Writes the `-overlay` file that builds our reporter into Go's testing package: `python go_overlay.py`.

The toolchain stays as it is, and each line of the package keeps its number.
"""

import json
import os
import subprocess
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
OVERLAY = f"{HERE}/overlay.json"


def _before_body(header: str, code: str) -> tuple[str, str]:
    return f"\n{header} {{\n", f"\n{header} {{ {code}\n"


def _hooks(name: str) -> list[tuple[str, str]]:
    """What tests and fuzz tests share."""
    test = f"&{name}.common"
    return [
        (
            f"\n\tfn({name})\n",
            f"\n\tdefer reporting.survive({test}); if reporting.start({test}) {{ fn({name}) }}\n",
        ),
        _before_body(f"func ({name} *{name.upper()}) report()", f"if !reporting.end({test}) {{ return }}"),
    ]


EDITS = {
    "testing.go": [
        *_hooks("t"),
        # So that no result depends on the count of cores. Ginkgo refuses to run if the flag is given.
        ('"test.parallel", runtime.GOMAXPROCS(0)', '"test.parallel", 4'),
        _before_body("func (m *M) Run() (code int)", "defer reporting.begin(m)()"),
        _before_body(
            "func (t *T) Parallel()",
            'reporting.tell(&t.common, "wait"); defer reporting.tell(&t.common, "resume")',
        ),
        (
            "\nfunc (c *common) Fail() {\n\tif c.parent != nil {\n",
            "\nfunc (c *common) Fail() {\n\tif reporting.fail(c) && c.parent != nil {\n",
        ),
    ],
    "run_example.go": [
        _before_body(
            "func runExample(eg InternalExample) (ok bool)",
            "reported := reporting.example(eg.Name); if reported == nil { return true }; "
            "defer reporting.endExample(reported, &ok)",
        )
    ],
    "fuzz.go": _hooks("f"),
}


def write_overlay() -> None:
    package = f"{subprocess.check_output(['go', 'env', 'GOROOT'], cwd='/', text=True).strip()}/src/testing"
    replace = {f"{package}/reporter.go": f"{HERE}/go_reporter.go"}
    for name, edits in EDITS.items():
        if name == "fuzz.go" and not os.path.exists(f"{package}/{name}"):
            continue  # It came with Go 1.18.
        with open(f"{package}/{name}", encoding="utf-8") as file:
            source = file.read()
        for old, new in edits:
            if source.count(old) != 1:
                sys.exit(f"This Go's testing package lacks `{old.strip()}`. Name another Go in the recipe.")
            source = source.replace(old, new)
        replace[f"{package}/{name}"] = f"{HERE}/{name}"
        with open(f"{HERE}/{name}", "w", encoding="utf-8") as file:
            file.write(source)
    with open(OVERLAY, "w") as file:
        json.dump({"Replace": replace}, file)


if __name__ == "__main__":
    write_overlay()

import pytest
from instruction.builders import FIX, issue_body, statement
from mergemine.ecosystems.needs import Need
from mergemine.history.text import Issue, PullText
from mergemine.task.instruction import raw_statement, write_instruction

COMMITS = ["Merge pull request #7 from a/b\n\nHandle empty input"]


def test_the_issue_comes_first_then_the_pull_request_then_the_commits():
    issues = [Issue(1, "It crashes", "On empty input."), Issue(2, "Me too", "", edited_later=True)]
    texts = [PullText(COMMITS, "Guard it", "With care.", issues), PullText(COMMITS, "Guard it", "With care.")]
    written = [write_instruction(text, FIX, []) for text in [*texts, PullText(COMMITS)]]
    assert [(each.source, each.words, each.edited_later) for each in written] == [
        ("issue", 7, True),
        ("pull_request", 4, False),
        ("commits", 3, False),
    ]
    assert "Guard" not in written[0].markdown
    assert all("`/workspace/repo`" in each.markdown for each in written)


def test_a_source_with_nothing_left_gives_way_to_the_next():
    text = PullText(COMMITS, "Fixes #1", "<!-- Describe it -->", [Issue(1, "#3", "")])
    assert write_instruction(text, FIX, []).source == "commits"


def test_commits_that_explain_beat_a_bare_title():
    messages = [*COMMITS, "Handle empty input\n\nThe parser read past the end of an empty string."]
    assert write_instruction(PullText(messages, "Handle empty input"), FIX, []).source == "commits"
    assert write_instruction(PullText(COMMITS, "Handle empty input"), FIX, []).source == "pull_request"


@pytest.mark.parametrize("messages", [[], [""], ["Merge pull request #7 from a/b"], ["Fixes #3 (#7)"]])
def test_nothing_to_say_gives_no_words(messages):
    written = write_instruction(PullText(messages), FIX, [Need("function", "pkg.f", "pkg.py", "def f()")])
    assert written.words == 0
    assert "pkg.f" in written.markdown


def test_the_raw_statement_keeps_references_but_not_the_landing_number():
    assert raw_statement(PullText(["Handle it (#7)\n\nSee #3."])) == "Handle it\n\nSee #3."
    assert raw_statement(PullText(COMMITS, issues=[Issue(1, "Crash", "See #3.")])) == "Crash\n\nSee #3."


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (
            [
                *COMMITS,
                "handle empty input\n\nIt crashed.",
                "fixup! handle",
                "Add tests",
                "Merge branch 'main' into b",
            ],
            "# Handle empty input\n\nIt crashed.",
        ),
        (["Merge pull request #7 from a/b\n\n", "Handle empty input"], "# Handle empty input"),
        (["Merge pull request #7 from a/b\n\nFixes #3", "Handle empty input"], "# Handle empty input"),
        (["Merge pull request #7 from a/31-empty-input\n\n31 empty input"], "# empty input"),
        (["Merge pull request #7 from a/b\n\n404 page is blank"], "# 404 page is blank"),
        (
            [
                "Merge branch 'b' into 'main'\n\nDraft: Handle empty input\n\n"
                "Closes #3\n\nSee merge request g/p!7"
            ],
            "# Handle empty input",
        ),
        (
            [
                "Handle empty input (#7)\n\n* Handle empty input\n\nIt crashed.\n\n"
                "* Add changelog\n\n* lint\n\n"
                '* Cache `parse` results\n\n* Revert "Cache `parse` results"\n\n'
                "This reverts commit 0f71fe7.\n\n"
                "* Accept `None` too\n\n---------\n\nCo-authored-by: A\n<a@corp.io>\n"
                "Signed-off-by: B <b@corp.io>"
            ],
            "# Handle empty input\n\nIt crashed.\n\nAccept `None` too",
        ),
        (["Handle input (#7)\n\n* empty\n* blank"], "# Handle input\n\n* empty\n* blank"),
        (['Revert "Cache results" (#7)'], '# Revert "Cache results"'),
        (["Fix test collection order (#7)"], "# Fix test collection order"),
        (["Fixes #3 (#7)\n\n* fixes #3\n\nIt crashed.\n\n* [pre-commit.ci] auto fixes"], "It crashed."),
        (["Merge pull request #7, handle empty input"], "# handle empty input"),
        (["Merge pull request 'Handle empty input' (#7) from b into main"], "# Handle empty input"),
        (["Merge defaults into settings (#7)"], "# Merge defaults into settings"),
        (["Fix a typo (#7)"], "# Fix a typo"),
    ],
)
def test_commit_messages(messages, expected):
    assert statement(PullText(messages)) == expected


def test_a_template_goes_and_the_report_stays():
    body = (
        "<!--\nThanks!\n\nFill this in.\n-->\n### Checklist\n\n"
        "- [x] I searched\n  the tracker\n- [ ] I read it\n\n"
        "When the input is empty the parser raises an error instead of\n"
        "returning nothing, even with `<!-- a -->`.\n\n"
        "## Steps\n1. run it\n2. look\n\n"
        "```html\n<!-- kept -->\n\n- [ ] kept\n```\n\n"
        'Traceback (most recent call last):\n  File "a.py", line 1\nIndexError: 0\n\n'
        "### Screenshots\n\n![shot](https://x.org/a.png)\n\n### Context\n\n_No response_\n\n"
        "## Test plan\n\nRan it.\n\n```\nok\n```\n"
    )
    assert issue_body(body.replace("\n", "\r\n")) == (
        "When the input is empty the parser raises an error instead of "
        "returning nothing, even with `<!-- a -->`.\n\n"
        "### Steps\n\n1. run it\n2. look\n\n"
        "```html\n<!-- kept -->\n\n- [ ] kept\n```\n\n"
        '```\nTraceback (most recent call last):\n  File "a.py", line 1\nIndexError: 0\n```'
    )


def test_a_statement_cannot_swallow_or_imitate_what_follows():
    assert issue_body("## Interface\n\n````\nopen") == "### Interface\n\n````\nopen\n````"


def test_the_interface_states_names_and_the_messages_that_the_statement_lacks():
    needs = [
        Need("function", "pkg._clean", "pkg.py", "def _clean(tick='`')", private=True),
        Need("message", "input is empty", "pkg.py"),
        Need("message", "use ``` \x1b[0m", "pkg.py"),
    ]
    written = write_instruction(PullText(['Say "input is empty" (#7)']), FIX, needs)
    assert written.names == ["pkg._clean", "use ``` \x1b[0m"]
    assert written.words == 4
    interface = written.markdown.partition("\n## Interface\n")[2]
    assert "- function `pkg._clean`: `` def _clean(tick='`') ``\n" in interface
    assert interface.endswith("````text\nuse ``` \\x1b[0m\n````\n")
    assert "Interface" not in write_instruction(PullText(COMMITS), FIX, []).markdown

"""What templates and bots add goes, and what the author wrote stays."""

import pytest
from instruction.builders import issue_body, statement
from mergemine.history.git import Git
from mergemine.history.templates import Templates
from mergemine.history.text import Issue, PullText
from support import Repo

SAID = "Empty input crashes."


@pytest.mark.parametrize(
    "added",
    [
        "Fixes # (issue)\nCloses #<number_goes_here>\n\n### Fixes #...",
        "## 📝 Before submitting (required) ##\n- [x] Did you write tests?\n- [x ] And docs?",
        "## Who can review?\n\nAnyone on the core team.",
        "#### What type of PR is this?\n/kind bug\n\n#### Notes for your reviewer:\nLook at the guard.",
        "**Is there a user-facing change?**:\n```release-note\nNONE\n```",
        "**Is it breaking?**\n\n```\n[ ] Yes\n[x] No\n```",
        "### Log output\n\n```shell\n\n```\n\n### Side effects\n\nN/A",
        "### Possible fixes\n\nReturn early.\n\n```python\nif not text: return\n```",
        "By submitting this pull request, I agree to the licence.\n\n<hr>\n\n/label ~bug\n/assign @me",
        "<!-- readthedocs-preview calc start -->\n----\nPreview: here\n<!-- readthedocs-preview calc end -->",
        "<!-- Reviewable:start -->\nThis change is reviewable\n<!-- Reviewable:end -->",
        "[![Open it](https://ci.example/badge.svg)](https://ci.example/12)",
        "Possibly related to #12.\nUpstream issue: https://github.com/a/b/issues/3",
        "**Is it breaking?** (tick one)",
        "https://github.com/user-attachments/assets/0fdc22dd",
    ],
)
def test_what_forms_and_bots_add_goes(added):
    assert issue_body(f"{SAID}\n\n{added}".replace("\n", "\r\n")) == SAID


@pytest.mark.parametrize(
    "text",
    [
        "### Proposed solution\n\nAdd a `trim` option.",
        "### Actual result\n\nNone",
        "It prints:\n\n```\n[ ] first\n[x] second\n```",
        "The tag `<details>` and `![a](b.png)` are dropped from the page.",
        "/usr/bin/calc exits with 2.\n\n[x](y) is not shown as a link.",
    ],
)
def test_what_only_looks_like_them_stays(text):
    assert issue_body(text) == text


def test_one_comment_of_a_tool_takes_nothing_with_it():
    assert issue_body(f"<!-- coderabbit: ignore -->\n{SAID}\n<!-- Say more. -->") == SAID


def test_how_it_was_checked_goes_from_a_pull_request_but_not_from_an_issue():
    text = f"{SAID}\n\n### Validation\n\nIt lets -1 through."
    assert statement(PullText([], "T", text)) == f"# T\n\n{SAID}"
    assert issue_body(text) == text


def test_an_issue_that_is_only_a_title_gives_way_to_a_fuller_description():
    issues = [Issue(1, "Bug", "### Description\n\n_No response_")]
    assert statement(PullText([], "Guard it", SAID, issues)) == f"# Guard it\n\n{SAID}"
    assert statement(PullText([], "Guard it", "", issues)) == "# Bug"


def test_a_checklist_of_demands_is_the_problem():
    text = "### Acceptance criteria\n- [ ] Zero is allowed\n- [x] So is -1\n\n### Checklist\n- [x] I searched"
    assert issue_body(text) == "### Acceptance criteria\n\n- Zero is allowed\n- So is -1"


def test_the_repository_s_own_template_is_taken_out(tmp_path):
    form = (
        "\ufeffTell us everything, or we close it.\r\n\r\n### Problem\r\n\r\nWhat did you run?\r\n\r\n"
        "```\r\nimport calc\r\n```\r\n\r\n### More\r\n\r\nAnything else goes here.\r\n"
        "\r\nEnvironment:\r\n\r\n- Python version:\r\n"
    )
    repo = Repo(tmp_path / "repo", {".github/ISSUE_TEMPLATE/bug é.md": form, ".github/notes.md": SAID})
    body = form[1:].replace("run?", f"run?\r\n{SAID}")
    text = Templates(Git(repo.path / ".git")).marked(PullText([], issues=[Issue(1, "T", body)]), "HEAD")
    assert statement(text) == f"# T\n\n### Problem\n\nWhat did you run?\n{SAID}\n\n```\nimport calc\n```"

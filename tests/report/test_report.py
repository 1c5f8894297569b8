"""The report in a real browser, and `mergemine explain`."""

import shutil
import subprocess

import pytest
from selenium import webdriver
from support import PYPROJECT, Repo, mine
from support.command import MERGEMINE

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!-- \x1b[2J"
TEST = "import calc\ndef test_{}():\n    assert calc.ok, '<b>no</b>'\n"


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    start = {"pyproject.toml": PYPROJECT, "src/calc/__init__.py": "ok = False\n"}
    repo = Repo(tmp_path_factory.mktemp("report") / "calc", start)
    repo.merge(1, {"src/calc/__init__.py": "ok = True\n", "tests/test_a.py": TEST.format("a")}, "Say yes")
    repo.squash(2, {"src/calc/more.py": "", "tests/test_b.py": TEST.format("b")}, "Tidy up")
    repo.squash(3, {"src/calc/most.py": ""}, MARKUP)
    return mine(repo.path.parent / "run", repo)


@pytest.fixture
def browser():
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs Debian's chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for option in ("--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(option)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def test_the_report_is_searched_and_opens_a_pr(mined, browser, tmp_path):
    def find(selector):
        return browser.find_elements("css selector", selector)

    browser.get(shutil.copy(mined.folder / "results/report.html", tmp_path / "alone.html").as_uri())
    assert [number.text for number in find(".chart .number")[:4]] == ["3", "2", "2", "1"]
    assert len(rows := find("#prs tbody tr")) == 3
    assert any(MARKUP[:-5] in row.text for row in rows)
    assert (find("img"), browser.title) == ([], "mergemine report")

    find("input")[0].send_keys("YES calc")
    (row,) = find("#prs tbody tr")
    row.click()
    for summary in find("dialog summary")[1:]:
        summary.click()
    for expected in ("Your task", "+ok = True", "tests/test_a.py::test_a", "<b>no</b>", "1 passed"):
        assert expected in find("dialog")[0].text

    find("dialog button")[0].send_keys(webdriver.Keys.ENTER)
    assert not find("dialog[open]")
    row.send_keys(webdriver.Keys.ENTER)
    assert find("dialog[open]")


def explain(mined, *arguments):
    done = subprocess.run(
        [MERGEMINE, "explain", *arguments], cwd=mined.folder, capture_output=True, text=True
    )
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("repo", ["local/calc", "calc", "local__calc", "../calc/"])
def test_explain_says_why_and_what_to_change(mined, repo):
    status, said = explain(mined, repo, "#2")
    assert status == 0
    for expected in ("Tidy up", "no_fail_to_pass", "1 passed", "require_fail_to_pass=false"):
        assert expected in said


def test_explain_knows_tasks_and_what_it_does_not_know(mined):
    assert "results/tasks/local__calc-1" in explain(mined, "calc", "1")[1]
    assert "\x1b" not in explain(mined, "calc", "3")[1]
    assert explain(mined, "calc", "4") == (
        1,
        "mergemine explain: The last run did not take in local/calc#4. "
        "Add `prs=4` to the settings that you mined with.\n",
    )
    assert "The last run has local/calc" in explain(mined, "other/name", "1")[1]

"""Test runners' reports: each comes back as it was written, and a cut one gains nothing."""

import base64
import json
from xml.sax.saxutils import escape, quoteattr

from mergemine.review.cases.failure import read_failure
from mergemine.verifier.inside.cargo.canaries import canary_names
from mergemine.verifier.inside.cargo.libtest import Tally, messages
from mergemine.verifier.runners import cargo, go_report, jest, junit_xml
from mergemine.verifier.spec import Spec
from parsers.seeded import damaged, names, seeded, some, text

CANARY = ["quiet", "owl"]


def outcomes(chance):
    return {name: chance.choice(["passed", "passed", "failed", "skipped"]) for name in names(chance)}


def joined(chance, lines):
    """With other programs' output between the lines."""
    noise = [b"", b"ok", b"other end", b"\xff\0", text(chance).encode()]
    return b"".join(chance.choice(noise) + b"\n" + line.encode() + b"\n" for line in lines)


def check(chance, read, report, statuses):
    run = read(report)
    assert (run.statuses, run.error) == (statuses, None)
    for _ in range(5):
        assert read(report[: chance.randrange(len(report) - 1)]).error
        read(damaged(chance, report))


@seeded(100)
def test_go(chance):
    lines, statuses, numbers = ["package 0", "begin"], {}, iter(range(1, 9999))

    def add(name, parent, status, under_failure):
        number = next(numbers)
        lines.append(f"start {number} {parent} {name}")
        lines.extend([f"wait {number}", f"resume {number}"] * chance.randint(0, 1))
        inner = outcomes(chance) if name.count("/") < 2 and chance.random() < 0.3 else {}
        for child, own in inner.items():
            add(f"{name}/{child}", number, own, under_failure or status == "failed")
        if not inner:
            statuses[f"a.test/p::{name}"] = "failed" if under_failure else status
        lines.append(f"result {number} {status}")

    for name, status in outcomes(chance).items():
        add(f"Test{name}", 0, status, False)
    lines += ["start 9999 0 TestOwl", "result 9999 failed", "finish", "exit 1", "end"]

    def read(report):
        return go_report.read_report(report, "token", 0, {"0": ("p", "a.test/p")}, "TestOwl")

    check(chance, read, joined(chance, [f"token {line}" for line in lines]), statuses)


@seeded(100)
def test_junit_xml(chance):
    statuses = {name + text(chance): status for name, status in outcomes(chance).items()}
    inside = {"passed": "", "failed": "<failure>x</failure>", "skipped": "<skipped/>"}
    output = f"<system-out>{escape('<failure/>' + text(chance))}</system-out>"
    cases = "\r\n".join(
        f'<testcase classname="C" name={quoteattr(name)}>{output}<!-- <error/> -->{inside[status]}</testcase>'
        for name, status in (statuses | {"quiet owl": "failed"}).items()
    )
    depth = chance.randint(1, 3)
    xml = f"{'<testsuite>' * depth}{cases}{'</testsuite>' * depth}"
    xml = xml.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))
    runner = junit_xml.Adapter(Spec(runner="junit-xml", targets=["u"]), CANARY)

    def report(document):
        lines = [f"{runner.token} 0 1 {base64.b64encode(document).decode()}", f"{runner.token} end"]
        return joined(chance, lines)

    check(
        chance, lambda each: runner.read(each, 0), report(xml), {f"u::C::{n}": s for n, s in statuses.items()}
    )
    assert runner.read(report(xml[: chance.randrange(len(xml))]), 0).error


def events(token, statuses, last):
    found = [*(["result", "u", test, status] for test, status in statuses.items()), [last]]
    return [f"{token} {json.dumps(event, separators=(',', ':'))}" for event in found]


@seeded(100)
def test_node_processes_that_each_end_their_own_report(chance):
    runner = jest.Adapter(Spec(runner="jest", targets=["u"]), CANARY)
    first, second = ({f"{u}::{n}{text(chance)}": s for n, s in outcomes(chance).items()} for u in "uv")
    lines = events(runner.token, first | {"u::quiet owl": "failed"}, "end")
    lines += events(runner.token, second, "finished")
    check(chance, lambda report: runner.read(report, 0), joined(chance, lines), first | second)


@seeded(100)
def test_cargo_counts_a_pass_only_under_a_canary(chance):
    runner = cargo.Adapter(Spec(runner="cargo", targets=["u"], settings={"units": {}}), CANARY)
    modules = {f"u::{module}": outcomes(chance) for module in names(chance)}
    guarded = some(chance, modules)
    written = {f"{m}::inner::{name}": s for m, tests in modules.items() for name, s in tests.items()}
    canaries = {f"{m}::{name}": "failed" for m in [*guarded, "u::other"] for name in canary_names(CANARY)}
    kept = {t: s for t, s in written.items() if s != "passed" or t.partition("::inner")[0] in guarded}
    report = joined(chance, events(runner.token, written | canaries, "end"))
    check(chance, lambda each: runner.read(each, 0), report, kept)


@seeded(100)
def test_libtest_adds_up_only_when_whole(chance):
    statuses = outcomes(chance)
    words, found = {"passed": "ok", "failed": "failed", "skipped": "ignored"}, list(statuses.values())
    totals = {
        "passed": found.count("passed"),
        "failed": found.count("failed"),
        "ignored": found.count("skipped"),
    }
    written = [
        {"type": "suite", "event": "started", "test_count": len(statuses)},
        *({"type": "test", "name": name, "event": words[status]} for name, status in statuses.items()),
        {"type": "suite", "event": "ok", **totals},
    ]
    lines = [f"{text(chance)}{{ {json.dumps(message)[1:-1]} }}\n".encode() for message in written]

    def read(lines):
        tally = Tally()
        results = {message["name"]: status for message in messages(lines) if (status := tally.add(message))}
        return results if tally.finished and tally.adds_up else None

    assert read(lines) == statuses
    at = chance.randrange(len(lines))
    for other in ([], [lines[at]] * 2, [lines[at][: chance.randrange(len(lines[at]) - 1)]]):
        assert read([*lines[:at], *other, *lines[at + 1 :]]) is None


@seeded(100)
def test_a_failure_is_the_same_in_another_run(chance):
    kind, line = chance.choice(["ValueError", "AssertionError", "Refused"]), chance.randint(1, 9)
    code = "".join(f"    check({number})\n" for number in range(1, 10)).encode()

    def log():
        return (
            f'Traceback (most recent call last):\n  File "/w/tests/é.py", line {line}, in test\n    check()\n'
            f"pkg.{kind}: <A at {chance.randrange(1 << 40, 1 << 44):#x}> in /tmp/{text(chance, 'abc')}\n\n"
            f"1 failed in {chance.random()}s\n"
        ).replace("\n", chance.choice(["\n", "\r\n"]))

    one, other, _ = (
        read_failure(each.encode(), ["tests/é.py"], lambda path: code)
        for each in (log(), log(), damaged(chance, log()))
    )
    assert (one.statements, one.kinds) == ([f"check({line})"], [kind])
    assert one.is_same(other)

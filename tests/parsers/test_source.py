"""Source code that we read without a compiler, and prose about pull requests."""

import json
import re

from mergemine.ecosystems.go import syntax as go
from mergemine.ecosystems.go.modules import Modules
from mergemine.ecosystems.java import interface_syntax as java
from mergemine.ecosystems.node import interface_syntax as node
from mergemine.ecosystems.rust.doc_tests import examples
from mergemine.history.graph import Commit
from mergemine.history.linked import closed_by
from mergemine.history.pulls import number_in
from mergemine.publish.licences import LicenceFile
from mergemine.review.agent.comments import Repairer
from mergemine.task.instruction.blocks import blocks, closed, fenced
from mergemine.task.instruction.comments import without_comments
from mergemine.task.instruction.commits import read_commits
from mergemine.task.instruction.tidy import tidy
from mergemine.verifier.inside.cargo.examples import Examples
from mergemine.verifier.inside.cargo.syntax import Source, decode
from parsers.seeded import AWKWARD, damaged, names, saved, seeded, some, text, tree


def rust_items(chance, depth=2):
    """Their text, and each one's kind, name, being a test, and children."""
    code, found = "", []
    for name in names(chance, 4):
        junk = text(chance)
        gap = chance.choice([" ", "\n", f" // {junk}\n", ' /* } /* #[test] */ " */ '])
        literal = chance.choice([json.dumps(junk), f'r###"{junk}"###', "'{'", "'\\''", "b'\"'", "'\\u{7b}'"])
        inner, children = rust_items(chance, depth - 1) if depth else ("", [])
        kind, is_test, item = chance.choice(
            [
                ("fn", False, f"pub(crate){gap}const fn {name}<'a>(x: &'a [u8; 2]){gap}{{ {literal}; }}"),
                ("fn", True, f"#[tokio::test]{gap}async fn{gap}{name}() {{ {literal}; }}"),
                ("const", False, f"const {name}: A = A {{ a: {literal} }};"),
                ("struct", False, f"#[cfg(any(test, unix))]{gap}struct {name}(u8);"),
                ("mod", False, f"mod {name}{gap}{{{inner}}}"),
                ("mod", True, f"#[cfg(all(unix,{gap}test))] mod {name} {{{inner}}}"),
            ]
        )
        code += f"{gap}{item}\n"
        found.append((kind, name, is_test, children if kind == "mod" else []))
    return code, found


@seeded(100)
def test_rust_items_among_comments_and_literals(chance):
    def outline(scope):
        return [(item.kind, item.name, item.is_test, outline(item)) for item in scope.children]

    code, items = rust_items(chance)
    assert outline(Source(decode(saved(chance, code))).root) == items
    for _ in range(5):
        broken = damaged(chance, code)
        source = Source(broken)
        assert len(source.code) == len(broken)
        edges = [edge for item in source.root.children for edge in (item.start, item.end)]
        assert edges == sorted(edges)


@seeded(100)
def test_rust_doc_tests_come_back_and_are_known_by_their_new_names(chance, tmp_path):
    code, wanted = "", {}
    for name in names(chance):
        info, fence = chance.choice(["", "rust", "no_run", "text", "ignore"]), chance.choice(["```", "~~~~"])
        body = f"let a = {json.dumps(text(chance, 'a é{}`#'))};"
        lines = ["Says why.", "", fence + info, body, fence]
        starred = "".join(f" * {line}\n" for line in lines)
        code += chance.choice(["".join(f"/// {line}\n" for line in lines), f"/**\n{starred} */\n"])
        code += f"#[inline]\npub fn {name}() {{}}\n"
        wanted |= {} if info in ("text", "ignore") else {name: f"{body}\n"}
    found = examples(decode(saved(chance, code)))
    assert {example.name: example.code for example in found} == wanted
    examples(damaged(chance, code))

    unit = {"name": "a", "examples": [{"id": example.name, **vars(example)} for example in found]}
    moved = Examples(unit, set(), "owl", str(tmp_path))
    [module] = Source(moved.code()).root.children
    for item, example in zip(module.children[:-1], found, strict=True):
        assert example.code in json.loads(item.attributes[0].removeprefix("doc="), strict=False)
        # No example has run, so only one that need not is believed.
        said = moved.identify(f"src/lib.rs - {module.name}::{item.name} (line 1)")
        assert said == (example.name, example.info == "no_run")


@seeded(100)
def test_go_imports_in_any_layout(chance):
    paths = [f"a.test/{name}" for name in names(chance)]
    specs = [chance.choice(["", "_ ", ". ", "x "]) + f'"{path}"' for path in paths]
    ends = ["\n", "\n\n", f" // {text(chance)}\n", '\n/*\n"no"\nfunc */\n']
    at, is_built = chance.randint(0, len(specs)), chance.random() < 0.8
    lines = [*(f"import {spec}" for spec in specs[:at]), "import (", *(f"\t{s}" for s in specs[at:]), ")"]
    code = f"//go:build {'linux' if is_built else 'ignore'}\n\npackage a\n"
    code += "".join(line + chance.choice(ends) for line in lines) + 'var a = []string{\n"no",\n}\n'
    assert Modules(tree({"a.go": saved(chance, code)})).imports == {"a.go": paths if is_built else []}


@seeded(100)
def test_string_literals_come_back_in_each_language(chance):
    value = text(chance, AWKWARD + "\n\t")
    literal = json.dumps(value, ensure_ascii=chance.random() < 0.5)
    root = go.parse(saved(chance, f"package a\nvar a = {literal}\n"))
    assert list(map(go.string_value, go.strings(root))) == [value]
    root = java.parse(saved(chance, f"class A {{\nString a = {literal};\n}}\n"))
    assert [found for found, _ in java.strings(root)] == [value]
    assert node.Source("a.js", saved(chance, f"let a = {literal};\n")).strings == [value]


@seeded(200)
def test_a_pull_requests_number_is_not_another_that_its_message_names(chance):
    number, other = chance.sample(range(1, 99999), 2)
    title = text(chance) + chance.choice([f" #{other} x", f" (#{other}) x", f' "x (#{other})"'])
    forms = {
        f"Merge pull request #{number} from a/b\n\n{title} (#{other})": number,
        f"{title} (#{number})\n\n* x (#{other})": number,
        f"Merge branch 'a' into 'b'\n\n{title}\n\nSee merge request a/b/c!{number}": number,
        f"{title}\n\nMerge pull request #{other} from a/b": None,
    }
    for message, wanted in forms.items():
        written = message.replace("\n", chance.choice(["\n", "\r\n"]))
        assert number_in(Commit("", [], 0, 0, "", written, 0)) == wanted


@seeded(200)
def test_only_closed_issues_of_this_repository_are_linked(chance):
    own = ["#{}", "a/b#{}", "GH-{}", "https://forge.test/a/b/issues/{}"]
    others = [
        "See #9.",
        "Fixes c/d#9.",
        "<!-- Fixes #9 -->",
        "`fixes #9`",
        "It does not fix #9.",
        "prefix #9",
    ]
    numbers, sentences = chance.sample(range(10, 999), chance.randint(0, 3)), some(chance, others)
    for number in numbers:
        verb = chance.choice(["Fixes", "closes:", "RESOLVED", "Fix issue"])
        sentences.append(f"{verb} {chance.choice(own).format(number)}.")
    chance.shuffle(sentences)
    body = chance.choice([" ", "\n", "\r\n"]).join(sentences)
    assert sorted(closed_by(body, "a/b", "forge.test/a/b")) == sorted(numbers)
    closed_by(damaged(chance, body), "a/b", "forge.test/a/b")


@seeded(200)
def test_markdown_loses_no_text_and_its_code_stays_as_written(chance):
    pieces = ["word", "# Title", "- item", "```", "~~~", "    deep", "> ```", "$ run", "<!--", "-->", "", "é"]
    page = "\n".join(chance.choices(pieces, k=chance.randint(1, 15)))
    assert "".join(block.text for block in blocks(page)) == page
    assert tidy(page) == tidy(page.replace("\n", "\r\n"))
    code = fenced(f"x\n{page}")
    assert closed(code) == code
    around = f"Before<!-- {text(chance, 'a é')} -->.\n\n{code}\n\nAfter.\n"
    assert without_comments(around) == re.sub("<!--.*?-->", "", around, count=1)
    assert code in tidy(around)


@seeded(200)
def test_a_models_comment_lands_on_a_real_line_or_nowhere(chance):
    repairer = Repairer(tree({"src/é a.py": "a\r\nb\r\nc"}), [])
    path = chance.choice(["{}", "b/{}", "./{}", "/work/repo/{}", "`{}`", "{}:2-3"]).format("src/é a.py")
    values = [None, -1, 0, 2, 99, 2.5, "L2", "2-3", [], text(chance)]
    entry = {key: chance.choice(values) for key in ("start_line", "end_line", "severity", "code")}
    found = repairer.comment(entry | {"file": path, "message": "Wrong."}).finding
    assert found.file == "src/é a.py" and 1 <= found.start_line <= found.end_line <= 3
    assert repairer.comment(entry | {"file": "other.py", "message": "Wrong."}) is None


@seeded(100)
def test_commit_messages_say_the_same_with_any_line_ends_and_trailers(chance):
    subjects = [f"Make `{name}` accept an empty list" for name in names(chance, 3)]
    own = [f"{subject}\n\nIt raised when given {text(chance, 'abé')}." for subject in subjects]
    messages = [f"Merge pull request #7 from a/b\n\n{subjects[0]}", *own]
    title, body = read_commits(messages)
    assert title == subjects[0] and own[0].partition("\n\n")[2] in body
    signed = [messages[0], *(f"{message}\n\nCo-authored-by: A <a@a.test>\n" for message in own)]
    assert read_commits([each.replace("\n", chance.choice(["\n", "\r\n"])) for each in signed]) == (
        title,
        body,
    )
    read_commits([damaged(chance, each) for each in signed])


@seeded(50)
def test_a_licence_is_known_however_it_is_wrapped(chance):
    known = {
        "Apache-2.0": "Apache License, Version 2.0. It is not the GNU General Public License, version 2.",
        "MPL-2.0": "Subject to the terms of the Mozilla Public License, v. 2.0.",
        "": "Apache License, Version 2.0, with the Commons Clause",
    }
    for name, wording in known.items():
        wrapped = re.sub(" ", lambda _: chance.choice([" ", "\n", "\n * ", "\t"]), f"© É. {wording}")
        assert LicenceFile("LICENSE", saved(chance, wrapped)).spdx == name

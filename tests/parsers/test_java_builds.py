"""What a Java build reads: Maven's descriptions and downloads, test sources, and message bundles."""

import json
import shlex
from types import SimpleNamespace
from urllib.parse import quote
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from mergemine.ecosystems.java import interface
from mergemine.ecosystems.java.inside import building, javac, maven, preparing, repository, running
from mergemine.ecosystems.java.inside.modules import Module, read_modules
from mergemine.task.evidence import FileVersions
from parsers.seeded import names, saved, seeded, some, text, version


def tag(name, *contents):
    return f"<{name}>{''.join(contents)}</{name}>\n"


def module(folder, *settings):
    roots = [tag("sources", "main"), tag("testSources", "test"), tag("resources", "docs/shipped")]
    return Module(ElementTree.fromstring(tag("module", tag("folder", str(folder)), *roots, *settings)), [])


def write(path, content=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def under(folder):
    """In place of `Path`, for a script that writes to fixed places in its sandbox."""
    return lambda name: folder / name.lstrip("/")


@seeded(40)
def test_the_options_that_a_description_gives_java_and_javac(chance, tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_VERSION", "17")
    words = [f"-D{name}={text(chance)}." for name in names(chance)]
    line = chance.choice([" ", "\n\t  "]).join(map(shlex.quote, words))
    kept = some(chance, [["-Aa=b c"], ["--add-exports", "a/b=ALL-UNNAMED"], ["-g:none"]])
    dropped = [["-Werror"], ["-Xlint:all,-path"], ["--add-reads", "a=b"], ["--should-stop=ifError=FLOW"]]
    groups = [*kept, *some(chance, dropped)]
    chance.shuffle(groups)
    given = [word for group in groups for word in group]
    listed = tag("compilerArgs", *(tag("arg", word) for word in given))
    arguments = chance.choice([listed, tag("compilerArgument", shlex.join(given))])
    settings = [tag("test", tag("argLine", escape(line))), tag("compile", tag("release", " 11\n"), arguments)]
    write(tmp_path / "0.xml", saved(chance, tag("module", "<!-- é -->", tag("folder", "/a"), *settings)))
    (found,) = read_modules(tmp_path)
    assert found.jvm_options() == ["-ea", *words, "-Dbasedir=/a"]
    wanted = [word for group in groups if group in kept for word in group]
    assert javac.options_for(found, "compile", 0) == ["-g", "-encoding", "UTF-8", "--release", "11", *wanted]


@seeded(40)
def test_excluded_sources_are_those_that_maven_excludes(chance, tmp_path):
    every = ["A.java", "a/A.java", "a/BA.java", "a/b/A.java", "c/a/B.java"]
    excluded = {
        "**/A.java": {"A.java", "a/A.java", "a/b/A.java"},
        "*.java": {"A.java"},
        "a/*.java": {"a/A.java", "a/BA.java"},
        "a/**/A.java": {"a/A.java", "a/b/A.java"},
        "a/": {"a/A.java", "a/BA.java", "a/b/A.java"},
        "**/b/**": {"a/b/A.java"},
        "**/B?.java": {"a/BA.java"},
    }
    for path in [*every, "module-info.java"]:
        write(tmp_path / "main" / path)
    patterns = chance.sample([*excluded], chance.randint(0, 2))
    found = module(tmp_path, tag("compile", tag("excludes", *(tag("exclude", p) for p in patterns))))
    wanted = set(every).difference(*map(excluded.get, patterns))
    assert set(building._sources(found, "compile", "sources")) == {tmp_path / "main" / p for p in wanted}


@seeded(30)
def test_a_unit_is_compiled_with_the_helpers_and_the_tests_that_it_names(chance, tmp_path):
    every = [f"A{name}" for name in names(chance)]
    helpers, named = some(chance, every), some(chance, every)
    tests = ["{\n  @Test void a() {}\n}", "{ @org.junit.Test void a() {} }", "\n\textends  TestCase {}"]
    for name in every:
        body = "{ @Override void a() {} }" if name in helpers else chance.choice(tests)
        write(tmp_path / f"{name}.java", saved(chance, f"class {name} {body}\n\nfinal enum In{name} {{}}\n"))
    uses, decoys = ["%s.a();", 'load("a.%s");', "In%s a;"], ["// %s", "/**\n   * Like {@link %s}.\n   */"]
    code = "".join(f"  {chance.choice(uses if name in named else decoys) % name}\n" for name in every)
    unit = write(tmp_path / "Unit.java", saved(chance, f"class Unit {{ @Test void a() {{\n{code}}} }}\n"))
    found = building._needed([unit], [tmp_path / f"{name}.java" for name in every])
    assert {path.stem for path in found} == {"Unit", *helpers, *named}


@seeded(40)
def test_a_units_package_and_classes(chance, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "REPO", tmp_path)
    monkeypatch.setattr(running, "Path", under(tmp_path))
    package = ".".join(names(chance, 3)) * (chance.random() < 0.8)
    more = [f"A{name}{chance.choice(['Test', 'Tests'])}" for name in some(chance, names(chance))]
    code = chance.choice(["", "/* Licence. */", "//package old;\n", "/*\n * package old;\n */\n\n"])
    code += chance.choice(["package %s;\n", "  package  %s ; // Why.\n"]) % package if package else "\n"
    code += "public class UnitTest {\n  class InnerTest {}\n}\n// class OldTest {}\nclass Helper {}\n"
    code += "".join(f"{chance.choice(['', 'final '])}class {name}\n{{}}\n" for name in more)
    write(tmp_path / "test/UnitTest.java", saved(chance, code))
    (unit,) = running._units(module(tmp_path), {"targets": ["test/UnitTest.java"], "canary": ["a", "b"]})
    assert unit.classes == [f"{package}.{name}".lstrip(".") for name in ["UnitTest", *more, "ABUnitTest"]]


@seeded(30)
def test_maven_runs_again_only_for_files_that_it_reads(chance):
    name = chance.choice(names(chance))
    idle = [f"{name}.md", f"a/docs/{name}.xml", f".github/{name}.yml", f"main/{name}.java", "CHANGELOG"]
    read = [f"{name}/pom.xml", f"main/{name}.g4", f"docs/shipped/{name}.md", f"{name}/a.txt", f"{name}.java"]
    assert [path for path in idle + read if preparing._concerns_maven(path, [module(preparing.REPO)])] == read


@seeded(15)
def test_a_locks_coordinates_lead_back_to_the_downloaded_files(chance, tmp_path, monkeypatch, capsys):
    root = tmp_path / str(chance.random())
    (root / "tmp/job/tree").mkdir(parents=True)
    stand_ins = {"Path": under(root), "_JOB": root / "tmp/job", "REPO": root / "repo"}
    stand_ins |= dict.fromkeys(["build_tools", "mvn_online"], lambda *_: 0)
    stand_ins["read_modules"] = lambda _: [SimpleNamespace(name="a:own", version="1")]
    local, wanted = root / "tmp/repository", {}
    for name in names(chance):
        artifact, number = (
            name + chance.choice(["", "-b_2.13"]),
            version(chance) + chance.choice(["", "-jre"]),
        )
        kind, end = chance.choice(["", "tests", "linux-x86_64"]), chance.choice(["jar", "pom", "tar.gz"])
        path = f"org/a-b/{artifact}/{number}/{artifact}-{number}{'-' * bool(kind)}{kind}.{end}"
        wanted[f"org.a-b:{artifact}:{end}:{kind}:{number}"] = write(local / path)
        write(local / f"{path}.sha1")
    faults = some(chance, ["Could not transfer a"])
    notes = "".join(f"https\\://a.test/.error={fault}\n" for fault in ["", *faults])
    write(local / "a/b/1/b-1.jar.lastUpdated", saved(chance, f"#NOTE: internal\n{notes}"))
    write(local / "a/own/1/own-1.jar")
    with monkeypatch.context() as patch:
        for name, value in stand_ins.items():
            patch.setattr(repository, name, value)
        repository.resolve(".")
    found = json.loads(capsys.readouterr().out)
    locked = [line.split()[0] for line in found["artifacts"]]
    assert {name: local / repository._path(name) for name in locked} == wanted
    assert found["faults"] == faults


@seeded(40)
def test_a_mirror_and_a_proxy_come_back_from_mavens_settings(chance, monkeypatch):
    password, hosts = text(chance), [f"{name}.test" for name in names(chance)]
    login = f"me:{quote(password, safe='')}@"
    proxy = f"{chance.choice(['', 'http://'])}{login}proxy.test:3128"
    direct = chance.choice([",", ", ", " "]).join(chance.choice(["", "*"]) + host for host in hosts)
    given = {"mirror_url": f"https://{login}a.test/m2", "proxy_url": proxy, "no_proxy": direct}
    variables = {chance.choice([str.upper, str.lower])(f"maven_{name}"): v for name, v in given.items()}
    monkeypatch.setattr(maven, "os", SimpleNamespace(environ=variables))
    found = ElementTree.fromstring(maven.settings()).findtext
    assert found(".//server/password") == found(".//proxy/password") == password
    assert [found(f".//{name}") for name in ("url", "host", "port")] == [
        "https://a.test/m2",
        "proxy.test",
        "3128",
    ]
    assert found(".//nonProxyHosts").split("|") == [f"*{host}" for host in hosts]


@seeded(80)
def test_the_messages_of_a_properties_file(chance):
    spellings = {
        "é": ["é", "\\u00e9"],
        "😀": ["😀", "\\ud83d\\uDE00"],
        ":": [":", "\\:"],
        "\\": ["\\\\"],
        " ": [" ", " \\\n    "],
        "\n": ["\\n"],
    }
    messages = {name: f"a{text(chance, [*spellings, 'b', '=', '#', '{0}'])}." for name in names(chance)}
    content = ""
    for name, message in messages.items():
        content += chance.choice(["", "\n", "# a=b\n", "  # a = b \\\n", "! a: b\n", "empty=\n"])
        content += chance.choice(["%s=", "a.%s = ", "  %s: ", "%s\t", "a\\:%s = \\\n  "]) % name
        content += (
            "".join(chance.choice(spellings.get(sign, [sign])) for sign in message.replace("  ", " b")) + "\n"
        )
    found = interface._literals(FileVersions("a.properties", b"", saved(chance, content))).after
    assert [each.rstrip("\r") for each in found if each.strip()] == [
        m.replace("  ", " b") for m in messages.values()
    ]

"""What is read from a Maven project and from the host, with no JVM."""

from xml.etree import ElementTree

import pytest
from java.calculator import JUPITER, dependency, pom
from mergemine.bootstrap.subject import Subject
from mergemine.ecosystems.java import Language
from mergemine.ecosystems.java.inside.maven import settings
from mergemine.ecosystems.java.inside.modules import Module
from mergemine.ecosystems.java.inside.preparing import _concerns_maven
from mergemine.ecosystems.java.poms import essence
from mergemine.ecosystems.java.recipes import _JDKS, MAVEN
from mergemine.ecosystems.java.test_files import targets
from mergemine.errors import Rejection
from mergemine.history.change import Change, list_edits, split
from mergemine.history.git import Git
from mergemine.sandbox.apart import apart
from mergemine.sandbox.conda_solve import conda_platform, solve
from mergemine.sandbox.host_maven import maven_settings
from mergemine.verifier.globs import Globs
from support import Repo

TESTS = "src/test/java/p"
START = {
    "pom.xml": pom(""),
    f"{TESTS}/Contract.java": "abstract class Contract { @Test void holds() {} }",
    f"{TESTS}/ListCase.java": "class ListTest extends Contract {}\nclass ListCase extends ListTest {}",
    f"{TESTS}/SetTest.java": "class SetTest extends Contract { Helper helper; }",
    f"{TESTS}/Helper.java": "class Helper {}",
    f"{TESTS}/io/ReadTest.java": 'class ReadTest { @Test void reads() { open("big.json"); } }',
}


def subject(folder, files, start=START, day="2025-01-15"):
    repo = Repo(folder / "repo", start)
    base, merged = repo.git("rev-parse", "HEAD").decode().strip(), repo.squash(1, files)
    git = Git(repo.path / ".git")
    (edits,) = list_edits(git, [(base, merged)])
    globs = Language().test_paths(edits, None)
    parts = split(edits, Globs(globs), Globs(Language.other))
    return Subject(git, Change(base, merged, day, "java", globs, *parts), None, {}, False, 1)


@pytest.mark.parametrize(
    ("path", "text", "run"),
    [
        ("java/p/Contract.java", "abstract class Contract { @Test void more() {} }", ["ListCase", "SetTest"]),
        ("java/p/Helper.java", "class Helper { int more; }", ["SetTest"]),
        ("resources/big.json", "{}", ["io/ReadTest"]),
        ("resources/p/io/unnamed.json", "{}", ["io/ReadTest"]),
    ],
)
def test_what_runs_when_no_test_class_is_touched(tmp_path, path, text, run):
    assert targets(subject(tmp_path, {f"src/test/{path}": text})) == [f"{TESTS}/{name}.java" for name in run]


def test_a_subclass_runs_whatever_its_name(tmp_path):
    start = {
        f"{TESTS}/Contract.java": START[f"{TESTS}/Contract.java"],
        f"{TESTS}/Middle.java": "abstract class Middle extends Contract {}",
        f"{TESTS}/MapIT.java": "class MapIT extends Middle {}",
    }
    change = {f"{TESTS}/Contract.java": "abstract class Contract { @Test void more() {} }"}
    assert targets(subject(tmp_path, change, start)) == [f"{TESTS}/MapIT.java"]


def test_data_runs_its_class_beside_a_touched_one(tmp_path):
    files = {
        "src/test/resources/big.json": "{}",
        f"{TESTS}/SetTest.java": "class SetTest extends Contract {}",
    }
    assert targets(subject(tmp_path, files)) == [f"{TESTS}/SetTest.java", f"{TESTS}/io/ReadTest.java"]


def test_a_resource_is_no_prose_whatever_its_folder():
    assert _concerns_maven("src/test/resources/docs/a.html", [])
    assert not _concerns_maven("docs/a.html", [])


def test_each_way_to_give_surefire_a_property_reaches_the_tests():
    description = """<module><folder>/a</folder><test>
      <systemPropertyVariables><a>1</a></systemPropertyVariables>
      <systemProperties><property><name>b</name><value>2</value></property></systemProperties>
      <properties><configurationParameters>c.d = 3
        e=4</configurationParameters></properties></test></module>"""
    options = Module(ElementTree.fromstring(description), []).jvm_options()
    assert set(options) == {"-ea", "-Dbasedir=/a", "-Da=1", "-Db=2", "-Dc.d=3", "-De=4"}


@pytest.mark.parametrize(
    ("level", "files", "day", "jdk"),
    [
        ("1.8", {}, "2018-01-01", 8),
        ("1.8", {}, "2025-01-15", 21),
        ("1.6", {}, "2025-01-15", 11),
        ("17", {}, "2021-12-01", 17),
        ("8", {".github/workflows/ci.yml": "matrix:\n  java: [8, '11.0.17']\n"}, "2025-01-15", 11),
        ("8", {".travis.yml": "jdk:\n  - openjdk8\n"}, "2025-01-15", 8),
    ],
)
def test_the_jdk_suits_the_project_and_its_day(tmp_path, level, files, day, jdk):
    level = f"<properties><maven.compiler.source>{level}</maven.compiler.source></properties>"
    found = subject(tmp_path, {f"{TESTS}/Helper.java": ""}, {**START, **files, "pom.xml": pom(level)}, day)
    assert Language().recipe(found).toolchain[0] == f"openjdk={jdk}"


@pytest.mark.slow
@pytest.mark.parametrize("jdk", [min(_JDKS), max(_JDKS)])
def test_our_maven_installs_beside_the_oldest_and_the_newest_jdk(jdk):
    packages = apart(solve, [f"openjdk={jdk}", MAVEN], conda_platform())
    assert any(f"/openjdk-{jdk}." in package["file"] for package in packages)


def test_another_build_tool_is_refused_with_the_way_out(tmp_path):
    with pytest.raises(Rejection, match="no Maven module"):
        Language().recipe(subject(tmp_path, {f"{TESTS}/Helper.java": ""}, {"build.gradle": ""}))


def test_only_what_decides_the_dependencies_keys_a_lock():
    def key(version, library, more=""):
        body = f"<artifactId>a</artifactId><version>{version}</version><dependencies>{library}</dependencies>"
        return essence({"pom.xml": pom(body + more).encode()})

    assert key("1", JUPITER) == key("2", JUPITER, "\r\n <!-- why --><description>é</description>")
    assert key("1", dependency("g:b:1")) != key("2", dependency("g:b:2"))


def test_the_hosts_mirror_and_proxy_reach_maven_and_no_other_login_does(tmp_path, monkeypatch):
    (tmp_path / ".m2").mkdir()
    (tmp_path / ".m2/settings.xml").write_text("""<settings xmlns="http://maven.apache.org/SETTINGS/1.2.0">
      <servers><server><id>deploy</id><username>me</username><password>private</password></server>
        <server><id>in</id><username>me</username><password>${env.SECRET}</password></server></servers>
      <mirrors><mirror><id>other</id><mirrorOf>*,!central</mirrorOf><url>https://other.example</url></mirror>
        <mirror><id>in</id><mirrorOf>external:*</mirrorOf><url>https://mirror.example/m</url></mirror></mirrors>
      <proxies><proxy><host>proxy.example</host><port>3128</port></proxy></proxies></settings>""")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SECRET", "a@<b>")
    for name, value in maven_settings().items():
        assert "private" not in value
        monkeypatch.setenv(name, value)
    found = [
        ElementTree.fromstring(settings()).findtext(f".//{name}") for name in ("url", "password", "host")
    ]
    assert found == ["https://mirror.example/m", "a@<b>", "proxy.example"]

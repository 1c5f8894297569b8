"""What compilers, Maven, pip and Python leave in their files and say in their answers."""

import importlib.util
import json
import os
import py_compile
import subprocess
import zipfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock
from xml.etree import ElementTree

import pytest
from mergemine.bootstrap.recipe import Recipe
from mergemine.ecosystems.go import locking as go
from mergemine.ecosystems.java import locking as java
from mergemine.ecosystems.java.inside import maven, running
from mergemine.ecosystems.java.inside.modules import Library, Module
from mergemine.ecosystems.rust import amendments, versions
from mergemine.ecosystems.rust import locking as rust
from mergemine.ecosystems.rust.inside import dated_index
from mergemine.errors import MachineFault
from mergemine.sandbox import host
from mergemine.sandbox.conda_install import _match_time
from parsers.seeded import names, seeded, some, subject, text, version


def answer(stdout):
    return SimpleNamespace(exit_code=0, stopped="", log=b"", stdout=stdout)


@seeded(60)
def test_mavens_answer_keeps_releases_and_tells_a_refusal_from_a_fault(chance):
    def line(name, number):
        kind = chance.choice(["jar:", "pom:", "jar:tests", "exe:linux-x86_64", "tar.gz:bin"])
        return f"org.a-b.c:{name}_2.13:{kind}:{number} {chance.randbytes(32).hex()}"

    kept = [
        line(name, version(chance) + chance.choice(["", "-jre", ".Final", "+1"])) for name in names(chance)
    ]
    status, number = chance.choice([403, 503, 429]), chance.choice(["1.11.403", "403", "1.0"])
    said = chance.choice(["status code\\: {0}, reason phrase\\: No ({0})", "status\\: {0} No", "{0} No"])
    fault = f"Could not transfer artifact a\\:b\\:pom\\:{number} from/to c (https\\://a.test)\\: {said}"
    faults = some(chance, [fault.format(status)])
    stdout = json.dumps({"artifacts": [*kept, line("a", "1-SNAPSHOT"), line("../a", "1")], "faults": faults})
    workshop = Mock(run=lambda *_, **__: answer(stdout), remembered=lambda _, make, **__: make())
    toolchain = [{"file": "linux-64/openjdk-17.0.1-h0_0.conda"}]
    if faults and status != 403:
        with pytest.raises(MachineFault):
            java._resolve(workshop, toolchain, Recipe("java"), {})
    else:
        assert java._resolve(workshop, toolchain, Recipe("java"), {}) == kept


@seeded(40)
def test_a_default_tool_gives_way_to_the_recipes(chance):
    given = some(chance, ["openjdk", "maven", "gcc", "gcc_impl_linux-64", "libgcc"])
    specs = [name + chance.choice(["", "=11", ">=3,<12", " 11.*", "==11.0"]) for name in given]
    asked = rust._toolchain(Mock(conda=lambda specs, _: specs), specs)
    assert ("gcc=12" in asked) == ("gcc" not in given)
    pull = subject({})
    pull.workshop.conda = Mock(side_effect=StopIteration)
    with pytest.raises(StopIteration):
        java.lock(pull, Recipe("java", toolchain=specs))
    added = pull.workshop.conda.call_args[0][0][len(specs) :]
    assert added == ["openjdk=17"] * ("openjdk" not in given) + [java.MAVEN] * ("maven" not in given)


@seeded(30)
def test_java_starts_with_one_collector_and_with_test_frameworks_first(chance, monkeypatch, tmp_path):
    frameworks = some(chance, ["junit:junit", "org.junit.jupiter:a", "org.hamcrest:a", "org.testng:testng"])
    others = some(chance, ["org.junitx:a", "com.a:junit", "junit-addons:a"])
    libraries = [Library(name, "compile", Path(f"{name}.jar")) for name in [*others, *frameworks]]
    module = Mock(libraries=libraries, test_classes="tests", classes="main", folder=tmp_path)
    path = Module.test_class_path(module)
    assert path[1 : path.index("main")] == [Path(f"{name}.jar") for name in frameworks]
    own = some(chance, [f"-XX:+Use{chance.choice(['G1', 'Z', 'Parallel', 'ConcMarkSweep'])}GC"])
    options = own + some(chance, ["-XX:+UseGCOverheadLimit", "-XX:-UseG1GC", "-XX:+DisableExplicitGC"])
    module.configure_mock(jvm_options=lambda: options, test_class_path=list, text=lambda _: "")
    module.configure_mock(paths=lambda _: [], pairs=lambda _: {})
    monkeypatch.setattr(running, "subprocess", started := Mock())
    running._launch(module, [], {"arguments": []})
    assert (running.SERIAL in started.run.call_args[0][0]) == (not own)


@seeded(10)
def test_mavens_own_repository_is_that_of_its_super_pom(chance, monkeypatch, tmp_path):
    end = chance.choice(["\n", "\r\n"])
    pom = "<project><!-- See https://licence.test -->" + "".join(
        f"{end}<{kind}><id>a</id>{end}  <url>https://{text(chance, 'abc')}.test/m2</url>{end}</{kind}>"
        for kind in ("repository", "pluginRepository")
    )
    (tmp_path / "lib").mkdir(exist_ok=True)
    with zipfile.ZipFile(tmp_path / "lib/maven-model-builder-3.9.jar", "w") as jar:
        jar.writestr("org/apache/maven/model/pom-4.0.0.xml", pom + "</project>")
    monkeypatch.setattr(maven, "MAVEN_HOME", tmp_path)
    assert maven.central() == ElementTree.fromstring(pom + "</project>").findtext("repository/url")


@seeded(10)
def test_cargos_index_is_found_among_the_bytes_of_its_program(chance, monkeypatch, tmp_path):
    site = f"{text(chance, 'abc')}.test"
    strings = [f"sparse+https://index.{site}/", "sparse+http", "https://other.test/", "sparse+"]
    (program := tmp_path / "bin/cargo").parent.mkdir(exist_ok=True)
    program.write_bytes(b"".join(each.encode() + chance.randbytes(9) for each in chance.sample(strings, 4)))
    monkeypatch.delenv("CARGO_MIRROR", raising=False)
    monkeypatch.setattr(dated_index, "shutil", Mock(which=lambda _: program))
    assert dated_index.upstream.__wrapped__() == f"https://index.{site}"
    monkeypatch.setattr(rust, "TOOLCHAIN", tmp_path)
    workshop = Mock(
        run=lambda _, launch, **__: answer(subprocess.check_output(["bash", "-c", launch.script]))
    )
    found = rust.default_indexes(workshop).split()
    assert found == [f"sparse+https://index.{site}/", f"//{site}", f"//static.{site}"]


@seeded(40)
def test_a_failed_rust_install_asks_for_a_newer_compiler_or_later_releases(chance):
    too_old = [
        f"error: package `a v{version(chance)}` cannot be built because it requires rustc 1.81 or newer",
        "  feature `edition2024` is required",
        "  lock file version 4 requires `-Znext-lockfile-bump`",
    ]
    other = ["error: failed to select a version for `rustc-hash`", "    Updating `edition2021` index"]
    reasons, recipe = some(chance, too_old)[:1], Recipe("rust", toolchain=[versions.shared(versions.OLDEST)])
    attempt = SimpleNamespace(recipe=recipe, stage="resolve", log="\n".join(some(chance, other) + reasons))
    (found,) = amendments.amend(subject({}), attempt)
    assert (found.toolchain != recipe.toolchain, not found.dependencies) == (bool(reasons),) * 2


@seeded(30)
def test_bytecode_is_fresh_again_unless_its_source_is_another(chance, tmp_path):
    source, time = tmp_path / f"{names(chance)[0]}.py", chance.randrange(10**8, 2**31)
    source.write_text("a = 1\n" * chance.randint(0, 300))
    os.utime(source, (time, time))
    by_time = py_compile.PycInvalidationMode.TIMESTAMP
    bytecode = tmp_path / "__pycache__" / Path(importlib.util.cache_from_source(source)).name
    py_compile.compile(source, bytecode, invalidation_mode=by_time)
    added = chance.choice(["", "", "b = 2\n"])
    source.write_text(source.read_text() + added)
    _match_time(bytecode)
    assert (source.stat().st_mtime == time) == (not added)


@seeded(30)
def test_pips_index_in_any_spelling_that_pip_takes(chance, monkeypatch, tmp_path):
    index, *extra = (f"https://{name}.test/a%20b" for name in ["main", *names(chance, 3)])
    joint, sign = chance.choice("-_"), chance.choice([" = ", "=", ": "])
    section = chance.choice(["[global]", "[install]", "[global]\nindex-url = https://old.test\n[install]"])
    lines = [section, f"index{joint}url{sign}{index}", f"extra{joint}index{joint}url{sign}"]
    (tmp_path / "pip.conf").write_text("\n".join([*lines, *(f"    {url}" for url in extra)]))
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path), "PIP_CONFIG_FILE": f"{tmp_path}/pip.conf"})
    monkeypatch.setattr(host, "_PIP_FILES", [])
    script = host.host_files("/job").get("host.sh", b"") + b'echo "$UV_INDEX_URL" "$UV_EXTRA_INDEX_URL"'
    assert subprocess.check_output(["/bin/sh"], input=script, env={}).decode().split() == [index, *extra]


@seeded(20)
def test_go_uses_cgo_if_the_recipe_has_gcc_itself(chance):
    given = some(chance, ["gcc", "libgcc", "gcc_impl_linux-64", "make"])
    tools = [name + chance.choice(["", "=12", ">=11", " 12.*"]) for name in given]
    pull = subject({"go.mod": "module a\ngo 1.21\n", "a_test.go": "package a\n"}, ["a_test.go"])
    pull.workshop.conda = lambda *_: [{"file": "linux-64/go-1.22.0-nocgo_h0_0.conda"}]
    assert go.lock(pull, Recipe("go", tools=tools)).variables["CGO_ENABLED"] == str(int("gcc" in given))

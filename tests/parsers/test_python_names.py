"""Python's strings, modules, classes and folders of tests."""

import subprocess
from importlib.util import resolve_name
from types import SimpleNamespace

from mergemine.ecosystems.python import interface, test_files
from mergemine.ecosystems.python import interface_syntax as syntax
from mergemine.ecosystems.python.interface_modules import Modules
from mergemine.ecosystems.python.interface_parameters import _is_reshaped
from mergemine.ecosystems.python.interface_symbols import symbols
from mergemine.history.change import Edit
from mergemine.history.git import Git, Tree
from mergemine.task.evidence import Evidence, FileVersions
from mergemine.verifier.globs import Globs
from parsers.seeded import listed, names, seeded, some, text


def needs(source, test):
    files = [FileVersions(path, b"", code.encode()) for path, code in source.items()]
    tests = [FileVersions("tests/test_a.py", b"", test.encode())]
    found = interface.needs(Evidence(files, tests, ["tests/test_a.py::test_a"], [], b""))
    return {need.name: need.signature for need in found if need.kind != "module"}


@seeded(150)
def test_escapes_and_fields_mean_what_they_do_to_python(chance):
    pieces = [*(f"\\{sign}" for sign in "abfnrtv0'\"\\\n"), "\\033", "\\x1b", "\\u00e9", "é", "{{", "}}"]
    pieces += ["\\U0001F600", "\\N{BULLET}", "\\N{EM DASH}", "{name}", "{a.name}"]
    literals = []
    for prefix in chance.choices(["", "f", "r", "F", "u"], k=chance.randint(1, 3)):
        body = "".join(f"{piece}{text(chance, 'gh ')}" for piece in chance.sample(pieces, 4))
        literals.append(prefix + body.join([chance.choice(["'", '"', '"""'])] * 2))
    code = f"({' '.join(literals)})"
    wanted = eval(code, {"name": "{name}", "a": SimpleNamespace(name="{name}")})
    assert syntax.literals(syntax.parse(f"x = {code}".encode())) == [wanted]


@seeded(80)
def test_an_import_leads_to_the_module_that_python_would_load(chance):
    root, package = chance.choice(["", "src/", "lib/", "python/", "a/src/"]), ["pkg", *names(chance, 3)]
    level, (name, *_) = chance.randint(1, len(package)), names(chance)
    relative = "." * level + chance.choice(["home", "inner.home"])
    absolute = resolve_name(relative, ".".join(package))
    home = root + absolute.replace(".", "/") + chance.choice([".py", "/__init__.py"])
    user = f"{root}{'/'.join(package)}/{chance.choice(['__init__', 'user'])}.py"
    source = {
        user: f"from {chance.choice([relative, absolute])} import {name} as shown\n",
        home: f"def {name}({name}): ...\n",
    }
    modules = Modules([FileVersions(path, b"", code.encode()) for path, code in source.items()])
    module, original = modules.definition(modules.all[0], "shown")
    assert (module.path, module.name, original) == (home, absolute, name)
    dotted = modules.all[0].name
    test = f"from {dotted} import shown\ndef test_a():\n    shown(1)\n"
    assert needs(source, test)[f"{dotted}.shown"] == f"def shown({name})"


@seeded(60)
def test_a_new_class_is_stated_with_the_fields_and_members_that_tests_need(chance):
    fields, bases = names(chance), some(chance, ["abc.ABC", "t.Generic[t.AnyStr]"])
    has_init = chance.random() < 0.5
    code = "class Base:\n    def shared(self): ...\n"
    code += f"class Thing({listed(chance, ['Base', *bases, 'metaclass=a.B'], '#')}):\n"
    code += "".join(f"    {field}: int{chance.choice(['', ' = 1'])}\n" for field in fields)
    code += (
        "    def __init__(self, z): ...\n" * has_init + "    def own(self): ...\n    def idle(self): ...\n"
    )
    found = needs({"m.py": code}, "from m import Thing\ndef test_a():\n    Thing(1).own()\n")
    members = ["own", *(["__init__"] if has_init else fields)]
    assert set(found) == {"m.Thing", *(f"m.Thing.{member}" for member in members)}
    plain = ["Base", *({"a": "ABC", "t": "Generic"}[base[0]] for base in bases)]
    assert list(symbols(syntax.parse(code.encode()))["Thing"].bases) == plain


@seeded(100)
def test_a_function_is_reshaped_by_its_parameters_names_or_its_result(chance):
    def function():
        parameters = chance.choice([["a"], ["a", "b"]])
        result = chance.choice(["", "int", "Callable[[int], str]"])
        declared = [name + chance.choice(["=1", ": int = f(1)", "=()", "='->'"]) for name in parameters]
        code = f"def _f({listed(chance, declared, '#')}){f' -> {result}' if result else ''}: ..."
        return parameters, result, symbols(syntax.parse(code.encode()))["_f"]

    (took, gave, old), (takes, gives, new) = function(), function()
    assert _is_reshaped(old, new) == (took != takes or len({gave, gives} - {""}) == 2)


@seeded(3)
def test_a_deep_folder_is_of_tests_if_it_is_so_named_and_holds_one(chance, tmp_path_factory):
    repo, wanted = tmp_path_factory.mktemp("repo"), {}
    for number in range(12):
        name = chance.choice(["test", "_test", "testing", "unit_tests", "latest", "contest"])
        beside = chance.choice(["test_a.py", "test_größe.py", "inner/test_a.py", "tools.py"])
        for path in ("helper.py", beside):
            (file := repo / f"p{number}" / name / path).parent.mkdir(parents=True, exist_ok=True)
            file.touch()
        wanted[f"p{number}/{name}/helper.py"] = name not in ("latest", "contest") and beside != "tools.py"
    script = "git init -q && git add . && git write-tree"
    oid = subprocess.run(script, shell=True, cwd=repo, capture_output=True, text=True, check=True).stdout
    edits = [Edit(path, "100644", "100644", "", "") for path in wanted]
    is_test = Globs(test_files.test_paths(edits, Tree(Git(repo / ".git"), oid.strip())))
    assert {path: path in is_test for path in wanted} == wanted

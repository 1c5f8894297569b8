import pytest
from instruction.builders import evidence
from mergemine.ecosystems.python.interface import needs

OLD = """
class Parser:
    def __init__(self, text): ...
    def run(self): ...
class Strict(Parser):
    pass
def parse(text, **options): ...
def _split(text) -> list: ...
"""
NEW = """
import shutil
LIMIT = 4096
class Parser:
    def __init__(self, text, depth=compute_depth()):
        self._seen = set()
    def run(self): ...
    @property
    def size(self) -> int:
        return secret_body
class Strict(Parser):
    def __init__(self, text, pedantic=False): ...
    def run(self): ...
class _Buffer:
    def write(self, data): ...
@dataclass
class Span:
    start: int
    end: int = 0
def parse(text, trim=False, **options):
    options.get("lenient_mode")
def _split(text) -> tuple: ...
async def _fetch[T](
    url: T,  # where
    *, retries=3,
) -> T:
    return secret_body
"""
CORE = {"src/pkg/core.py": (OLD, NEW)}


def found(test, source=CORE, others=None, **lists):
    return needs(evidence(source, {"tests/test_it.py": test, **(others or {})}, **lists))


def names(*args, **kwargs):
    return [need.name.removeprefix("pkg.core.") for need in found(*args, **kwargs)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("core.parse('a'); core.Strict('a').run(); out.write('a')", []),
        ("core.LIMIT", ["LIMIT"]),
        ("from pkg.core import _fetch as get", ["_fetch"]),
        ("make().size", ["Parser.size"]),
        ("make()._seen", ["Parser._seen"]),
        ("core._Buffer().write('a')", ["_Buffer", "_Buffer.write"]),
        ("core.Span(1, 2)", ["Span", "Span.start", "Span.end"]),
        ("core.parse('a', trim=True)", ["parse(trim)"]),
        ("core.parse('a', True)", ["parse(trim)"]),
        ("core.parse('a', **{'trim': True})", ["parse(trim)"]),
        ("core.parse('a', depth=2)", ["Parser.__init__(depth)"]),
        ("core.Strict('a', pedantic=True)", ["Strict.__init__(pedantic)"]),
        ("core.parse('a', lenient_mode=True)", ["lenient_mode"]),
        ("core._split('a')", ["_split"]),
        ("monkeypatch.setattr(core, 'LIMIT', 1)", ["LIMIT"]),
        ("mock.patch('pkg.core.shutil.which')", ["shutil"]),
        ("mock.patch.object(make(), '_seen')", ["Parser._seen"]),
        ("[getattr(core, name) for name in ['_fetch']]", ["_fetch"]),
        ("run_python('from pkg.core import _fetch')", ["_fetch"]),
        ("print(f'{core.LIMIT}')", ["LIMIT"]),
        ("'''Says nothing of _fetch.'''", []),
    ],
)
def test_what_a_test_uses_is_stated_and_nothing_else(body, expected):
    assert names(f"from pkg import core\ndef test_it():\n    {body}\n", base="write") == expected


def test_declarations_show_no_body_and_no_value():
    test = "from pkg.core import *\ndef test_it():\n    _fetch(LIMIT), Parser('a', depth=1).size"
    assert [(need.kind, need.signature, need.private) for need in found(test)] == [
        ("constant", "", False),
        ("parameter", "def __init__(self, text, depth=...)", False),
        ("method", "@property def size(self) -> int", False),
        ("function", "async def _fetch(url: T, *, retries=3) -> T", True),
    ]


def test_an_unlisted_test_counts_only_for_what_runs_at_import():
    test = """
        from pkg import core
        from pkg.core import Span
        def test_it(): ...
        @pytest.mark.parametrize("n", [core.LIMIT])
        def test_other(n):
            core._fetch(n)
    """
    assert names(test) == ["LIMIT", "Span"]
    assert names(test, p2p=["tests/test_it.py::test_other[1]"]) == ["LIMIT", "Span", "_fetch"]


def test_fixtures_helpers_and_set_up_are_followed_across_files():
    conftest = """
        import pkg.core
        def helper(): return pkg.core._Buffer
        @pytest.fixture(name="buffer")
        def _buffer(): return helper()
        @pytest.fixture
        def unused(): return pkg.core.Span
        @pytest.fixture(autouse=True)
        def limit(): return pkg.core.LIMIT
    """
    test = "class TestIt:\n    def setup_method(self): self.p._seen\n    def test_it(self, buffer): ..."
    listed = ["tests/test_it.py::TestIt::test_it"]
    assert names(test, others={"tests/conftest.py": conftest}, f2p=listed) == [
        "LIMIT",
        "Parser._seen",
        "_Buffer",
    ]


def test_a_hook_that_a_test_overrides():
    test = "import pkg\nclass Mine(pkg.Parser):\n    size = 3\ndef test_it():\n    Mine()"
    assert names(test) == ["Parser.size"]


def test_new_modules_and_new_exports():
    source = {
        **CORE,
        "src/pkg/__init__.py": ("# pkg", "from .core import parse\nfrom ._util import tidy as clean"),
        "src/pkg/_util.py": "def tidy(text): ...\ndef unused(): ...",
    }
    test = "import pkg._util\ndef test_it():\n    pkg.parse('a'), pkg.clean('a')"
    assert [(need.kind, need.name, need.signature) for need in found(test, source)] == [
        ("function", "pkg.parse", "def parse(text, trim=False, **options)"),
        ("function", "pkg.clean", "def clean(text)"),
        ("module", "pkg._util", ""),
    ]


def test_a_name_that_an_unchanged_module_hands_on():
    assert names("from facade import Span\ndef test_it(): ...", base="Span") == ["Span"]


def test_a_package_below_an_unknown_root():
    source = {"backend/pkg/core.py": ("# old", "import shutil")}
    assert names("from pkg.core import shutil\ndef test_it(): ...", source) == ["backend.pkg.core.shutil"]


def test_a_rename_that_leaves_a_deprecated_name():
    new = """
        def _tidy(): ...
        def __getattr__(name):
            if name == "tidy":
                warn(name, DeprecationWarning)
    """
    test = "import pkg\ndef test_it():\n    pkg._tidy(), pkg.tidy"
    stated = found(test, {"pkg.py": ("def tidy(): ...", new)})
    assert [(need.kind, need.name) for need in stated] == [
        ("function", "pkg._tidy"),
        ("deprecated name", "pkg.tidy"),
    ]


def test_a_name_from_an_extension():
    source = {"pkg/_speedups.pyx": "cpdef int fast_len(s):\n    return inner_len(s)"}
    assert names("from pkg import fast_len\ndef test_it(): ...", source) == ["fast_len"]


@pytest.mark.parametrize(
    "junk", ["def (:\n  class", "\0\xff", "x = " + "(" * 3000, "a = b\nb = a", "class A(A): x = 1"]
)
def test_broken_code_hides_nothing_else(junk):
    source = {**CORE, "src/pkg/junk.py": junk}
    test = "from pkg.core import LIMIT\ndef test_it(): ..."
    assert names(test, source, others={"tests/junk.py": junk}) == ["LIMIT"]

"""What the "Interface" section says of a Java fix."""

from instruction.builders import evidence
from mergemine.ecosystems.java.interface import needs

SOURCE = "src/main/java/p/Box.java"


def stated(before, after, test, other=""):
    code = f"class BoxTest {{ @Test void it() {{ {test} }} {other} }}"
    versions = tuple(f"package p; public class Box {{ {body} }}" for body in (before, after))
    found = needs(evidence({SOURCE: versions}, {"BoxTest.java": code}, f2p=["BoxTest.java::BoxTest::it"]))
    return [need.signature or need.name for need in found]


def test_only_the_overload_that_a_test_calls():
    old = "public void put(int a) {}"
    new = f"{old} public <T> void put(int a, final T b) throws Full {{}} void put(int a, int b, int c) {{}}"
    assert stated(old, new, "box.put(1); box.put(1, /* two */ 2);") == [
        "public <T> void put(int a, final T b) throws Full"
    ]


def test_new_types_bring_the_constructors_constants_and_fields_in_use():
    new = "public enum Mode { FAST, SLOW } public Box(Mode mode) {} static final int MOST = 3, LEAST = 1;"
    assert stated("", new, "new Box(Box.Mode.FAST).size(Box.MOST);") == [
        "public enum Mode",
        "FAST",
        "public Box(Mode mode)",
        "static final int MOST",
    ]


def test_how_the_fix_works_is_not_told():
    new = "private int size() { return 1; } int count; void helper() {} @Override public int hashCode() {}"
    assert stated("int x = hashCode();", new, "int count = list.size() + box.hashCode();") == []


def test_a_changed_type_or_visibility_is_told():
    before, after = "int size() {} private void grow() {}", "long size() {} void grow() {}"
    assert stated(before, after, "box.size(); run(box::grow);") == ["long size()", "void grow()"]


def test_an_unlisted_test_needs_its_names_to_compile_but_not_its_messages():
    new = 'void shut(int n) { fail("lid " + n + " is stuck"); fail("box is already shut"); }'
    unlisted = '@Test void other() { box.shut(1); check("box is already shut"); }'
    assert stated("", new, 'check("lid 2 " + "is stuck");', unlisted) == [
        "void shut(int n)",
        "lid {} is stuck",
    ]

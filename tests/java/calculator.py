"""A Maven project of two modules: `core` on JUnit 5, and `app`, which uses it, on JUnit 4."""

from support import Repo


def pom(body):
    return f'<project xmlns="http://maven.apache.org/POM/4.0.0"><modelVersion>4.0.0</modelVersion>{body}</project>'


def dependency(coordinates, scope="test"):
    fields = zip(("groupId", "artifactId", "version", "scope"), [*coordinates.split(":"), scope], strict=True)
    return f"<dependency>{''.join(f'<{name}>{value}</{name}>' for name, value in fields)}</dependency>"


def module(name, *dependencies, more=""):
    parent = "<parent><groupId>calc</groupId><artifactId>parent</artifactId><version>1.0</version></parent>"
    return pom(
        f"{parent}<artifactId>{name}</artifactId><dependencies>{''.join(dependencies)}</dependencies>{more}"
    )


def calc(add="a - b", more=""):
    return f"""\
package calc;

public class Calc {{
    public static int add(int a, int b) {{
        return {add};
    }}
    {more}
}}
"""


def jupiter(name, body):
    return f"""\
package calc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class {name} {{
    @Test void zero() {{ assertEquals(0, Calc.add(0, 0)); }}
{body}
}}
"""


JUPITER = dependency("org.junit.jupiter:junit-jupiter:5.11.4")
OPENTEST = dependency("org.opentest4j:opentest4j:1.3.0", "compile")
APP = [dependency("calc:core:1.0", "compile"), dependency("junit:junit:4.13.2")]
CALC, CORE_POM = "core/src/main/java/calc/Calc.java", "core/pom.xml"
CORE_TEST, NEIGHBOUR = (f"core/src/test/java/calc/{name}Test.java" for name in ("Calc", "Neighbour"))
APP_TEST = "app/src/test/java/calc/CalcTest.java"

START = {
    "pom.xml": pom(
        "<groupId>calc</groupId><artifactId>parent</artifactId><version>1.0</version><packaging>pom</packaging>"
        "<modules><module>core</module><module>app</module></modules>"
        "<properties><maven.compiler.source>8</maven.compiler.source>"
        "<maven.compiler.target>8</maven.compiler.target></properties>"
    ),
    ".java-version": "17\n",
    CORE_POM: module("core", JUPITER),
    "app/pom.xml": module("app", *APP),
    CALC: calc(),
    CORE_TEST: jupiter("CalcTest", ""),
    NEIGHBOUR: jupiter("NeighbourTest", ""),
    APP_TEST: "package calc; public class CalcTest { @org.junit.Test public void nothing() {} }",
}
SUMS = {
    CALC: calc("a + b"),
    CORE_TEST: jupiter(
        "CalcTest",
        """\
    @Test @DisplayName("odd <title> & \\"quote\\" ")
    void adds() { Assertions.assertEquals(3, Calc.add(1, 2)); }
    @ParameterizedTest @ValueSource(ints = {0, 2}) void adds(int b) { assertEquals(b, Calc.add(0, b)); }
    @Nested class Inner { @Test void zero() { assertEquals(1, Calc.add(0, 1)); } }
    @Test @Disabled void disabled() {}
    @Test void assumes() { Assumptions.assumeTrue(false); }
    @Test void talks() { System.out.println("<testcase name='talk'/>"); }""",
    ),
    APP_TEST: """\
package calc;

import org.junit.*;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class CalcTest {
    @Parameterized.Parameters(name = "{0}") public static Object[][] cases() {
        return new Object[][] {{"a b", 0},
            {"a <c> \\"\\u00e9\\u0001", 1}, {"twin", 1}, {"twin", 0}, {new Object(), 0}};
    }
    @Parameterized.Parameter(0) public Object title;
    @Parameterized.Parameter(1) public int b;
    @Test public void adds() { Assert.assertEquals(b, Calc.add(0, b)); }
}
""",
}
HALF = """\
public static int half(int n) {
        if (n % 2 != 0) throw new IllegalArgumentException("cannot halve the odd number " + n);
        return n / 2;
    }"""
NEW_METHOD = {
    CALC: calc("a + b", HALF),
    CORE_TEST: jupiter(
        "CalcTest",
        """\
    @Test void halves() {
        assertEquals(2, Calc.half(4));
        Exception error = Assertions.assertThrows(Exception.class, () -> Calc.half(3));
        assertEquals("cannot halve the odd number 3", error.getMessage());
    }""",
    ),
    NEIGHBOUR: jupiter("NeighbourTest", "    @Test void alsoNew() { assertEquals(2, Calc.add(1, 1)); }"),
}
# It edits a POM and adds a resource. Before it, one of the new tests ends the JVM.
CRASH = {
    CORE_POM: module("core", JUPITER, OPENTEST),
    CALC: calc("a + b", f"{HALF} org.opentest4j.ValueWrapper unused;"),
    "core/src/main/resources/calc/limit.txt": "9",
    NEIGHBOUR: jupiter(
        "NeighbourTest",
        """\
    @Test void crashes() { if (Calc.class.getResource("limit.txt") == null) Runtime.getRuntime().halt(0); }
    @Test void reads() throws Exception {
        assertEquals('9', Calc.class.getResourceAsStream("limit.txt").read());
    }""",
    ),
}


def generate(path):
    repo = Repo(path, START)
    for number, files in enumerate([SUMS, NEW_METHOD, CRASH], 1):
        repo.squash(number, files)
    return repo

"""A Maven module, as our extension described it."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

_FRAMEWORKS = re.compile(r"junit:|org\.(junit|opentest4j|hamcrest|assertj|testng)\b")


class Library(NamedTuple):
    name: str
    scope: str
    # A jar, or another module's output folder.
    path: Path


@dataclass(eq=False)
class Module:
    description: ElementTree.Element
    libraries: list[Library]

    def text(self, name: str) -> str:
        return (self.description.findtext(name) or "").strip()

    def paths(self, name: str) -> list[Path]:
        found = (element.text for element in self.description.findall(name))
        return [self.folder / text for text in dict.fromkeys(found) if text]

    @property
    def name(self) -> str:
        return self.text("name")

    @property
    def version(self) -> str:
        return self.text("version")

    @property
    def folder(self) -> Path:
        return Path(self.text("folder"))

    @property
    def classes(self) -> Path:
        return Path(self.text("classes"))

    @property
    def test_classes(self) -> Path:
        return Path(self.text("testClasses"))

    def uses(self, path: Path) -> bool:
        return any(library.path == path for library in self.libraries)

    def test_class_path(self) -> list[Path]:
        """Maven's order, but with test libraries ahead of the project, which then cannot shadow them."""
        first = [
            each.path
            for each in self.libraries
            if each.path.suffix == ".jar" and (each.scope.startswith("test") or _FRAMEWORKS.match(each.name))
        ]
        rest = [each.path for each in self.libraries if each.path not in first]
        return [self.test_classes, *first, self.classes, *rest]

    def jvm_options(self) -> list[str]:
        """Those that Surefire would give the tests."""
        # JUnit also takes its parameters from system properties.
        parameters = self.pairs("properties").get("configurationParameters", "")
        properties = {
            "basedir": str(self.folder),
            **dict(re.findall(r"(?m)^\s*([\w.-]+) *[=:] *(.*\S)", parameters)),
            **self.pairs("systemProperties"),
            **self.pairs("systemPropertyVariables"),
        }
        return [
            *(["-ea"] if self.text("test/enableAssertions") != "false" else []),
            *shlex.split(self.text("test/argLine")),
            *(f"-D{name}={value}" for name, value in properties.items()),
        ]

    def pairs(self, name: str) -> dict[str, str]:
        """Each is `<key>text</key>`, or a `<property>` with a name and a value."""
        found = self.description.findall(f"test[1]/{name}/*")
        return {each.findtext("name", each.tag): each.findtext("value", each.text or "") for each in found}


def read_modules(folder: Path) -> list[Module]:
    """In build order."""
    descriptions = [ElementTree.parse(path).getroot() for path in sorted(folder.glob("*.xml"))]
    own = {description.findtext("name") for description in descriptions}
    modules = []
    for description in descriptions:
        libraries = [
            Library(each.get("name", ""), each.get("scope", ""), Path(each.text or ""))
            for each in description.findall("library")
        ]
        # A release of the project that some library depends on must not stand in for the work tree.
        modules.append(
            Module(description, [e for e in libraries if e.name not in own or e.path.suffix != ".jar"])
        )
    return modules

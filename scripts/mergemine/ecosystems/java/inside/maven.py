"""Starts Maven with our extension, offline or with the host's way to a repository."""

import os
import re
import subprocess
import zipfile
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.sax.saxutils import escape

from .places import FOR_TOOLS, MAVEN_HOME, OURS

_EXTENSION = ["Description", "Fetch", "Libraries", "Lifecycle", "Pruning"]


def build_tools(sources: Path, ours: Path) -> None:
    """Makes `tools.jar`: all of ours that needs no JUnit."""
    classes = Path("/tmp/classes")
    classes.mkdir()
    names = [*_EXTENSION, "Compile", "Trust"]
    command = ["javac", *(f"-J{option}" for option in FOR_TOOLS), "-proc:none", "-nowarn"]
    # Maven scans an extension's classes with a reader that may be older than the JDK.
    command += ["-source", "8", "-target", "8"]
    command += ["-cp", ":".join(map(str, MAVEN_HOME.glob("lib/*.jar"))), "-d", str(classes)]
    subprocess.run([*command, *(f"{sources}/{name}.java" for name in names)], check=True)
    ours.mkdir(exist_ok=True)
    with zipfile.ZipFile(ours / "tools.jar", "w") as jar:
        for path in sorted(classes.rglob("*.class")):
            jar.write(path, path.relative_to(classes))
        jar.writestr("META-INF/sisu/javax.inject.Named", "".join(f"mergemine.{n}\n" for n in _EXTENSION))


def mvn(folder: Path, arguments: list[str], jvm: list[str], ours: Path = OURS, modules: str = "") -> int:
    command = ["mvn", "--batch-mode", "--quiet", f"-Dmaven.ext.class.path={ours}/tools.jar", *arguments]
    env = {
        **os.environ,
        "MAVEN_ARGS": "",
        "MAVEN_OPTS": " ".join([*FOR_TOOLS, *jvm]),
        "MERGEMINE_MODULES": modules,
    }
    return subprocess.run(command, cwd=folder, env=env, stdout=2).returncode


def mvn_online(folder: Path, arguments: list[str], repository: Path, ours: Path) -> int:
    jvm = []
    if os.path.isfile(bundle := os.environ.get("SSL_CERT_FILE", "")):
        trust = ["-cp", f"{ours}/tools.jar", "mergemine.Trust", bundle, "/tmp/trust.jks"]
        subprocess.run(["java", *FOR_TOOLS, *trust], check=True)
        jvm += ["-Djavax.net.ssl.trustStore=/tmp/trust.jks", "-Djavax.net.ssl.trustStoreType=JKS"]
    Path("/tmp/settings.xml").write_text(settings())
    options = ["--settings", "/tmp/settings.xml", f"-Dmaven.repo.local={repository}"]
    return mvn(folder, [*options, *arguments], jvm, ours)


def central() -> str:
    """The repository that this Maven uses when nothing is configured."""
    with zipfile.ZipFile(next(MAVEN_HOME.glob("lib/maven-model-builder-*.jar"))) as jar:
        return str(
            re.findall("<url>(.*)</url>", jar.read("org/apache/maven/model/pom-4.0.0.xml").decode())[0]
        )


def settings() -> str:
    """One mirror stands for every repository that a POM names, so a lock needs no address."""

    def variable(name: str) -> str:
        return os.environ.get(name) or os.environ.get(name.upper(), "")

    def fields(**values: object) -> str:
        return "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in values.items() if value)

    def login(url: str) -> str:
        parts = urlsplit(url)
        return fields(username=unquote(parts.username or ""), password=unquote(parts.password or ""))

    mirror = variable("maven_mirror_url") or central()
    text = f"<mirrors><mirror>{fields(id='central', mirrorOf='*', url=re.sub('//[^/]*@', '//', mirror))}"
    text += f"</mirror></mirrors><servers><server><id>central</id>{login(mirror)}</server></servers>"
    scheme = urlsplit(mirror).scheme
    if proxy := variable("maven_proxy_url") or variable(f"{scheme}_proxy"):
        parts = urlsplit(proxy := proxy if "//" in proxy else f"http://{proxy}")
        direct = "|".join(
            f"*{host.lstrip('*')}"
            for host in re.findall(r"[^\s,]+", variable("maven_no_proxy") or variable("no_proxy"))
        )
        place = fields(protocol="http", host=parts.hostname, port=parts.port or 80, nonProxyHosts=direct)
        text += f"<proxies><proxy>{place}{login(proxy)}</proxy></proxies>"
    return f"<settings>{text}</settings>"

"""Where a Java environment keeps things, and how its JVMs start."""

from pathlib import Path

JAVA_HOME = Path("/opt/toolchain/lib/jvm")
MAVEN_HOME = Path("/opt/toolchain/opt/maven")
REPOSITORY = Path("/opt/deps/repository")
OURS = Path("/opt/deps/mergemine")
REPO = Path("/workspace/repo")
# Outside the repository, so no patch can write here.
DESCRIPTIONS = Path("/workspace/build/descriptions")
CLASSES = Path("/workspace/build/classes")

# Short runs never earn back the optimizing compiler or a parallel collector.
QUICK = ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx2g"]
SERIAL = "-XX:+UseSerialGC"


def tool_options(archive: str, *, train: bool = False) -> list[str]:
    """For javac and Maven. From JDK 13, a training run leaves their classes ready to map."""
    sharing = "ArchiveClassesAtExit" if train else "SharedArchiveFile"
    shared = [f"-XX:{sharing}={OURS}/{archive}.jsa"] if train or (OURS / f"{archive}.jsa").exists() else []
    return [*QUICK, SERIAL, "-Xms128m", "-Xss4m", "-Xlog:disable", *shared]

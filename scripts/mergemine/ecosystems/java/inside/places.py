"""Where a Java environment keeps things, and how its JVMs start."""

from pathlib import Path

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
# For javac and Maven.
FOR_TOOLS = [
    *(*QUICK, SERIAL, "-Xms128m", "-Xss4m", "-Xlog:disable"),
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
]

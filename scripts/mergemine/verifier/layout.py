"""Where things are inside every sandbox and image, and who runs there."""

USER = "agent"
UID = 1000
HOME = "/home/agent"

TOOLS = "/opt/tools"
VERIFIER = "/opt/verifier"
TOOLCHAIN = "/opt/toolchain"
DEPENDENCIES = "/opt/deps"
# Filled beside the dependencies. Each launch writes to a copy of its own.
BUILD_CACHE = "/opt/cache"
WORKSPACE = "/workspace"
REPO = "/workspace/repo"
# The files that come with one launch.
JOB = "/tmp/job"
# Where Harbor leaves the agent's change for the verifier.
SUBMISSION = "/var/lib/submission/patch.diff"

PYTHON = f"{VERIFIER}/bin/python -I -S -B"

# The tools come first: Harbor finds root's shell on this PATH, and the agent can write to the workspace.
VARIABLES = {
    "PATH": f"{TOOLS}/bin:{WORKSPACE}/venv/bin:{DEPENDENCIES}/bin:{TOOLCHAIN}/bin",
    "LANG": "C.UTF-8",
    "LC_ALL": "C.UTF-8",
    "TZ": "UTC",
    "PYTHONHASHSEED": "0",
}
LOGIN = {"HOME": HOME, "USER": USER, "LOGNAME": USER, "SHELL": "/bin/bash"}

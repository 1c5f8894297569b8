"""The Dockerfile that builds an `environment/` folder. The local sandbox does the same steps without it."""

import json

from ..verifier.layout import (
    BUILD_CACHE,
    DEPENDENCIES,
    HOME,
    JOB,
    LOGIN,
    REPO,
    TOOLS,
    UID,
    USER,
    VARIABLES,
    WORKSPACE,
)
from .failures import BUILD_TIMEOUT
from .host import with_host_settings
from .parts import PREFIXES

# On every image and container that we make.
LABEL = "mergemine"
RATTLER = "py-rattler==0.30.2"
INSTALLER = "/installer"
# All above this line is the bootstrap image, which tasks with one lock share.
TASK_STAGE = "FROM bootstrap AS task"
# Root's copy of the base, and the script that compares the agent's work with it.
COLLECT = "/opt/collect"
# For Harbor and the agent. Installs and tests do without the base image's programs.
_SYSTEM_PATH = ":/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def dockerfile(base_image: str, variables: dict[str, str]) -> str:
    variables = VARIABLES | variables
    clean = " ".join(f"{name}={value}" for name, value in LOGIN.items())
    setup = f"umask 022; . {JOB}/setup.sh"
    pip = f"python3 -m pip install --no-cache-dir --target {INSTALLER} {RATTLER}"
    conda = "\n".join(
        f"COPY conda/{name}.json /setup/\nRUN "
        + with_host_settings(
            f"PYTHONPATH={INSTALLER} python3 /setup/install.py /setup/{name}.json {prefix}", "/setup"
        )
        for name, prefix in PREFIXES.items()
    )
    copies = "\n".join(f"COPY --from=conda {prefix} {prefix}" for prefix in PREFIXES.values())
    return f"""\
# Downloads happen in side stages, so the image holds no installer, cache or setting of the machine.
FROM {base_image} AS conda
LABEL {LABEL}=layer
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3-pip
COPY conda/install.py conda/host* /setup/
RUN {with_host_settings(pip, "/setup")}
{conda}

FROM {base_image} AS toolchain
LABEL {LABEL}=layer
RUN echo {USER}:x:{UID}:{UID}::{HOME}:/bin/bash >>/etc/passwd && echo {USER}:x:{UID}: >>/etc/group \\
 && install -d -o {UID} -g {UID} {HOME} {WORKSPACE}
{copies}
RUN ln -sf {TOOLS}/bin/bash /bin/sh
ENV {_assignments(variables | {"PATH": variables["PATH"] + _SYSTEM_PATH})}
STOPSIGNAL SIGKILL

FROM toolchain AS dependencies
RUN install -d -o {UID} -g {UID} {DEPENDENCIES} {BUILD_CACHE}
COPY --chown={UID}:{UID} dependencies {JOB}
USER {UID}:{UID}
RUN {_run(variables, clean, with_host_settings(f"({setup}); chmod -R go-w {DEPENDENCIES}", JOB))}

FROM toolchain AS bootstrap
COPY --from=dependencies --chown=0:0 {DEPENDENCIES} {DEPENDENCIES}
COPY --from=dependencies --chown={UID}:{UID} {BUILD_CACHE} {BUILD_CACHE}

{TASK_STAGE}
COPY --chown={UID}:{UID} project {JOB}
COPY project/collect.py {COLLECT}/
USER {UID}:{UID}
RUN {_run(variables, clean, setup)}
USER root
RUN cp -r {REPO}/.git {COLLECT}/base.git && chmod -R a+rX {COLLECT}
WORKDIR {REPO}

# The same, without the layer that holds the base's archive.
FROM bootstrap
COPY --from=task --chown={UID}:{UID} {WORKSPACE} {WORKSPACE}
COPY --from=task {COLLECT} {COLLECT}
WORKDIR {REPO}
"""


def _run(variables: dict[str, str], login: str, script: str) -> str:
    limit = ["timeout", "--signal=KILL", str(BUILD_TIMEOUT)]
    return json.dumps(["env", f"PATH={variables['PATH']}", *login.split(), *limit, "bash", "-ec", script])


def _assignments(variables: dict[str, str]) -> str:
    quoted = (
        value.replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$") for value in variables.values()
    )
    return " \\\n    ".join(f'{name}="{value}"' for name, value in zip(variables, quoted, strict=True))

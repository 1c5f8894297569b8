"""Builds the reviewer's image from the installed package, whether a checkout or a wheel."""

import io
import shutil
import subprocess
import tarfile
from pathlib import Path

from ...errors import BadInput, MachineFault
from ...files import read_folder, under
from ...sandbox.host import proxies

_PACKAGE = Path(__file__).parents[2]
_DEFINITION = "envs/reviewer"


def docker(*arguments: str) -> list[str]:
    if not shutil.which("docker"):
        raise BadInput("There is no `docker` command. Install Docker.")
    return ["docker", *arguments]


def build(tag: str, base_image: str | None) -> None:
    definition = next(
        filter(Path.exists, (top / _DEFINITION for top in (_PACKAGE / "workflow", _PACKAGE.parents[1])))
    )
    code = {name: content for name, content in read_folder(_PACKAGE).items() if name.endswith(".py")}
    # Laid out as a checkout is, so that `docker build` works there too.
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as tar:
        for name, content in {
            **under(_DEFINITION, read_folder(definition)),
            **under("scripts/mergemine", code),
        }.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    # A name alone takes its value from our environment, so that no password is in the arguments.
    values = ["PIP_INDEX_URL", *proxies(), *([f"BASE_IMAGE={base_image}"] if base_image else [])]
    options = ["--platform=linux/amd64", "--network=host", f"--file={_DEFINITION}/Dockerfile", f"--tag={tag}"]
    command = docker("build", *options, *(f"--build-arg={value}" for value in values), "-")
    if subprocess.run(command, input=context.getvalue()).returncode:
        raise MachineFault("Docker could not build the image. Check its output above, and --base-image.")

"""socat, which gives the proxy's socket a port on the loopback of a network that has nothing else."""

from pathlib import Path

from ...files import to_json
from ...sandbox import cache_folder
from ...sandbox.bubblewrap import Bubblewrap
from ...sandbox.conda_solve import SNAPSHOT, conda_platform, solve
from ...sandbox.layers import Layers
from .contract import PROXY_PORT

FOLDER = "/run/relay"
SOCKET = "/run/proxy.sock"
COMMAND = [
    *(f"{FOLDER}/bin/socat", "-d", "-d", "-t", "900"),
    f"TCP4-LISTEN:{PROXY_PORT},bind=127.0.0.1,fork,nodelay,backlog=256,max-children=256",
    f"UNIX-CONNECT:{SOCKET}",
]
# What it logs once the port is open.
READY = "listening on"


def bubblewrap() -> Bubblewrap:
    return Bubblewrap(Layers(cache_folder()))


def c_library() -> Path:
    return bubblewrap().system / "root/lib64"


def relay_folder() -> Path:
    layers, platform = Layers(cache_folder()), conda_platform()
    c_library()
    return layers.get(
        "relay",
        f"{platform}-{SNAPSHOT}",
        lambda folder: layers.install_conda(to_json(solve(["socat"], platform)), folder, FOLDER),
    )

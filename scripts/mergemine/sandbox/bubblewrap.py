"""bubblewrap itself: getting it, and the bare system that it shows to a process."""

import os
import shutil
import subprocess
import sys
from functools import cached_property
from pathlib import Path

from ..errors import MachineFault
from ..files import to_json
from ..verifier.launch import Launch, Outcome, supervise
from ..verifier.layout import HOME, TOOLS, UID, USER
from .apart import apart
from .conda_solve import GLIBC, conda_platform, solve
from .layers import Layers
from .parts import AS_AGENT, HOSTS

TMP_SIZE = 4 << 30

_REMEDY = (
    "It needs Linux 5.11 or later with user namespaces allowed: "
    "`sysctl kernel.apparmor_restrict_unprivileged_userns=0` on Ubuntu, "
    "`sysctl user.max_user_namespaces=15000` elsewhere, or `--privileged` for a container. "
    "Or use sandbox=docker."
)
_ETC = {
    "passwd": f"root:x:0:0::/root:/bin/bash\n{USER}:x:{UID}:{UID}::{HOME}:/bin/bash\n",
    "group": f"root:x:0:\n{USER}:x:{UID}:\n",
    "hosts": HOSTS,
    "nsswitch.conf": "hosts: files dns\n",
    "resolv.conf": "",
}


class Bubblewrap:
    def __init__(self, layers: Layers) -> None:
        self.layers = layers

    @property
    def system(self) -> Path:
        """Our own bubblewrap and C library. The sandbox shows nothing of the host's."""
        if sys.platform != "linux":
            raise MachineFault("bubblewrap runs on Linux only. Use sandbox=docker.")
        return self.layers.get("system", f"{conda_platform()}-{GLIBC}-1", self._build_system)

    def _build_system(self, folder: Path) -> None:
        subdir = conda_platform()
        self.layers.install_conda(to_json(apart(solve, ["bubblewrap>=0.11"], subdir)), folder, str(folder))
        sysroot = self.layers.conda(to_json(apart(solve, [f"sysroot_{subdir}={GLIBC}"], subdir)), "/")
        (libc,) = sysroot.glob("*/sysroot")
        root = folder / "root"
        for source, target in (
            ("lib64", "lib64"),
            ("usr/lib64/gconv", "usr/lib64/gconv"),
            ("usr/lib64/locale/C.utf8", "usr/lib/locale/C.utf8"),
        ):
            shutil.copytree(libc / source, root / target, symlinks=True)
        # What any base image has, and what prebuilt binaries count on.
        for library in ("libgcc_s.so.1", "libstdc++.so.6", "libz.so.1"):
            (root / "lib64" / library).symlink_to(f"{TOOLS}/lib/{library}")
        (root / "usr/bin").symlink_to(f"{TOOLS}/bin")
        (root / "etc").mkdir()
        for name, text in _ETC.items():
            (root / "etc" / name).write_text(text)

    @cached_property
    def drops_root(self) -> bool:
        """Real root becomes a real other user. Mapped to root, the sandbox would own /dev and /proc."""
        if os.geteuid() != 0:
            return False
        status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
        has_sys_admin = int(status["CapEff"], 16) >> 21 & 1
        return bool(has_sys_admin) and int(Path("/proc/self/uid_map").read_text().split()[2]) > UID

    def writable(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        if self.drops_root:
            os.chown(folder, UID, UID)
        return folder

    def _bare_system(self) -> list[str]:
        root = self.system / "root"
        binds = (
            word for name in ("etc", "lib64", "usr") for word in ("--ro-bind", f"{root}/{name}", f"/{name}")
        )
        return [*binds, "--symlink", "lib64", "/lib", "--symlink", "usr/bin", "/bin"]

    def run(
        self, launch: Launch, mounts: list[str], *, network: bool, system: list[str] | None = None
    ) -> Outcome:
        """`system` mounts another /etc, /usr, /lib and /bin than the bare ones."""
        command = [
            *(f"{self.system}/bin/bwrap", "--die-with-parent", "--new-session"),
            *("--unshare-ipc", "--unshare-pid", "--unshare-uts", "--hostname", "sandbox"),
            *(system or self._bare_system()),
            *("--proc", "/proc", "--dev", "/dev"),
            *(word for name in ("/opt", "/home", "/var") for word in ("--perms", "755", "--dir", name)),
        ]
        for name in ("/tmp", "/var/tmp", "/dev/shm", HOME):
            mode = "777" if name == HOME else "1777"
            command += ["--perms", mode, "--size", str(TMP_SIZE), "--tmpfs", name]
        if network:
            for name in ("/etc/resolv.conf", "/etc/hosts"):
                command += ["--ro-bind-try", name, name]
        else:
            command.append("--unshare-net")
        command += [*mounts, "--remount-ro", "/", "--chdir", "/"]
        if self.drops_root:
            needed = ("CAP_SETUID", "CAP_SETGID", "CAP_SYS_CHROOT")
            command += ["--cap-drop", "ALL", *(word for name in needed for word in ("--cap-add", name))]
            command += AS_AGENT
        else:
            command += ["--unshare-user", "--uid", str(UID), "--gid", str(UID), "--cap-drop", "ALL"]
        # Under their own names, variables such as LD_PRELOAD would act on bubblewrap, outside the sandbox.
        wrapped = {f"V{n}": f"{name}={value}" for n, (name, value) in enumerate(launch.environ().items())}
        command += [f"{TOOLS}/bin/env", "-S", " ".join(["-i", "--", *(f"${{{name}}}" for name in wrapped)])]
        outcome = supervise(command, launch, env=wrapped)
        if outcome.exit_code < 0 and not outcome.stopped:
            raise MachineFault("The sandbox was killed from outside. Run the same command again.")
        return outcome

    def check(self) -> None:
        identity = [] if self.drops_root else ["--unshare-user"]
        trial = subprocess.run(
            [
                *(f"{self.system}/bin/bwrap", *identity, "--unshare-net", "--unshare-pid", "--proc", "/proc"),
                *("--overlay-src", f"{self.system}/root/lib64", "--tmp-overlay", "/lib64"),
                *("--symlink", "lib64", "/lib", "/lib64/libc.so.6"),
            ],
            capture_output=True,
            text=True,
        )
        if trial.returncode:
            raise MachineFault(f"bubblewrap cannot run here ({trial.stderr.strip()}). {_REMEDY}")

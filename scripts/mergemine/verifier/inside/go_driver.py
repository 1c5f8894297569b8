"""Builds each package's test binary and then runs it, as `go test` would. On the verifier's Python."""

import json
import os
import subprocess
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .go_overlay import HERE, OVERLAY, write_overlay
    from .go_pruning import without_other_tests
else:
    from go_overlay import HERE, OVERLAY, write_overlay
    from go_pruning import without_other_tests

# Where the reporter writes.
DESCRIPTOR = 700
TEST_FLAGS = ["-test.v", "-test.paniconexit0"]


def build(job: dict[str, Any], package: dict[str, Any], folder: str) -> bool:
    os.mkdir(folder)
    with open(f"{folder}/deselect", "w", encoding="utf-8") as file:
        file.write("\n".join(package["deselect"]))
    linked = {"Token": job["token"], "Canary": job["canary"], "DeselectFile": file.name}
    link = ["-s", "-w", *job["link_flags"], *(f"-X testing.report{k}={v}" for k, v in linked.items())]
    prunes = job["prunes"] and package["run"]
    overlay = without_other_tests(package["unit"], package["run"], OVERLAY, folder) if prunes else OVERLAY
    # No vet, no debug information and few collections: none of them changes what a test does.
    command = ["go", "test", "-c", "-vet=off", "-gcflags=-dwarf=false", f"-overlay={overlay}"]
    command += [*package["build_flags"], f"-ldflags={' '.join(link)}", "-o", binary(package, folder)]
    variables = {**os.environ, "GOGC": "400", **package["variables"]}
    return subprocess.run(command, cwd=package["unit"], env=variables).returncode == 0


def binary(package: dict[str, Any], folder: str) -> str:
    return f"{folder}/{package['import_path'].rpartition('/')[2]}.test"


def stamp(path: str) -> tuple[int, ...]:
    status = os.lstat(path)
    return status.st_ino, status.st_size, status.st_ctime_ns


def main() -> int:
    with open(f"{HERE}/job.json") as file:
        job = json.load(file)
    os.unlink(file.name)
    os.dup2(3, DESCRIPTOR)
    os.close(3)

    def send(*fields: object) -> None:
        os.write(DESCRIPTOR, f"\n{job['token']} {' '.join(map(str, fields))}\n".encode())

    write_overlay()
    # All are built before any runs, since a package's code could rewrite the tests of the next.
    built, failed = [], False
    for number, package in enumerate(job["packages"]):
        folder = f"{HERE}/{number}"
        if not os.path.isdir(package["unit"]) or not build(job, package, folder):
            send("broken", number)
            failed = True
        elif os.path.exists(path := binary(package, folder)):
            built.append((number, package, path, stamp(path)))
    for number, package, path, expected in built:
        if stamp(path) != expected:
            sys.exit(f"The tests of {package['unit']} were replaced while others ran.")
        send("package", number)
        directory = os.path.abspath(package["unit"])
        variables = {**os.environ, **package["variables"], "PWD": directory}
        command = [path, *TEST_FLAGS, f"-test.run={package['run']}", *job["test_flags"]]
        status = subprocess.run(command, cwd=directory, env=variables, pass_fds=[DESCRIPTOR]).returncode
        send("exit", status)
        failed |= status != 0
    send("end")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

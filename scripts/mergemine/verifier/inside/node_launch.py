"""Starts a Node test runner with the task's settings, and passes its report on. On the verifier's Python."""

import json
import os
import select
import shutil
import subprocess
import sys
from typing import Any

HERE = os.path.dirname(__file__)
# Under that name, no runner compiles them.
REPORTERS = f"{HERE}/node_modules/reporters"
ROOT = os.getcwd()


def restore_packages(packages: dict[str, dict[str, Any] | None], keys: list[str]) -> None:
    """In each package.json, the keys that steer a runner become the merged commit's. The rest stays."""
    for folder, folders, names in os.walk("."):
        folders[:] = [name for name in folders if name not in ("node_modules", ".git")]
        path = os.path.normpath(f"{folder}/package.json")
        wanted = packages.get(path, {})
        if "package.json" not in names or wanted is None:
            continue
        try:
            with open(path, "rb") as file:
                found = dict(json.loads(file.read().decode("utf-8-sig", errors="replace")))
        except (OSError, ValueError, TypeError):
            # A runner might still make sense of it.
            found = dict.fromkeys(keys)
        if {key: found[key] for key in keys if key in found} != wanted:
            write(path, json.dumps({k: v for k, v in found.items() if k not in keys} | wanted, indent=2))


def write(path: str, text: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)
    with open(path, "x", encoding="utf-8") as file:
        file.write(text)


def compiled(target: str, folder: str) -> str:
    """The file that the build made of a test: the one whose path ends most like the test's."""
    parts = os.path.splitext(target)[0].split("/")
    for start in range(len(parts)):
        for ending in (".js", ".mjs", ".cjs"):
            if os.path.isfile(path := os.path.join(folder, *parts[start:]) + ending):
                return path
    return target


def runner_folder(job: dict[str, Any]) -> str:
    """Where the lock put the runner. It never comes from the work tree."""
    folder: str = os.path.normpath(os.path.join(job["installed"], job["directory"]))
    while folder != "/" and not os.path.isdir(f"{folder}/node_modules/{job['package']}"):
        folder = os.path.dirname(folder)
    return folder


def program(folder: str, package: str) -> list[str]:
    try:
        with open(f"{folder}/node_modules/{package}/package.json", "rb") as file:
            manifest = json.load(file)
    except OSError:
        sys.exit(f"Cannot find module '{package}'")
    script = manifest["bin"] if isinstance(manifest["bin"], str) else manifest["bin"][package]
    # Older versions refuse the option.
    serial = ["--no-parallel"] if package == "mocha" and int(manifest["version"].split(".")[0]) >= 8 else []
    return [os.path.realpath(f"{folder}/node_modules/{package}/{script}"), *serial]


def send(data: bytes) -> None:
    while data:
        data = data[os.write(3, data) :]


def run(command: list[str], job: dict[str, Any], pipe: int) -> tuple[int, bool]:
    """The exit code, and whether the reporter came to its end."""
    write(f"{REPORTERS}/token", job["token"])
    end, last = f'\n{job["token"]} ["end"]\n'.encode(), b""
    with subprocess.Popen(command, cwd=job["directory"] or ".", env=os.environ | job["env"]) as process:
        while (running := process.poll() is None) or select.select([pipe], [], [], 0)[0]:
            if not running or select.select([pipe], [], [], 0.02)[0]:
                data = os.read(pipe, 1 << 16)
                last = (last + data)[-len(end) :]
                send(data)
    return process.returncode if process.returncode >= 0 else 128 - process.returncode, last == end


def main() -> None:
    with open(f"{HERE}/job.json", "rb") as file:
        job = json.load(file)
    os.unlink(file.name)
    restore_packages(job["packages"], job["package_keys"])
    # On the bare base, the PR's new files are not there.
    targets = [target for target in job["targets"] if os.path.exists(target)]
    units = {f"{ROOT}/{compiled(t, job['compiled']) if job['compiled'] else t}": t for t in targets}
    folder = os.path.normpath(os.path.join(ROOT, job["directory"]))
    plan = {"units": units, "deselect": job["deselect"], "canary": job["canary"], "folder": folder}
    plan["hidden"] = [*units, *(f"{ROOT}/{path}" for path in job["hidden"])]
    command = ["node"]
    if job["package"] and units:
        plan["runner_folder"] = runner_folder(job)
        command += program(plan["runner_folder"], job["package"])
        # pnpm starts a program with every package in reach, and older vitest finds Vite only so.
        store, is_pnpm, _ = command[1].partition("/.pnpm/")
        if is_pnpm:
            own = (os.environ | job["env"]).get("NODE_PATH", "")
            job["env"]["NODE_PATH"] = f"{own}:{store}/.pnpm/node_modules".lstrip(":")
    if job["package"] == "vitest":
        plan["vitest_setup"] = os.path.join(ROOT, job["directory"], ".mergemine-setup.mjs")
        with open(f"{REPORTERS}/vitest_setup.mjs", encoding="utf-8") as setup:
            write(plan["vitest_setup"], setup.read())
    write(f"{REPORTERS}/plan.json", json.dumps(plan))
    os.mkfifo(f"{REPORTERS}/pipe")
    pipe = os.open(f"{REPORTERS}/pipe", os.O_RDWR)
    os.environ["PATH"] += f":{folder}/node_modules/.bin:{ROOT}/node_modules/.bin"
    files = list(units) if job["package"] != "vitest" else [os.path.relpath(path, folder) for path in units]
    worst = 0
    for batch in [[file] for file in files] if job["one_by_one"] else [files] * bool(files):
        exit_code, ended = run([*command, *job["arguments"], *batch], job, pipe)
        worst = max(worst, exit_code)
        if not ended:
            sys.exit(exit_code)
    send(f'\n{job["token"]} ["finished"]\n'.encode())
    sys.exit(worst)


if __name__ == "__main__":
    main()

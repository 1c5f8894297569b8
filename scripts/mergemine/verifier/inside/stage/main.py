"""The steps, in order."""

import marshal
import os
import sys

from .paths import restore

LEAST_FREE = 128 << 20


def main(plan_file: str) -> None:
    # Asked before the submission can fill the disk itself.
    disk = os.statvfs(".")
    if disk.f_bavail * disk.f_frsize < LEAST_FREE:
        sys.exit("The disk is full. Free some space and run again.")
    with open(plan_file, "rb") as file:
        plan = marshal.load(file)
    os.unlink(plan_file)
    installs = plan["tests_are_build_inputs"]
    if plan["patches"] or installs:
        from . import submission
    if plan["patches"]:
        installs |= submission.take(plan["patches"], plan["protected"], plan["build_inputs"])
    restore(plan["hidden"], plan["delete"])
    os.write(1, b"staged")
    if installs:
        submission.install(plan["install"], plan["protected"], plan["build_output"])
        # The install ran the submission's code.
        restore(plan["hidden"], plan["delete"])
    os.write(1, b" installed\n")
    os._exit(0)

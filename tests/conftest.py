"""Tests marked `docker` run only beside the daemon that `.ci/with-docker` starts."""

import os

import pytest

LONGEST = ("test_submissions.py", "test_maven.py", "test_mining.py", "test_cargo.py", "test_slurm.py")


def pytest_collection_modifyitems(items):
    # The longest files first, so that no worker is left alone with one at the end.
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: (item.path.name not in LONGEST, item.path not in slow))
    if "MERGEMINE_TEST_BASE_IMAGE" not in os.environ:
        for item in items:
            if item.get_closest_marker("docker"):
                item.add_marker(pytest.mark.skip(reason="needs Docker: run `.ci/with-docker make test`"))

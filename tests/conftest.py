"""Tests marked `docker` run only beside the daemon that `.ci/with-docker` starts."""

import os

import pytest


def pytest_collection_modifyitems(items):
    if "MERGEMINE_TEST_BASE_IMAGE" not in os.environ:
        for item in items:
            if item.get_closest_marker("docker"):
                item.add_marker(pytest.mark.skip(reason="needs Docker: run `.ci/with-docker make test`"))

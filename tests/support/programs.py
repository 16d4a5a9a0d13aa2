"""Outside programs that tests use as oracles."""

import os
import shutil

import pytest


def program(name):
    """The path of a program. Without it the test is skipped, or in CI fails."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path

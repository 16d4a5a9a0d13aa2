"""Outside programs that tests use as oracles."""

import os
import shutil

import pytest


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")


def missing(reason):
    """Skips the test, or in CI fails it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

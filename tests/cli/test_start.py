"""A small check is mostly imports, so the slow ones must stay out of it."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.commands import IRLENS

EXAMPLES = Path(__file__).parents[2] / "examples"
SLOW = {"dataclasses", "inspect", "islpy", "lsprotocol", "multiprocessing", "pathspec", "pygls"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, timeout=60).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


@pytest.mark.parametrize("name", ["point.llzk", "countdown.llzk", "range.ll", "product.ll"])
def test_a_small_check_imports_nothing_slow(name):
    unavoidable = imported_by("-c", "import argparse; argparse.ArgumentParser().parse_args()")
    imported = imported_by(*IRLENS[1:], "check", EXAMPLES / name) - unavoidable
    assert "irlens.rules.check" in imported and not imported & SLOW

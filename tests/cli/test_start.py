"""A small check is mostly imports, so the slow ones must stay out of it."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.commands import IRLENS

EXAMPLES = Path(__file__).parents[2] / "examples"
SLOW = {"dataclasses", "inspect", "islpy", "lsprotocol", "multiprocessing", "pathspec", "pygls"}


@pytest.mark.parametrize("name", ["point.llzk", "countdown.llzk", "range.ll", "product.ll"])
def test_a_small_check_imports_nothing_slow(name):
    command = [sys.executable, "-X", "importtime", *IRLENS[1:], "check", EXAMPLES / name]
    report = subprocess.run(command, capture_output=True, text=True, timeout=60).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "irlens.rules.check" in imported and not imported & SLOW

"""The command line stops a query to isl that overruns, and goes on with the rest of the file."""

import subprocess
import sys

import pytest

from support.small_loops import llvm_loop

# No real nest is slow on every version of isl, so a query about @slow is made never to end.
STUCK = """
from irlens.poly.construction import scop_builder
from irlens_server.cli import main

attempt = scop_builder._Builder.attempt

def stuck(self):
    while self._region.function.symbol == "slow":
        pass
    return attempt(self)

scop_builder._Builder.attempt = stuck
main()
"""
OVERRUN = "isl takes more than 1 s on this function"


@pytest.fixture
def irlens(tmp_path):
    quick = llvm_loop("store i64 1, ptr %at\nstore i64 2, ptr %at")
    slow = quick.replace("@f", "@slow").partition("declare")[0]
    (tmp_path / "a.ll").write_text(slow + quick)
    (tmp_path / "irlens.toml").write_text("[budgets]\nworker-seconds = 1\n")
    return lambda *words: subprocess.run(
        [sys.executable, "-c", STUCK, *words, "a.ll"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_a_pass_leaves_that_function_and_rewrites_the_others(irlens):
    done = irlens("opt", "-p", "regenerate-loops")
    slow, quick = done.stdout.split("define")[1:]
    assert done.returncode == 0 and done.stderr.count(OVERRUN) == 1
    assert "%c0 = phi" in quick and "%c0" not in slow


def test_check_reports_the_limit_and_the_other_findings(irlens):
    done = irlens("check", "--select", "dead-store,analysis-limit")
    assert done.returncode == 0 and OVERRUN in done.stdout and done.stdout.count("is never read") == 1

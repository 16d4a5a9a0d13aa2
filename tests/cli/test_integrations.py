"""The composite action's script and the pre-commit hook's command, run as their hosts run them."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from support.commands import IRLENS, irlens, write
from support.programs import program
from support.small_files import CLEAN, MISSPELLED

ROOT = Path(__file__).parents[2]


def run_action(given):
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {name: entry["default"] for name, entry in action["inputs"].items()} | given
    step = action["runs"]["steps"][-1]
    launcher = write("irlens", f'#!/bin/sh\nexec {shlex.join(IRLENS)} "$@"\n').absolute()
    launcher.chmod(0o755)
    environment = {key: inputs[re.search(r"inputs\.(\S+)", value)[1]] for key, value in step["env"].items()}
    return subprocess.run(
        [program("bash"), "-eo", "pipefail", "-c", step["run"]],
        env=os.environ | environment | {"IRLENS": str(launcher)},
        capture_output=True,
        text=True,
        timeout=120,
    )


@pytest.mark.parametrize(
    ("given", "status"),
    [({}, 1), ({"args": "--ignore undefined-name"}, 0), ({"paths": "missing.ll", "fail": "false"}, 2)],
)
def test_the_action_passes_on_the_status(given, status):
    write("a.llzk", MISSPELLED)
    assert run_action(given).returncode == status


def test_the_action_annotates_and_writes_sarif():
    write("my circuits/a.llzk", MISSPELLED)
    write("b.llzk", CLEAN)
    done = run_action({"paths": "my circuits\nb.llzk\n", "sarif-file": "out.sarif", "fail": "false"})
    assert done.returncode == 0
    assert done.stdout.startswith("::error file=my circuits/a.llzk,line=3,")
    assert len(json.loads(Path("out.sarif").read_text())["runs"][0]["results"]) == 1


def test_the_hook_passes_over_excluded_files_and_other_mlir():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    write("irlens.toml", 'exclude = ["generated/"]')
    texts = {"a.LLZK": MISSPELLED, "generated/b.llzk": MISSPELLED, "c.mlir": "???", "d.txt": "???"}
    staged = [write(name, text) for name, text in texts.items() if re.search(hook["files"], name)]
    call = irlens(*hook["entry"].split()[1:], *staged)
    assert (call.status, call.stderr) == (1, "")
    assert "Checked 1 file: 1 error." in call.text

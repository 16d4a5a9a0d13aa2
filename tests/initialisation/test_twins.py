"""Ordinary mistakes in C, as clang compiles them, and the same functions without the mistake."""

import re
import subprocess
from pathlib import Path

import pytest

from irlens.rules.check import function_findings
from support.fixtures import document_of
from support.programs import program

SOURCE = Path(__file__).parent / "programs" / "twins.c"
NAMES = dict(re.findall(r"(t_\w+)\([^)]*\) \{ /\* (\w+) \*/", SOURCE.read_text()))
MODES = {"O0": ["-O0"], "lifetimes": ["-O1", "-Xclang", "-disable-llvm-passes"]}


def findings(*flags):
    command = [program("clang-22"), "-S", "-emit-llvm", "-g", "-w", *flags, SOURCE, "-o-"]
    document = document_of(subprocess.run(command, capture_output=True, text=True, check=True).stdout, "llvm")
    found = {function.symbol: function_findings(document, function) for function in document.module.declared}
    return {symbol: each for symbol, each in found.items() if each}


@pytest.mark.parametrize("mode", MODES)
def test_each_mistake_gives_one_finding_that_names_the_variable(mode):
    found = findings(*MODES[mode], "-DFAULTY")
    assert {symbol: len(each) for symbol, each in found.items()} == dict.fromkeys(NAMES, 1)
    for symbol, (finding,) in found.items():
        assert finding.code in ("uninit-read", "maybe-uninit-read", "out-of-bounds"), symbol
        words = " ".join([finding.message, *(note.message for note in finding.related)])
        assert re.search(rf"\b{NAMES[symbol]}\b", words), words


@pytest.mark.parametrize("flags", [*MODES.values(), ["-O2"]], ids=[*MODES, "O2"])
def test_the_correct_twins_give_none(flags):
    assert findings(*flags) == {}

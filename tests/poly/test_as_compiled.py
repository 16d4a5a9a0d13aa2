"""Loops as front ends and optimisers leave them still have a model."""

import pytest

from irlens.flow.loops import loops
from irlens.poly.printing.reports import read_reports
from irlens.scev import scalar_evolution
from irlens.scev.pretty import trip_count
from support.c_kernels import compiled
from support.fixtures import document_of
from support.small_loops import llvm_loop


def reads(text):
    module = document_of(text, "llvm").module
    return list(read_reports(module.functions[0], module, 300_000))


@pytest.mark.parametrize("update", ["C[i][j] += A[i][k] * B[k][j]", "C[i][k] -= A[i][j] * C[j][k]"])
def test_vectorised_and_unrolled_loops_with_their_remainders(update):
    arrays = ", ".join(f"double {name}[100][100]" for name in "ABC")
    nest = "".join(f"for (int {c} = 0; {c} < n; {c}++) " for c in "ikj")
    found = reads(compiled(f"void f(int n, {arrays}) {{ {nest}{update}; }}", "-O2"))
    assert len(found) > 3 and [read.get("reason") for read in found] == [None] * len(found)


def test_a_counter_whose_step_was_folded():
    text = llvm_loop("%v = load i64, ptr %at", start=0, end=1).replace("[ %next, %loop ]", "[ 1, %loop ]")
    (read,) = reads(text)
    assert read["source"] == "{ L12[0] -> Entry[] }"


def test_a_guard_simplifies_the_count():
    text = llvm_loop("", start=0).replace("icmp slt i64 0,", "icmp ne i64 0,").replace("slt", "ult")
    function = document_of(text, "llvm").module.functions[0]
    (loop,) = function.analysis(loops).loops
    assert trip_count(function.analysis(scalar_evolution).count(loop), loop) == "%n"

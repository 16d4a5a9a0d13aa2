"""Zones and the rewrites that rest on them, on what clang makes of C."""

import os
from pathlib import Path
from subprocess import run

import islpy as isl
import pytest

from irlens.passes import closed_form
from irlens.syntax.text import apply_edits
from support.commands import irlens
from support.fixtures import document_of
from support.programs import program
from support.random_memory import random_program

KERNELS = (Path(__file__).parent / "programs" / "kernels.c").read_text()
UNOPTIMISED = ("-O0", "-Xclang", "-disable-O0-optnone")
SEEDS = range(12 * int(os.environ.get("IRLENS_SEEDS", "1")))


def output_of(name, *words, text):
    return run([program(name), *words], input=text, capture_output=True, text=True, check=True).stdout


def compiled(source, *flags):
    words = "-S", "-emit-llvm", "-w", "-fno-discard-value-names", "-xc", "-", "-o", "-"
    return output_of("clang-22", *flags, *words, text=source)


def answer(*words, text):
    call = irlens(*words, "-", "--language", "llvm", stdin=text.encode())
    assert call.status == 0, call.stderr
    return call


def reads_of(text):
    return {
        f["name"]: f["reads"]
        for f in answer("show", "zones", "--format", "json", text=text).json["functions"]
    }


@pytest.fixture(scope="module")
def plain_reads():
    return reads_of(answer("opt", "-p", "sroa", text=compiled(KERNELS, *UNOPTIMISED)).text)


@pytest.fixture(scope="module")
def optimised_reads():
    return reads_of(compiled(KERNELS, "-O1"))


@pytest.mark.parametrize("level", ["plain_reads", "optimised_reads"])
@pytest.mark.parametrize("kernel", ["gemm", "product", "lu", "stencil", "solve", "running_sums"])
def test_every_read_has_a_source(level, kernel, request):
    reads = request.getfixturevalue(level)[kernel]
    assert reads
    assert [read for read in reads if not read["source"]] == []


def test_a_copy_of_rows_is_the_source_that_its_loop_is(plain_reads, optimised_reads):
    def from_entry(read):
        parts = isl.UnionMap(read["source"]).intersect_range(isl.UnionSet("{ Entry[] }")).domain()
        return isl.Set.from_union_set(parts).reset_tuple_id()

    for plain, optimised in zip(plain_reads["stencil"][:4], optimised_reads["stencil"][:4], strict=True):
        assert from_entry(plain).is_equal(from_entry(optimised))


@pytest.fixture(scope="module", params=["sroa", "sroa,simplifycfg,loop-rotate"])
def overlapping(request):
    """Random functions, and what running them prints."""
    text = compiled(random_program(SEEDS), *UNOPTIMISED, "-fno-strict-aliasing", "-fmax-type-align=1")
    text = output_of("opt-22", "-S", f"-passes={request.param}", text=text)
    return text, output_of("lli-22", "-O0", text=text)


def test_forwarding_loads_keeps_the_results(overlapping):
    text, printed = overlapping
    changed = answer("opt", "-p", "forward-loads", text=text).text
    assert changed.count("= load") < text.count("= load") - 5
    assert output_of("lli-22", "-O0", text=changed) == printed


def test_closed_forms_keep_the_results(overlapping):
    text, printed = overlapping
    document, edits = document_of(text, "llvm"), []
    for function in document.module.functions:
        offered = (a for op in function.walk() for a in closed_form.PASS.actions(document, op.span.start))
        if action := next((a for a in offered if not a.disabled_reason), None):
            edits.append(action.rewrite(document).edits)
    assert len(edits) > 2
    changed = apply_edits(document.source.data, [edit for own in edits for edit in own]).decode()
    assert output_of("lli-22", "-O0", text=changed) == printed

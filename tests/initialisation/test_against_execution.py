"""The warnings on random programs, against running them on every input."""

import os
import re
from random import Random

import pytest

from irlens.flow.call_graph import call_graph
from irlens.flow.initialisation import initialisation
from irlens.rules.check import errors_in
from support.fixtures import document_of
from support.init_programs import Generator, Llvm, LlvmWithCalls, Llzk, outcomes

SEEDS = range(int(os.environ.get("IRLENS_SEEDS", 80)))


def verdicts(seed, printer, is_hard):
    """For each read that can run: whether it is reported as certain, and what happens on each input."""
    # In LLZK, changing a copied pair is a lost write, and no unwritten read is reported on top of that.
    program = Generator(Random(seed), is_hard, has_copies=is_hard or printer is not Llzk).program()
    document = document_of(
        (printer(Random(seed)) if printer is LlvmWithCalls else printer()).text(program), printer.language
    )
    assert errors_in(document) == []
    lines = document.source.data.decode().split("\n")
    found = initialisation(document.module.functions[-1], 1_000_000, call_graph(document))
    reported = {
        int(re.search(r"read (\d+)$", lines[document.module.line(fault.op) - 1])[1]): fault.is_certain
        for fault in found.accesses
        if not fault.bounds
    }
    assert not any(access.bounds for access in found.accesses), seed
    ran = outcomes(program, printer.can_return)
    return {read: is_certain for read, is_certain in reported.items() if read in ran}, ran


@pytest.mark.parametrize("printer", [Llzk, Llvm])
def test_constant_loops_and_plain_conditions_are_decided_exactly(printer):
    for seed in SEEDS:
        reported, ran = verdicts(seed, printer, is_hard=False)
        assert reported.keys() == {read for read, failures in ran.items() if any(failures)}, seed
        assert all(all(ran[read]) for read, is_certain in reported.items() if is_certain), seed


@pytest.mark.parametrize("printer", [Llzk, Llvm, LlvmWithCalls])
def test_every_warning_is_true_where_not_all_can_be_decided(printer):
    caught = faults = 0
    for seed in SEEDS:
        reported, ran = verdicts(seed, printer, is_hard=True)
        for read, is_certain in reported.items():
            assert all(ran[read]) if is_certain else any(ran[read]), (seed, read)
        faults += sum(any(failures) for failures in ran.values())
        caught += sum(any(ran[read]) for read in reported)
    assert caught > 0.7 * faults

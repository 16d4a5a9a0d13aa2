"""The prover, the solver and the search, against trying every assignment over tiny fields."""

import random
from collections import Counter

import pytest

from irlens.constraints.counterexample_search import Search
from irlens.constraints.llzk.circuit import circuit_of
from irlens.constraints.presolve import Equations
from irlens.constraints.prover import prove
from irlens.flow.budget import Budget
from irlens.rules.check import errors_in
from support.circuits import circuit
from support.fixtures import document_of
from support.random_constraints import outputs_by_inputs, random_structs

CIRCUITS = 50


def judge(seed, prime):
    """Whether the circuit is determined, and whether algebra decided that without enumerating."""
    structs = random_structs(random.Random(seed), prime)
    table = outputs_by_inputs(structs, prime)
    document = document_of(circuit(*structs, field=prime), "llzk")
    assert not errors_in(document)
    (main,) = circuit_of(document).mains
    is_determined = all(len(rows) <= 1 for rows in table.values())
    assert main.verdict == ("determined" if is_determined else "under-constrained"), (seed, structs)
    if found := main.counterexample:
        rows = {tuple(int(witness[name]) for name in structs[-1].outputs) for witness in found.witnesses}
        assert len(rows) == 2
        assert rows <= table[tuple(map(int, found.inputs.values()))], (seed, structs)
        assert main.diagnosis

    # Enumeration would hide the methods that large fields depend on, so they are also asked on their own.
    equations = Equations(main.system.flattened(Budget(10**6)), Budget(10**6))
    proof = prove(equations, Budget(10**6))
    for position, name in enumerate(structs[-1].outputs):
        is_unique = all(len({row[position] for row in rows}) <= 1 for rows in table.values())
        assert is_unique or main.system.at_path[0, name] not in proof.reasons, (seed, name, structs)
    search = Search(equations, lambda inputs: None, Budget(10**6))
    assert not (search.accepts_nothing() and any(table.values())), (seed, structs)
    if is_determined:
        return True, proof.is_complete
    return False, any(search.counterexamples(proof.obstacles))


@pytest.mark.parametrize("prime", [2, 3, 5, 7, 11])
def test_no_verdict_is_wrong_and_algebra_decides_most(prime):
    outcomes = Counter(judge(1000 * prime + seed, prime) for seed in range(CIRCUITS))
    for is_determined in (True, False):
        assert outcomes[is_determined, True] > 3 * outcomes[is_determined, False]

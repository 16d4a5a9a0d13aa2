"""Random circuits compute the same before and after pod-to-scalar, array-to-scalar and their actions."""

import re
from random import Random

import pytest

from irlens.llzk import interpreter
from irlens.passes.registry import DeclinedError, Options, find_pass
from irlens.passes.runner import run_pass, run_verified
from support.fixtures import document_of
from support.random_circuits import random_circuit

PODS, ARRAYS = find_pass("pod-to-scalar"), find_pass("array-to-scalar")
TARGETS = re.compile(rb"pod\.new|array\.new|struct\.member @state|function\.def @helper|global\.def")


def witnesses(document, aggregates="copy"):
    options = interpreter.Options(aggregates=aggregates)
    return [interpreter.run(document, [1000, steering], options) for steering in range(3)]


@pytest.mark.parametrize("seed", range(40))
def test_both_passes(seed):
    circuit = document_of(random_circuit(seed), "llzk")
    expected = witnesses(circuit)
    rewrite, without_pods = run_pass(circuit, PODS, Options())
    assert witnesses(without_pods) == expected
    assert witnesses(run_pass(without_pods, ARRAYS, Options()).document) == expected
    if b"pod." in without_pods.source.data:
        assert any("may also change" in note.message for note in rewrite.notes)


@pytest.mark.parametrize("seed", range(40, 52))
def test_each_action_that_is_enabled(seed):
    circuit = document_of(random_circuit(seed), "llzk")
    expected = witnesses(circuit)
    for target in Random(seed).sample(list(TARGETS.finditer(circuit.source.data)), 2):
        for action in (*PODS.actions(circuit, target.start()), *ARRAYS.actions(circuit, target.start())):
            if action.disabled_reason is None:
                assert witnesses(run_verified(circuit, action.rewrite).document) == expected, action.title


def test_sharing_is_kept_or_declined():
    kept = 0
    for seed in range(70, 110):
        circuit = document_of(random_circuit(seed), "llzk")
        try:
            rewritten = run_pass(circuit, PODS, Options(aggregates="alias")).document
        except DeclinedError as declined:
            assert declined.code == "lost-write", seed
            continue
        kept += 1
        assert witnesses(rewritten) == witnesses(circuit, "alias"), seed
    assert kept >= 3

"""Random circuits compute the same before and after pod-to-scalar, array-to-scalar and their actions."""

import re
from random import Random
from unittest.mock import patch

import pytest

from irlens.llzk import interpreter
from irlens.llzk.interpreter.operations import _OPERATIONS
from irlens.passes.registry import DeclinedError, Options, find_pass
from irlens.passes.runner import run_pass, run_verified
from support.fixtures import document_of
from support.random_circuits import random_circuit

PODS, ARRAYS = find_pass("pod-to-scalar"), find_pass("array-to-scalar")
TARGETS = re.compile(rb"pod\.new|array\.new|struct\.member @state|function\.def @helper|global\.def")


def leaves(value):
    if isinstance(value, int):
        return [value]
    return [
        leaf for part in (value.values() if isinstance(value, dict) else value.items) for leaf in leaves(part)
    ]


def witnesses(document, aggregates="copy"):
    """For each input, the outputs, and the pairs of unequal leaves that constraints have equated."""
    options, found, equated = interpreter.Options(aggregates=aggregates), [], []

    def equate(frame, op):
        pairs = zip(*(leaves(frame.values[side]) for side in op.operands), strict=True)
        equated.extend((left, right) for left, right in pairs if left != right)

    with patch.dict(_OPERATIONS, {"constrain.eq": equate}):
        for steering in range(3):
            found.append((interpreter.run(document, [1000, steering], options), sorted(equated)))
            equated.clear()
    return found


@pytest.mark.parametrize("seed", range(40))
def test_both_passes(seed):
    # Structs of the second type are kept out of merges.
    text = random_circuit(seed).replace("<@Sub>", "<@Sub<[]>>" if seed % 2 else "<@Sub>")
    circuit = document_of(text, "llzk")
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
        assert witnesses(rewritten) == witnesses(rewritten, "alias") == witnesses(circuit, "alias"), seed
    assert kept >= 3

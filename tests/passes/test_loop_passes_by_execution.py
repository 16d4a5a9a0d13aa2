"""Random nests compute the same after each loop pass. IRLENS_SEEDS=N runs N times as many."""

import os
import random

import pytest

from irlens.passes.llvm.loops import planning
from irlens.poly.transforms import schedule_optimizer
from irlens.poly.transforms.cost_model import Cost, CostModel
from support.c_kernels import output, random_program, rewritten

SEEDS = pytest.mark.parametrize("seed", range(int(os.environ.get("IRLENS_SEEDS", "1"))))


@SEEDS
@pytest.mark.parametrize(
    "name", ["regenerate-loops", "interchange-loops", "tile-loops", "delicm", "forward-operands"]
)
def test_nests_with_lifetimes_side_effects_and_early_exits(name, seed):
    text = random_program(f"{name}{seed}", 6, is_plain=name == "forward-operands")
    after = rewritten(text, name, function=None)[0]
    assert seed or after.count("%c0 = phi") > 0
    assert output(after, optimised=name == "delicm") == output(text)


@SEEDS
@pytest.mark.parametrize("name", ["interchange-loops", "tile-loops"])
def test_nests_that_unwind_or_change_the_rounding_mode(name, seed):
    text = random_program(f"{name}{seed}", 14, is_plain=True, has_environment=True)
    after = rewritten(text, name, function=None)[0]
    assert seed or all(part in after for part in ("%c0 = phi", "call void @unwind_at", "constrained.rint"))
    assert output(after) == output(text)


@SEEDS
def test_nests_that_llvm_has_unrolled_and_vectorised(seed):
    text = random_program(seed, 4, "-O2", is_plain=True)
    after = rewritten(text, "regenerate-loops", function=None)[0]
    assert seed or after.count("%c1 = phi") > 0
    assert output(after) == output(text)


@SEEDS
def test_any_schedule_that_the_optimizer_may_choose(seed, monkeypatch):
    """Costs are random and tiles are small, so that every kind of choice is made, and has full tiles."""
    chance = random.Random(seed)
    monkeypatch.setattr(
        CostModel, "cost", lambda *_: Cost(chance.uniform(1e4, 1e5), chance.uniform(1e5, 1e6), 0)
    )
    monkeypatch.setattr(planning, "_LEAST_RATIO", 0)
    monkeypatch.setattr(schedule_optimizer, "_INNER_TILES", (8,))
    monkeypatch.setattr(schedule_optimizer, "_OUTER_TILES", (8,))
    text = random_program(seed, 4, is_plain=True)
    after, notes = rewritten(text, "optimize-loops", function=None)
    assert not any("breaks a dependence" in note for note in notes)
    assert seed or all(any(words in note for note in notes) for words in ("in tiles", "jammed"))
    assert output(after, optimised=True) == output(text)

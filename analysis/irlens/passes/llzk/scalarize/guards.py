"""Branch folding, for the `scf.if`s whose conditions splitting has made constant.

circom counts down the inputs that a subcomponent still waits for, in a pod, and tests the count after each.
"""

from irlens.ir.core import Function, Op, Value
from irlens.ir.flow import Node
from irlens.llzk.region_branch import forwarded, terminator_of
from irlens.llzk.semantics import domain_of
from irlens.passes.rewriter import Rewriter
from irlens.scev import Comparison, ScalarEvolution, scalar_evolution

_MAX_ROUNDS = 3
"""A guard may depend on a number that another yields."""


def fold_guards(function: Function, guards: set[Op], rewriter: Rewriter) -> bool:
    """Gives whether any was folded."""
    has_folded = False
    for _ in range(_MAX_ROUNDS):
        rewriter.settle()
        function.forget_analyses()
        evolution = function.analysis(scalar_evolution)
        tests = ((node, node.branch.op) for node in function.flow.reverse_postorder if node.branch)
        outcomes = [(op, _outcome(evolution, node, op.operands[0])) for node, op in tests if op in guards]
        # Inner ones first, so that each moves ops that are in their final state.
        folded = [
            op for op, outcome in outcomes[::-1] if outcome is not None and _fold(op, outcome, rewriter)
        ]
        has_folded |= bool(folded)
        if len(folded) == len(outcomes) or not any(
            domain_of(value.type) for op in folded for value in op.results
        ):
            break
    return has_folded


def _outcome(evolution: ScalarEvolution, node: Node, condition: Value) -> bool | None:
    found, loop = evolution.comparison(condition), evolution.forest.loop_of.get(node)
    if found is None:
        return None
    claim = Comparison(
        found.operator, evolution.at_scope(found.left, loop), evolution.at_scope(found.right, loop)
    )
    return (
        True if evolution.proves(claim, node) else False if evolution.proves(claim.negated(), node) else None
    )


def _fold(guard: Op, is_taken: bool, rewriter: Rewriter) -> bool:
    for region in guard.regions[:1] if is_taken else guard.regions[1:]:
        # A name that was free in the region may be taken outside it, and `%r#0` cannot be renamed alone.
        named = [value for op in rewriter.ops_of(region.blocks[0]) for value in op.results if value.name]
        if any("#" in value.name for value in named):
            return False
        for value in named:
            rewriter.rename(value, value.name)
        for result, value in zip(guard.results, forwarded(region), strict=True):
            rewriter.replace_uses(result, value)
        if end := terminator_of(region):
            rewriter.erase(end)
        rewriter.inline(region.blocks[0])
    rewriter.erase(guard)
    return True

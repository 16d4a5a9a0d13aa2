"""Recognition of the run-time overlap checks that a vectoriser puts ahead of a loop."""

from collections.abc import Callable

from irlens import scev
from irlens.ir.core import Op, Value
from irlens.ir.semantics import Computation, Operator
from irlens.scev.sums import split_scale


def checked_pointers(
    condition: Computation, evolution: scev.ScalarEvolution, base: Callable[[Value], Value]
) -> tuple[Value, Value] | None:
    """The two base pointers, if the condition is true only where ranges that start at them overlap."""
    semantics = evolution.function.semantics
    if condition.operator is Operator.AND:
        # a.start < b.end and b.start < a.end
        sides = (
            semantics.computation(side.owner) for side in condition.operands if isinstance(side.owner, Op)
        )
        pointers = [p for side in sides if side and side.operator is Operator.ULT for p in side.operands]
        if len(pointers) == 4 and all(
            evolution.of(p).is_pointer for p in pointers if semantics.domain(p.type)
        ):
            a, b, also_b, also_a = map(base, pointers)
            return (a, b) if a is also_a and b is also_b and a is not b else None
    if condition.operator is Operator.ULT and semantics.constant(condition.operands[1]):
        # a - b < the bytes that one iteration moves
        distance = evolution.of(condition.operands[0])
        while isinstance(distance, scev.Recurrence):
            distance = distance.start
        terms = map(split_scale, distance.operands if isinstance(distance, scev.Add) else ())
        addresses = [
            (scale, factors[0].operand.value)
            for scale, factors in terms
            if factors
            and isinstance(factors[0], scev.PtrToInt)
            and isinstance(factors[0].operand, scev.Unknown)
        ]
        if sorted(scale for scale, _ in addresses) == [-1, 1]:
            return addresses[0][1], addresses[1][1]
    return None

"""A quick estimate of where an access lies in the first and the last iteration of the loops around it.

It only decides whether scalar evolution is worth asking, and so need not be sound.
"""

from collections.abc import Callable
from itertools import islice, product
from operator import add, lshift, mul, or_, sub

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.arithmetic import signed
from irlens.flow.loops import Loop, loops
from irlens.ir.core import Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Load, Step
from irlens.ir.semantics import Operator

_MAX_CORNERS = 16
_MAX_DEPTH = 8
_CASTS = (Operator.SEXT, Operator.ZEXT, Operator.TRUNC, Operator.COPY)
_AFFINE: dict[Operator, Callable[..., int]] = {
    Operator.ADD: add,
    Operator.SUB: sub,
    Operator.MUL: mul,
    Operator.OR: or_,
    Operator.SHL: lambda a, b: lshift(a, b % 64),
    **dict.fromkeys(_CASTS, int),
}
_INCLUSIVE = (Operator.SLE, Operator.ULE, Operator.SGE, Operator.UGE)
_STRICT = (Operator.SLT, Operator.ULT, Operator.SGT, Operator.UGT)


class Reach(NamedTuple):
    """The ends of a subscript's range that no argument moves. Conditions may still rule them out."""

    low: int
    high: int
    passed: frozenset[str] = frozenset()
    """The template parameters that it may reach."""


def corner_offsets(function: Function, node: Node, steps: tuple[Step, ...]) -> list[int]:
    """Empty where a subscript is not computed from counters and constants."""
    ends: dict[Value, list[int]] = {}
    known, loop = function.analysis(_counters), function.analysis(loops).loop_of.get(node)
    while loop:
        if loop not in known:
            known[loop] = _ends(function, loop)
        ends, loop = known[loop] | ends, loop.parent
    offsets = []
    for corner in islice(product(*ends.values()), _MAX_CORNERS):
        given, offset = dict(zip(ends, corner, strict=True)), 0
        for subscript, stride, _, _ in steps:
            number = (
                subscript if isinstance(subscript, int) else _number(function, subscript, given, _MAX_DEPTH)
            )
            if number is None or stride is None:
                return []
            offset += number * stride
        offsets.append(offset)
    return offsets


def _counters(function: Function) -> dict[Loop, dict[Value, list[int]]]:
    return {}


def _ends(function: Function, loop: Loop) -> dict[Value, list[int]]:
    """For each counter, which is a merge or a variable in memory: those of its ends that are constants."""
    ends, steps = {}, {}
    for merge in loop.header.merges:
        for before, value in zip(loop.header.predecessors, merge.incoming, strict=False):
            if before not in loop.nodes and (start := _number(function, value, {}, 1)) is not None:
                ends[merge.value] = [start]
            elif before in loop.nodes and (step := _number(function, value, {merge.value: 0}, 2)):
                steps[merge.value] = step
    for node, _ in loop.exits:
        condition = node.branch and node.branch.condition
        test = function.semantics.computation_of(condition) if condition else None
        bound = _number(function, test.operands[-1], {}, 1) if test and len(test.operands) == 2 else None
        if test is None or bound is None:
            continue
        # A test that leaves the loop when it holds says the opposite of the loop's iterations.
        stays = node.successors[0] in loop.nodes
        is_inclusive = test.operator in (_INCLUSIVE if stays else _STRICT)
        falls = test.operator in ((Operator.SGT, Operator.SGE) if stays else (Operator.SLT, Operator.SLE))
        for counter in [each for each in steps if each in ends] or filter(
            None, [_variable(function, test.operands[0])]
        ):
            # What is tested may be the counter, or its next value.
            if (ahead := _number(function, test.operands[0], {counter: 0}, 3)) is not None:
                step = steps.get(counter, -1 if falls else 1)
                limit = bound - ahead - (0 if is_inclusive else 1 if step > 0 else -1)
                last_passing = limit - (limit - ends.get(counter, [limit])[0]) % step
                ends.setdefault(counter, []).append(last_passing + step * (node in loop.latches))
    return ends


def _number(function: Function, value: Value, given: dict[Value, int], depth: int) -> int | None:
    semantics = function.semantics
    if value in given:
        return given[value]
    if (number := semantics.constant(value)) is not None and (domain := semantics.domain(value.type)):
        return signed(number, domain)
    found = semantics.computation_of(value) if depth else None
    if found is None:
        variable = _variable(function, value)
        return given.get(variable) if variable else None
    numbers = []
    for operand in found.operands if found.operator in _AFFINE else ():
        if (number := _number(function, operand, given, depth - 1)) is None:
            return None
        numbers.append(number)
    return _AFFINE[found.operator](*numbers) if numbers else None


def _variable(function: Function, value: Value) -> Value | None:
    """The pointer that the value is loaded from."""
    if (found := function.semantics.computation_of(value)) and found.operator in _CASTS:
        value = found.operands[0]
    effects = function.semantics.effects(value.owner) if isinstance(value.owner, Op) else ()
    return next((effect.place.base for effect in effects if isinstance(effect, Load)), None)

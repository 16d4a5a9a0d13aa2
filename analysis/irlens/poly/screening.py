"""Cheap tests of whether there is anything to decide, so that most functions need neither a SCoP nor isl."""

from collections.abc import Iterator

from irlens.flow.loops import loops
from irlens.flow.objects import objects
from irlens.ir.core import Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.meaning import Operator
from irlens.ir.memory import Copy, Effect, Fill, Load, Place, Size, Step, Store

_MAX_OPERANDS = 32
_HUGE = 1 << 30
"""A subscript that may be this far out depends on a parameter about which nothing is known."""


def is_plain_load(op: Op) -> bool:
    effects = op.block.function.semantics.effects(op)
    return len(effects) == 1 and isinstance(effects[0], Load) and effects[0].is_simple


def repeated_loads(function: Function) -> list[Op]:
    """The loads from an object that another op loads from or stores to. Ask through `function.analysis`."""
    roots_of = function.analysis(objects).roots
    by_roots: dict[frozenset[Value], list[Op]] = {}
    for _, op, effect in _effects(function):
        if isinstance(effect, Load | Store):
            by_roots.setdefault(roots_of(effect.place.base), []).append(op)
    loads = [op for ops in by_roots.values() if len(ops) > 1 for op in ops if is_plain_load(op)]
    return sorted(loads, key=lambda op: op.start)


def has_counted_loops(function: Function) -> bool:
    """Unoptimised LLVM IR has none, since it keeps its counters in memory."""
    return any(loop.header.merges for loop in function.analysis(loops).loops)


def has_affine_places(op: Op) -> bool:
    """Whether no subscript of the op is plainly something else than a function of counters and parameters."""
    function = op.block.function
    places = (place for effect in function.semantics.effects(op) for place, _ in _places(effect))
    steps = (step for place in places for step in function.analysis(objects).resolve(place).steps)
    return all(isinstance(step.subscript, int) or _is_computed(step.subscript, function) for step in steps)


def may_be_out_of_bounds(function: Function) -> list[Op]:
    """The ops whose subscripts have a range that reaches past their object, though not without bound."""
    found: dict[Op, None] = {}
    resolve = function.analysis(objects).resolve
    for node, op, effect in _effects(function):
        for place, size in _places(effect):
            is_plain = not place.steps and isinstance(effect, Load | Store)
            if is_plain and not _is_derived(place.base, function):
                continue
            if _reaches_past(function, node, resolve(place), size):
                found[op] = None
    return list(found)


def _effects(function: Function) -> Iterator[tuple[Node, Op, Effect]]:
    effects = function.semantics.effects
    return (
        (n, op, effect) for n in function.flow.reverse_postorder for op in n.ops for effect in effects(op)
    )


def _places(effect: Effect) -> tuple[tuple[Place, Size], ...]:
    if isinstance(effect, Load | Store | Fill):
        return ((effect.place, effect.size),)
    return ((effect.source, effect.size), (effect.target, effect.size)) if isinstance(effect, Copy) else ()


def _is_derived(pointer: Value, function: Function) -> bool:
    owner = pointer.owner
    return pointer in function.flow.merges or (isinstance(owner, Op) and len(owner.operands) > 1)


def _reaches_past(function: Function, node: Node, place: Place, size: Size) -> bool:
    if function.semantics.parts(place.base.type) is not None:
        return any(_leaves_dimension(function, node, step) for step in place.steps if step.record is None)
    known = function.analysis(objects)
    root, *others = known.roots(place.base)
    whole = None if others else known.allocation(root) or function.semantics.origin(root)
    if whole is None or not isinstance(whole.size, int) or not isinstance(size, int) or not size:
        return False
    start = (0, 0) if root is place.base else _range(function, node, place.base, root)
    if start is None:
        return False
    low, high = start
    for subscript, stride, _, _ in place.steps:
        if stride is None or (span := _range(function, node, subscript)) is None:
            return False
        low, high = low + span[0] * stride, high + span[1] * stride
    return _sticks_out(low, high, whole.size - size)


def _leaves_dimension(function: Function, node: Node, step: Step) -> bool:
    span = _range(function, node, step.subscript)
    if span is None:
        return False
    if isinstance(step.extent, str):
        return -_HUGE < span[0] < 0 or step.extent in function.analysis(_symbols)
    return _sticks_out(*span, _HUGE * _HUGE if step.extent is None else step.extent - 1)


def _sticks_out(low: int, high: int, last: int) -> bool:
    return high < 0 or low > last or -_HUGE < low < 0 or last < high < last + _HUGE // 2


def _symbols(function: Function) -> set[str]:
    """The template parameters that the function reads."""
    found = (function.semantics.computation(op) for op in function.walk() if op.results)
    return {each.symbol for each in found if each and each.operator is Operator.PARAMETER}


def _range(
    function: Function, node: Node, value: Value | int, root: Value | None = None
) -> tuple[int, int] | None:
    """Of a subscript, or of a pointer's distance from `root`. None for what the model cannot follow."""
    if isinstance(value, int):
        return value, value
    if (number := _constant(value, function)) is not None:
        return number, number
    if not (root or _is_computed(value, function)):
        return None
    from irlens import scev

    evolution = function.analysis(scev.scalar_evolution)
    expr = evolution.of(_field_element(value, function))
    try:
        expr = (
            scev.subtract(expr, evolution.of(root)) if root and evolution.of(root) in expr.unknowns else expr
        )
    except scev.TooLargeError:
        return None
    loop_of = function.analysis(loops).loop_of
    if expr is scev.COULD_NOT_COMPUTE or expr.is_pointer:
        return None
    if any(
        unknown.node in loop_of and not _is_computed(unknown.value, function, False)
        for unknown in expr.unknowns
    ):
        return None
    return evolution.range_at(expr, node).signed


def _field_element(value: Value, function: Function) -> Value:
    """The one that a subscript is cast from, in which -1 shows as such."""
    found = function.semantics.computation(value.owner) if isinstance(value.owner, Op) else None
    return found.operands[0] if found and found.operator is Operator.FROM_FIELD else value


def _constant(value: Value, function: Function) -> int | None:
    """Only a small one, which reads the same with a sign and without."""
    number = function.semantics.constant(_field_element(value, function))
    domain = function.semantics.domain(value.type)
    return number if number is not None and domain and number.bit_length() < min(30, domain.bits) else None


def _is_computed(value: Value, function: Function, from_merges: bool = True) -> bool:
    """Whether arithmetic gives it from constants, arguments and merges."""
    semantics, merges = function.semantics, function.flow.merges
    if value in merges:
        return from_merges
    pending = [value]
    for current in pending:
        if isinstance(current.owner, Op) and current not in merges and semantics.constant(current) is None:
            found = semantics.computation(current.owner)
            if found is None or len(pending) > _MAX_OPERANDS:
                return False
            pending += found.operands
    return True

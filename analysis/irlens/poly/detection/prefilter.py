"""Cheap tests of whether there is anything to decide, so that most functions need neither a SCoP nor isl."""

from collections.abc import Iterable, Iterator, Sequence

from irlens.flow.alias_analysis import AliasAnalysis
from irlens.flow.loops import loops
from irlens.ir.core import Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Copy, Effect, Fill, Load, Place, Size, Step, Store
from irlens.ir.semantics import Operator
from irlens.poly.detection.access_extremes import Reach, corner_offsets

_MAX_OPERANDS = 48


def is_plain_load(op: Op) -> bool:
    effects = op.block.function.semantics.effects(op)
    return len(effects) == 1 and isinstance(effects[0], Load) and effects[0].is_simple


def repeated_loads(function: Function) -> list[Op]:
    """The loads from an object that another op loads from or stores to. Ask through `function.analysis`."""
    roots_of = function.analysis(AliasAnalysis).underlying_objects
    by_roots: dict[frozenset[Value], list[Op]] = {}
    for op, effect in _effects(function):
        if isinstance(effect, Load | Store):
            by_roots.setdefault(frozenset(roots_of(effect.place.base)), []).append(op)
    loads = [op for ops in by_roots.values() if len(ops) > 1 for op in ops if is_plain_load(op)]
    return sorted(loads, key=lambda op: op.start)


def has_only_uncounted_loops(function: Function) -> bool:
    """As unoptimised LLVM IR, which keeps its counters in memory."""
    found = function.analysis(loops).loops
    return bool(found) and not any(loop.header.merges for loop in found)


def has_affine_places(op: Op) -> bool:
    """Whether no subscript of the op is plainly something else than a function of counters and parameters."""
    function = op.block.function
    steps = (step for place, _ in _resolved_places(op) for step in place.steps)
    return all(isinstance(step.subscript, int) or _is_computed(step.subscript, function) for step in steps)


def may_be_out_of_bounds(ops: Iterable[Op]) -> list[Op]:
    """Those whose subscripts may reach past their object whatever the arguments are.

    An op whose counter is kept in memory is given as it is in the SSA view.
    """
    found = []
    for op in filter(_may_have_corner_outside, ops):
        if _may_reach_past(op):
            found.append(op)
        elif has_only_uncounted_loops(op.block.function):
            from irlens.flow.ssa_view import in_ssa_view

            found += filter(_may_reach_past, [in_ssa_view(op)])
    return found


def _may_have_corner_outside(op: Op) -> bool:
    """True also of what is not estimated: arrays with subscripts of their own, and pointers that walk."""
    function = op.block.function
    aliases = function.analysis(AliasAnalysis)
    for (base, steps, _), size in _resolved_places(op):
        if function.semantics.parts(base.type) is not None:
            return True
        root, *others = aliases.underlying_objects(base)
        whole = None if others else aliases.allocation(root) or function.semantics.origin(root)
        if whole and isinstance(whole.size, int) and isinstance(size, int):
            offsets = corner_offsets(function, function.flow.node_of[op], steps)
            if root is not base or any(not 0 <= offset <= whole.size - size for offset in offsets):
                return True
    return False


def _resolved_places(op: Op) -> Iterator[tuple[Place, Size]]:
    function = op.block.function
    resolve = function.analysis(AliasAnalysis).resolve
    return ((resolve(p), size) for effect in function.semantics.effects(op) for p, size in _places(effect))


def _may_reach_past(op: Op) -> bool:
    function = op.block.function
    node = function.flow.node_of[op]
    return any(_reaches_past(function, node, place, size) for place, size in _resolved_places(op))


def _effects(function: Function) -> Iterator[tuple[Op, Effect]]:
    effects = function.semantics.effects
    return ((op, effect) for n in function.flow.reverse_postorder for op in n.ops for effect in effects(op))


def _places(effect: Effect) -> tuple[tuple[Place, Size], ...]:
    if isinstance(effect, Load | Store | Fill):
        return ((effect.place, effect.size),)
    return ((effect.source, effect.size), (effect.target, effect.size)) if isinstance(effect, Copy) else ()


def _reaches_past(function: Function, node: Node, place: Place, size: Size) -> bool:
    if function.semantics.parts(place.base.type) is not None:
        return any(_leaves_dimension(function, node, step) for step in place.steps if step.record is None)
    known = function.analysis(AliasAnalysis)
    root, *others = known.underlying_objects(place.base)
    whole = None if others else known.allocation(root) or function.semantics.origin(root)
    if whole is None or not isinstance(whole.size, int) or not isinstance(size, int) or not size:
        return False
    start = Reach(0, 0) if root is place.base else _reach(function, node, place.base, root)
    if start is None:
        return False
    low, high, _ = start
    for subscript, stride, _, _ in place.steps:
        if stride is None or (found := _reach(function, node, subscript)) is None:
            return False
        low, high = low + found.low * stride, high + found.high * stride
    return low < 0 or high + size > whole.size


def _leaves_dimension(function: Function, node: Node, step: Step) -> bool:
    found = _reach(function, node, step.subscript)
    if found is None:
        return False
    return found.low < 0 or (
        found.high >= step.extent if isinstance(step.extent, int) else step.extent in found.passed
    )


def _reach(function: Function, node: Node, value: Value | int, root: Value | None = None) -> Reach | None:
    """Of a subscript, or of a pointer's distance from `root`. None for what the model cannot follow."""
    if isinstance(value, int):
        return Reach(value, value)
    if (number := _constant(value, function)) is not None:
        return Reach(number, number)
    if not _is_computed(value, function):
        return None
    from irlens.poly.detection.subscript_ranges import reach

    return reach(function, node, _field_element(value, function), root)


def _field_element(value: Value, function: Function) -> Value:
    """The one that a subscript is cast from, in which -1 shows as such."""
    found = function.semantics.computation_of(value)
    return found.operands[0] if found and found.operator is Operator.FROM_FIELD else value


def _constant(value: Value, function: Function) -> int | None:
    """Only a small one, which reads the same with a sign and without."""
    number = function.semantics.constant(_field_element(value, function))
    domain = function.semantics.domain(value.type)
    return number if number is not None and domain and number.bit_length() < min(30, domain.bits) else None


def _is_computed(value: Value, function: Function) -> bool:
    """Whether arithmetic gives it from constants, arguments and merges that may be counters."""
    semantics, merges = function.semantics, function.flow.merges
    forest = function.analysis(loops)
    pending, seen = [value], {value}
    for current in pending:
        owner = current.owner
        if len(pending) > _MAX_OPERANDS:
            return False
        if current in merges:
            node, merge = merges[current]
            if not forest.headed_by(node) and len(merge.incoming) > 1:
                return False
            sources: Sequence[Value] = merge.incoming
        elif not isinstance(owner, Op) or semantics.constant(current) is not None:
            continue
        elif place := semantics.address(owner):
            sources = [place.base, *(s.subscript for s in place.steps if isinstance(s.subscript, Value))]
        elif found := semantics.computation(owner):
            sources = found.operands
        elif function.flow.node_of.get(owner) in forest.loop_of:
            return False
        else:
            continue
        pending += [source for source in sources if source not in seen]
        seen.update(sources)
    return True

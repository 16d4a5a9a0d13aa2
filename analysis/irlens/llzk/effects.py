"""Memory effects of LLZK's ops. An aggregate is copied when it enters or leaves a container or a function."""

from collections.abc import Callable, Iterator, Sequence

from irlens.ir.core import UNKNOWN, Op, Type, Value
from irlens.ir.memory import (
    Allocate,
    Capture,
    Copy,
    Effect,
    EscapeByValue,
    Fill,
    Load,
    Move,
    Place,
    Step,
    Store,
)
from irlens.llzk.attributes import SymbolRef, spell_symbol
from irlens.llzk.form import form_of
from irlens.llzk.types import ArrayType, PodType, cells, is_aggregate


def is_understood(op: Op) -> bool:
    """Whether the op is well formed, and its operands have the types that it writes."""
    if not form_of(op).is_sound:
        return False
    return all(operand.type is type for operand, type in zip(op.operands, op.form.operand_types, strict=True))


def effects_of(op: Op) -> Sequence[Effect]:
    describe = _EFFECTS.get(op.name)
    if describe is None and not (op.form.spec.is_opaque or op.regions):
        return ()
    return tuple(describe(op) if describe and is_understood(op) else _anything(op))


def moves_of(op: Op) -> Sequence[Move]:
    if op.name in ("struct.readm", "struct.writem"):
        return _member_moves(op)
    moves = []
    is_slice = op.name in ("array.extract", "array.insert")
    for target, source, _ in (effect for effect in effects_of(op) if isinstance(effect, Copy)):
        is_store = bool(target.steps) or not op.results
        part, place = (source.base, target) if is_store else (target.base, source)
        if not is_slice or (isinstance(part.type, ArrayType) and is_aggregate(part.type.element)):
            moves.append(Move(part, place, is_store, is_slice))
    return moves


def _member_moves(op: Op) -> Sequence[Move]:
    if not is_understood(op) or "tableOffset" in op.attributes:
        return ()
    part = op.results[0] if op.results else op.operands[1]
    member = Place(op.operands[0], (Step(0, None, record=op.attributes["member_name"]),))
    return [Move(part, member, not op.results)] if is_aggregate(part.type) else ()


def same_layout(one: Type, other: Type) -> bool:
    """Whether two types that unify also number their cells alike."""
    if isinstance(one, ArrayType) and isinstance(other, ArrayType) and one is not other:
        sizes = [[size if isinstance(size, int) else None for size in t.dimensions] for t in (one, other)]
        return sizes[0] == sizes[1] and same_layout(one.element, other.element)
    if isinstance(one, PodType) and isinstance(other, PodType) and one is not other:
        pairs = zip(one.parts(), other.parts(), strict=False)
        return one.offsets == other.offsets and all(same_layout(*pair) for pair in set(pairs))
    return one is other or not (is_aggregate(one) or is_aggregate(other))


def _anything(op: Op) -> Iterator[Effect]:
    mentioned = dict.fromkeys(operand for inner in (op, *op.walk()) for operand in inner.operands)
    return (Capture(value) for value in mentioned if is_aggregate(value.type) or value.type is UNKNOWN)


def _record(pod: Value, name: str) -> tuple[Place, Type] | None:
    type = pod.type
    if not isinstance(type, PodType) or name not in type.offsets:
        return None
    return Place(pod, (Step(type.offsets[name], 1, record=name),)), type.record_types[name]


def _element(array: Value, indices: Sequence[Value | int]) -> tuple[Place, Type] | None:
    type = array.type
    if not isinstance(type, ArrayType) or len(indices) > len(type.dimensions):
        return None
    steps = tuple(subscript_step(type, dimension, index) for dimension, index in enumerate(indices))
    return Place(array, steps), type.indexed(len(indices))


def subscript_step(type: ArrayType, dimension: int, index: Value | int) -> Step:
    size = type.dimensions[dimension]
    if isinstance(size, int):
        return Step(index, cells(type.indexed(dimension + 1)), size)
    return Step(index, None, str(size) if isinstance(size, SymbolRef) else None)


def _take_out(op: Op, part: tuple[Place, Type] | None) -> Iterator[Effect]:
    value = op.results[0]
    if part is None or not same_layout(part[1], value.type):
        yield from _written_results(op)
    elif is_aggregate(value.type):
        yield Allocate(value, value.type, value.type.cells)
        yield Copy(Place(value), part[0], value.type.cells)
    else:
        yield Load(part[0], 1, value)


def _put_in(op: Op, part: tuple[Place, Type] | None, value: Value) -> Iterator[Effect]:
    if part is None:
        yield from _anything(op)
    elif not same_layout(part[1], value.type):
        yield Fill(part[0], cells(part[1]), None)
    elif is_aggregate(value.type):
        yield Copy(part[0], Place(value), value.type.cells)
    else:
        yield Store(part[0], 1, value)


def _unwritten_results(op: Op) -> Iterator[Effect]:
    return (Allocate(value, value.type, value.type.cells) for value in op.results if is_aggregate(value.type))


def _written_results(op: Op) -> Iterator[Effect]:
    for value in op.results:
        if is_aggregate(value.type):
            yield Allocate(value, value.type, value.type.cells)
            yield Fill(Place(value), value.type.cells, None)


def _new_pod(op: Op) -> Iterator[Effect]:
    yield from _unwritten_results(op)
    for name, value in zip(op.attributes["initializedRecords"], op.operands, strict=False):
        yield from _put_in(op, _record(op.results[0], name), value)


def _new_array(op: Op) -> Iterator[Effect]:
    array, elements = op.results[0], op.operands[: form_of(op).value_count]
    shape = array.type.shape if isinstance(array.type, ArrayType) else None
    if elements and not (shape and all(shape)):
        yield from _written_results(op)
        return
    yield from _unwritten_results(op)
    for number, value in enumerate(elements):
        indices: list[int] = []
        for size in reversed(shape or ()):
            number, index = divmod(number, size)
            indices.insert(0, index)
        yield from _put_in(op, _element(array, indices), value)


def _cast(op: Op) -> Iterator[Effect]:
    """With the same layout, the result is the operand under another name."""
    if not same_layout(op.operands[0].type, op.results[0].type):
        yield from _anything(op)


def _consuming(how: Callable[[Op], str]) -> Callable[[Op], Iterator[Effect]]:
    def effects(op: Op) -> Iterator[Effect]:
        yield from (
            EscapeByValue(value, how(op)) for value in dict.fromkeys(op.operands) if is_aggregate(value.type)
        )
        yield from _written_results(op)

    return effects


def _read_element(op: Op) -> Iterator[Effect]:
    return _take_out(op, _element(op.operands[0], op.operands[1:]))


def _write_element(op: Op) -> Iterator[Effect]:
    return _put_in(op, _element(op.operands[0], op.operands[1:-1]), op.operands[-1])


def _inspect(op: Op) -> Iterator[Effect]:
    yield Capture(op.operands[0], may_write=False, may_keep=False)


_EFFECTS: dict[str, Callable[[Op], Iterator[Effect]]] = {
    "pod.new": _new_pod,
    "pod.read": lambda op: _take_out(op, _record(op.operands[0], op.attributes["record_name"])),
    "pod.write": lambda op: _put_in(
        op, _record(op.operands[0], op.attributes["record_name"]), op.operands[1]
    ),
    "array.new": _new_array,
    "array.read": _read_element,
    "array.extract": _read_element,
    "array.write": _write_element,
    "array.insert": _write_element,
    "llzk.nondet": _unwritten_results,
    "struct.readm": _written_results,
    "global.read": _written_results,
    "struct.writem": _consuming(lambda op: f"stored in member {spell_symbol(op.attributes['member_name'])}"),
    "global.write": _consuming(lambda op: f"stored in global {op.attributes['name_ref']}"),
    "function.call": _consuming(lambda op: f"passed to {op.attributes['callee']}"),
    "function.return": _consuming(lambda op: "returned"),
    "constrain.eq": _consuming(lambda op: "constrained"),
    "constrain.in": _consuming(lambda op: "constrained"),
    "bool.forall": _inspect,
    "bool.exists": _inspect,
    "verif.include": _anything,
    "poly.unifiable_cast": _cast,
    "builtin.unrealized_conversion_cast": _anything,
}

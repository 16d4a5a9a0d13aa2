"""The semantics of the ops that neither branch nor call."""

import operator
from collections.abc import Callable, Sequence
from itertools import islice

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.arithmetic import evaluate
from irlens.ir.core import Op, Value
from irlens.ir.semantics import Domain, Operator
from irlens.llzk.form import form_of
from irlens.llzk.interpreter.scope import MapOperands, Scope, apply_map
from irlens.llzk.interpreter.store import NEEDS_FIELD, Store, literal
from irlens.llzk.interpreter.values import Array, Datum, Opaque, StopError, Struct, as_signed
from irlens.llzk.semantics import SEMANTICS, domain_of
from irlens.llzk.types import ArrayType

_DIVISIONS = {o for o in Operator if o.name.endswith(("DIV", "REM", "INV"))}
_RING_OPERATORS = {Operator.ADD: operator.add, Operator.SUB: operator.sub, Operator.MUL: operator.mul}


class Frame(NamedTuple):
    """One call of a function."""

    store: Store
    scope: Scope
    values: dict[Value, Datum]
    iterations: dict[Op, int]
    """The iteration that each loop is in, from 0."""

    def used(self, value: Value) -> Datum:
        """An operand on which the op depends, unlike one that it only moves."""
        datum = self.values[value]
        if datum is None:
            raise StopError(f"{value.name} is used, but has no size")
        if isinstance(datum, Opaque):
            raise StopError(f"{value.name} is used, but {datum.complaint}", datum)
        return datum

    def all_used(self, values: Sequence[Value]) -> list[Datum]:
        return [self.used(value) for value in values]

    def moved(self, value: Value) -> Datum:
        return self.store.moved(self.values[value])

    def map_operands(self, op: Op) -> MapOperands:
        form = form_of(op)
        numbers = iter(self.all_used(op.operands[form.value_count :]))
        return iter([list(islice(numbers, sum(group))) for group in form.map_groups])


Operation = Callable[[Frame, Op], Datum]
"""Gives the op's result, if it has one."""


def operation_for(op: Op) -> Operation:
    """The same for all ops of one form."""
    if op.name in _OPERATIONS:
        return _OPERATIONS[op.name]
    domain = domain_of(op.results[0].type) if op.results else None
    modulus = domain.modulus if domain else None
    if op.name in _CONSTANTS:
        number = SEMANTICS.constant(op.results[0]) if modulus else None
        return _constant if number is None else lambda frame, op: number
    computation = SEMANTICS.computation(op)
    if computation is None:
        raise StopError(f"{op.name} cannot be run")
    general = _computation(computation.operator)
    if not modulus or computation.operator not in _RING_OPERATORS:
        return general
    apply = _RING_OPERATORS[computation.operator]

    def ring_operation(frame: Frame, op: Op) -> Datum:
        """Most ops of a circuit are these, so they skip the general case's lookups."""
        left, right = frame.values[op.operands[0]], frame.values[op.operands[1]]
        are_numbers = isinstance(left, int) and isinstance(right, int)
        return apply(left, right) % modulus if are_numbers else general(frame, op)

    return ring_operation


def _computation(operator: Operator) -> Operation:
    def compute(frame: Frame, op: Op) -> int:
        operands = frame.all_used(op.operands)
        source, result = frame.scope.domain(op.operands[-1].type), frame.scope.domain(op.results[0].type)
        if source is None or result is None:
            raise StopError(f"the operands of {op.name} are not known to be numbers")
        if operator is Operator.FIELD_INV and operands == [0]:
            return 0  # As in `llzk-witgen`; circuits that test for zero rely on it.
        number = evaluate(operator, operands, source, result)
        if number is None:
            raise StopError(_why_undefined(operator, operands[-1], source, result))
        return number

    return compute


def _why_undefined(operator: Operator, last: int, source: Domain, result: Domain) -> str:
    if operator in _DIVISIONS and last == 0:
        return "division by zero"
    if source.modulus is None or result.modulus is None:
        return NEEDS_FIELD
    if operator is Operator.FROM_FIELD:
        return f"{last} does not fit an index"
    if operator in _DIVISIONS:
        return f"{last} has no inverse, since the field's modulus is not prime"
    return f"a shift by {last} is undefined for {source.bits} bits"


def _constant(frame: Frame, op: Op) -> Datum:
    return literal(op.attributes["value"], op.results[0].type, frame.scope)


def _unwritten(frame: Frame, op: Op) -> Datum:
    return frame.store.unwritten(op.results[0].type, frame.scope, op, frame.map_operands(op))


def _assert(frame: Frame, op: Op) -> None:
    if not frame.used(op.operands[0]):
        raise StopError("assertion failed" + (f": {op.attributes['msg']}" if "msg" in op.attributes else ""))


def _new_array(frame: Frame, op: Op) -> Datum:
    elements, type = op.operands[: form_of(op).value_count], op.results[0].type
    if not elements:
        return _unwritten(frame, op)
    assert isinstance(type, ArrayType)
    return Array(type.shape or (len(elements),), [frame.moved(element) for element in elements])


def _read_element(frame: Frame, op: Op) -> Datum:
    array, *indices = frame.all_used(op.operands)
    return frame.store.moved(array.items[array.part(indices).start])


def _write_element(frame: Frame, op: Op) -> None:
    array, *indices = frame.all_used(op.operands[:-1])
    array.items[array.part(indices).start] = frame.moved(op.operands[-1])


def _extract(frame: Frame, op: Op) -> Array:
    array, *indices = frame.all_used(op.operands)
    return Array(array.shape[len(indices) :], frame.store.all_moved(array.items[array.part(indices)]))


def _insert(frame: Frame, op: Op) -> None:
    array, *indices, subarray = frame.all_used(op.operands)
    if subarray.shape != (room := array.shape[len(indices) :]):
        raise StopError(f"an array of shape {list(subarray.shape)} does not fit one of shape {list(room)}")
    array.items[array.part(indices)] = frame.store.all_moved(subarray.items)


def _length(frame: Frame, op: Op) -> Datum:
    array, dimension = frame.all_used(op.operands)
    if dimension >= len(array.shape):
        raise StopError(f"the array has no dimension {as_signed(dimension)}")
    return array.shape[dimension]


def _new_pod(frame: Frame, op: Op) -> Datum:
    pod = _unwritten(frame, op)
    pod.update(zip(op.attributes["initializedRecords"], map(frame.moved, op.operands), strict=False))
    return pod


def _read_record(frame: Frame, op: Op) -> Datum:
    return frame.store.moved(frame.used(op.operands[0])[op.attributes["record_name"]])


def _write_record(frame: Frame, op: Op) -> None:
    frame.used(op.operands[0])[op.attributes["record_name"]] = frame.moved(op.operands[1])


def _new_struct(frame: Frame, op: Op) -> Struct:
    struct = frame.scope.symbol.parent
    assert struct
    return Struct(frame.scope.inside(struct, frame.scope.arguments), {}, op)


def _read_member(frame: Frame, op: Op) -> Datum:
    offset = op.attributes.get("tableOffset", 0)
    if getattr(offset, "value", offset) != 0:
        raise StopError("a run has one row, so it cannot read a column at a `tableOffset`")
    return frame.store.moved(frame.store.member(frame.used(op.operands[0]), op.attributes["member_name"]))


def _write_member(frame: Frame, op: Op) -> None:
    frame.used(op.operands[0]).members[op.attributes["member_name"]] = frame.moved(op.operands[1])


def _read_global(frame: Frame, op: Op) -> Datum:
    definition = frame.scope.resolve(op.attributes["name_ref"])
    return frame.store.copy(frame.store.global_value(definition, frame.scope))


def _write_global(frame: Frame, op: Op) -> None:
    definition = frame.scope.resolve(op.attributes["name_ref"])
    frame.store.globals[definition] = frame.store.copy(frame.values[op.operands[0]])


def _load(frame: Frame, op: Op) -> Datum:
    address, ram = frame.used(op.operands[0]), frame.store.ram
    if address not in ram:
        ram[address] = _unwritten(frame, op)
    return ram[address]


def _store(frame: Frame, op: Op) -> None:
    frame.store.ram[frame.used(op.operands[0])] = frame.values[op.operands[1]]


def _parameter(frame: Frame, op: Op) -> Datum:
    return literal(frame.scope.number(op.attributes["const_name"]), op.results[0].type, frame.scope)


def _nothing(frame: Frame, op: Op) -> None:
    """Constraints and claims say something about a witness, and take no part in computing it."""


_CONSTANTS = ("felt.const", "arith.constant", "string.new")
_OPERATIONS: dict[str, Operation] = {
    "arith.select": lambda frame, op: frame.values[op.operands[1 if frame.used(op.operands[0]) else 2]],
    "llzk.nondet": _unwritten,
    "bool.assert": _assert,
    "cf.assert": _assert,
    "array.new": _new_array,
    "array.read": _read_element,
    "array.write": _write_element,
    "array.extract": _extract,
    "array.insert": _insert,
    "array.len": _length,
    "pod.new": _new_pod,
    "pod.read": _read_record,
    "pod.write": _write_record,
    "struct.new": _new_struct,
    "struct.readm": _read_member,
    "struct.writem": _write_member,
    "global.read": _read_global,
    "global.write": _write_global,
    "ram.load": _load,
    "ram.store": _store,
    "poly.read_const": _parameter,
    "poly.applymap": lambda frame, op: apply_map(op.attributes["map"], frame.all_used(op.operands)),
    "poly.unifiable_cast": lambda frame, op: frame.values[op.operands[0]],
    "constrain.eq": _nothing,
    "constrain.in": _nothing,
    "verif.assert": _nothing,
    "verif.prove": _nothing,
    "verif.det.assume": _nothing,
}

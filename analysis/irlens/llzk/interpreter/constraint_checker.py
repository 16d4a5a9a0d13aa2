"""The constraint checker: an interpreter that stops at the first constraint that a witness fails."""

from collections.abc import Iterable, Iterator
from math import prod

from irlens.flow.budget import Budget
from irlens.ir.core import Op
from irlens.llzk.interpreter.control_flow import Interpreter
from irlens.llzk.interpreter.operations import Frame, Operation
from irlens.llzk.interpreter.options import Options
from irlens.llzk.interpreter.scope import Scope
from irlens.llzk.interpreter.values import Array, Datum, Opaque, StopError, Struct, leaves, path_name
from irlens.llzk.types import is_aggregate
from irlens.workspace.document import Document

_MAX_VALUES_SHOWN = 8


class ConstraintChecker(Interpreter):
    def __init__(
        self, document: Document, options: Options, budget: Budget, nondet_values: Iterable[int] = ()
    ) -> None:
        """The first scalar `llzk.nondet` ops that run give the `nondet_values`."""
        super().__init__(document, options, budget)
        self._nondet_values = iter(nondet_values)
        self._is_checking = True
        self._created: list[Struct] = []
        self._replacements: Iterator[Struct | None] = iter(())
        self._given: set[Struct] = set()

    def check(self, function: Scope, witness: Struct, inputs: list[Datum]) -> None:
        """Runs a `@constrain` or a `@product` on the witness, and raises `RunError` if that fails."""
        if function.symbol.name == "constrain":
            self.execute(function, [witness, *inputs])
            return
        # A product makes its own structs. A first run shows which of them ends up where in the witness.
        self._is_checking = False
        computed = self.execute(function, [self.store.copy(value) for value in inputs])[0]
        given = dict(_struct_pairs(computed, witness))
        self._replacements, self._given = iter([given.get(s) for s in self._created]), set(given.values())
        self._is_checking = True
        self.execute(function, inputs)

    def operation_for(self, op: Op) -> Operation:
        usual = super().operation_for(op)
        match op.name:
            case "constrain.eq":
                return lambda frame, op: _check_equality(frame, op) if self._is_checking else None
            case "constrain.in":
                return lambda frame, op: _check_containment(frame, op) if self._is_checking else None
            case "llzk.nondet" if not is_aggregate(op.results[0].type):
                return lambda frame, op: self._nondet(usual(frame, op))
            case "struct.new":
                return lambda frame, op: self._new_struct(usual(frame, op))
            case "struct.writem":
                return lambda frame, op: frame.values[op.operands[0]] in self._given or usual(frame, op)
        return usual

    def _nondet(self, usual: Datum) -> Datum:
        return (
            next(self._nondet_values, usual) if self._is_checking and not isinstance(usual, Struct) else usual
        )

    def _new_struct(self, struct: Struct) -> Struct:
        self._created.append(struct)
        return next(self._replacements, None) or struct


def _struct_pairs(computed: Struct, given: Struct) -> Iterator[tuple[Struct, Struct]]:
    pending = [(computed, given)]
    for ours, theirs in pending:
        yield ours, theirs
        inner = dict(leaves(theirs.members))
        pending += [(s, inner[at]) for at, s in leaves(ours.members) if isinstance(s, Struct) and at in inner]


def _numbers(frame: Frame, op: Op, position: int) -> list[int]:
    """The leaves of an operand, all of which a constraint uses."""
    operand, numbers = op.operands[position], []
    for path, leaf in leaves(frame.used(operand)):
        if leaf is None or isinstance(leaf, Opaque):
            raise StopError(f"{path_name((operand.name, *path))} is used, but was never written", leaf)
        numbers.append(leaf)
    frame.store.spend_on(numbers)
    return numbers


def _check_equality(frame: Frame, op: Op) -> None:
    left, right = frame.all_used(op.operands)
    if isinstance(left, int) and left == right:
        return
    ours, theirs = _numbers(frame, op, 0), _numbers(frame, op, 1)
    if len(ours) != len(theirs):
        raise StopError(f"constraint fails: one side has {len(ours)} leaves, and the other {len(theirs)}")
    for (path, _), one, other in zip(leaves(left), ours, theirs, strict=True):
        if one != other:
            first, second = (path_name((operand.name, *path)) for operand in op.operands)
            raise StopError(f"constraint fails: {first} is {one}, but {second} is {other}")


def _check_containment(frame: Frame, op: Op) -> None:
    row = _numbers(frame, op, 1)
    if row not in table_rows(frame.used(op.operands[0]), frame.used(op.operands[1]), _numbers(frame, op, 0)):
        table, element = (operand.name for operand in op.operands)
        value, choices = _listed(row), _listed(_numbers(frame, op, 0))
        raise StopError(f"constraint fails: {element} is {value}, which is not in {table}, {choices}")


def table_rows(table: Array, element: Datum, table_leaves: list[Datum]) -> list[list[Datum]]:
    """What `constrain.in` lets `element` be: the table's leaves, cut into its elements or subarrays."""
    count = prod(table.shape[: len(table.shape) - (len(element.shape) if isinstance(element, Array) else 0)])
    width = len(table_leaves) // max(count, 1)
    return [table_leaves[row * width : (row + 1) * width] for row in range(count)]


def _listed(numbers: list[int]) -> str:
    shown = [*map(str, numbers[:_MAX_VALUES_SHOWN]), *["…"] * (len(numbers) > _MAX_VALUES_SHOWN)]
    return shown[0] if len(numbers) == 1 else f"[{', '.join(shown)}]"

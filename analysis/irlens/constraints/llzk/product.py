"""Symbolic execution of a `@product`, which computes the members that it constrains."""

from typing import Any

from irlens.constraints.llzk.signals import Unmodelled
from irlens.constraints.llzk.symbolic_interpreter import SymbolicInterpreter
from irlens.constraints.system import ConstraintSystem, Gap, SignalPath
from irlens.ir.core import Op, Value
from irlens.llzk.interpreter.control_flow import Task
from irlens.llzk.interpreter.operations import Frame, Operation
from irlens.llzk.interpreter.scope import Scope
from irlens.llzk.interpreter.values import Datum, StopError, leaves
from irlens.llzk.types import StructType


class _Unplaced(Unmodelled):
    """The subcomponent that was made `number`th, before it is known which member it becomes."""

    def __init__(self, call: Op, number: int) -> None:
        super().__init__(Gap("a subcomponent is not stored in a member", call))
        self.number = number


class ProductInterpreter(SymbolicInterpreter):
    """A member that is read is a signal, whatever was written to it.

    Subcomponents are made before they are stored. So a first run finds their places, for a second.
    """

    _places: dict[int, SignalPath]
    _made = 0

    @classmethod
    def system_of(cls, function: Scope, *arguments: Any) -> ConstraintSystem:
        places: dict[int, SignalPath] = {}
        while True:
            interpreter, known = cls(*arguments), len(places)
            interpreter._places = places
            system = interpreter.build(function)
            if len(places) == known:
                return system

    def operation_for(self, op: Op) -> Operation:
        if op.name == "struct.new":
            return lambda frame, op: self.own
        return self._write_member if op.name == "struct.writem" else super().operation_for(op)

    def _write_member(self, frame: Frame, op: Op) -> None:
        stored = op.operands[1]
        for path, leaf in leaves(frame.values[stored], (op.attributes["member_name"],)):
            if isinstance(leaf, _Unplaced):
                self._places.setdefault(leaf.number, path)
        is_computed = isinstance(stored.owner, Op) and (
            stored.owner.operands or stored.owner.name == "llzk.nondet"
        )
        if (
            is_computed
            and not isinstance(stored.type, StructType)
            and stored in op.block.function.analysis(_constrained)
        ):
            reason = (
                f"{stored.name} is both stored and constrained, so it may or may not stand for the member"
            )
            self.system.gaps.append(Gap(reason, op))

    def _invoke(self, call: Op, callee: Scope, arguments: list[Datum]) -> Task:
        if callee.symbol.name not in ("compute", "product") or not callee.symbol.enclosing("struct.def"):
            return (yield super()._invoke(call, callee, arguments))
        self._made += 1
        if self._made not in self._places:
            unplaced = _Unplaced(call, self._made)
            self.system.gaps.append(unplaced.gap)
            return [unplaced]
        struct = self._signals.part(self.own, self._places[self._made])
        if callee.symbol.name == "product" and not self._add_call(call, callee, [struct, *arguments]):
            raise StopError("a subcomponent's @product is not modelled")
        return [struct]


def _constrained(function: Op) -> set[Value]:
    """The values from which constraints are computed."""
    ends = (op for op in function.walk() if op.name.startswith("constrain.") or op.name == "function.call")
    pending = [
        operand
        for op in ends
        if op.name != "function.call" or op.attributes["callee"].path[-1] != "compute"
        for operand in op.operands
    ]
    found = set(pending)
    for value in pending:
        if isinstance(value.owner, Op):
            pending += set(value.owner.operands) - found
            found.update(value.owner.operands)
    return found

"""Constant folding: the values that are computed from constants alone, without any merge."""

from irlens.flow.arithmetic import evaluate
from irlens.ir.core import Op, Value
from irlens.ir.semantics import Semantics

_MAX_DEPTH = 50


class ConstantFolder:
    def __init__(self, semantics: Semantics) -> None:
        self._semantics = semantics
        self._known: dict[Value, int | None] = {}

    def of(self, value: Value, depth: int = 0) -> int | None:
        if value not in self._known:
            number = self._semantics.constant(value)
            self._known[value] = self._fold(value, depth) if number is None else number
        return self._known[value]

    def _fold(self, value: Value, depth: int) -> int | None:
        op = value.owner
        computation = self._semantics.computation(op) if isinstance(op, Op) and depth < _MAX_DEPTH else None
        if computation is None or not computation.operands:
            return None
        operands = [self.of(operand, depth + 1) for operand in computation.operands]
        numbers = [number for number in operands if number is not None]
        source, result = (
            self._semantics.domain(computation.operands[-1].type),
            self._semantics.domain(value.type),
        )
        if source is None or result is None or len(numbers) < len(operands):
            return None
        return evaluate(computation.operator, numbers, source, result)

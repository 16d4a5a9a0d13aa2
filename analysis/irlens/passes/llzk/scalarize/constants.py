"""The values that are computed from constants alone."""

from irlens.flow.arithmetic import evaluate
from irlens.ir.core import Op, Value
from irlens.llzk.semantics import SEMANTICS

_DEEPEST = 50


class Constants:
    def __init__(self) -> None:
        self._known: dict[Value, int | None] = {}

    def of(self, value: Value, depth: int = 0) -> int | None:
        if value not in self._known:
            number = SEMANTICS.constant(value)
            self._known[value] = self._fold(value, depth) if number is None else number
        return self._known[value]

    def _fold(self, value: Value, depth: int) -> int | None:
        op = value.owner
        computation = SEMANTICS.computation(op) if isinstance(op, Op) and depth < _DEEPEST else None
        if computation is None or not computation.operands:
            return None
        operands = [self.of(operand, depth + 1) for operand in computation.operands]
        numbers = [number for number in operands if number is not None]
        source, result = SEMANTICS.domain(computation.operands[-1].type), SEMANTICS.domain(value.type)
        if source is None or result is None or len(numbers) < len(operands):
            return None
        return evaluate(computation.operator, numbers, source, result)

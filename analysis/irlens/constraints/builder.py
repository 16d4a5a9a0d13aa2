"""The builder of a constraint system: arithmetic that names what grows too large or is no polynomial."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce

from irlens.adt.named_tuple import NamedTuple
from irlens.constraints.polynomials import (
    Polynomial,
    Ring,
    as_variable,
    degree,
    is_constant,
    variable,
    variables,
)
from irlens.constraints.system import Application, Bound, Constraint, ConstraintSystem, Dependency, SignalKind
from irlens.flow.budget import Budget
from irlens.ir.core import Op

_MAX_PRODUCT_TERMS = 64
_MAX_DEGREE = 8


class Definition(NamedTuple):
    """What is known of an auxiliary signal. It enters the system once a constraint depends on the signal."""

    equations: list[Constraint]
    bounds: list[Bound]
    application: Application | None = None


class SystemBuilder:
    def __init__(self, ring: Ring, budget: Budget) -> None:
        self.system, self._ring, self._budget = ConstraintSystem(ring), ring, budget
        self.unused: dict[int, Definition] = {}
        self._named: dict[Hashable, int] = {}

    def add(self, left: Polynomial, right: Polynomial, factor: int = 1) -> Polynomial:
        self._budget.spend(len(left) // 64 + len(right))
        return self._ring.add(left, right, factor)

    def multiply(self, left: Polynomial, right: Polynomial, op: Op) -> Polynomial:
        if not is_constant(left) and not is_constant(right):
            while len(left) * len(right) > _MAX_PRODUCT_TERMS or degree(left) + degree(right) > _MAX_DEGREE:
                left, right = sorted((left, right), key=lambda factor: len(factor) * degree(factor))
                right = variable(self.name(right, op))
        self._budget.spend(len(left) * len(right))
        return self._ring.multiply(left, right)

    def power(self, base: Polynomial, exponent: int, op: Op) -> Polynomial:
        result = self._ring.constant(1)
        for bit in f"{exponent:b}":
            result = self.multiply(result, result, op)
            result = self.multiply(result, base, op) if bit == "1" else result
        return result

    def name(self, polynomial: Polynomial, op: Op) -> int:
        """A signal that equals the polynomial."""
        if (signal := as_variable(polynomial)) is not None:
            return signal
        if (key := frozenset(polynomial.items())) not in self._named:
            signal = self._named[key] = self.system.signal(SignalKind.AUXILIARY)
            equation = Constraint(self.add(variable(signal), polynomial, -1), op, is_auxiliary=True)
            self.unused[signal] = Definition([equation], [])
        return self._named[key]

    def apply(
        self, function: Callable[[list[int]], int], operands: Sequence[Polynomial], op: Op
    ) -> tuple[Application, Definition]:
        """A new signal for the result of a function. The caller may add to its definition."""
        signals = [self.name(operand, op) for operand in operands]
        application = Application(self.system.signal(SignalKind.AUXILIARY), signals, function, op)
        definition = self.unused[application.result] = Definition([], [], application)
        return application, definition

    def require_zero(self, polynomial: Polynomial, op: Op) -> None:
        if polynomial:
            self.use(variables(polynomial))
            self.system.constraints.append(Constraint(polynomial, op))

    def use(self, signals: Iterable[int]) -> None:
        pending = sorted(self.unused.keys() & signals) if self.unused else []
        while pending:
            if definition := self.unused.pop(pending.pop(), None):
                self.system.constraints += definition.equations
                self.system.bounds += definition.bounds
                pending += (v for equation in definition.equations for v in variables(equation.polynomial))
                if definition.application:
                    self.system.applications.append(definition.application)
                    pending += definition.application.operands

    def require_row(
        self, row: Sequence[Polynomial], table: Sequence[Sequence[Polynomial]], guard: Polynomial, op: Op
    ) -> None:
        """A lookup: where the guard is not zero, the row is one of the table's."""
        width, cells = len(row), [cell for other in table for cell in other]
        self._budget.spend(len(cells))
        if width == 1 and len(table) <= _MAX_DEGREE:
            differences = (self.add(row[0], cell, -1) for cell in cells)
            self.require_zero(reduce(lambda a, b: self.multiply(a, b, op), differences, guard), op)
            return
        if all(map(is_constant, cells)):
            rows = {tuple(cell.get((), 0) for cell in other) for other in table}
            is_absent, _ = self.apply(lambda values: int(tuple(values) not in rows), row, op)
            if rows and is_constant(guard) and guard:
                self._describe_columns(is_absent.operands, rows, op)
        else:
            starts = [width * (1 + position) for position in range(len(table))]
            is_absent, _ = self.apply(
                lambda values: int(all(values[:width] != values[k : k + width] for k in starts)),
                [*row, *cells],
                op,
            )
        self.require_zero(self.multiply(variable(is_absent.result), guard, op), op)

    def _describe_columns(self, columns: Sequence[int], rows: set[tuple[int, ...]], op: Op) -> None:
        """A fixed table bounds each column, and often its first columns determine the rest."""
        for signal, values in zip(columns, zip(*rows, strict=True), strict=True):
            self.system.bounds.append(Bound(signal, min(values), max(values)))
        for count in range(len(columns)):
            if len({row[:count] for row in rows}) == len(rows):
                self.system.dependencies.append(Dependency(columns[:count], columns[count:], op))
                return

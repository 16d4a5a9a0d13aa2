"""What the expander needs of a language: single ops."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from irlens.flow.loops import Loop
from irlens.ir.core import Function, Type, Value
from irlens.ir.semantics import Domain, Operator
from irlens.passes.rewriter import Point, Rewriter
from irlens.scev import Unknown


class ExpansionError(Exception):
    """The expression cannot be written at that place, for the reason in the message."""


class Emitter(ABC):
    """No op that is emitted has a wrap flag. Each `name` is a hint for the result."""

    def __init__(self, rewriter: Rewriter, function: Function) -> None:
        self.rewriter = rewriter
        self.function = function

    @abstractmethod
    def constant(self, point: Point, number: int, domain: Domain) -> Value:
        """`number` may be negative."""

    @abstractmethod
    def arithmetic(self, point: Point, operator: Operator, operands: Sequence[Value], name: str) -> Value:
        """From two operands. A sum may start at a pointer."""

    @abstractmethod
    def convert(self, point: Point, operator: Operator, value: Value, domain: Domain, name: str) -> Value: ...

    def prefer(self, type: Type) -> None:  # noqa: B027
        """Where several types have one domain, use this one."""

    def adapt(self, point: Point, value: Value, type: Type | None) -> Value:
        """The value as `type`, which has the same domain, or else as the preferred type."""
        return value

    def frozen(self, point: Point, value: Value) -> Value:
        """The same value, or any fixed one if it is poison."""
        return value

    def parameter(self, point: Point, unknown: Unknown) -> Value:
        raise ExpansionError(f"{unknown.name} cannot be read here")

    def counter(self, loop: Loop, domain: Domain) -> Value:
        """Gives the loop a new variable that counts its iterations from 0."""
        raise ExpansionError("the loop has no counter to compute it from")

"""The builder interface: single ops at an insertion point. Each language's folder has a `builder` module."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from importlib import import_module

from irlens.flow.loops import Loop
from irlens.ir.core import Type, Value
from irlens.ir.semantics import Domain, Operator
from irlens.passes.rewriter import Point, Rewriter


class ExpansionError(Exception):
    """The expression cannot be written at that place, for the reason in the message."""


class Builder(ABC):
    """No op that is emitted has a wrap flag. Each `name` is a hint for the result."""

    def __init__(self, rewriter: Rewriter, point: Point) -> None:
        self.rewriter = rewriter
        self.point = point

    def emit(self, text: str, name: str, *operands: Value) -> Value:
        """An op with one result, from the text behind its `=`."""
        return self.rewriter.insert(self.point, f"%? = {text}", name, *operands).results[0]

    @abstractmethod
    def constant(self, number: int, domain: Domain) -> Value:
        """`number` may be negative."""

    @abstractmethod
    def arithmetic(self, operator: Operator, operands: Sequence[Value], name: str) -> Value:
        """From two operands. A sum may start at a pointer."""

    @abstractmethod
    def convert(self, operator: Operator, value: Value, domain: Domain, name: str) -> Value: ...

    def prefer(self, type: Type) -> None:  # noqa: B027
        """Where several types have one domain, use this one."""

    def adapt(self, value: Value, type: Type | None) -> Value:
        """The value as `type`, which has the same domain, or else as the preferred type."""
        return value

    def frozen(self, value: Value) -> Value:
        """The same value, or any fixed one if it is poison."""
        return value

    def parameter(self, symbol: str, type: Type) -> Value:
        raise ExpansionError(f"{symbol} cannot be read here")

    def counter(self, loop: Loop, domain: Domain) -> Value:
        """Gives the loop a new variable that counts its iterations from 0."""
        raise ExpansionError("the loop has no counter to compute it from")


def builder_for(language: str, rewriter: Rewriter, point: Point) -> Builder:
    builder: Builder = import_module(f"irlens.passes.{language}.builder").BUILDER(rewriter, point)
    return builder

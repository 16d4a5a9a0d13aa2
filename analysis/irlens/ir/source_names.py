"""Source-level names: what the program that the IR was made from calls a value or a piece of memory."""

from abc import ABC, abstractmethod

from irlens.ir.core import Function, Op, Value
from irlens.ir.memory import Load, Place
from irlens.ir.semantics import Computation, Domain, DomainKind, Operator

_MAX_DEPTH = 8
_MAX_LENGTH = 80
_INFIX = {
    Operator[name]: sign
    for sign, names in {
        "+": "ADD",
        "-": "SUB",
        "*": "MUL",
        "/": "SDIV UDIV FIELD_DIV",
        "%": "SREM UREM",
        "**": "FIELD_POW",
        "<<": "SHL",
        ">>": "LSHR ASHR",
        "&": "AND",
        "|": "OR",
        "^": "XOR",
        "==": "EQ",
        "!=": "NE",
        "<": "SLT ULT",
        "<=": "SLE ULE",
        ">": "SGT UGT",
        ">=": "SGE UGE",
    }.items()
    for name in names.split()
}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_OPPOSITES = dict(zip(_COMPARISONS, ("!=", "==", ">=", ">", "<=", "<"), strict=True))
_CONVERSIONS = (Operator.COPY, Operator.ZEXT, Operator.SEXT, Operator.TRUNC, Operator.FROM_FIELD)
_UNSIGNED = (Operator.ULT, Operator.ULE, Operator.UGT, Operator.UGE, Operator.UDIV, Operator.UREM)

Text = tuple[str, str]
"""An expression and its outermost infix operator, if it has one."""


class SourceNames(ABC):
    """Ask through `Module.source_names`. An answer is None where the IR does not tell.

    Expressions are written as in C, without their conversions. They are for people, and not exact.
    """

    def __init__(self, function: Function) -> None:
        self.function = function

    @abstractmethod
    def variable(self, value: Value) -> str | None:
        """The variable, argument or member whose value this is."""

    @abstractmethod
    def _memory(self, place: Place, offset: int, size: int | None, depth: int) -> str | None: ...

    def _other(self, op: Op, depth: int) -> str | None:
        """The result of an op that is neither arithmetic nor a load."""
        return None

    def memory(self, place: Place, size: int | None = None, offset: int = 0) -> str | None:
        """As `opts.timeout`, `a[i]` or `node->next`: what holds `size` cells, `offset` cells past a place.

        Without a size, it is the whole variable, or all that a pointer points to.
        """
        return _short(self._memory(place, offset, size, _MAX_DEPTH))

    def expression(self, value: Value) -> str | None:
        """As `k`, `table[i]` or `(k & 1) != 0`."""
        return _short(self.operand(value, _MAX_DEPTH))

    def describe(self, value: Value) -> str | None:
        """For a hover: `expression`, unless that is a number."""
        if self.function.semantics.constant(value) is not None:
            return self.variable(value)
        return self.expression(value)

    def condition(self, value: Value, is_true: bool = True) -> str | None:
        """That a Boolean is true, or that it is false: `k > 3`, or `k <= 3`."""
        found = self._text(value, _MAX_DEPTH, not is_true)
        return _short(found and found[0])

    def operand(self, value: Value, depth: int, beside: str = "") -> str | None:
        """In brackets, if it needs those `beside` an operator."""
        found = self._text(value, depth, False)
        if found is None or not (found[1] and beside):
            return found and found[0]
        is_arithmetic = found[1] in ("+", "-", "*", "/", "%") and beside in _COMPARISONS
        is_product = found[1] == "*" and beside in ("+", "-")
        is_test = beside in ("&&", "||") and found[1] in (*_COMPARISONS, beside)
        return found[0] if is_arithmetic or is_product or is_test else f"({found[0]})"

    def _text(self, value: Value, depth: int, is_negated: bool) -> Text | None:
        semantics, op = self.function.semantics, value.owner
        name, domain = self.variable(value), semantics.domain(value.type)
        if name is None and domain and (number := semantics.constant(value)) is not None:
            name = _number(number, domain)
        if name is None and isinstance(op, Op) and depth and value not in self.function.flow.merges:
            if computation := semantics.computation(op):
                return self._computed(computation, domain, depth - 1, is_negated)
            load = next((effect for effect in semantics.effects(op) if isinstance(effect, Load)), None)
            size = load.size if load and isinstance(load.size, int) else None
            name = self._memory(load.place, 0, size, depth - 1) if load else self._other(op, depth - 1)
        return None if name is None else ("!" * is_negated + name, "")

    def _computed(
        self, found: Computation, domain: Domain | None, depth: int, is_negated: bool
    ) -> Text | None:
        operator, operands, semantics = found.operator, found.operands, self.function.semantics
        is_boolean = domain is not None and domain.bits == 1
        is_flipped = operator is Operator.NOT or (
            operator is Operator.XOR and semantics.constant(operands[1]) == 1
        )
        if operator in _CONVERSIONS or (is_boolean and is_flipped):
            return self._text(operands[0], depth + (operator in _CONVERSIONS), is_negated != is_flipped)
        if operator is Operator.PARAMETER:
            return "!" * is_negated + found.symbol.removeprefix("@"), ""
        if operator not in _INFIX:
            return None
        sign = _INFIX[operator] * (2 if is_boolean and operator in (Operator.AND, Operator.OR) else 1)
        left, right = (self.operand(operand, depth, sign) for operand in operands)
        if operator in _UNSIGNED and (number := semantics.constant(operands[1])) is not None:
            right = str(number)
        if left is None or right is None:
            return None
        if operator is Operator.ADD and right.startswith("-"):
            sign, right = "-", right[1:]
        if is_negated and sign not in _OPPOSITES:
            return f"!({left} {sign} {right})", ""
        sign = _OPPOSITES[sign] if is_negated else sign
        return f"{left} {sign} {right}", sign


def _number(number: int, domain: Domain) -> str:
    if domain.kind is DomainKind.POINTER:
        return "NULL"
    is_negative = domain.modulus and domain.bits > 1 and 2 * number >= domain.modulus
    return str(number - (domain.modulus or 0) if is_negative else number)


def _short(text: str | None) -> str | None:
    return text if text and len(text) <= _MAX_LENGTH else None

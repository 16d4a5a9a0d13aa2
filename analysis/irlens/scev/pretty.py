"""Expressions and loop counts as ordinary arithmetic, for people. `notation` has the exact form."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import IntEnum
from fractions import Fraction
from math import prod

from irlens.flow.arithmetic import signed
from irlens.flow.loops import Loop
from irlens.scev.analysis import scalar_evolution
from irlens.scev.comparisons import Comparison
from irlens.scev.counts import BackedgeCount
from irlens.scev.division import divide_up
from irlens.scev.expressions import (
    Add,
    Cast,
    Const,
    Expr,
    MinMax,
    Mul,
    Reciprocal,
    Recurrence,
    TooLargeError,
    Truncate,
    UDiv,
    Unknown,
    Wrap,
    ZeroExtend,
)
from irlens.scev.intervals import Interval, Range, extent
from irlens.scev.notation import CAST_WORDS
from irlens.scev.ranges import as_remainder, is_non_negative, known_value, wrap_flags
from irlens.scev.sums import add, negate, shifted, split_scale

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SIGNS = {"EQ": "=", "NE": "≠", "LT": "<", "LE": "≤", "GT": ">", "GE": "≥"}
_COMMON_DENOMINATOR = 5040
"""A field constant is shown as a fraction if this multiple of it is small."""


class _Binding(IntEnum):
    SUM = 0
    QUOTIENT = 1
    PRODUCT = 2
    ATOM = 3


def iteration_names(loops: Iterable[Loop]) -> dict[Loop, str]:
    """`k` for a loop on its own, and in a nest k₁, k₂, … by depth. A second of one depth gets a prime."""
    names: dict[Loop, str] = {}
    for loop in sorted(loops, key=lambda loop: (loop.depth, loop.header.index)):
        name = f"k{loop.depth}".translate(_SUBSCRIPTS) if loop.parent or loop.children else "k"
        names[loop] = name + "'" * sum(other.rstrip("'") == name for other in names.values())
    return names


def plain(expr: Expr, iterations: Mapping[Loop, str] | None = None) -> str:
    """Such as `%A + 8·k`. `/` rounds down. A conversion is left out where it keeps the number."""
    return _Writer(iterations or iteration_names(expr.loops)).write(expr)[0]


def plain_comparison(comparison: Comparison, iterations: Mapping[Loop, str] | None = None) -> str:
    def side(expr: Expr) -> str:
        if isinstance(expr, Const) and not (comparison.is_signed or comparison.is_equality):
            return f"p - {-expr.signed}" if expr.in_field and expr.signed < 0 else plain_number(expr.value)
        return plain(expr, iterations)

    return f"{side(comparison.left)} {_SIGNS[comparison.operator.name[-2:]]} {side(comparison.right)}"


def plain_range(expr: Expr, found: Range) -> str | None:
    """Such as `0 to 99`. None if it says nothing."""
    readings = [False] if expr.in_field or expr.is_pointer else [True, False]
    if expr.in_field and found.signed.low < 0 and found.signed != extent(expr.domain, True):
        readings = [True, False]
    is_signed = min(readings, key=lambda reading: found.read(reading).high - found.read(reading).low)
    (low, high), ends = found.read(is_signed), extent(expr.domain, is_signed)
    if expr.is_pointer or Interval(low, high) == ends or (expr.in_field and 2 * high > ends.high):
        return None
    suffix = " as unsigned" if not (is_signed or expr.in_field or found.signed.low >= 0) else ""
    return plain_number(low) if low == high else f"{plain_number(low)} to {plain_number(high)}{suffix}"


def is_top_tested(loop: Loop) -> bool:
    """Whether the loop's last iteration only makes the test, so that its body runs once per backedge."""
    exiting = {source for source, _ in loop.exits}
    return bool(loop.header.loop_op) or (exiting == {loop.header} and loop.header not in loop.latches)


def plain_runs(backedges: Expr | int, loop: Loop, iterations: Mapping[Loop, str] | None = None) -> str:
    """How often the body runs, given a backedge count."""
    extra = 0 if is_top_tested(loop) else 1
    if isinstance(backedges, Expr):
        backedges = loop.header.block.function.analysis(scalar_evolution).under_guards(backedges, loop)
    number = backedges if isinstance(backedges, int) else known_value(backedges)
    if number is not None:
        return plain_number(number + extra)
    assert isinstance(backedges, Expr)
    with suppress(TooLargeError):
        return plain(shifted(backedges, extra), iterations)
    return f"{plain(backedges, iterations)} + {extra}"


def trip_count(count: BackedgeCount, loop: Loop) -> str | None:
    """A short text such as `100`, `max(0, %n)` or `at most 8`."""
    if count.exact:
        return plain_runs(count.exact, loop)
    bound = count.bound or count.most
    return None if bound is None else f"at most {plain_runs(bound, loop)}"


def plain_number(number: int) -> str:
    """Long numbers near a power of two are written as such."""
    power = (abs(number) + abs(number) // 2).bit_length() - 1
    rest = abs(number) - (1 << max(power, 0))
    if power < 31 or abs(rest) > 1024:
        return str(number)
    rest = rest if number > 0 else -rest
    return f"{'-' * (number < 0)}2^{power}" + (f" {'+' if rest > 0 else '-'} {abs(rest)}" if rest else "")


def _fraction(constant: Const) -> Fraction:
    modulus = constant.domain.modulus
    if constant.in_field and modulus and constant.signed**2 > modulus:
        numerator = signed(constant.value * _COMMON_DENOMINATOR % modulus, constant.domain)
        if numerator**2 < modulus:
            return Fraction(numerator, _COMMON_DENOMINATOR)
    return Fraction(constant.signed)


class _Writer:
    def __init__(self, iterations: Mapping[Loop, str]) -> None:
        self._iterations = iterations

    def write(self, expr: Expr) -> tuple[str, _Binding]:
        match expr:
            case Unknown():
                return expr.name, _Binding.ATOM
            case Cast():
                return self._cast(expr)
            case UDiv():
                dividend, divisor = expr.operands
                return (
                    f"{self._at(dividend, _Binding.PRODUCT)} / {self._at(divisor, _Binding.ATOM)}",
                    _Binding.QUOTIENT,
                )
            case MinMax():
                is_plain = expr.is_signed or expr.in_field or all(map(is_non_negative, expr.operands))
                return self._call("u" * (not is_plain) + ("max" if expr.is_max else "min"), expr.operands)
        if parts := as_remainder(expr):
            return (
                f"{self._at(parts[0], _Binding.ATOM)} mod {self._at(parts[1], _Binding.ATOM)}",
                _Binding.QUOTIENT,
            )
        with suppress(TooLargeError):
            if shorter := self._rounded_up(expr) or self._clamped(expr):
                return shorter
        return self._sum(self._terms(expr))

    def _at(self, expr: Expr, binding: _Binding) -> str:
        text, own = self.write(expr)
        return text if own >= binding else f"({text})"

    def _call(self, name: str, operands: Iterable[Expr]) -> tuple[str, _Binding]:
        return f"{name}({', '.join(self.write(operand)[0] for operand in operands)})", _Binding.ATOM

    def _cast(self, expr: Cast) -> tuple[str, _Binding]:
        operand = expr.operand
        if isinstance(expr, ZeroExtend) and isinstance(operand, Truncate | Recurrence):
            whole = self._at(operand.operand if isinstance(operand, Truncate) else operand, _Binding.ATOM)
            return f"{whole} mod {plain_number(1 << operand.domain.bits)}", _Binding.QUOTIENT
        is_exact = Wrap.NSW in wrap_flags(operand) and is_non_negative(operand)
        if not isinstance(expr, Truncate) and (is_exact or isinstance(operand, Unknown | MinMax | Cast)):
            return self.write(operand)
        return self._call("felt" if expr.in_field else CAST_WORDS[type(expr)], [operand])

    def _rounded_up(self, expr: Expr) -> tuple[str, _Binding] | None:
        if isinstance(expr, Add) and len(expr.operands) == 2:
            quotient, first = expr.operands
            if isinstance(quotient, UDiv) and isinstance(first, MinMax):
                dividend, divisor = first.operands[-1], quotient.operands[1]
                if divide_up(dividend, divisor) is expr:
                    return (
                        f"⌈{self._at(dividend, _Binding.PRODUCT)} / {self._at(divisor, _Binding.ATOM)}⌉",
                        _Binding.ATOM,
                    )
        return None

    def _clamped(self, expr: Expr) -> tuple[str, _Binding] | None:
        """`max(%a, %b) - %a` reads better as `max(0, %b - %a)`."""
        for term in expr.operands if isinstance(expr, Add) else ():
            scale, factors = split_scale(term)
            if abs(scale) == 1 and len(factors) == 1 and isinstance(inner := factors[0], MinMax):
                rest = [other for other in expr.operands if other is not term]
                moved = [add(operand if scale > 0 else negate(operand), *rest) for operand in inner.operands]
                if any(known_value(operand) in (0, 1) for operand in moved):
                    moved.sort(key=lambda operand: not isinstance(operand, Const))
                    return self._call("max" if inner.is_max == (scale > 0) else "min", moved)
        return None

    def _terms(self, expr: Expr) -> list[tuple[Fraction, list[str]]]:
        """Each with its coefficient and its other factors."""
        match expr:
            case Const():
                return [(_fraction(expr), [])] if expr.value else []
            case Reciprocal():
                return [(Fraction(1, expr.divisor), [])]
            case Add() if not as_remainder(expr):
                ordered = sorted(
                    expr.operands, key=lambda term: (not term.is_pointer, isinstance(term, Const))
                )
                return [term for operand in ordered for term in self._terms(operand)]
            case Mul():
                numbers = [self._terms(f)[0][0] for f in expr.operands if isinstance(f, Const | Reciprocal)]
                others = [f for f in expr.operands if not isinstance(f, Const | Reciprocal)]
                return [(prod(numbers, start=Fraction(1)), [self._at(f, _Binding.PRODUCT) for f in others])]
            case Recurrence():
                steps = enumerate(expr.operands[1:], 1)
                return self._terms(expr.start) + [
                    t for i, step in steps for t in self._growth(step, i, expr.loop)
                ]
        return [(Fraction(1), [self._at(expr, _Binding.PRODUCT)])]

    def _growth(self, step: Expr, degree: int, loop: Loop) -> list[tuple[Fraction, list[str]]]:
        k, terms = self._iterations.get(loop, "k"), self._terms(step)
        if len(terms) > 1:
            terms = [(Fraction(1), [self._at(step, _Binding.PRODUCT)])]
        binomial = k if degree == 1 else f"{k}·({k} - 1)" if degree == 2 else f"C({k}, {degree})"
        return [(scale / (2 if degree == 2 else 1), [*factors, binomial]) for scale, factors in terms]

    def _sum(self, terms: list[tuple[Fraction, list[str]]]) -> tuple[str, _Binding]:
        if terms and terms[0][0] < 0:
            terms.sort(key=lambda term: term[0] < 0)
        text = ""
        for scale, factors in terms:
            number = [str(abs(scale.numerator))] if abs(scale.numerator) != 1 or not factors else []
            sign = ("-" if scale < 0 else "") if not text else " - " if scale < 0 else " + "
            text += (
                sign + "·".join(number + factors) + (f"/{scale.denominator}" if scale.denominator > 1 else "")
            )
        if len(terms) > 1 or text.startswith("-"):
            return text, _Binding.SUM
        return text or "0", _Binding.PRODUCT if "·" in text or "/" in text else _Binding.ATOM

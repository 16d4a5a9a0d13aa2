"""Code generation for isl's AST expressions, as in Polly's IslExprBuilder.

isl computes in unbounded integers. Each value here carries its range, and each op gets the narrowest native
width that holds its result. Past 64 bits an op is either made wider still, or has its overflow tracked.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from functools import reduce
from operator import add, mul, sub

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Type, Value
from irlens.llvm.constants import IntConstant, integer
from irlens.llvm.types import I1, I8, IntType, PointerType
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import declare_intrinsic

_Op = isl.ast_expr_op_type
_TRACKED_BITS = 64
FALSE: Value = integer(I1, 0)
TRUE: Value = integer(I1, 1)

_ARITHMETIC = {
    _Op.add: ("add", add, "sum"),
    _Op.sub: ("sub", sub, "difference"),
    _Op.mul: ("mul", mul, "product"),
}
_COMPARISONS = {_Op.eq: "eq", _Op.le: "le", _Op.lt: "lt", _Op.ge: "ge", _Op.gt: "gt"}


class Tracking(Enum):
    NEVER = auto()
    ON_REQUEST = auto()
    ALWAYS = auto()


class Number(NamedTuple):
    """An integer that is read as signed, with its range. An `i1` is 0 or 1. A pointer has no range."""

    value: Value
    low: int = 0
    high: int = 0

    @property
    def bits(self) -> int:
        assert isinstance(self.value.type, IntType)
        return self.value.type.bits


class ArrayLayout(NamedTuple):
    """An array that expressions may subscript. Each stride counts bytes, and is an expression itself."""

    base: Value
    strides: Sequence[isl.AstExpr]
    element: Type = I8


def bits_for(low: int, high: int) -> int:
    return 1 + max(max(high, 0).bit_length(), max(-low - 1, 0).bit_length())


def arguments_of(expr: isl.AstExpr) -> list[isl.AstExpr]:
    return [expr.op_get_arg(index) for index in range(expr.op_get_n_arg())]


class ExpressionBuilder:
    def __init__(
        self, code: IRBuilder, tracking: Tracking = Tracking.ON_REQUEST, least_bits: int = 2
    ) -> None:
        self.names: dict[str, Number] = {}
        self.arrays: dict[str, ArrayLayout] = {}
        self.overflowed: Value = FALSE
        """Whether any tracked op so far has overflowed. After that, results mean nothing."""
        self._flags: set[Value] = set()
        self._code = code
        self._mode = tracking
        self._is_tracking = tracking is Tracking.ALWAYS
        self._native = sorted(bits for bits in code.layout.native_widths if bits >= least_bits) or [
            _TRACKED_BITS
        ]

    @contextmanager
    def tracking(self) -> Iterator[None]:
        outer, self._is_tracking = self._is_tracking, self._mode is not Tracking.NEVER
        yield
        self._is_tracking = outer

    def forget_overflows(self) -> None:
        self.overflowed, self._flags = FALSE, set()

    def type_for(self, low: int, high: int, least: int = 0) -> IntType:
        needed = max(bits_for(low, high), least)
        return IntType(next((bits for bits in self._native if bits >= needed), -(-needed // 64) * 64))

    def build(self, expr: isl.AstExpr) -> Number:
        kind = isl.ast_expr_type(expr.get_type())
        if kind == isl.ast_expr_type.int:
            return self.constant(int(str(expr.int_get_val())))
        if kind == isl.ast_expr_type.id:
            return self.names[expr.id_get_id().get_name()]
        op, arguments = _Op(expr.op_get_type()), arguments_of(expr)
        if op in (_Op.and_then, _Op.or_else):
            return self._short_circuit(op == _Op.and_then, *arguments)
        if op.name in ("and_", "or_"):
            return self.logical(op.name[:-1], *map(self.condition, arguments))
        if op in (_Op.select, _Op.cond):
            return self._select(self.condition(arguments[0]), *map(self.number, arguments[1:]))
        if op in _COMPARISONS:
            return self.compare(_COMPARISONS[op], self.build(arguments[0]), self.build(arguments[1]))
        if op == _Op.address_of:
            return self.address(*_array_and_subscripts(arguments_of(arguments[0])))
        if op == _Op.access:
            return self._load(*_array_and_subscripts(arguments))
        return self._numeric(op, [self.number(argument) for argument in arguments])

    def _numeric(self, op: isl.ast_expr_op_type, operands: list[Number]) -> Number:
        if op == _Op.minus:
            return self._arithmetic(*_ARITHMETIC[_Op.sub], self.constant(0), operands[0])
        if op in _ARITHMETIC:
            return self._arithmetic(*_ARITHMETIC[op], *operands)
        if op in (_Op.min, _Op.max):
            return reduce(lambda one, other: self._extremum(op == _Op.min, one, other), operands)
        if op in (_Op.div, _Op.fdiv_q, _Op.pdiv_q):
            return self._quotient(op, *operands)
        if op in (_Op.pdiv_r, _Op.zdiv_r):
            return self._remainder(op == _Op.pdiv_r, *operands)
        raise ValueError(f"isl's {op} has no counterpart in IR")

    def number(self, expr: isl.AstExpr) -> Number:
        return self._as_integer(self.build(expr))

    def condition(self, expr: isl.AstExpr) -> Value:
        found = self.build(expr)
        return found.value if found.value.type is I1 else self.compare("ne", found, self.constant(0)).value

    def constant(self, number: int) -> Number:
        """A tracked constant past 64 bits counts as an overflow, so that a check with it fails safe."""
        if self._is_tracking and bits_for(number, number) > _TRACKED_BITS:
            self.overflowed, number = TRUE, 0
        return Number(integer(self.type_for(number, number), number), number, number)

    def resized(self, number: Number, type: IntType) -> Value:
        """`type` must hold the number."""
        value = number.value
        if isinstance(value, IntConstant):
            return integer(type, value.value if value.type is I1 else value.signed)
        if value.type is type:
            return value
        opcode = "trunc" if type.bits < number.bits else "zext" if value.type is I1 else "sext"
        return self._code.compute(f"{opcode} {value.type} %? to {type}", f"{value.name}.{type}", value)

    def _as_integer(self, number: Number) -> Number:
        type = number.value.type
        if not isinstance(type, PointerType):
            return number
        # One more bit than a pointer has keeps it from reading as negative.
        high = (1 << self._code.layout.pointer_bits(type.address_space)) - 1
        text = f"ptrtoint {type} %? to {self.type_for(0, high)}"
        return Number(self._code.compute(text, f"{number.value.name}.int", number.value), 0, high)

    def _alike(self, *numbers: Number, least: int = 0) -> tuple[IntType, list[Value]]:
        """The numbers at one type that holds them all, and is as wide as any that is no constant."""
        widths = [n.bits for n in numbers if not isinstance(n.value, IntConstant) and n.bits <= _TRACKED_BITS]
        type = self.type_for(min(n.low for n in numbers), max(n.high for n in numbers), max([least, *widths]))
        return type, [self.resized(number, type) for number in numbers]

    def _arithmetic(
        self, opcode: str, compute: Callable[[int, int], int], name: str, left: Number, right: Number
    ) -> Number:
        corners = [compute(a, b) for a in (left.low, left.high) for b in (right.low, right.high)]
        low, high = min(corners), max(corners)
        if low == high:
            return self.constant(low)
        is_tracked = self._is_tracking and bits_for(low, high) > _TRACKED_BITS
        type, values = self._alike(left, right, least=_TRACKED_BITS if is_tracked else bits_for(low, high))
        if bits_for(low, high) <= type.bits:
            return Number(self._code.compute(f"{opcode} nsw {type} %?, %?", name, *values), low, high)
        pair, callee = f"{{ {type}, i1 }}", f"@llvm.s{opcode}.with.overflow.{type}"
        declare_intrinsic(self._code.rewriter, pair, callee, f"{type}, {type}")
        both = self._code.compute(f"call {pair} {callee}({type} %?, {type} %?)", f"{name}.checked", *values)
        flag = self._code.compute(f"extractvalue {pair} %?, 1", f"{name}.overflowed", both)
        self._note_overflow(flag)
        # A result that wrapped may be anything, and what follows must not become poison through it.
        half = 1 << (type.bits - 1)
        return Number(self._code.compute(f"extractvalue {pair} %?, 0", name, both), -half, half - 1)

    def _note_overflow(self, flag: Value) -> None:
        if flag not in self._flags:
            self._flags.add(flag)
            self.overflowed = self.logical("or", self.overflowed, flag).value

    def _quotient(self, op: isl.ast_expr_op_type, dividend: Number, divisor: Number) -> Number:
        """isl divides by positive numbers only."""
        corners = [
            a // b for a in (dividend.low, dividend.high) for b in (max(1, divisor.low), max(1, divisor.high))
        ]
        type, (left, right) = self._alike(dividend, self._nonzero(divisor))
        emit = self._code.compute
        if isinstance(right, IntConstant) and right.value.bit_count() == 1:
            quotient = emit(f"ashr {type} %?, {right.value.bit_length() - 1}", "quotient", left)
        else:
            quotient = emit(f"sdiv {type} %?, %?", "quotient", left, right)
            if op == _Op.fdiv_q and dividend.low < 0:
                is_low = emit(
                    f"icmp slt {type} %?, 0", "inexact", emit(f"srem {type} %?, %?", "rest", left, right)
                )
                quotient = emit(
                    f"sub nsw {type} %?, %?", "floor", quotient, self.resized(Number(is_low, 0, 1), type)
                )
        # Rounding toward zero gives one more than the floor, for a dividend that breaks isl's promise.
        return Number(quotient, min(corners), max(corners) + (op != _Op.fdiv_q and dividend.high < 0))

    def _remainder(self, is_positive: bool, dividend: Number, divisor: Number) -> Number:
        type, (left, right) = self._alike(dividend, self._nonzero(divisor))
        most = max(1, divisor.high) - 1
        rest = self._code.compute(f"{'urem' if is_positive else 'srem'} {type} %?, %?", "rest", left, right)
        return Number(rest, 0 if is_positive or dividend.low >= 0 else -most, most)

    def _nonzero(self, divisor: Number) -> Number:
        """One that overflowed, or is not the chosen side of a select, must not make the division trap."""
        return divisor if divisor.low > 0 else self._extremum(False, divisor, self.constant(1))

    def _extremum(self, is_min: bool, left: Number, right: Number) -> Number:
        if left.high <= right.low or right.high <= left.low:
            return left if (left.high <= right.low) == is_min else right
        pick = min if is_min else max
        test = self.compare("lt" if is_min else "gt", left, right).value
        chosen = self._select(test, left, right)
        return Number(chosen.value, pick(left.low, right.low), pick(left.high, right.high))

    def _select(self, condition: Value, first: Number, second: Number) -> Number:
        type, values = self._alike(first, second)
        chosen = self._code.compute(f"select i1 %?, {type} %?, {type} %?", "chosen", condition, *values)
        return Number(chosen, min(first.low, second.low), max(first.high, second.high))

    def compare(self, relation: str, left: Number, right: Number, name: str = "holds") -> Number:
        """`relation` is a predicate of `icmp` without its sign."""
        type: Type = left.value.type
        sign, values = "u", [left.value, right.value]
        if not (isinstance(type, PointerType) and type is right.value.type):
            left, right = self._as_integer(left), self._as_integer(right)
            if (known := _decided(relation, left, right)) is not None:
                return Number(integer(I1, known), known, known)
            sign, (type, values) = "s", self._alike(left, right)
        predicate = relation if relation in ("eq", "ne") else sign + relation
        return Number(self._code.compute(f"icmp {predicate} {type} %?, %?", name, *values), 0, 1)

    def logical(self, opcode: str, left: Value, right: Value) -> Number:
        neutral = TRUE if opcode == "and" else FALSE
        if neutral in (left, right) or left is right:
            return Number(right if left is neutral else left, 0, 1)
        return Number(
            self._code.compute(f"{opcode} i1 %?, %?", "both" if opcode == "and" else "either", left, right),
            0,
            1,
        )

    def _short_circuit(self, is_and: bool, left: isl.AstExpr, right: isl.AstExpr) -> Number:
        code, name = self._code, "and" if is_and else "or"
        first = self.condition(left)
        deciding, overflowed = code.block, self.overflowed
        further = code.start_block(f"{name}.right")
        with code.conditionally():
            second = self.condition(right)
        last = code.block
        end = code.continue_in(f"{name}.end")
        code.branch(deciding, first, *((further, end) if is_and else (end, further)))
        self.overflowed = code.merged("overflowed", [(overflowed, deciding), (self.overflowed, last)])
        return Number(code.merged(name, [(FALSE if is_and else TRUE, deciding), (second, last)]), 0, 1)

    def address(self, name: str, subscripts: list[isl.AstExpr]) -> Number:
        array = self.arrays[name]
        type = array.base.type
        assert isinstance(type, PointerType)
        terms = [subscript.mul(stride) for subscript, stride in zip(subscripts, array.strides, strict=True)]
        offset = self.number(reduce(isl.AstExpr.add, terms)) if terms else self.constant(0)
        index = IntType(self._code.layout.index_bits(type.address_space))
        if self._is_tracking and bits_for(offset.low, offset.high) > index.bits:
            half = 1 << (index.bits - 1)
            for relation, limit in (("lt", -half), ("gt", half - 1)):
                beyond = self.compare(relation, offset, self.constant(limit))
                self._note_overflow(beyond.value)
        base = self._code.pointer_to(I8, array.base)
        if offset.low == offset.high == 0:
            return Number(base)
        text = f"getelementptr i8, {base.type} %?, {index} %?"
        return Number(self._code.compute(text, f"{array.base.name}.at", base, self.resized(offset, index)))

    def _load(self, name: str, subscripts: list[isl.AstExpr]) -> Number:
        element = self.arrays[name].element
        address = self.address(name, subscripts).value
        half = 1 << (element.bits - 1) if isinstance(element, IntType) else 0
        return Number(
            self._code.load(element, address, 0, 1, "element"),
            -half,
            half - 1,
        )


def _array_and_subscripts(access: list[isl.AstExpr]) -> tuple[str, list[isl.AstExpr]]:
    return access[0].id_get_id().get_name(), access[1:]


def _decided(relation: str, left: Number, right: Number) -> int | None:
    """The outcome of a comparison, if the ranges settle it."""
    possible = {
        "lt": left.low < right.high,
        "eq": left.low <= right.high and right.low <= left.high,
        "gt": left.high > right.low,
    }
    outcomes = {order in _TRUE_FOR[relation] for order, can_be in possible.items() if can_be}
    return int(outcomes.pop()) if len(outcomes) == 1 else None


_TRUE_FOR: Mapping[str, tuple[str, ...]] = {
    "lt": ("lt",),
    "le": ("lt", "eq"),
    "eq": ("eq",),
    "ne": ("lt", "gt"),
    "ge": ("eq", "gt"),
    "gt": ("gt",),
}

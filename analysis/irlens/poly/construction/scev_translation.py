"""Translation of values and their SCEVs to polynomials, with wrapping made explicit.

An op's no-wrap flag holds where its result is used, while a SCEV keeps only the flags that hold everywhere.
So flagged ops are read directly, and scalar evolution is asked about everything else.
"""

from collections.abc import Callable, Container, Hashable
from functools import cached_property, partial, reduce
from operator import add
from typing import Any, TypeVar

from irlens import scev
from irlens.flow.alias_analysis import passed_on
from irlens.flow.arithmetic import signed
from irlens.flow.loops import Loop
from irlens.ir.core import Op, Value
from irlens.ir.memory import Load
from irlens.ir.semantics import Computation, Domain, DomainKind, Operator
from irlens.poly.construction.overlap_checks import checked_pointers
from irlens.poly.construction.parameters import Parameters, is_signed_by_nature
from irlens.poly.construction.polynomials import (
    Condition,
    Counter,
    MinMax,
    NotAffineError,
    Parenthesized,
    Phi,
    Poly,
    Quotient,
    RangeCheck,
    Select,
    Test,
    Wrapped,
    label_of,
)
from irlens.poly.model import Region
from irlens.scev.brute_force import entry_and_backedge
from irlens.scev.intervals import room

T = TypeVar("T")

_MAX_DEPTH = 48

# Each comparison as (is signed, sign of left - right, what is added): the sum is not negative.
_ORDERINGS = {
    Operator.SLT: (True, -1, -1),
    Operator.SLE: (True, -1, 0),
    Operator.SGT: (True, 1, -1),
    Operator.SGE: (True, 1, 0),
    Operator.ULT: (False, -1, -1),
    Operator.ULE: (False, -1, 0),
    Operator.UGT: (False, 1, -1),
    Operator.UGE: (False, 1, 0),
}


class ScevTranslator:
    """Its methods raise `NotAffineError`. With `products`, as in a subscript, factors may be parameters."""

    def __init__(
        self, region: Region, parameters: Parameters, may_assume: bool, opaque: Container[Value]
    ) -> None:
        """`opaque` are the merges that are not to be followed."""
        self.overlap_checks: dict[Op, tuple[Value, Value]] = {}
        """Those that are assumed to find no overlap, with their pointers."""
        self._region, self._may_assume, self._opaque = region, may_assume, opaque
        self._function = region.function
        self._semantics = region.function.semantics
        self._merges = region.function.flow.merges
        self._evolution = region.function.analysis(scev.scalar_evolution)
        self._parameters = parameters
        self._known: dict[Hashable, Any] = {}
        self._depth = 0

    def number(self, value: Value, is_signed: bool, products: bool = False) -> Poly:
        def translate() -> Poly:
            expr = self._integer(value)
            try:
                if not isinstance(expr, scev.Const) and (
                    found := self._operation(value, is_signed, products)
                ):
                    return found
            except NotAffineError:
                if not self._parameters.is_fixed(expr):
                    raise
            return self._read(expr, is_signed, products, value)

        return self._once((value, is_signed, products), translate)

    def subscript(self, value: Value | int, products: bool) -> Poly:
        """A field element just below the prime is out of range either way, and reads best as negative."""
        if isinstance(value, int):
            return Poly.of(value)
        found = self._computation(value)
        if found is None or found.operator is not Operator.FROM_FIELD:
            return self.number(value, True, products)
        source, domain = found.operands[0], self._domain(found.operands[0])
        window = scev.Interval(room(domain, True).low, room(domain, False).high)

        def translate() -> Poly:
            expr = self._evolution.of(source)
            if not isinstance(expr, scev.Add | scev.Mul | scev.Recurrence | scev.SignExtend):
                return self.number(source, isinstance(expr, scev.Const) and bool(domain.modulus), products)
            return _within(self._congruent(expr, products, source), window, domain.modulus, label_of(source))

        return self._once((source, window, products), translate)

    def unwrapped(self, value: Value) -> Poly:
        """What an integer would be if nothing wrapped."""
        return self._congruent(self._integer(value), False, value)

    def base(self, pointer: Value) -> Value:
        """The pointer that this one is an offset from, also through merges, or else itself."""

        def common() -> Value:
            self._known["base", start] = start  # In a cycle that is no loop, a merge may lead to itself.
            bases = {self.base(incoming) for incoming in self._merges[start][1].incoming}
            return bases.pop() if len(bases) == 1 else start

        start = self._scev_base(pointer)
        return (
            self._once(("base", start), common)
            if self._is_followed(start) and self._depth < _MAX_DEPTH
            else start
        )

    def _scev_base(self, pointer: Value) -> Value:
        expr = self._evolution.of(pointer)
        while isinstance(expr, scev.Add | scev.Recurrence) and expr.is_pointer:
            expr = next(operand for operand in expr.operands if operand.is_pointer)
        return expr.value if isinstance(expr, scev.Unknown) and expr.is_pointer else pointer

    def offset(self, pointer: Value, products: bool) -> Poly:
        """From its `base`."""
        start, expr = self._scev_base(pointer), self._evolution.of(pointer)
        before = Poly.of(0)
        if self.base(start) is not start:
            merged = partial(self._merged, start, lambda each: self.offset(each, products))
            before = self._once(("offset", start, products), merged) or before
        if start is pointer:
            return before
        try:
            offset = scev.subtract(expr, self._evolution.of(start))
        except scev.TooLargeError:
            raise NotAffineError(f"{label_of(pointer)} is too large an expression") from None
        if isinstance(expr, scev.Recurrence) and expr.flags and isinstance(expr.start, scev.Unknown):
            return before + self._congruent(offset, products, pointer)
        return before + self._read(offset, True, products, pointer)

    def condition(self, value: Value) -> Condition:
        """That a Boolean is true."""

        def translate() -> Condition:
            if self._is_overlap_check(value):
                return Condition(Test.NOT_NEGATIVE, Poly.of(-1))
            try:
                if (found := self._computation(value)) and (condition := self._logic(found)):
                    return condition
                return self.equals(value, 1)
            except NotAffineError:
                if not self._parameters.is_available(value):
                    raise
            return Condition(Test.NOT_NEGATIVE, self._parameters.of(self._evolution.of(value), value) - 1)

        return self._once(value, translate)

    def equals(self, value: Value, number: int) -> Condition:
        domain = self._domain(value)
        is_signed = is_signed_by_nature(domain)
        wanted = signed(number, domain) if is_signed else number
        # The opposite of an inequality is one case for isl, and that of an equality two.
        test = Test.NOT_NEGATIVE if domain.modulus == 2 and number == 1 else Test.ZERO
        return Condition(test, self.number(value, is_signed) - wanted)

    def fit(self, poly: Poly, domain: Domain, is_signed: bool, label: str) -> Poly:
        """The number in the domain that is congruent to `poly`."""
        low, high = room(domain, is_signed)
        if (number := poly.constant) is not None and (domain.modulus or low <= number <= high):
            return Poly.of((number - low) % (high - low + 1) + low)
        key = frozenset(poly.terms.items()), low, high
        return self._once(key, lambda: _within(poly, scev.Interval(low, high), domain.modulus, label))

    def _once(self, key: Hashable, translate: Callable[[], T]) -> T:
        if key not in self._known:
            if self._depth >= _MAX_DEPTH:
                raise NotAffineError(f"an expression is more than {_MAX_DEPTH} ops deep")
            self._depth += 1
            try:
                self._known[key] = translate()
            except NotAffineError as error:
                self._known[key] = error
            finally:
                self._depth -= 1
        found: T | NotAffineError = self._known[key]
        if isinstance(found, NotAffineError):
            raise NotAffineError(str(found))
        return found

    def _computation(self, value: Value) -> Computation | None:
        return None if value in self._merges else self._semantics.computation_of(value)

    def _integer(self, value: Value) -> scev.Expr:
        expr = self._evolution.of(value)
        if expr is scev.COULD_NOT_COMPUTE or expr.is_pointer:
            raise NotAffineError(f"{label_of(value)} is not an integer")
        return expr

    def _domain(self, value: Value) -> Domain:
        domain = self._semantics.domain(value.type)
        if domain is None:
            raise NotAffineError(f"{label_of(value)} is not an integer")
        return domain

    def _is_overlap_check(self, value: Value) -> bool:
        found = self._computation(value) if self._may_assume else None
        pointers = checked_pointers(found, self._evolution, self.base) if found else None
        if pointers is None or any(map(self._region.defines, pointers)) or not isinstance(value.owner, Op):
            return False
        self.overlap_checks[value.owner] = pointers
        return True

    def _logic(self, found: Computation) -> Condition | None:
        if found.operator in _ORDERINGS:
            is_signed, sign, slack = _ORDERINGS[found.operator]
            return Condition(Test.NOT_NEGATIVE, self._difference(found, is_signed) * sign + slack)
        if found.operator in (Operator.EQ, Operator.NE):
            is_signed = is_signed_by_nature(self._domain(found.operands[0]))
            equal = Condition(Test.ZERO, self._difference(found, is_signed))
            return equal if found.operator is Operator.EQ else equal.negated()
        if found.operator not in (Operator.AND, Operator.OR, Operator.NOT, Operator.XOR, Operator.SELECT):
            return None
        first, *others = parts = [self.condition(operand) for operand in found.operands]
        if found.operator is Operator.NOT:
            return first.negated()
        if found.operator in (Operator.AND, Operator.OR):
            return Condition.of(Test.ALL if found.operator is Operator.AND else Test.ANY, *parts)
        if_true, if_false = (others[0].negated(), others[0]) if found.operator is Operator.XOR else others
        return Condition.of(
            Test.ANY,
            Condition.of(Test.ALL, first, if_true),
            Condition.of(Test.ALL, first.negated(), if_false),
        )

    def _difference(self, comparison: Computation, is_signed: bool) -> Poly:
        left, right = comparison.operands
        if self._domain(left).kind is not DomainKind.POINTER:
            return self.number(left, is_signed) - self.number(right, is_signed)
        is_equality = comparison.operator in (Operator.EQ, Operator.NE)
        if self.base(left) is self.base(right) and (
            is_equality or (not is_signed and self._is_inside(left) and self._is_inside(right))
        ):
            return self.offset(left, False) - self.offset(right, False)
        first, second = (scev.ptr_to_int(self._evolution.of(side)) for side in (left, right))
        is_fixed = self._parameters.is_fixed
        # A comparison that no loop changes makes one parameter, where its addresses would make two.
        if scev.COULD_NOT_COMPUTE in (first, second) or (is_fixed(first) and is_fixed(second)):
            raise NotAffineError(f"the addresses {left.name} and {right.name} are compared")
        return self._read(first, is_signed, False, left) - self._read(second, is_signed, False, right)

    def _is_inside(self, pointer: Value) -> bool:
        """Whether it is in the object of its `base`, and so no address between the two wraps."""
        base, pending = self.base(pointer), [pointer]
        for current in pending:
            if current is not base:
                places = passed_on(self._function, current)
                if not places or len(pending) > _MAX_DEPTH or not all(p.is_in_bounds for p in places):
                    return False
                pending += [place.base for place in places if place.base not in pending]
        return True

    def _operation(self, value: Value, is_signed: bool, products: bool) -> Poly | None:
        """The value by its op alone, where that is known to be exact."""
        found, domain = self._computation(value), self._domain(value)
        if found is None or domain.bits == 1:
            return None
        operator, operands = found.operator, found.operands
        if operator is Operator.FROM_FIELD or (
            operator is Operator.ZEXT and domain.kind is not DomainKind.FIELD
        ):
            return self.number(operands[0], found.is_exact, products)
        if operator is Operator.SELECT:
            if not isinstance(self._evolution.of(value), scev.Unknown):
                return None
            sides = (self.number(operand, is_signed) for operand in operands[1:])
            return Poly.of(Select(self.condition(operands[0]), *sides))
        exact = self._signed_operation(found, domain, products) if domain.kind is DomainKind.INTEGER else None
        if exact is None or is_signed or _is_not_negative(self._evolution.of(value)):
            return exact
        return self.fit(exact, domain, False, label_of(value))

    def _is_followed(self, value: Value) -> bool:
        """Whether it is a merge after a branch, in or around loops. Elsewhere a parameter is simpler."""
        if value not in self._merges or value in self._opaque or not self._region.defines(value):
            return False
        (node, merge), loop_of = self._merges[value], self._evolution.forest.loop_of
        if node in loop_of:
            return loop_of[node].header is not node
        return value in self._loop_starts or any(self._evolution.of(each).loops for each in merge.incoming)

    @cached_property
    def _loop_starts(self) -> set[Value]:
        """What the merges at headers start as, and all that comes into those through merges."""
        pending = [merge.value for loop in self._evolution.forest.loops for merge in loop.header.merges]
        found = set(pending)
        for value in pending:
            fresh = set(self._merges[value][1].incoming if value in self._merges else ()) - found
            found |= fresh
            pending += fresh
        return found

    def _merged(self, value: Value, translate: Callable[[Value], Poly]) -> Poly | None:
        """A merge as a choice between what comes in, where scalar evolution has nothing for it."""
        if value not in self._merges:
            return None
        node, merge = self._merges[value]
        loop = self._evolution.forest.loop_of.get(node)
        if self._is_followed(value):
            operands = [translate(incoming) for incoming in merge.incoming]
            around = [
                each
                for each in self._evolution.forest.loops
                if node in each.nodes and self._parameters.repeats(each.header)
            ]
            if not all(operand.is_affine for operand in operands):
                raise NotAffineError(self._explain(value))
            return Poly.of(Phi(value, node, around, *operands))
        if loop is None or loop.header is not node or not self._parameters.repeats(node):
            return None
        # The same from the second iteration on, as when the step of a loop that runs once has been folded.
        edges = entry_and_backedge(value, loop, self._function.flow)
        if edges is None or not self._evolution.of(edges[1]).is_invariant(loop):
            return None
        first, later = map(translate, edges)
        return Poly.of(Select(Condition(Test.NOT_NEGATIVE, self._counter(loop) - 1), later, first))

    def _signed_operation(self, found: Computation, domain: Domain, products: bool) -> Poly | None:
        def operand(index: int, may_multiply: bool = products) -> Poly:
            return self.number(found.operands[index], True, may_multiply)

        last = self._semantics.constant(found.operands[-1]) if found.operands else None
        is_positive = last is not None and signed(last, domain) > 0
        match found.operator:
            case Operator.SEXT:
                return operand(0)
            case Operator.ADD if found.no_signed_wrap:
                return operand(0) + operand(1)
            case Operator.OR if found.is_exact:
                return operand(0) + operand(1)
            case Operator.SUB if found.no_signed_wrap:
                return operand(0) - operand(1)
            case Operator.MUL if found.no_signed_wrap:
                return self._product(operand(0), operand(1), products, found.operands[0])
            case Operator.SHL if found.no_signed_wrap and last is not None and last < domain.bits:
                return operand(0) * (1 << last)
            case Operator.ASHR if last is not None and last < domain.bits:
                return Poly.of(Quotient(operand(0, False), 1 << last))
            case Operator.SDIV | Operator.FLOOR_SDIV if last and is_positive:
                return Poly.of(Quotient(operand(0, False), last, found.operator is Operator.SDIV))
            case Operator.CEIL_SDIV if last and is_positive:
                return Poly.of(Quotient(operand(0, False) + (last - 1), last))
            case Operator.SREM if last and is_positive:
                return operand(0, False) - Poly.of(Quotient(operand(0, False), last, True)) * last
        return None

    def _product(self, left: Poly, right: Poly, products: bool, user: Value) -> Poly:
        if left.constant is None and right.constant is None:
            if not products or (left.loops and right.loops):
                raise NotAffineError(
                    f"{label_of(user)} is part of a product of two numbers that are not constant"
                )
            if right.loops:
                left, right = right, left
            if left.loops and len(right.terms) > 1 and right.is_affine:
                factor = right
                right = self._once(frozenset(factor.terms.items()), lambda: Poly.of(Parenthesized(factor)))
        return left * right

    def _read(self, expr: scev.Expr, is_signed: bool, products: bool, user: Value) -> Poly:
        def translate() -> Poly:
            if is_signed == is_signed_by_nature(expr.domain) or _is_not_negative(expr):
                return self._natural(expr, products, user)
            return self.fit(self._congruent(expr, products, user), expr.domain, is_signed, label_of(user))

        return self._once((expr, is_signed, products), translate)

    def _natural(self, expr: scev.Expr, products: bool, user: Value) -> Poly:
        """Signed for integers, and unsigned for field elements and Booleans."""
        try:
            return self._by_kind(expr, is_signed_by_nature(expr.domain), products, user)
        except NotAffineError:
            if not self._parameters.is_fixed(expr):
                raise
        return self._parameters.of(expr, user if self._evolution.of(user) is expr else None)

    def _by_kind(self, expr: scev.Expr, is_signed: bool, products: bool, user: Value) -> Poly:
        def operands(as_signed: bool, may_multiply: bool = products) -> list[Poly]:
            return [self._read(operand, as_signed, may_multiply, user) for operand in expr.operands]

        def read_as(poly: Poly, was_signed: bool) -> Poly:
            is_same = was_signed == is_signed or _is_not_negative(expr)
            return poly if is_same else self.fit(poly, expr.domain, is_signed, label_of(user))

        match expr:
            case scev.Const():
                return self.fit(Poly.of(expr.value), expr.domain, is_signed, label_of(user))
            case scev.Unknown():
                found = self._operation(expr.value, is_signed, products)
                if found := found or self._merged(
                    expr.value, lambda each: self.number(each, is_signed, products)
                ):
                    return found
                raise NotAffineError(self._explain(expr.value))
            case scev.Add() | scev.Mul() | scev.Recurrence() if scev.Wrap.of(is_signed) in scev.wrap_flags(
                expr
            ):
                return self._combine(expr, operands(is_signed), products, user)
            case scev.ZeroExtend() | scev.SignExtend() if not expr.in_field:
                return operands(isinstance(expr, scev.SignExtend))[0]
            case scev.MinMax():
                return read_as(Poly.of(MinMax(operands(expr.is_signed, False), expr.is_max)), expr.is_signed)
            case scev.UDiv(operands=(_, scev.Const(value=divisor))) if divisor > 1:
                return Poly.of(Quotient(operands(False, False)[0], divisor))
            case scev.Add() | scev.Mul() | scev.Recurrence() | scev.Cast() if not isinstance(
                expr, scev.PtrToInt
            ):
                return self.fit(self._unreduced(expr, products, user), expr.domain, is_signed, label_of(user))
        raise NotAffineError(f"{label_of(user)} is not an affine function of counters and parameters")

    def _congruent(self, expr: scev.Expr, products: bool, user: Value) -> Poly:
        """Any number that the expression is the remainder of."""
        if isinstance(expr, scev.Const):
            return Poly.of(expr.signed)
        if isinstance(expr, scev.Add | scev.Mul | scev.Recurrence | scev.Truncate) or (
            expr.in_field and isinstance(expr, scev.Cast)
        ):
            try:
                return self._unreduced(expr, products, user)
            except NotAffineError:
                if not self._parameters.is_fixed(expr):
                    raise
        return self._read(expr, is_signed_by_nature(expr.domain), products, user)

    def _unreduced(self, expr: scev.Expr, products: bool, user: Value) -> Poly:
        if isinstance(expr, scev.Truncate):
            return self._congruent(expr.operand, products, user)
        if isinstance(expr, scev.Cast):
            return self._read(expr.operand, isinstance(expr, scev.SignExtend), products, user)
        return self._combine(
            expr, [self._congruent(o, products, user) for o in expr.operands], products, user
        )

    def _combine(self, expr: scev.Expr, operands: list[Poly], products: bool, user: Value) -> Poly:
        if isinstance(expr, scev.Mul):
            return reduce(lambda left, right: self._product(left, right, products, user), operands)
        if not isinstance(expr, scev.Recurrence):
            return reduce(add, operands)
        if not expr.is_affine:
            raise NotAffineError(f"{label_of(user)} does not change by a fixed step")
        if self._parameters.is_fixed(expr):
            raise NotAffineError(f"{label_of(user)} changes in a loop around the nest")
        return operands[0] + self._product(self._counter(expr.loop), operands[1], products, user)

    def _counter(self, loop: Loop) -> Poly:
        return self._once(loop, lambda: Poly.of(Counter(loop)))

    def _explain(self, value: Value) -> str:
        if value in self._merges:
            return f"{label_of(value)} depends on the path taken, or changes by no fixed step"
        effects = self._semantics.effects(value.owner) if isinstance(value.owner, Op) else ()
        if any(isinstance(effect, Load) for effect in effects):
            return f"{value.name} is read from memory in a loop"
        return f"{label_of(value)} is not an affine function of counters and parameters"


def _within(poly: Poly, window: scev.Interval, modulus: int | None, label: str) -> Poly:
    low, high = window
    if poly.is_affine:
        return Poly.of(Wrapped(poly, low, high, modulus, label))
    # isl cannot say that a product is in range, but it can say that each factor is small.
    if low == 0 and min(poly.terms.values()) < 0:
        raise NotAffineError(f"{label} may wrap")
    degree, weight = max(map(len, poly.terms)), sum(map(abs, poly.terms.values()))
    most = 1 << (max(0, ((-low - 1 if low else high) // weight).bit_length() - 1) // degree)
    factors = (Poly.of(atom) for atom in dict.fromkeys(poly.atoms()))
    small = (Wrapped(factor, -most if low else 0, most, None, label) for factor in factors)
    return poly + Poly.of(RangeCheck(*map(Poly.of, small)))


def _is_not_negative(expr: scev.Expr) -> bool:
    return scev.range_of(expr).signed.low >= 0

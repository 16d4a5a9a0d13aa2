"""The kinds of expression, and the pool that interns them.

Nothing here simplifies. Expressions are made by `sums`, `casts`, `quotients` and `extrema`, which keep them
canonical, and are compared with `is`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from enum import Flag, auto
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.arithmetic import signed
from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.flow.dominators import Dominators
from irlens.flow.loops import Loop
from irlens.ir.core import Value
from irlens.ir.flow import Node
from irlens.ir.semantics import Computation, Domain, DomainKind, Operator

if TYPE_CHECKING:
    from irlens.scev.intervals import Range

MAX_SIZE = 1000
"""Of an expression, in nodes, a shared one counted each time."""
MAX_DEPTH = 32
MAX_OPERANDS = 40
MAX_BITS = 512
_MAX_STEPS = 50_000


class TooLargeError(Exception):
    """An expression would pass one of the limits, or a question has used up its steps."""


class Wrap(Flag):
    """What never happens. A flag holds wherever the operands are defined, not only at one op."""

    NONE = 0
    NUW = auto()
    """The exact result, from the operands read as unsigned, is in range."""
    NSW = auto()
    """Likewise, read as signed."""
    NW = auto()
    """A recurrence never comes round to its start."""

    @staticmethod
    def of(is_signed: bool) -> Wrap:
        return Wrap.NSW if is_signed else Wrap.NUW

    @staticmethod
    def promised_by(computation: Computation) -> Wrap:
        flags = Wrap.NSW if computation.no_signed_wrap else Wrap.NONE
        return flags | Wrap.NUW if computation.no_unsigned_wrap else flags


class Expr:
    """A number in `domain`. `unknowns` and `loops` are all that it mentions."""

    __slots__ = ("depth", "domain", "flags", "loops", "operands", "order", "pool", "size", "unknowns")
    rank = 0
    """Operands are sorted by kind first, in the order in which LLVM prints them."""

    def __init__(self, pool: Pool, domain: Domain, operands: tuple[Expr, ...] = ()) -> None:
        self.pool = pool
        self.domain = domain
        self.operands = operands
        self.flags = Wrap.NONE
        """Those recorded so far. `wrap_flags` adds what ranges show."""
        self.size: int = 1
        self.depth: int = 1
        self.unknowns: frozenset[Unknown] = frozenset()
        self.loops: frozenset[Loop] = frozenset()
        for operand in operands:
            self.size += operand.size
            self.depth = max(self.depth, operand.depth + 1)
            self.unknowns |= operand.unknowns
            self.loops |= operand.loops
        self.order: tuple[Any, ...] = (self.rank, len(operands), *(o.order for o in operands), domain.bits)

    @property
    def is_pointer(self) -> bool:
        return self.domain.kind is DomainKind.POINTER

    @property
    def in_field(self) -> bool:
        return self.domain.kind is DomainKind.FIELD

    def constant(self, number: int) -> Const:
        """A constant that can be added to this expression."""
        return self.pool.constant(number, offsets_of(self.domain))

    def is_invariant(self, loop: Loop) -> bool:
        """Whether it can be computed before `loop` is entered."""
        return self.is_fixed_before(loop.header)

    def is_fixed_before(self, node: Node) -> bool:
        anchors = [u.node for u in self.unknowns if u.node] + [loop.header for loop in self.loops]
        return all(anchor is not node and self.pool.dominators.dominates(anchor, node) for anchor in anchors)

    def __repr__(self) -> str:
        return self.pool.printer(self)


class Const(Expr):
    """`value` is reduced to the domain. In a field that is left open it can be any integer."""

    __slots__ = ("value",)

    def __init__(self, pool: Pool, domain: Domain, value: int) -> None:
        super().__init__(pool, domain)
        self.value = value
        self.order = (self.rank, value)

    @property
    def signed(self) -> int:
        return signed(self.value, self.domain)


class Reciprocal(Expr):
    """1 / `divisor` in a field that is left open, where that is no constant."""

    __slots__ = ("divisor",)
    rank = 1

    def __init__(self, pool: Pool, domain: Domain, divisor: int) -> None:
        super().__init__(pool, domain)
        self.divisor = divisor
        self.order = (self.rank, divisor)


class Cast(Expr):
    __slots__ = ()

    @property
    def operand(self) -> Expr:
        return self.operands[0]


class Truncate(Cast):
    __slots__ = ()
    rank = 2


class ZeroExtend(Cast):
    """An integer, read as unsigned, as a wider integer or as a field element."""

    __slots__ = ()
    rank = 3


class SignExtend(Cast):
    """An integer, read as signed, as a wider integer or as a field element."""

    __slots__ = ()
    rank = 4


class FromField(Cast):
    """A field element, from 0 to p - 1, reduced to an integer's width."""

    __slots__ = ()
    rank = 5


class Add(Expr):
    """A constant term comes first. At most one term is a pointer."""

    __slots__ = ()
    rank = 6


class Mul(Expr):
    """A constant factor comes first."""

    __slots__ = ()
    rank = 7


class UDiv(Expr):
    __slots__ = ()
    rank = 8


class Recurrence(Expr):
    """`{a,+,b,+,c}` is a + b·C(k,1) + c·C(k,2) in iteration k of `loop`, counting from 0.

    The operands are invariant in the loop. Past the loop, k is the number of the last iteration.
    """

    __slots__ = ("loop",)
    rank = 9

    def __init__(self, pool: Pool, domain: Domain, operands: tuple[Expr, ...], loop: Loop) -> None:
        super().__init__(pool, domain, operands)
        self.loop = loop
        self.loops |= {loop}
        self.order = (self.rank, -pool.loop_numbers[loop], self.order)

    @property
    def start(self) -> Expr:
        return self.operands[0]

    @property
    def is_affine(self) -> bool:
        return len(self.operands) == 2

    @property
    def step(self) -> Expr:
        """What is added to get to the next iteration: a recurrence itself, unless this one is affine."""
        if self.is_affine:
            return self.operands[1]
        return self.pool.intern(Recurrence, offsets_of(self.domain), self.operands[1:], self.loop)


class MinMax(Expr):
    """`operator` is `UMIN`, `UMAX`, `SMIN` or `SMAX`."""

    __slots__ = ("operator",)
    rank = 10

    def __init__(self, pool: Pool, domain: Domain, operands: tuple[Expr, ...], operator: Operator) -> None:
        super().__init__(pool, domain, operands)
        self.operator = operator
        self.order = (self.rank, operator.value, self.order)

    @property
    def is_signed(self) -> bool:
        return self.operator in (Operator.SMIN, Operator.SMAX)

    @property
    def is_max(self) -> bool:
        return self.operator in (Operator.UMAX, Operator.SMAX)


class SequentialMin(MinMax):
    """An unsigned minimum that stops at the first zero, so that operands after it may be poison."""

    __slots__ = ()
    rank = 11


class PtrToInt(Cast):
    """Its operand is an `Unknown`."""

    __slots__ = ()
    rank = 12


class Division(NamedTuple):
    """A signed division by a positive number. It has no expression, but comparisons can be proved of it."""

    dividend: Expr
    divisor: int
    rounds_down: bool
    """Otherwise it rounds towards zero."""


class Unknown(Expr):
    """A value that is taken as it is.

    All reads of one template parameter are one unknown, with its `symbol`, and `value` is any of them.
    """

    __slots__ = ("declared_range", "division", "may_be_poison", "node", "symbol", "value")
    rank = 13

    def __init__(self, pool: Pool, domain: Domain, value: Value, node: Node | None, symbol: str = "") -> None:
        super().__init__(pool, domain)
        self.value = value
        self.node = node
        """From where on it is fixed; None for the whole function."""
        self.symbol = symbol
        self.declared_range: Range | None = None
        self.division: Division | None = None
        self.may_be_poison = False
        self.unknowns = frozenset((self,))
        self.order = (self.rank, self.is_pointer, node.index if node else -1, self.name, len(pool.interned))

    @property
    def name(self) -> str:
        return self.symbol or self.value.name


class CouldNotCompute(Expr):
    """The answer where there is none: `COULD_NOT_COMPUTE`. It is no operand of anything."""

    __slots__ = ()

    def __init__(self) -> None:
        self.operands = ()
        self.unknowns = frozenset()
        self.loops = frozenset()

    def __repr__(self) -> str:
        return "***COULDNOTCOMPUTE***"


COULD_NOT_COMPUTE = CouldNotCompute()

E = TypeVar("E", bound=Expr)


class WrapOracle(Protocol):
    """What branch conditions say about wrapping. False means "not known"."""

    def stays_in_range(self, recurrence: Recurrence, is_signed: bool) -> bool:
        """Whether adding the step, read as signed, never wraps."""

    def has_room_on_entry(self, expr: Expr, offset: int, loop: Loop, is_signed: bool) -> bool:
        """Whether `expr + offset` does not wrap when `loop` is entered."""


class Pool:
    """The expressions of one function, and what is known of its loops while they are simplified."""

    oracle: WrapOracle

    def __init__(self, dominators: Dominators, loops: Sequence[Loop], printer: Callable[[Expr], str]) -> None:
        self.dominators = dominators
        self.printer = printer
        self.loop_numbers = {loop: number for number, loop in enumerate(loops)}
        self.interned: dict[Hashable, Any] = {}
        self.ranges: dict[Expr, Range] = {}
        self.trailing_zeros: dict[Expr, int] = {}
        self.most_backedges: dict[Loop, int] = {}
        self._budget = Budget(_MAX_STEPS)
        self._is_metered = False

    def intern(self, kind: type[E], domain: Domain, *parts: Any) -> E:
        self.spend()
        key = (kind, domain, *parts)
        found: E | None = self.interned.get(key)
        if found is None:
            found = kind(self, domain, *parts)
            if found.size > MAX_SIZE or found.depth > MAX_DEPTH or len(found.operands) > MAX_OPERANDS:
                raise TooLargeError
            self.interned[key] = found
        return found

    def constant(self, number: int, domain: Domain) -> Const:
        if domain.modulus:
            number %= domain.modulus
        elif number.bit_length() > MAX_BITS:
            raise TooLargeError
        return self.intern(Const, domain, number)

    def record(self, expr: E, flags: Wrap) -> E:
        """Notes that `flags` hold for a sum, a product or a recurrence."""
        if flags and flags not in expr.flags:
            expr.flags |= flags | Wrap.NW if isinstance(expr, Recurrence) else flags
            self.ranges.clear()
        return expr

    def spend(self, steps: int = 1) -> None:
        if self._is_metered:
            try:
                self._budget.spend(steps)
            except OutOfBudgetError:
                self._budget.refund(steps)
                raise TooLargeError from None

    @contextmanager
    def allowance(self, steps: int) -> Iterator[None]:
        """Meters a question. Steps left over are kept, up to a limit, so all work is linear in the input."""
        was_metered, self._is_metered = self._is_metered, True
        if not was_metered:
            self._budget.refund(steps)
        try:
            yield
        finally:
            self._is_metered = was_metered


def offsets_of(domain: Domain) -> Domain:
    """The domain of differences: integers for pointers, and otherwise the same."""
    return Domain.integer(domain.bits) if domain.kind is DomainKind.POINTER else domain


def in_order(operands: Sequence[Expr]) -> tuple[Expr, ...]:
    return tuple(sorted(operands, key=lambda operand: operand.order))


def is_constant(expr: Expr, number: int) -> bool:
    return isinstance(expr, Const) and number in (expr.value, expr.signed)


def subexpressions(expr: Expr) -> list[Expr]:
    """The expression and all that is in it, each once."""
    found, seen = [expr], {expr}
    for known in found:
        fresh = [operand for operand in dict.fromkeys(known.operands) if operand not in seen]
        seen.update(fresh)
        found += fresh
    return found

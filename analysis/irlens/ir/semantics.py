"""Op semantics, in terms that suit both languages. Analyses ask `Semantics` and never test op names."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum, auto

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Function, Op, Type, Value
from irlens.ir.flow import FlowGraph, Node
from irlens.ir.memory import Clobber, Demand, Effect, Move, Origin, Place, Step


class DomainKind(Enum):
    INTEGER = auto()
    POINTER = auto()
    FIELD = auto()


class Domain(NamedTuple):
    """The numbers from 0 up to `modulus`, at which arithmetic wraps."""

    kind: DomainKind
    bits: int
    modulus: int | None
    """None for a field that is left open. Its prime is taken to be 2^30 or more, and `bits` is 31."""

    @staticmethod
    def integer(bits: int) -> Domain:
        return Domain(DomainKind.INTEGER, bits, 1 << bits)


class Operator(Enum):
    """In a field, unsigned operators see 0 to p - 1, and signed ones see the upper half as negative."""

    __hash__ = object.__hash__  # An enum's own is written in Python, and slow.

    ADD = auto()
    SUB = auto()
    MUL = auto()
    NEG = auto()
    UDIV = auto()
    SDIV = auto()
    UREM = auto()
    SREM = auto()
    FLOOR_SDIV = auto()
    CEIL_SDIV = auto()
    CEIL_UDIV = auto()
    SHL = auto()
    LSHR = auto()
    ASHR = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    NOT = auto()
    UMIN = auto()
    UMAX = auto()
    SMIN = auto()
    SMAX = auto()
    ABS = auto()
    FIELD_DIV = auto()
    FIELD_INV = auto()
    FIELD_POW = auto()
    EQ = auto()
    NE = auto()
    ULT = auto()
    ULE = auto()
    UGT = auto()
    UGE = auto()
    SLT = auto()
    SLE = auto()
    SGT = auto()
    SGE = auto()
    UADD_WRAPS = auto()  # whether the exact result is out of range
    USUB_WRAPS = auto()
    UMUL_WRAPS = auto()
    SADD_WRAPS = auto()
    SSUB_WRAPS = auto()
    SMUL_WRAPS = auto()
    SELECT = auto()  # condition, if true, if false; of any type
    COPY = auto()  # the same value, or the same storage, under another name; of any type
    ZEXT = auto()  # also a Boolean as a field element
    SEXT = auto()  # also an integer as a field element, where -1 is p - 1
    TRUNC = auto()
    FROM_FIELD = auto()  # the same number as an integer; execution stops if it does not fit
    PTR_TO_INT = auto()
    PARAMETER = auto()  # the compile-time constant that `symbol` names


class Computation(NamedTuple):
    """How an op's one result follows from its operands. A flag promises that the case does not arise."""

    operator: Operator
    operands: Sequence[Value]
    no_signed_wrap: bool = False
    no_unsigned_wrap: bool = False
    is_exact: bool = False
    """A division or shift drops no bits; an `OR`'s operands share none; a `ZEXT`'s is not negative."""
    symbol: str = ""


class Semantics(ABC):
    """A language's answers. They depend on nothing but the function and what lowering it looked up."""

    @abstractmethod
    def flow(self, function: Function) -> FlowGraph:
        """Builds the flow view, also of a function with errors. Ask through `function.flow`."""

    @abstractmethod
    def domain(self, type: Type) -> Domain | None:
        """None for what is not a number: floats, vectors, aggregates."""

    @abstractmethod
    def constant(self, value: Value) -> int | None:
        """The number that `value` is written as, or defined as by a constant op, reduced to its domain."""

    @abstractmethod
    def computation(self, op: Op) -> Computation | None: ...

    @abstractmethod
    def address(self, op: Op) -> Place | None:
        """Where the op's result points, if it is computed from another pointer."""

    @abstractmethod
    def effects(self, op: Op) -> Sequence[Effect]:
        """What the op does to memory, in order. An op that takes a pointer and has none only inspects it."""

    @abstractmethod
    def part_name(self, type: Type, offset: int, size: int) -> str:
        """The path to some cells of an object, as `[2].comp`. Empty for the whole object."""

    def computation_of(self, value: Value) -> Computation | None:
        """That of the op whose result the value is."""
        return self.computation(value.owner) if isinstance(value.owner, Op) else None

    def reinterpreted(self, op: Op) -> Value | None:
        """The operand whose storage a cast's result names, perhaps with its cells numbered anew."""
        return None

    def record_name(self, part: str) -> str | None:
        """How the language spells the record that a `part_name` selects, if that is all it does."""
        return None

    def arbitrary_value(self, type: str) -> str | None:
        """The text of an op that gives any value of the type on purpose, if the language has one."""
        return None

    def moves(self, op: Op) -> Sequence[Move]:
        return ()

    def demand(self, load: Op, object_type: Type, offset: int) -> Demand:
        """For an op that loads from an object of this type. It may look at the result's users."""
        return Demand.ALL

    def bit_field(self, access: Op) -> int | None:
        """If a load or a store is of a bit-field: the mask of its bits within the cells that are accessed."""
        return None

    def origin(self, value: Value) -> Origin | None:
        """What is known of the object that an argument, a global or a call's result names."""
        return None

    def parts(self, type: Type) -> Sequence[tuple[Step, Type]] | None:
        """For storage that is reached by a path and not by an address: its records, or a step 0 that
        stands for all its elements. None for a leaf."""
        return None

    def assumption(self, op: Op) -> Value | None:
        """A Boolean that is true whenever execution gets past the op."""
        return None

    def declared_range(self, value: Value) -> tuple[int, int] | None:
        """The least and the greatest number promised for a value. The greatest may have to be reduced."""
        return None

    def may_be_poison(self, value: Value) -> bool:
        return False

    def may_not_return(self, op: Op) -> bool:
        """Whether the op may throw, run forever or end the program in a way that is well defined."""
        return any(isinstance(effect, Clobber) for effect in self.effects(op))

    def must_terminate(self, nodes: Sequence[Node], latches: Sequence[Node]) -> bool:
        """Whether the loop of these nodes, its header first, is promised to end."""
        return False

"""The data types of a SCoP. Nothing here imports isl, or holds a line or an offset in the file."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from irlens.adt.named_tuple import NamedTuple

if TYPE_CHECKING:
    import islpy as isl

    from irlens.flow.loops import Loop
    from irlens.ir.core import Function, Op, Type, Value
    from irlens.ir.flow import Node
    from irlens.ir.memory import Effect
    from irlens.scev import Expr


class Obstacle(NamedTuple):
    """Why an op is modelled only roughly, or stops the modelling. The reason is a clause in plain text."""

    op: Op
    reason: str


class NotModelledError(Exception):
    """The message is a clause that says why. `is_limit` tells a budget from a fact about the code."""

    def __init__(self, reason: str, op: Op | None = None, is_limit: bool = False) -> None:
        super().__init__(reason)
        self.op = op
        self.is_limit = is_limit


class Region(NamedTuple):
    """A whole function, or one loop with all that is in it."""

    function: Function
    loop: Loop | None = None

    @property
    def nodes(self) -> list[Node]:
        """In reverse postorder, the entry first."""
        return list(self.loop.nodes) if self.loop else self.function.flow.reverse_postorder

    @property
    def exit(self) -> Node | None:
        """The one node that follows a nest. None for a function, and for a nest with several."""
        targets = {target for _, target in self.loop.exits} if self.loop else set()
        return targets.pop() if len(targets) == 1 else None

    def defines(self, value: Value) -> bool:
        node = self.function.flow.defining_node(value)
        return node is not None and (self.loop is None or node in self.loop.nodes)


@dataclass(eq=False)
class Parameter:
    """A number that does not change while the region runs. That of a nest can be computed before it."""

    name: str
    """In isl."""
    label: str
    """For people: `%n`, `@N`, or an expression."""
    expr: Expr | None
    """None for a template parameter that only a type mentions."""
    value: Value | None
    """One that is known to equal `expr`."""
    low: int
    high: int
    is_signed: bool
    """How the bits of `expr` are read. Booleans and field elements are unsigned, integers signed."""
    is_free: bool
    """An argument or a template parameter, and so not tied to the others by code that the model omits."""


class ArrayKind(Enum):
    MEMORY = auto()
    VALUE = auto()  # an SSA value that one statement defines and another uses
    PHI = auto()  # written by the predecessors of a merge, and read by its statement
    OUTSIDE = auto()  # all other memory, through which calls and volatile accesses stay in order


class Stride(NamedTuple):
    """`cells` times the product of `factors`, which are functions of the parameters."""

    cells: int
    factors: tuple[isl.PwAff, ...] = ()


@dataclass(eq=False)
class Array:
    name: str
    """In isl."""
    kind: ArrayKind
    base: Value | None
    """The pointer or aggregate from which elements are counted; for a scalar, the value itself."""
    rank: int = 0
    strides: tuple[Stride, ...] = ()
    """Of each dimension, outermost first. Empty where an element is a path of subscripts and records."""
    type: Type | None = None
    """Of the whole object, where that is known."""
    elements: isl.Set | None = None
    """Those that exist, where that is known."""
    is_local: bool = False
    """The function creates it, so it does not outlive the function."""
    is_live_out: bool = True
    """Code after the region may read it."""

    @property
    def label(self) -> str:
        return self.base.name if self.base else "other memory"


class AccessKind(Enum):
    READ = auto()
    MUST_WRITE = auto()
    MAY_WRITE = auto()


@dataclass(eq=False)
class Access:
    statement: Statement
    op: Op | None
    """None only for the scalar accesses of a merge that no op spells."""
    array: Array
    kind: AccessKind
    relation: isl.Map
    """From the statement's instances to elements."""
    value: Value | None = None
    """What is loaded or stored, if that is one value."""
    effect: Effect | None = None
    """None for scalars."""
    is_exact: bool = True
    """When it runs, it touches all of `relation`. Otherwise any part of it."""
    is_certain: bool = True
    """It runs once in every instance of its statement."""
    is_repeated: bool = False
    """It is in a loop that is hidden in its statement, so it has no order with the other accesses there."""
    is_direct: bool = False
    """The op names this array. Otherwise it is a call, or names one that may overlap this."""
    copy: tuple[Access, isl.Map] | None = None
    """For a write that moves leaves: the read, and `[instance -> target element] -> source element`."""
    position: int = 0
    """Its turn within the statement."""

    @property
    def is_write(self) -> bool:
        return self.kind is not AccessKind.READ

    def out_of_range(self) -> isl.Map | None:
        """The part of `relation` whose elements do not exist. None where that is not known."""
        elements = self.array.elements
        return self.relation.subtract_range(elements) if self.is_exact and elements is not None else None

    @property
    def name(self) -> str:
        """In isl, where a relation tells the accesses of a statement apart."""
        return f"{self.statement.name}_{self.position + 1}"


@dataclass(eq=False)
class Statement:
    """One node of the flow graph, or a box: several, whose control flow is not affine."""

    name: str
    nodes: list[Node]
    """The entry first. A box is entered only there, and all its edges out lead to one node."""
    loops: tuple[Loop, ...]
    """Those of the region around it, outermost first. Each gives a dimension, counting from 0."""
    domain: isl.Set
    places: tuple[int, ...]
    """Its place in the region, then in each of `loops`: the constants of its schedule."""
    obstacle: Obstacle | None = None
    """Why it is a box."""
    accesses: list[Access] = field(default_factory=list)
    """To memory, by position."""
    may_leave: bool = False
    """It is a box with a path on which the function ends."""


class Band(NamedTuple):
    """A loop in the schedule tree. Its children run in order."""

    loop: Loop
    children: list[Band | Statement]


class AssumptionKind(Enum):
    NO_WRAP = auto()
    NOT_NEGATIVE = auto()
    IN_RANGE = auto()
    FINITE = auto()
    NO_OVERLAP = auto()
    CHECK_PASSES = auto()  # the code's own test for overlap finds none


class Assumption(NamedTuple):
    kind: AssumptionKind
    op: Op
    claim: str
    """A clause in plain text: "%i.next does not wrap"."""
    holds: isl.Set | None = None
    """The parameter values for which it is true. None where it is about addresses."""
    arrays: tuple[Array, ...] = ()
    """The two that must not overlap, or the one whose shape rests on it. Empty if it concerns them all."""

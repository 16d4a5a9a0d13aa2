"""Memory, as both languages have it: objects that are rows of cells.

A cell is a byte in LLVM IR and a leaf in LLZK, where leaves are numbered depth first. An LLZK aggregate value
names its object just as a pointer does, and taking one out of a container is an `Allocate` and a `Copy`.
"""

from enum import Enum, auto

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Type, Value


class Step(NamedTuple):
    """Moves `subscript * stride` cells. A subscript is signed; a record is a number with stride 1."""

    subscript: Value | int
    stride: int | None
    """None where the object's type does not fix the distance. In LLZK that is a dimension that is not a
    number: it counts as one element, whose cells stand for all the elements."""
    extent: int | str | None = None
    """The dimension's length, or the parameter that gives it, where the subscript must lie below it."""
    record: str | None = None
    """The name of the record or field that this step selects."""


class Place(NamedTuple):
    base: Value
    steps: tuple[Step, ...] = ()
    is_in_bounds: bool = True
    """Computing the address neither wraps nor leaves the object."""


Size = int | Value | None
"""A number of cells: known, computed at run time, or unknown."""


class Origin(NamedTuple):
    """An object that is not the function's own, but is known to be no other object."""

    is_exclusive: bool
    """While the function runs, nothing reaches it but through this value, as with `noalias`."""
    type: Type | None = None
    size: int | None = None


class Allocate(NamedTuple):
    """`value` names a fresh object whose cells are all unwritten."""

    value: Value
    type: Type
    size: Size


class Load(NamedTuple):
    place: Place
    size: Size
    value: Value
    is_simple: bool = True
    """Neither volatile nor atomic."""


class Store(NamedTuple):
    """If `value` is a pointer, its object may be reached through `place` from now on."""

    place: Place
    size: Size
    value: Value
    is_simple: bool = True


class Copy(NamedTuple):
    """Moves cells as they are, written or not. It is no read."""

    target: Place
    source: Place
    size: Size


class Fill(NamedTuple):
    """Writes the same value to each cell. Without a value, the cells count as written and hold anything."""

    place: Place
    size: Size
    value: Value | None


class Reset(NamedTuple):
    """The object's life starts or ends: its cells are unwritten again."""

    value: Value


class EscapeByValue(NamedTuple):
    """A copy of the whole object leaves the function's sight, so every cell should have been written."""

    value: Value
    how: str
    """Completes "it is ...": `stored in member @state`, `passed to @f`, `returned`, `constrained`."""


class Capture(NamedTuple):
    """Unknown code gets the object that `value` points into."""

    value: Value
    may_write: bool = True
    may_keep: bool = True
    """It may also be reached later, by any `Clobber` or through any unknown pointer."""


class Clobber(NamedTuple):
    """Unknown code may read, and perhaps write, all memory but the function's uncaptured objects.

    That includes inaccessible state. Unwinding is a read, since a handler may look at everything.
    """

    may_write: bool = True
    is_inaccessible_only: bool = False
    """It touches only state that no pointer reaches: LLVM's `inaccessiblemem`, the floating-point
    environment, input and output. It conflicts with other `Clobber`s, and with no load or store."""


Effect = Allocate | Load | Store | Copy | Fill | Reset | EscapeByValue | Capture | Clobber


class Move(NamedTuple):
    """An aggregate enters or leaves a container. Its effects copy it, where some tools share it instead."""

    part: Value
    place: Place
    is_store: bool
    is_slice: bool = False
    """The part is a row of an array: it is always copied, and only its elements may be shared."""


class Demand(Enum):
    """How many of its cells a `Load` needs to be written."""

    NOTHING = auto()  # it only carries them elsewhere, or keeps them around a bit-field
    SOME = auto()
    ALL = auto()

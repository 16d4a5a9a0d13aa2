"""What calls do, where more is known than their effects say: the callee is in sight, or in the C library.

Only the search for faults uses this. A rewrite goes by `Semantics.effects`, which assumes the worst.
"""

from collections.abc import Hashable, Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Type, Value
from irlens.ir.memory import Effect, Place, Size

Product = tuple[Size, ...]
"""A number of cells, as its factors."""


class Call(NamedTuple):
    """A call of a function whose body may be in sight."""

    callee: Hashable
    """Its key in the call graph, or the `Value` of a function pointer."""
    arguments: Sequence[Value]
    effects: Sequence[Effect]
    """What it may do, if it is not followed."""


class Return(NamedTuple):
    values: Sequence[Value]


class Extract(NamedTuple):
    """Takes some cells out of an aggregate that is held in registers."""

    value: Value
    aggregate: Value
    offset: int
    size: int


class DynamicAllocate(NamedTuple):
    """`value` points to a fresh object on the heap, or to an array of variable length."""

    value: Value
    type: Type
    """`UNKNOWN` on the heap."""
    size: Product
    may_fail: bool = False
    is_zeroed: bool = False
    old: Value | None = None
    """The object that it replaces, and whose cells it starts with."""


class Read(NamedTuple):
    place: Place
    size: Product | None
    """None for a string, up to its terminator."""


class Write(NamedTuple):
    """Fills cells with values from outside."""

    place: Place
    size: Product | None
    """None for all the rest of the object."""
    text: bytes | None = None
    """What is written, where that is a literal."""


class Attempt(NamedTuple):
    """Ends in one of several ways, each with its result and the number of `writes` that it has done."""

    value: Value
    outcomes: tuple[tuple[Value | int, int], ...]
    writes: tuple[Write, ...] = ()


class Exit(NamedTuple):
    """Ends the program, unless `status` is zero."""

    status: Value


CallEffect = Call | Return | Extract | DynamicAllocate | Read | Write | Attempt | Exit

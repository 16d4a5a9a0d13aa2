"""The results of the analysis. They hold no offsets in the file, so they are cached with the function."""

from typing import TYPE_CHECKING

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Op, Value
from irlens.ir.memory import Place

if TYPE_CHECKING:
    from irlens.flow.sharing.aliased_writes import AliasedWrite


class Decision(NamedTuple):
    """Which way a branch or a select goes."""

    op: Op
    condition: Value
    case: int | None
    """The condition's value. None where it matches no case of a switch."""
    is_boolean: bool
    iterations: int | None
    """If it leaves a loop, how many iterations have been completed."""


class Scenario(NamedTuple):
    """When something goes wrong. Empty if that is whenever the op runs."""

    decisions: tuple[Decision, ...] = ()
    inputs: tuple[tuple[Value | str, int], ...] = ()
    """Values of arguments, and of template parameters by name, for which it does."""


class BadAccess(NamedTuple):
    """An op that reads unwritten cells, lets them out of the function, or reaches outside its object."""

    op: Op
    action: str
    """`read`, `written`, or `EscapeByValue.how`."""
    object: Value
    part: str | None
    """The path within the object, as `[2].comp`. None where the subscripts are not known."""
    scenario: Scenario
    iterations: tuple[tuple[Op, int], ...]
    """The first failing instance: each loop around it, and its iteration from 0."""
    bounds: str | None = None
    """For an access out of bounds: how large the object is, as its type or in bytes."""
    size: int = 1
    cell_count: int = 1
    """How many cells are unwritten: fewer than `size` if a read is partly so, more if several leaves are."""
    is_certain: bool = True
    """Whenever the op runs, one of its instances fails."""
    is_never_written: bool = False
    """Nor are the cells written later."""
    is_always_unwritten: bool = False
    """All of the op's instances fail."""
    untaken_branch: Op | None = None
    """Holds a write of these cells, which never runs."""
    short_loop: tuple[Op, int] | None = None
    """A loop that writes other elements of the object, and how often it runs."""
    countdown: int | None = None
    """Where that branch waits for a counter beside the cells to reach zero: the counter's last value."""
    place: Place | None = None
    """Where the cells start, from a pointer in the function that was analysed."""
    calls: tuple[Op, ...] = ()
    """Those that lead to the op, outermost first."""
    is_bit_field: bool = False
    has_fixed_size: bool = True
    depends_on_arguments: bool = False


class LostWrite(NamedTuple):
    op: Op
    aliased: "AliasedWrite"
    use: Op
    """Sees the old value if aggregates are copied, and the new one if they are shared."""
    scenario: Scenario


class Limit(NamedTuple):
    op: Op
    """A loop, an access, or the function."""
    message: str


class Initialisation(NamedTuple):
    accesses: tuple[BadAccess, ...] = ()
    """At most one of each kind for each op, and for each call that leads to it."""
    lost_writes: tuple[LostWrite, ...] = ()
    limits: tuple[Limit, ...] = ()
    undecided: tuple[Op, ...] = ()
    """Ops that are neither cleared nor at fault, for want of a trip count, a subscript or a dimension."""
    indexed: tuple[Op, ...] = ()
    """Ops with a subscript or a size that was not found to stay within bounds."""

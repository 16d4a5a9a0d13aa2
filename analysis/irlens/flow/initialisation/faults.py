"""The results of the analysis. They hold no offsets in the file, so they are cached with the function."""

from typing import TYPE_CHECKING, NamedTuple

from irlens.ir.core import Op, Value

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
    arguments: tuple[tuple[Value, int], ...] = ()
    """Values of the function's arguments that lead to those decisions."""


class Fault(NamedTuple):
    """An op that reads unwritten cells, or lets them out of the function."""

    op: Op
    how: str | None
    """`Consume.how`, or None for a read."""
    object: Value
    part: str | None
    """The path within the object, as `[2].comp`. None where the subscripts are not known."""
    size: int
    cell_count: int
    """How many cells are unwritten: fewer than `size` if a read is partly so, more if several leaves are."""
    is_certain: bool
    """Whenever the op runs, one of its instances fails."""
    is_never_written: bool
    """Nor are the cells written later."""
    is_always_unwritten: bool
    """All of the op's instances fail."""
    scenario: Scenario
    iterations: tuple[tuple[Op, int], ...]
    """The first failing instance: each loop around it, and its iteration from 0."""
    untaken_branch: Op | None
    """Holds a write of these cells, which never runs."""
    short_loop: tuple[Op, int] | None
    """A loop that writes other elements of the object, and how often it runs."""


class LostWrite(NamedTuple):
    op: Op
    aliased: "AliasedWrite"
    use: Op
    """Sees the old value if aggregates are copied, and the new one if they are shared."""
    scenario: Scenario


class Limit(NamedTuple):
    loop: Op | None
    """None if the whole function was given up."""
    reason: str


class Initialisation(NamedTuple):
    faults: tuple[Fault, ...] = ()
    """At most one for each op."""
    lost_writes: tuple[LostWrite, ...] = ()
    limits: tuple[Limit, ...] = ()
    undecided: tuple[Op, ...] = ()
    """Ops that are neither cleared nor at fault, for want of a trip count, a subscript or a dimension."""

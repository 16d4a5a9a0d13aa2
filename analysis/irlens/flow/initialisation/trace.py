"""The trace of a symbolic execution: how each access went, and which branches could go several ways."""

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.initialisation.cells import Run, Storage
from irlens.flow.initialisation.local_effects import LocalEffect
from irlens.flow.initialisation.path_conditions import NEVER, Condition
from irlens.flow.initialisation.terms import ARGUMENTS
from irlens.flow.loops import Loop
from irlens.flow.sharing.aliased_writes import AliasedWrite
from irlens.ir.core import Op, Type, Value
from irlens.ir.flow import Branch, Node

Iterations = tuple[tuple[Loop, int | None], ...]
"""The iteration of each enclosing loop, from 0. None stands for all those that were not run one by one."""

MAX_FAILURES = 12


class Failure(NamedTuple):
    """Cells that were unwritten, or outside their object, under `condition` when an op needed them."""

    condition: Condition
    storage: Storage
    start: int | None
    """None where the subscripts are not known."""
    size: int
    """Of what is accessed, or of the first leaf that is handed over."""
    cell_count: int
    """How many cells are unwritten: fewer than `size` if a read is partly so, more if several leaves are."""
    iterations: Iterations
    pointer: tuple[Value, int] | None = None
    """The pointer through which the outermost function reaches the object, and where in it that points."""


class Site(NamedTuple):
    """An op, as it is reached through some calls."""

    calls: tuple[Op, ...]
    op: Op


class AccessLog:
    """All the instances of one access."""

    def __init__(self, effect: LocalEffect, action: str) -> None:
        self.effect = effect
        self.action = action
        self.may_succeed = False
        """Some instance of a read may have found a value."""
        self.is_in_doubt = False
        """Some instance may have failed."""
        self.is_imprecise = False
        """That is for want of a trip count, a subscript or a size."""
        self.was_forgotten = False
        self.is_bit_field = False
        self.entries: dict[Condition, None] = {}
        """The paths on which the outermost call was made."""
        self.guards: dict[Condition, None] = {}
        self.failures: dict[Condition, Failure] = {}

    def add_failure(self, failure: Failure) -> None:
        if failure.condition != NEVER and len(self.failures) < MAX_FAILURES:
            self.failures.setdefault(failure.condition, failure)


class Fork(NamedTuple):
    """One instance of a branch or a select that could go several ways."""

    branch: Branch
    node: Node
    guard: Condition
    outcomes: list[Condition]
    iterations: Iterations


class StaleUse(NamedTuple):
    """`use` sees, under `condition`, what copying left stale."""

    aliased: AliasedWrite
    use: Op
    guard: Condition
    condition: Condition


class CellDump(NamedTuple):
    """An object's cells at one instance of an op."""

    type: Type
    runs: list[Run]
    is_in_doubt: bool
    """Its `TOP` cells may be unwritten."""


class Trace:
    def __init__(self) -> None:
        self.dumps: list[CellDump] = []
        self.reads: dict[tuple[Site, Value], AccessLog] = {}
        self.bounds: dict[tuple[Site, Value], AccessLog] = {}
        """Both by the pointer that is used, too. The failures of the second lie outside their objects."""
        self.has_left_array = False
        """A subscript was beyond its dimension."""
        self.has_imprecise_load = False
        """A number was loaded from cells that had become `TOP`."""
        self.inputs: dict[Value | str, int] = {}
        """What a concrete run could give a value to, with its bit in `Unknown.sources`."""
        self.free_inputs = ARGUMENTS
        """The bits of those that can be chosen whatever else holds."""
        self.sizing = 0
        """The sources of the subscripts and sizes that were not numbers."""
        self.dimensions: dict[str, None] = {}
        """The template parameters that give the length of an array that was used."""
        self.failures: set[Condition] = set()
        """When each allocation fails, or else does not."""
        self.has_repeated_input = False
        """An op gave a number from outside in several iterations."""
        self.compared: dict[int, int] = {}
        """The constants that were combined with unknown numbers, each with their sources."""
        self.stale_uses: dict[Op, list[StaleUse]] = {}
        """By the op that writes."""
        self.forks: list[Fork] = []
        self.visited: set[Node] = set()
        self.trip_counts: dict[Loop, int] = {}
        """How often a loop went round, where that was a plain number."""
        self.cut_short: dict[Loop, str] = {}
        """Loops that could have been run to their end, and why they were not."""
        self.has_dropped_paths = False
        """Some went round a cycle that has several entries."""

"""What an abstract execution saw, before it is judged."""

from typing import NamedTuple

from irlens.flow.initialisation.cells import Run, Storage
from irlens.flow.initialisation.path_conditions import Condition
from irlens.flow.loops import Loop
from irlens.flow.sharing.aliased_writes import AliasedWrite
from irlens.ir.core import Op, Type
from irlens.ir.flow import Branch, Node
from irlens.ir.memory import EscapeByValue, Load

Iterations = tuple[tuple[Loop, int | None], ...]
"""The iteration of each enclosing loop, from 0. None stands for all those that were not run one by one."""

MAX_SIGHTINGS = 12


class Sighting(NamedTuple):
    """Cells that were unwritten under `condition` when one instance of an op needed them."""

    condition: Condition
    storage: Storage
    start: int | None
    """None where the subscripts are not known."""
    size: int
    """Of what is read, or of the first leaf that is handed over."""
    cell_count: int
    """How many cells are unwritten: fewer than `size` if a read is partly so, more if several leaves are."""
    iterations: Iterations


class Use:
    """All the instances of one read or hand-over."""

    __slots__ = ("effect", "guards", "is_in_doubt", "may_succeed", "sightings")

    def __init__(self, effect: Load | EscapeByValue) -> None:
        self.effect = effect
        self.may_succeed = False
        """Some instance of a read may have found a value."""
        self.is_in_doubt = False
        """Some instance may have failed, for all that is known of trip counts and subscripts."""
        self.guards: dict[Condition, None] = {}
        self.sightings: dict[Condition, Sighting] = {}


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


class Glimpse(NamedTuple):
    """An object's cells at one instance of an op."""

    type: Type
    runs: list[Run]
    is_in_doubt: bool
    """Its vague cells may be unwritten."""


class Trace:
    def __init__(self) -> None:
        self.looks: list[Glimpse] = []
        self.uses: dict[tuple[Op, Load | EscapeByValue], Use] = {}
        self.stale_uses: dict[Op, list[StaleUse]] = {}
        """By the op that writes."""
        self.forks: list[Fork] = []
        self.visited: set[Node] = set()
        self.trip_counts: dict[Loop, int] = {}
        """How often a loop went round, where that was a plain number."""
        self.cut_short: dict[Loop, str] = {}
        """Loops that could have been run to their end, and why they were not."""

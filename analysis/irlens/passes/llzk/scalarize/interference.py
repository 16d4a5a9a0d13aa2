"""Interference between the merges of a function and their sources: writes to one while the other is live."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.alias_analysis import AliasGraph
from irlens.ir.core import Block, Op, Value
from irlens.llzk.region_branch import BRANCHES, edges_of, slots
from irlens.passes.llzk.scalarize.op_kinds import CAST, WRITES, passes_values


class Clash(NamedTuple):
    """`write` changes `written` while `other` is still to be used."""

    write: Op
    written: Value
    other: Value


class Merges(AliasGraph):
    """A *merge* is a value that is handed others. Those that `follows` admits are traced to their sources."""

    def __init__(self, function: Op, follows: Callable[[Value], bool]) -> None:
        super().__init__(lambda value: self.sources.get(value, ()))
        self.definers: dict[Value, Op] = {}
        self.sources: dict[Value, list[Value]] = {}
        """Of each merge, in the order of execution."""
        self._function = function
        self._follows = follows
        self._numbers: dict[Op, int] = {}
        self._origins: dict[Value, Value] = {}
        self._survey(function)
        self.webs = self.alias_sets(self.sources)
        while self._improve_origins():
            pass

    def origin(self, value: Value) -> Value:
        """The earliest value that always is the same as this one, and is visible wherever this one is."""
        return self._origins.get(value, value)

    def _survey(self, op: Op) -> None:
        self._numbers[op] = len(self._numbers)
        handed = _handed_on(op)
        for block in op.blocks():
            self._define(block.arguments, op, handed)
            for inner in block.ops:
                self._survey(inner)
        self._define(op.results, op, handed)

    def _define(self, values: Sequence[Value], op: Op, handed: Mapping[Value, list[Value]]) -> None:
        for value in values:
            self.definers[value] = op
            if value in handed and self._follows(value):
                self.sources[value] = handed[value]

    def _improve_origins(self) -> bool:
        """Optimistic: what a loop sends back is ignored until its origin is known."""
        has_changed = False
        for merge, sources in self.sources.items():
            if self._origins.get(merge) is merge:
                continue
            found = {self.origin(s) for s in sources if s in self._origins or s not in self.sources}
            origin = found.pop() if len(found) == 1 else merge
            if origin.type is not merge.type or self.number(origin) >= self.number(merge):
                origin = merge
            has_changed |= self._origins.get(merge) is not origin
            self._origins[merge] = origin
        return has_changed

    def number(self, value: Value) -> int:
        return self._numbers[self.definers[value]]

    def clashes(self, families: Mapping[Value, Value], is_fresh: Callable[[Value], bool]) -> list[Clash]:
        """The writes to one origin that another of the same family would see if they shared their storage.

        Storage that `is_fresh` cannot be that of any value defined before it.
        """
        if not families:
            return []
        liveness = _Liveness(self, families)
        for block in self._function.blocks():
            liveness.scan(block, set())
        return [
            clash
            for clash in liveness.clashes
            if not is_fresh(max(clash.written, clash.other, key=self.number))
        ]

    def is_outside(self, value: Value, op: Op) -> bool:
        """For a value that is used in the op: whether it is defined before the op starts."""
        return self.number(value) < self._numbers[op]


class _Liveness:
    def __init__(self, merges: Merges, families: Mapping[Value, Value]) -> None:
        self.clashes: list[Clash] = []
        self._merges = merges
        self._families = families

    def scan(self, block: Block, live: set[Value]) -> set[Value]:
        """Turns the origins that are live after a block into those that are live before it."""
        for op in reversed(block.ops):
            live.difference_update(op.results)
            if op.name in BRANCHES:
                skipping = live if op in edges_of(op)[0].sources else set()
                live = skipping.union(*(self.scan(branch, set(live)) for branch in op.blocks()))
            elif op.regions:
                used = {origin for inner in op.walk() for origin in self._uses(inner)}
                live.update(origin for origin in used if self._merges.is_outside(origin, op))
                for repeated in op.blocks():
                    self.scan(repeated, set(live))
            elif op.name in WRITES:
                self._note_write(op, live)
            live.update(self._uses(op))
        live.difference_update(block.arguments)
        return live

    def _uses(self, op: Op) -> Iterator[Value]:
        return filter(self._families.__contains__, map(self._merges.origin, op.operands))

    def _note_write(self, op: Op, live: set[Value]) -> None:
        written = self._merges.origin(op.operands[0])
        if family := self._families.get(written):
            others = (other for other in live if self._families[other] is family and other is not written)
            self.clashes += (Clash(op, written, other) for other in sorted(others, key=self._merges.number))


def _handed_on(op: Op) -> dict[Value, list[Value]]:
    if op.name == "arith.select":
        return {op.results[0]: op.operands[1:]}
    if op.name == CAST:
        return {op.results[0]: op.operands[:]}
    found = slots(op) if passes_values(op) else ()
    return {receiver: list(sent) for receivers, sent in found for receiver in receivers}

"""Interference between the merges of a draft and their sources: writes to one while the other is live."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from irlens.flow.alias_analysis import AliasGraph
from irlens.ir.core import Value
from irlens.passes.llzk.scalarize.draft import BRANCHES, CAST, WRITES, Body, Node, bundles_of, walk


class Clash(NamedTuple):
    """`write` changes `written` while `other` is still to be used."""

    write: Node
    written: Value
    other: Value


class Merges(AliasGraph):
    """A *merge* is a value that is handed others. Those that `follows` admits are traced to their sources."""

    def __init__(self, function: Node, follows: Callable[[Value], bool]) -> None:
        super().__init__(lambda value: self.sources.get(value, ()))
        self.definers: dict[Value, Node] = {}
        self.sources: dict[Value, list[Value]] = {}
        """Of each merge, in the order of execution."""
        self._function = function
        self._follows = follows
        self._numbers: dict[Node, int] = {}
        self._origins: dict[Value, Value] = {}
        self._survey(function)
        self.webs = self.alias_sets(self.sources)
        while self._improve_origins():
            pass

    def origin(self, value: Value) -> Value:
        """The earliest value that always is the same as this one, and is visible wherever this one is."""
        return self._origins.get(value, value)

    def _survey(self, node: Node) -> None:
        self._numbers[node] = len(self._numbers)
        handed = _handed_on(node)
        for body in node.bodies:
            self._define(body.arguments, node, handed)
            for inner in body.nodes:
                self._survey(inner)
        self._define(node.results, node, handed)

    def _define(self, values: list[Value], node: Node, handed: Mapping[Value, list[Value]]) -> None:
        for value in values:
            self.definers[value] = node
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
            if origin.type is not merge.type or self._number(origin) >= self._number(merge):
                origin = merge
            has_changed |= self._origins.get(merge) is not origin
            self._origins[merge] = origin
        return has_changed

    def _number(self, value: Value) -> int:
        return self._numbers[self.definers[value]]

    def clashes(self, families: Mapping[Value, Value], is_fresh: Callable[[Value], bool]) -> list[Clash]:
        """The writes to one origin that another of the same family would see if they shared their storage.

        Storage that `is_fresh` cannot be that of any value defined before it.
        """
        if not families:
            return []
        liveness = _Liveness(self, families)
        for body in self._function.bodies:
            liveness.scan(body, set())
        return [
            clash
            for clash in liveness.clashes
            if not is_fresh(max(clash.written, clash.other, key=self._number))
        ]

    def is_outside(self, value: Value, node: Node) -> bool:
        """For a value that is used in the node: whether it is defined before the node starts."""
        return self._number(value) < self._numbers[node]


class _Liveness:
    def __init__(self, merges: Merges, families: Mapping[Value, Value]) -> None:
        self.clashes: list[Clash] = []
        self._merges = merges
        self._families = families

    def scan(self, body: Body, live: set[Value]) -> set[Value]:
        """Turns the origins that are live after a body into those that are live before it."""
        for node in reversed(body.nodes):
            live.difference_update(node.results)
            if node.name in BRANCHES:
                live = set().union(*(self.scan(branch, set(live)) for branch in node.bodies))
            elif node.bodies:
                used = {origin for inner in walk(node) for origin in self._uses(inner)}
                live.update(origin for origin in used if self._merges.is_outside(origin, node))
                for repeated in node.bodies:
                    self.scan(repeated, set(live))
            elif node.name in WRITES:
                self._note_write(node, live)
            live.update(self._uses(node))
        live.difference_update(body.arguments)
        return live

    def _uses(self, node: Node) -> Iterator[Value]:
        return filter(self._families.__contains__, map(self._merges.origin, node.operands))

    def _note_write(self, node: Node, live: set[Value]) -> None:
        written = self._merges.origin(node.operands[0])
        if family := self._families.get(written):
            others = (other for other in live if self._families[other] is family and other is not written)
            self.clashes += (Clash(node, written, other) for other in others)


def _handed_on(node: Node) -> dict[Value, list[Value]]:
    if node.name == "arith.select":
        return {node.results[0]: node.operands[1:]}
    if node.name == CAST:
        return {node.results[0]: node.operands[:]}
    slots = (slot for bundle in bundles_of(node) for slot in bundle.slots()) if node.bodies else ()
    return {receiver: sent for receivers, sent in slots for receiver in receivers}

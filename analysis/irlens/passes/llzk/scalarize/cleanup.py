"""Removing what splitting made needless: copies, values carried for nothing, and dead ops."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from irlens.flow.union_find import UnionFind
from irlens.ir.core import Value
from irlens.llzk.form import form_of
from irlens.llzk.ops.table import OPS
from irlens.llzk.types import ArrayType, TypeVariable
from irlens.passes.llzk.scalarize.draft import WRITES, Node, bundles_of, is_new, substitute, walk
from irlens.passes.llzk.scalarize.interference import Merges

_FRESH_ARRAYS = ("array.new", "array.extract", "llzk.nondet")


def clean_up(function: Node, copies: Collection[Node], was_used: Collection[Value]) -> None:
    """`was_used` are the values that had a use before the split. An op that was dead even then stays."""
    _forward_constant_merges(function)
    alive = _Sweep(function, was_used).alive
    if needless := _needless_copies(function, [copy for copy in copies if copy in alive]):
        substitute(function, {copy.results[0]: copy.operands[0] for copy in needless})
        _forward_constant_merges(function)
        _Sweep(function, was_used)


def _forward_constant_merges(function: Node) -> None:
    """A new merge that only ever gets one value is that value."""
    if any(node.bodies or node.name == "arith.select" for body in function.bodies for node in body.nodes):
        merges = Merges(function, is_new)
        substitute(function, {v: origin for v in merges.sources if (origin := merges.origin(v)) is not v})


def _needless_copies(function: Node, copies: list[Node]) -> list[Node]:
    """An array and its copy can be one if no write to either happens while the other is still to be used."""
    if not copies:
        return []
    merges = Merges(function, lambda value: isinstance(value.type, ArrayType | TypeVariable))
    webs, neighbours = merges.webs, _interference(function, merges, copies)
    needless = []
    for copy in copies:
        larger, smaller = (webs.find(value) for value in (copy.operands[0], copy.results[0]))
        if len(neighbours[larger]) < len(neighbours[smaller]):
            larger, smaller = smaller, larger
        if larger in neighbours[larger] or any(
            webs.find(r) in (larger, smaller) for r in neighbours[smaller]
        ):
            continue
        needless.append(copy)
        webs.join(larger, smaller)
        neighbours[larger] |= neighbours[smaller]
    return needless


def _interference(function: Node, merges: Merges, copies: list[Node]) -> dict[Value, set[Value]]:
    """For each web, those that must not share its storage. One that lists itself shares with none."""
    webs, joined = merges.webs, UnionFind[Value]()
    for copy in copies:
        joined.join(webs.find(copy.operands[0]), webs.find(copy.results[0]))
    sizes = Counter(joined.find(webs.find(copy.results[0])) for copy in copies)
    families = {v: family for v in merges.definers if (family := joined.find(webs.find(v))) in sizes}
    unsure = {*merges.sources, *(copy.results[0] for copy in copies)}
    neighbours: dict[Value, set[Value]] = defaultdict(set)
    for _, written, other in merges.clashes(families, lambda value: value not in unsure):
        neighbours[webs.find(written)].add(webs.find(other))
        neighbours[webs.find(other)].add(webs.find(written))
    for node in walk(function):
        if form_of(node.source).spec.is_opaque or node.name == "builtin.unrealized_conversion_cast":
            for value in map(webs.find, node.operands + node.results):
                neighbours[value].add(value)
    return neighbours


class _Sweep:
    """Marks what is needed, starting from effects, and removes the rest."""

    def __init__(self, function: Node, was_used: Collection[Value]) -> None:
        self.alive: set[Node] = set()
        self._was_used = was_used
        self._needed: set[Value] = set()
        self._parents: dict[Node, Node] = {}
        self._definers: dict[Value, Node] = {}
        self._slots: dict[Value, list[Value]] = {}
        """For each new merge, all that are sent to it or receive along with it."""
        self._optional: dict[Node, set[int]] = defaultdict(set)
        """The positions of the operands that go to new merges."""
        self._writes: dict[Value, list[Node]] = defaultdict(list)
        self._mark([function, *self._survey(function)])
        self._sweep(function)

    def _survey(self, node: Node) -> list[Node]:
        """Gives the nodes that are needed for their own sake."""
        roots: list[Node] = []
        for bundle in bundles_of(node):
            for slot, (receivers, sent) in enumerate(bundle.slots()):
                if is_new(receivers[0]) and is_new(receivers[-1]):
                    self._slots.update(dict.fromkeys(receivers, receivers + sent))
                    for sender, first in bundle.senders:
                        self._optional[sender].add(first + slot)
        for body in node.bodies:
            self._definers.update(dict.fromkeys(body.arguments, node))
            for inner in body.nodes:
                self._parents[inner] = node
                roots += self._survey(inner) if inner.bodies else ()
                self._definers.update(dict.fromkeys(inner.results, inner))
                if inner.name in WRITES and self._is_own_array(inner.operands[0]):
                    self._writes[inner.operands[0]].append(inner)
                elif self._is_root(inner):
                    roots.append(inner)
        return roots

    def _is_own_array(self, value: Value) -> bool:
        """Writes to an array that splitting made matter only if something else uses it."""
        return is_new(value) and value in self._definers and self._definers[value].name in _FRESH_ARRAYS

    def _is_root(self, node: Node) -> bool:
        if node.bodies:
            return not node.is_disposable
        spec = OPS.get(node.name)
        if spec is None or not (spec.is_pure or spec.is_terminator):
            return True
        return spec.is_pure and not node.is_new and not any(r in self._was_used for r in node.results)

    def _mark(self, pending: list[Node]) -> None:
        while pending:
            node = pending.pop()
            if node in self.alive:
                continue
            self.alive.add(node)
            if node in self._parents:
                pending.append(self._parents[node])
            for body in node.bodies:
                pending += (end for end in body.nodes[-1:] if end.name in OPS and OPS[end.name].is_terminator)
            optional = self._optional.get(node, ())
            self._need((v for position, v in enumerate(node.operands) if position not in optional), pending)

    def _need(self, values: Iterable[Value], pending: list[Node]) -> None:
        wanted = list(values)
        while wanted:
            value = wanted.pop()
            if value not in self._needed and value in self._definers:
                self._needed.add(value)
                pending += (self._definers[value], *self._writes.get(value, ()))
                wanted += self._slots.get(value, ())

    def _sweep(self, node: Node) -> None:
        for receivers, senders in bundles_of(node):
            received = receivers[0][0][receivers[0][1] :]
            stays = [value in self._needed or value not in self._slots for value in received]
            for values, first in receivers + [(sender.operands, first) for sender, first in senders]:
                values[first:] = [
                    value for value, is_kept in zip(values[first:], stays, strict=True) if is_kept
                ]
        for body in node.bodies:
            body.nodes = [inner for inner in body.nodes if inner in self.alive]
            for inner in body.nodes:
                if inner.bodies:
                    self._sweep(inner)

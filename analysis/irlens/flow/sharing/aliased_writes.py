"""Aliased writes: those that would also show elsewhere, and be seen there, if aggregates were shared.

Moving an aggregate into or out of a container *links* the two. A write on one side of a link has an aliased
write on the other, to the place that sharing would change and copying leaves stale. It matters if that place
may be used before it is overwritten. This is a forward data-flow analysis of links and of stale places.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.alias_analysis import ANY_INDEX, AliasAnalysis, Overlap, Path
from irlens.flow.budget import Budget
from irlens.flow.loops import Loop, loops
from irlens.flow.sharing.accesses import PathAccess, PathOp, accesses
from irlens.ir.core import UNKNOWN, Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Move, Place

STEPS = 2_000_000


class Link(NamedTuple):
    op: Op
    part: Value
    container: Value
    path: Path
    move: Move
    """As the op names them, where `part` and `container` are roots."""


class AliasedWrite(NamedTuple):
    write: PathAccess
    place: Place
    links: tuple[Link, ...]
    """From what is written to what is left stale."""
    is_certain: bool
    """The links hold on every path, and their subscripts are known to match."""
    is_outward: bool
    """Each link leads from a part to its container, so storing the parts back brings it about."""
    may_be_void: bool = False
    """The write puts an aggregate where, if shared, it may already be."""


class AliasedWrites(NamedTuple):
    by_op: dict[Op, list[AliasedWrite]]
    """Those that matter, by the op that writes."""
    accesses: dict[Op, list[PathAccess]]
    changed_arguments: dict[Value, Op]
    """The function's arguments that sharing would let it change, each with one op that does."""


def aliased_writes(function: Function) -> AliasedWrites:
    """Ask through `function.analysis(aliased_writes)`. Raises `OutOfBudgetError`."""
    return _Analysis(function).run()


class _Stale(NamedTuple):
    op: Op
    root: Value
    path: Path
    is_outward: bool


class _State(NamedTuple):
    links: dict[Link, bool]
    """With whether each is certain."""
    stale: dict[_Stale, None]

    def joined(self, other: _State) -> _State:
        links = {
            link: self.links.get(link, False) and other.links.get(link, False)
            for link in self.links | other.links
        }
        return _State(links, self.stale | other.stale)


class _Analysis:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._order = function.flow.reverse_postorder
        self._aliases = function.analysis(AliasAnalysis)
        self._roots = self._aliases.underlying_objects
        self._budget = Budget(STEPS)
        self._accesses = {op: found for n in self._order for op in n.ops if (found := accesses(function, op))}
        self._state = _State({}, {})
        self._position: dict[Op, int] = {}
        self._last_use: dict[Value, int] = {}
        self._merged: set[Value] = set()
        """Roots that share a name with others, under which storage from an earlier iteration may live on."""
        self._ghosts: dict[Value, Value] = {}
        self._found: dict[Op, list[AliasedWrite]] = {}
        self._seen_stale: set[tuple[Op, Value]] = set()
        self._changed_arguments: dict[Value, Op] = {}

    def run(self) -> AliasedWrites:
        if any(self._changes_existing(op, a) for op, found in self._accesses.items() for a in found):
            self._add_returns()
            self._find_last_uses()
            self._iterate()
        seen = {
            op: [aliased for aliased in writes if (op, aliased.place.base) in self._seen_stale]
            for op, writes in self._found.items()
        }
        return AliasedWrites(
            {op: found for op, found in seen.items() if found}, self._accesses, self._changed_arguments
        )

    @staticmethod
    def _changes_existing(op: Op, access: PathAccess) -> bool:
        return access.kind in (PathOp.WRITE, PathOp.PUT) and access.place.base not in op.results

    def _add_returns(self) -> None:
        """Returning a struct uses its members, though that has no effect on cells."""
        for node in self._order:
            if node.ops and not node.successors:
                last = node.ops[-1]
                self._accesses[last] = [PathAccess(PathOp.READ, Place(value)) for value in last.operands]

    def _find_last_uses(self) -> None:
        """An aggregate is dead after its last use, or after the loop that may repeat that use."""
        graph, forest = self._function.flow, self._function.analysis(loops)
        self._position = {op: i for i, op in enumerate(op for node in self._order for op in node.ops)}
        ends = {
            loop: max((self._position[node.ops[-1]] for node in loop.nodes if node.ops), default=0) + 1
            for loop in forest.loops
        }
        for op, found in self._accesses.items():
            for value in (v for access in found for v in (access.place.base, access.value) if v):
                roots = self._roots(value)
                self._merged.update(roots if len(roots) > 1 else ())
                for root in roots:
                    home = graph.defining_node(root) if len(roots) == 1 else None
                    last, loop = self._position[op], forest.loop_of.get(graph.node_of[op])
                    while loop and home not in loop.nodes:
                        last, loop = ends[loop], loop.parent
                    self._last_use[root] = max(last, self._last_use.get(root, 0))
        self._last_use |= dict.fromkeys(self._function.arguments, len(self._position))

    def _iterate(self) -> None:
        forest = self._function.analysis(loops)
        before = {self._order[0]: self._state}
        pending = {self._order[0]}
        while pending:
            for node in self._order:
                if node not in pending:
                    continue
                pending.remove(node)
                self._run_node(node, before[node])
                for successor in node.successors:
                    loop = forest.headed_by(successor)
                    state = self._next_iteration(loop) if loop and node in loop.nodes else self._state
                    state = before[successor].joined(state) if successor in before else state
                    if state != before.get(successor):
                        before[successor] = state
                        pending.add(successor)

    def _next_iteration(self, loop: Loop) -> _State:
        def aged(path: Path) -> Path:
            return tuple(
                s._replace(subscript=ANY_INDEX) if self._varies(s.subscript, loop) else s for s in path
            )

        links: dict[Link, bool] = {}
        for link, is_certain in self._state.links.items():
            path = aged(link.path)
            links[link._replace(path=path)] = is_certain and path == link.path
        return _State(links, {stale._replace(path=aged(stale.path)): None for stale in self._state.stale})

    def _varies(self, subscript: Value | int, loop: Loop) -> bool:
        if isinstance(subscript, int) or self._function.semantics.constant(subscript) is not None:
            return False
        return self._function.flow.defining_node(subscript) in loop.nodes

    def _run_node(self, node: Node, state: _State) -> None:
        self._state = _State(dict(state.links), dict(state.stale))
        for op in node.ops:
            if op in self._accesses:
                self._budget.spend(1 + len(self._state.links) + len(self._state.stale))
                self._found[op] = []
                for access in self._accesses[op]:
                    self._apply(op, access)
                self._drop_dead(self._position[op])

    def _apply(self, op: Op, access: PathAccess) -> None:
        kind, (base, path, _), part = access[:3]
        roots = self._roots(base)
        if kind is PathOp.CREATE:
            self._retire(base)
            return
        if kind in (PathOp.READ, PathOp.TAKE):
            self._use(roots, path)
        parts = self._roots(part) if part and kind in (PathOp.TAKE, PathOp.PUT) else ()
        if kind is PathOp.PUT:
            self._use(parts, ())
        is_plain = len(roots) == 1 and len(parts) <= 1
        if kind in (PathOp.WRITE, PathOp.PUT):
            if is_plain:
                self._overwrite(roots[0], path)
            if is_plain and parts and self._is_in_place(parts[0], roots[0], access):
                return
            for root in roots:
                self._write(op, access, root, is_plain)
        if part and parts:
            move = Move(part, access.place, kind is PathOp.PUT, access.is_slice)
            links = [Link(op, inner, root, path, move) for inner in parts for root in roots]
            self._state.links.update(dict.fromkeys(links, is_plain and not access.is_slice))

    def _is_in_place(self, part: Value, container: Value, put: PathAccess) -> bool:
        """Whether this stores a part back where it came from, which changes nothing that is shared."""
        path = put.place.steps
        return any(
            (link.part, link.container, len(link.path)) == (part, container, len(path))
            and (is_certain or put.is_slice)
            and self._aliases.overlap(link.path, path) is Overlap.YES
            for link, is_certain in self._state.links.items()
        )

    def _use(self, roots: tuple[Value, ...], path: Path) -> None:
        for stale in list(self._state.stale):
            if stale.root in roots and self._aliases.overlap(stale.path, path) is not Overlap.NO:
                self._seen_stale.add((stale.op, stale.root))
                del self._state.stale[stale]

    def _overwrite(self, root: Value, path: Path) -> None:
        for stale in list(self._state.stale):
            is_inside = stale.root is root and len(stale.path) >= len(path)
            if is_inside and self._aliases.overlap(stale.path, path) is Overlap.YES:
                del self._state.stale[stale]

    def _write(self, op: Op, access: PathAccess, root: Value, is_certain: bool) -> None:
        start = AliasedWrite(access, Place(root, access.place.steps), (), is_certain, True)
        parts = self._roots(access.value) if access.value and access.kind is PathOp.PUT else ()
        homes = [home.place for part in parts for home in self._spread(start._replace(place=Place(part)))]
        for aliased in self._spread(start):
            base, path, _ = aliased.place
            self._unlink(base, path, aliased.is_certain)
            if base in self._function.arguments:
                self._changed_arguments.setdefault(base, op)
            if aliased.is_outward:
                # Storing this part back would also store what is stale in it.
                stale_parts = (s for s in self._state.stale if s.root is base and not s.is_outward)
                self._seen_stale.update((stale.op, base) for stale in stale_parts)
            if aliased.links:
                here = (home.steps for home in homes if home.base is base)
                may_be_void = any(self._aliases.overlap(steps, path) is not Overlap.NO for steps in here)
                self._found[op].append(aliased._replace(may_be_void=may_be_void))
                self._state.stale[_Stale(op, base, path, aliased.is_outward)] = None

    def _spread(self, start: AliasedWrite) -> list[AliasedWrite]:
        """`start`, and each place that the links lead to from there, by the shortest way."""
        found, seen = [start], set()
        for aliased in found:
            self._budget.spend(len(self._state.links))
            for further in self._across_links(aliased):
                is_round_trip = further.links[-1] in aliased.links and any(
                    e.place == further.place for e in found
                )
                if not is_round_trip and (further.place, further.links[-1]) not in seen:
                    seen.add((further.place, further.links[-1]))
                    found.append(further)
        return found

    def _across_links(self, aliased: AliasedWrite) -> Iterator[AliasedWrite]:
        root, path, _ = aliased.place
        for link, is_certain in self._state.links.items():
            if root not in (link.part, link.container) or link in aliased.links[-1:]:
                continue
            links, is_certain = (*aliased.links, link), is_certain and aliased.is_certain
            if link.part is root:
                yield AliasedWrite(
                    aliased.write,
                    Place(link.container, link.path + path),
                    links,
                    is_certain,
                    aliased.is_outward,
                )
            elif (
                len(link.path) < len(path)
                and (overlap := self._aliases.overlap(link.path, path)) is not Overlap.NO
            ):
                place = Place(link.part, path[len(link.path) :])
                yield AliasedWrite(aliased.write, place, links, is_certain and overlap is Overlap.YES, False)

    def _unlink(self, container: Value, path: Path, is_certain: bool) -> None:
        """What was at `path` is replaced. Parts that were taken from there stay linked to each other."""
        links = self._state.links
        inside = [link for link in links if link.container is container and len(link.path) >= len(path)]
        overlaps = {link: self._aliases.overlap(link.path, path) for link in inside}
        touched = [link for link in inside if overlaps[link] is not Overlap.NO]
        for link in touched:
            if is_certain and len(touched) == 1 and overlaps[link] is Overlap.YES:
                del links[link]
            else:
                links[link] = False

    def _retire(self, root: Value) -> None:
        """`root` now names new storage. The old one may still link others, and does so as a ghost."""
        links, stale = self._state
        old_links = [link for link in links if root in (link.part, link.container)]
        if root in self._merged:
            links.update(dict.fromkeys(old_links, False))
            return
        for link in old_links:
            del links[link]
            ghost = self._ghosts.setdefault(root, Value(root.name, UNKNOWN, None))
            links[link._replace(part=ghost) if link.part is root else link._replace(container=ghost)] = False
        for each in [each for each in stale if each.root is root]:
            del stale[each]

    def _drop_dead(self, position: int) -> None:
        """Forgets aggregates that are not used again, unless they are what links two others."""

        def is_dead(root: Value) -> bool:
            return self._last_use.get(root, 0) <= position

        links, stale = self._state
        while True:
            # A part is taken out of one place only: the links that say where are alternatives.
            degree = Counter({link.part for link in links if not link.move.is_store})
            degree.update(link.part for link in links if link.move.is_store)
            degree.update(link.container for link in links)
            loose = [link for link in links if any(degree[r] == 1 and is_dead(r) for r in link[1:3])]
            if not loose:
                break
            for link in loose:
                del links[link]
        for each in [each for each in stale if is_dead(each.root) and not degree[each.root]]:
            del stale[each]

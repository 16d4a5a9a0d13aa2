"""Finding array elements that can hold the scalars of a reduction, so that those carry no dependence."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import islpy as isl

from irlens import scev
from irlens.ir.core import Op, Value
from irlens.ir.memory import Allocate, Clobber, Reset, Store
from irlens.poly.analysis.sources import united
from irlens.poly.construction.scalar_accesses import ValueKind
from irlens.poly.model import Access, AccessKind, Array, ArrayKind, Statement
from irlens.poly.scop import Scop

_IN, _OUT = isl.dim_type.in_, isl.dim_type.out


class Home(NamedTuple):
    """The element that a store writes, which is the same throughout `depth` loops' iteration."""

    store: Access
    address: scev.Expr
    depth: int


def _keeps_object_usable(access: Access) -> bool:
    """An element is dead before its object's life starts, and still no store may go there.

    The same holds before unknown code, which may be what acquires or maps the object.
    """
    return not (access.is_write and isinstance(access.effect, Allocate | Reset | Clobber))


class ElementMapping:
    """Use it under an isl budget."""

    def __init__(self, scop: Scop) -> None:
        self._scop = scop
        self.phis: dict[Value, Home] = {}
        """Their predecessors write the element, and they read it."""
        self.reloads: dict[tuple[Value, Statement], Home] = {}
        """Values that a statement finds in the element, and so does not need from another."""
        self.conditions: dict[tuple[Home, Statement], isl.Set] = {}
        """The instances in which a predecessor may write the element, where that is not all of them."""
        self._stored: dict[tuple[Array, Statement], tuple[Home, Value]] = {}
        """What each statement now writes at its end."""
        for store in scop.accesses:
            if home := self._home_of(store):
                for phi in self._phis_behind(store):
                    self._try_phi(phi, home)
        for home in dict.fromkeys(self.phis.values()):
            self._find_reloads(home)

    def _home_of(self, store: Access) -> Home | None:
        effect, statement = store.effect, store.statement
        is_plain = isinstance(effect, Store) and effect.is_simple and store.is_direct and store.op is not None
        if not is_plain or store.kind is not AccessKind.MUST_WRITE or statement.obstacle:
            return None
        assert isinstance(effect, Store)
        address = None if effect.place.steps else self._scop.scalars.synthesized(effect.place.base, statement)
        fit = self._scop.zones.fit_elements(store.array)
        # Knowledge is kept element by element, which tells nothing of a value that spans several.
        if not (address and store.relation.is_single_valued() and store.relation.range().is_subset(fit)):
            return None
        if any(other.op is store.op and other is not store for other in statement.accesses):
            return None  # It may write another array too.
        if not all(map(_keeps_object_usable, self._scop.zones.accesses(store.array))):
            return None
        depth = max(
            (statement.loops.index(loop) + 1 for loop in address.loops if loop in statement.loops), default=0
        )
        return Home(store, address, depth)

    def _phis_behind(self, store: Access) -> Iterator[Value]:
        """Those of the stored value's type that it is computed from, the nearest first."""
        assert store.value is not None
        pending, seen = [store.value], {store.value}
        for value in pending:
            if self._scop.scalars.kind(value, store.statement) is not ValueKind.DEFINED:
                continue
            found = self._scop.scalars.phi_of(value)
            if found and value.type is store.value.type:
                yield value
            inputs = (
                found[1].incoming if found else value.owner.operands if isinstance(value.owner, Op) else []
            )
            pending += [other for other in dict.fromkeys(inputs) if other not in seen]
            seen.update(inputs)

    def _element(self, home: Home, statement: Statement, instances: isl.Set) -> isl.Map | None:
        """From some of a statement's instances to the element. None unless the store also writes it then."""
        target = home.store.statement
        if statement.loops[: home.depth] != target.loops[: home.depth]:
            return None
        relation = home.store.relation.project_out(_IN, home.depth, len(target.loops) - home.depth)
        relation = relation.add_dims(_IN, len(statement.loops) - home.depth).set_tuple_name(
            _IN, statement.name
        )
        instances = instances.intersect_params(self._scop.assumed_context)
        return relation.intersect_domain(instances) if instances.is_subset(relation.domain()) else None

    def _try_phi(self, phi: Value, home: Home) -> None:
        found = self._scop.scalars.phi_of(phi)
        if found is None or phi in self.phis:
            return
        (target, merge), stored, conditions = found, {}, {}
        if target.obstacle or self._element(home, target, target.domain) is None:
            return
        for node, value in zip(target.nodes[0].predecessors, merge.incoming, strict=True):
            source = self._scop.statement_at(node)
            if source is None or source.obstacle or (home, source) in self.conditions:
                return
            # Writing whichever way the branch goes needs no test, and leaves a loop's last value there too.
            if not self._may_store(home, source, source.domain, value):
                edge = conditions[home, source] = self._scop.edge_domain(source, target.nodes[0])
                if not self._may_store(home, source, edge, value):
                    return
            stored[home.store.array, source] = home, value
        self.phis[phi] = home
        self.conditions |= conditions
        self._stored |= stored

    def _may_store(self, home: Home, source: Statement, instances: isl.Set, value: Value) -> bool:
        """Whether at the end of those instances the element is dead, or holds `value` anyway."""
        array, zones = home.store.array, self._scop.zones
        element = self._element(home, source, instances)
        if element is None or self._stored.get((array, source), (home, value)) != (home, value):
            return False
        when = element.range_product(self._scop.timepoints(source, len(source.accesses)))
        disturbing = when.intersect_range(zones.lifetimes(array).wrap())
        if disturbing.is_empty():
            return True
        held = united([disturbing]).apply_range(zones.known_content(array))
        wanted = united([zones.values.of(value, source)])
        same = held.intersect(wanted).union(
            zones.values.normalized(held).intersect(zones.values.normalized(wanted))
        )
        return united([disturbing]).domain().is_subset(same.domain())

    def _find_reloads(self, home: Home) -> None:
        user = home.store.statement
        for access in self._scop.scalars.accesses[user]:
            value = access.value
            is_given = access.array.kind is ArrayKind.VALUE and not access.is_write
            if value and is_given and home.store.value and value.type is home.store.value.type:
                wanted = united([self._scop.zones.values.of(value, user)]).intersect_params(
                    self._scop.assumed_context
                )
                if wanted.is_subset(self._content_at_start(home, user)):
                    self.reloads[value, user] = home

    def _content_at_start(self, home: Home, user: Statement) -> isl.UnionMap:
        """From a statement's instances to what was last put in the element, or read from it as a phi."""
        scop, array = self._scop, home.store.array
        events = [(w.relation, scop.time(w), scop.zones.values.written(w)) for w in scop.zones.writes(array)]
        news = [(h, s, len(s.accesses), v) for (a, s), (h, v) in self._stored.items() if a is array]
        for phi, own in self.phis.items():
            if own.store.array is array and (found := scop.scalars.phi_of(phi)):
                news.append((own, found[0], -1, phi))
        for own, statement, position, value in news:
            instances = self.conditions.get((own, statement)) if position >= 0 else None
            element = self._element(own, statement, statement.domain if instances is None else instances)
            assert element is not None
            events.append(
                (element, scop.timepoints(statement, position), scop.zones.values.of(value, statement))
            )
        start = scop.timepoints(user, -1)
        earlier = (
            home.store.relation.apply_range(element.reverse())
            .intersect(start.lex_gt_map(time))
            .apply_range(time)
            for element, time, _ in events
        )
        values = united(time.reverse().apply_range(value) for _, time, value in events)
        return united([reduce(isl.Map.union, earlier).lexmax()]).apply_range(values)

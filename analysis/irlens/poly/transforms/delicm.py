"""DeLICM (as in Polly): finds array elements that can hold the phis of a reduction instead of a register."""

from collections.abc import Iterator

import islpy as isl

from irlens.ir.core import Op, Value
from irlens.ir.memory import Allocate, Clobber, Load, Reset, Store
from irlens.poly.analysis.array_dataflow import united
from irlens.poly.construction.scalar_accesses import ValueKind
from irlens.poly.model import Access, AccessKind, Array, Statement
from irlens.poly.scop import Scop

_IN = isl.dim_type.in_


def is_addressable(access: Access) -> bool:
    """Whether it is a plain load or store of one element, whose address follows from its relation."""
    effect, array = access.effect, access.array
    if not (isinstance(effect, Load | Store) and effect.is_simple and access.is_direct and access.is_exact):
        return False
    # Knowledge is kept element by element, which tells nothing of a value that spans several.
    return access.is_certain and bool(array.strides) and effect.size == array.strides[-1].cells


def moved_to(access: Access, statement: Statement, instances: isl.Set, scop: Scop) -> isl.Map | None:
    """From some instances of another statement to the one element that the access touches meanwhile.

    Meanwhile is in the same iteration of the loops around both. None unless there is one for each instance.
    """
    own, base = access.statement.loops, access.array.base
    depth = sum(one is other for one, other in zip(own, statement.loops, strict=False))
    relation = access.relation.intersect_params(scop.assumed_context).project_out(
        _IN, depth, len(own) - depth
    )
    if base is None or scop.region.defines(base) or not relation.is_single_valued():
        return None
    relation = relation.add_dims(_IN, len(statement.loops) - depth).set_tuple_name(_IN, statement.name)
    instances = instances.intersect_params(scop.assumed_context)
    return relation.intersect_domain(instances).coalesce() if instances.is_subset(relation.domain()) else None


class ScalarMapping:
    """Each new access has the op of the store whose element it borrows. Use it under an isl budget."""

    def __init__(self, scop: Scop) -> None:
        self._scop = scop
        self.reads: dict[Value, Access] = {}
        """For each mapped phi, the read that gives it at the start of its statement."""
        self._stores: dict[tuple[Array, Statement], Access] = {}
        for store in filter(self._is_target, scop.accesses):
            for phi in self._phis_behind(store):
                self._try_phi(phi, store)
        self.stores = list(self._stores.values())
        """What the predecessors of those phis write at their end, perhaps only in some instances."""

    def _is_target(self, store: Access) -> bool:
        statement, zones = store.statement, self._scop.zones
        if not (store.is_write and is_addressable(store)) or statement.obstacle:
            return False
        if any(other.op is store.op and other is not store for other in statement.accesses):
            return False  # It may write another array too.
        # An element is dead before its object's life starts, and still no store may go there. The same holds
        # before unknown code, which may be what acquires or maps the object.
        if any(isinstance(write.effect, Allocate | Reset | Clobber) for write in zones.writes(store.array)):
            return False
        return store.relation.range().is_subset(zones.fit_elements(store.array))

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

    def _try_phi(self, phi: Value, target: Access) -> None:
        scop, found = self._scop, self._scop.scalars.phi_of(phi)
        if found is None or phi in self.reads:
            return
        (home, merge), stores = found, {}
        element = None if home.obstacle else moved_to(target, home, home.domain, scop)
        if element is None:
            return
        for node, value in zip(home.nodes[0].predecessors, merge.incoming, strict=True):
            source = scop.statement_at(node)
            if source is None or source.obstacle:
                return
            # Writing whichever way the branch goes needs no test, and leaves a loop's last value there too.
            edge = scop.edge_domain(source, home.nodes[0])
            options = (self._store(target, source, when, value) for when in (source.domain, edge))
            store = next(filter(None, options), None)
            step = scop.edge_relation(source, home.nodes[0]).intersect_params(scop.assumed_context)
            if store is None or not step.apply_range(element).is_subset(store.relation):
                return
            stores[target.array, source] = store
        self.reads[phi] = Access(home, target.op, target.array, AccessKind.READ, element, phi, position=-1)
        self._stores |= stores

    def _store(self, target: Access, source: Statement, instances: isl.Set, value: Value) -> Access | None:
        """A write at the end of those instances, if the element is dead then, or holds `value` anyway."""
        array, zones = target.array, self._scop.zones
        element = moved_to(target, source, instances, self._scop)
        if element is None:
            return None
        if earlier := self._stores.get((array, source)):
            return earlier if earlier.value is value and element.is_subset(earlier.relation) else None
        position = len(source.accesses)
        store = Access(source, target.op, array, AccessKind.MUST_WRITE, element, value, position=position)
        when = element.range_product(self._scop.time(store))
        disturbing = when.intersect_range(zones.lifetimes(array).wrap())
        if disturbing.is_empty():
            return store
        held = united([disturbing]).apply_range(zones.known_content(array))
        wanted = united([zones.values.of(value, source)])
        same = held.intersect(wanted).union(
            zones.values.normalized(held).intersect(zones.values.normalized(wanted))
        )
        return store if united([disturbing]).domain().is_subset(same.domain()) else None

"""Operand tree forwarding (Polly's ForwardOpTree): a statement recomputes or reloads a value it was given.

A scalar that passes from one statement to another is one variable, so it ties their instances together.
Forwarding removes that dependence, at the price of work that is done twice.
"""

from collections.abc import Callable, Iterator
from functools import reduce

import islpy as isl

from irlens.ir.core import Op, Value
from irlens.ir.flow import Merge, Node
from irlens.ir.memory import Store
from irlens.poly.analysis.array_dataflow import united
from irlens.poly.construction.scalar_accesses import Scalars, ValueKind
from irlens.poly.detection.prefilter import is_plain_load
from irlens.poly.model import Access, AccessKind, Statement
from irlens.poly.scop import Scop
from irlens.poly.transforms.delicm import ScalarMapping, is_addressable, moved_to

_MAX_TREE = 32
"""Values in the operand tree of one use."""

OperandTree = dict[Value, Access | Op]
"""Where each value comes from: an element that holds it, or its op. Operands come before their users."""


class ForwardedScalars(Scalars):
    """The scalars that are left once `mapping` is applied and operands are forwarded. Use it under a budget.

    `is_repeatable` tells the ops that may run again. Without it, a value is only reloaded, and only from an
    array that holds a mapped phi.
    """

    def __init__(
        self, scop: Scop, mapping: ScalarMapping | None, is_repeatable: Callable[[Op], bool] | None = None
    ) -> None:
        self._mapping = mapping
        self._is_repeatable = is_repeatable
        self._trees: dict[Statement, OperandTree] = {statement: {} for statement in scop.statements}
        self._holders: dict[Value, list[Access]] = {}
        self._mapped = [*mapping.stores, *mapping.reads.values()] if mapping else []
        for access in (*self._mapped, *filter(is_addressable, scop.accesses)):
            if access.value and (is_repeatable or any(access.array is m.array for m in self._mapped)):
                self._holders.setdefault(access.value, []).append(access)
        self.forwarded: list[Value] = []
        """The values of which some statement now has a copy of its own."""
        super().__init__(scop)

    def recomputed(self, statement: Statement) -> list[Op]:
        return [source for source in self._trees[statement].values() if isinstance(source, Op)]

    def reloads(self, statement: Statement) -> list[Access]:
        return [source for source in self._trees[statement].values() if isinstance(source, Access)]

    def stores(self, statement: Statement) -> list[Access]:
        return (
            [store for store in self._mapping.stores if store.statement is statement] if self._mapping else []
        )

    def _is_root(self, op: Op) -> bool:
        """A load that has been forwarded to all its users is dead."""
        return not is_plain_load(op) and super()._is_root(op)

    def _find_needs(self) -> None:
        for store in self._mapping.stores if self._mapping else ():
            assert store.value is not None
            self._pending.append((store.value, store.statement))
        super()._find_needs()

    def _need_merge(self, node: Node, merge: Merge, home: Statement) -> None:
        if self._mapping and merge.value in self._mapping.reads:
            self._trees[home][merge.value] = self._mapping.reads[merge.value]
        else:
            super()._need_merge(node, merge, home)

    def _use(self, value: Value, user: Statement) -> None:
        tree = dict(self._trees[user])
        if self._home(value) is user or not self._forward(value, user, tree, [_MAX_TREE]):
            super()._use(value, user)
        elif len(tree) > len(self._trees[user]):
            self._trees[user] = tree
            self.forwarded += [value] * (value not in self.forwarded)

    def _forward(self, value: Value, user: Statement, tree: OperandTree, room: list[int]) -> bool:
        """Adds to `tree` what gives `user` the value. False if a part of it has to come from elsewhere."""
        home, op = self._home(value), value.owner
        if home is None or value in tree or self.kind(value, user) is not ValueKind.DEFINED:
            return True
        room[0] -= 1
        if room[0] < 0 or home is user:
            return False
        if reload := next(self._reloads_of(value, user), None):
            tree[value] = reload
            return True
        # The last run of an op in a loop that has ended had other counters than the user has.
        if home.obstacle or user.loops[: len(home.loops)] != home.loops or value in self._flow.merges:
            return False
        if not (self._is_repeatable and isinstance(op, Op) and self._is_repeatable(op)):
            return False
        if not all(self._forward(operand, user, tree, room) for operand in op.operands):
            return False
        tree[value] = op
        return True

    def _reloads_of(self, value: Value, user: Statement) -> Iterator[Access]:
        """Reads of elements that hold the value whenever the statement starts."""
        scop = self._scop
        for holder in self._holders.get(value, ()):
            if (element := moved_to(holder, user, user.domain, scop)) is not None:
                wanted = united([scop.zones.values.of(value, user)]).intersect_params(scop.assumed_context)
                reload = Access(user, holder.op, holder.array, AccessKind.READ, element, value, position=-1)
                if wanted.is_subset(self._content(reload)):
                    yield reload

    def _content(self, read: Access) -> isl.UnionMap:
        """From a read's instances to what was last stored in its element, or loaded from it as its value."""
        scop, values = self._scop, self._scop.zones.values
        events = [(write, values.written(write)) for write in scop.zones.writes(read.array)]
        assert read.value is not None
        for access in dict.fromkeys([*self._mapped, *self._holders[read.value]]):
            is_news = access.value is read.value or access.is_write
            if (
                is_news
                and access.value
                and access.array is read.array
                and not isinstance(access.effect, Store)
            ):
                events.append((access, values.of(access.value, access.statement)))
        start = scop.time(read)
        earlier = (
            read.relation.apply_range(access.relation.reverse())
            .intersect(start.lex_gt_map(scop.time(access)))
            .apply_range(scop.time(access))
            for access, _ in events
        )
        held = united(scop.time(access).reverse().apply_range(value) for access, value in events)
        return united([reduce(isl.Map.union, earlier).lexmax()]).apply_range(held)

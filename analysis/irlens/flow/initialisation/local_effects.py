"""The effects on the objects that an execution follows, grouped by alias set."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from irlens.flow.alias_analysis import AliasAnalysis, passed_on
from irlens.flow.call_graph import CallGraph
from irlens.flow.initialisation.summaries import Summary, declared_effects
from irlens.flow.union_find import UnionFind
from irlens.ir.calls import Attempt, Call, DynamicAllocate, Exit, Extract, Read, Return, Write
from irlens.ir.core import Function, Op, Value
from irlens.ir.memory import Allocate, Capture, Clobber, Copy, EscapeByValue, Fill, Load, Place, Reset, Store
from irlens.ir.semantics import DomainKind

LocalEffect = (
    Allocate | Load | Store | Copy | Fill | Reset | EscapeByValue | Capture
    | DynamicAllocate | Read | Write | Attempt | Call
)  # fmt: skip
_OTHERS = (Call, Return, Extract, Exit, Attempt)
_NEVER_LOCAL = (Clobber, Return, Extract, Exit)


class LocalEffects:
    """A value is *local* if it may point into an object that the function allocates or is `given`.

    A variable that may hold a local pointer is in that pointer's set, and so is whatever is loaded from it,
    as in Steensgaard's analysis. `summary` is None for a call that is not followed.
    """

    def __init__(
        self,
        function: Function,
        graph: CallGraph,
        summary: Callable[[Call], Summary | None],
        given: Iterable[Value] = (),
    ) -> None:
        self.others: dict[Op, Call | Return | Extract | Exit | Attempt] = {}
        """What bears on numbers and on control, whether or not it touches a local object."""
        self.stored: set[object] = set()
        """The `location_of` each store to other memory."""
        self._domain = function.semantics.domain
        self._summary = summary
        self._declared = function.semantics.effects
        self._aliases = function.analysis(AliasAnalysis)
        self._derived = function.analysis(_derived_pointers)
        self._sets: UnionFind[Value] = UnionFind(())
        self._local: set[Value] = set()
        self._holders: set[Value] = set()
        effects = list(self._effects(function, graph))
        for value in given:
            self._add(value, value, is_holder=True)
        for _, effect in effects:
            if isinstance(effect, (Allocate, DynamicAllocate)):
                self._add(effect.value, effect.value)
        self._link_all([(op, effect) for op, effect in effects if self._may_link(effect)])
        leaders = {value: self._sets.find(value) for value in self._local}
        self.set_of = leaders.get
        """None for what is not local."""
        self.holders = self._holders
        """The sets whose objects may hold local pointers."""
        self.by_set: dict[Value, list[tuple[Op, LocalEffect]]] = defaultdict(list)
        self.by_op: dict[Op, list[tuple[Value, LocalEffect]]] = {}
        for op, effect in effects:
            self._file(op, effect)

    def is_pointer(self, value: Value) -> bool:
        domain = self._domain(value.type)
        return domain is not None and domain.kind is DomainKind.POINTER

    def location_of(self, place: Place) -> object:
        """The same for all accesses to one global, through one variable, or to one field of any object."""
        base, steps, _ = self._aliases.resolve(place)
        if base.owner is not None and any(step.record for step in steps):
            return tuple((step.record, step.stride) for step in steps)
        loads = self._declared(base.owner) if isinstance(base.owner, Op) else ()
        return next((each.place.base for each in loads if isinstance(each, Load)), base)

    def _effects(self, function: Function, graph: CallGraph) -> Iterator[tuple[Op, LocalEffect]]:
        declared = function.analysis(declared_effects)
        for op in [op for node in function.flow.reverse_postorder for op in node.ops]:
            for effect in graph.effects(op, declared.get(op, ())):
                if isinstance(effect, _OTHERS):
                    self.others[op] = effect
                if not isinstance(effect, _NEVER_LOCAL):
                    yield op, effect

    def _may_link(self, effect: LocalEffect) -> bool:
        if isinstance(effect, (Load, Store)):
            return self.is_pointer(effect.value)
        return isinstance(effect, (Copy, Call, Attempt, DynamicAllocate))

    def _link_all(self, effects: list[tuple[Op, LocalEffect]]) -> None:
        self._has_grown = True
        while self._has_grown:
            self._has_grown = False
            for op, effect in effects:
                self._link(op, effect)

    def _link(self, op: Op, effect: LocalEffect) -> None:
        local = self._local
        if isinstance(effect, Store):
            if effect.value in local and effect.place.base in local:
                self._add(effect.place.base, effect.value, is_holder=True)
        elif isinstance(effect, Load):
            if self._is_holder(effect.place.base):
                self._add(effect.value, effect.place.base)
        elif isinstance(effect, Copy):
            if self._is_holder(effect.source.base) and effect.target.base in local:
                self._add(effect.target.base, effect.source.base)
        elif isinstance(effect, (Attempt, DynamicAllocate)):
            sources = [effect.old] if isinstance(effect, DynamicAllocate) else [v for v, _ in effect.outcomes]
            for source in sources:
                if isinstance(source, Value) and source in local:
                    self._add(effect.value, source)
        elif isinstance(effect, Call):
            self._link_call(op, effect)

    def _link_call(self, op: Op, call: Call) -> None:
        passed = [
            at for at, value in enumerate(call.arguments) if value in self._local and self.is_pointer(value)
        ]
        results = list(filter(self.is_pointer, op.results))
        summary = self._summary(call) if passed or results else None
        if summary and (passed or summary.allocates):
            is_holder = summary.allocates or any(summary.parameter(at).is_captured for at in passed)
            values = [call.arguments[at] for at in passed] + results
            for value in values:
                self._add(value, values[0], is_holder)

    def _add(self, value: Value, source: Value, is_holder: bool = False) -> None:
        """Makes a value local, with all that is computed from it, in the set of `source`."""
        pending = [(value, source)]
        for each, other in pending:
            one, two = self._sets.find(each), self._sets.find(other)
            holds = is_holder or one in self._holders or two in self._holders
            if one is not two:
                self._sets.join(other, each)
                self._has_grown = True
            if holds and (leader := self._sets.find(each)) not in self._holders:
                self._holders.add(leader)
                self._has_grown = True
            if each not in self._local:
                self._local.add(each)
                self._has_grown = True
                pending += ((derived, each) for derived in self._derived.get(each, ()))

    def _is_holder(self, value: Value) -> bool:
        return value in self._local and self._sets.find(value) in self._holders

    def _file(self, op: Op, effect: LocalEffect) -> None:
        if type(effect) is Load:  # Most are, and the rest of this is for other effects.
            if leader := self.set_of(effect.place.base):
                self.by_set[leader].append((op, effect))
                self.by_op.setdefault(op, []).append((leader, effect))
            return
        if isinstance(effect, Call):
            values = [v for v in (*effect.arguments, *op.results) if v in self._local and self.is_pointer(v)]
            if values and self._summary(effect) is None:
                for each in effect.effects:
                    if not isinstance(each, Clobber):
                        self._file(op, each)
                return
        elif isinstance(effect, Attempt):
            values = [effect.value, *(write.place.base for write in effect.writes)]
        else:
            values = [object_of(effect)]
        if isinstance(effect, Copy) and self._is_holder(effect.source.base):
            values.append(effect.source.base)
        if isinstance(effect, Store) and effect.place.base not in self._local:
            self.stored.add(self.location_of(effect.place))
            effect, values = Capture(effect.value), [effect.value]
        for leader in dict.fromkeys(filter(None, map(self.set_of, values))):
            self.by_set[leader].append((op, effect))
            self.by_op.setdefault(op, []).append((leader, effect))


def _derived_pointers(function: Function) -> dict[Value, list[Value]]:
    """For each value, those that are another name for it or an address within it."""
    derived: dict[Value, list[Value]] = {}
    for value in function.analysis(AliasAnalysis).pointers():
        for place in passed_on(function, value):
            derived.setdefault(place.base, []).append(value)
    return derived


def object_of(effect: LocalEffect) -> Value:
    """Points into the object that the effect changes, or else reads. Not for a call."""
    assert not isinstance(effect, Call)
    if isinstance(effect, (Load, Store, Fill, Read, Write)):
        return effect.place.base
    return effect.target.base if isinstance(effect, Copy) else effect.value

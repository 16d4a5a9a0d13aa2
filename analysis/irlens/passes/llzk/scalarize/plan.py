"""The legality analysis: which values of a function are split, and why the others stay whole."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, auto

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.constant_folding import ConstantFolder
from irlens.flow.union_find import UnionFind
from irlens.ir.core import Function, Op, Type, Value
from irlens.llzk.region_branch import BRANCHES, LOOPS
from irlens.llzk.types import ArrayType, PodType, TypeVariable
from irlens.passes.llzk.scalarize.interfaces import CROSSINGS, Crossing
from irlens.passes.llzk.scalarize.interference import Merges
from irlens.passes.llzk.scalarize.layouts import MAX_LEAVES_IN_FUNCTION, Layout, PodLayout
from irlens.passes.llzk.scalarize.op_kinds import (
    ACCESSES,
    ALLOCATIONS,
    CAST,
    QUANTIFIERS,
    READS,
    WRITES,
    has_jumps,
)
from irlens.passes.registry import DeclinedError

_FORWARDERS = (*LOOPS, "scf.yield", "scf.condition", "arith.select")


class Refusal(NamedTuple):
    op: Op
    """Where the obstacle is."""
    reason: str


class _Use(Enum):
    LEAVES = auto()
    WHOLE = auto()  # the op copies or only reads the value, so one that is rebuilt will do
    HANDED_ON = auto()


class Plan:
    """All values of a web are split, or none. `is_wanted` picks among the ops that make them."""

    def __init__(
        self,
        function: Function,
        layout: Layout,
        crossings: Mapping[Op, Crossing],
        is_wanted: Callable[[Op], bool],
        has_invariants: bool,
    ) -> None:
        self.layout = layout
        self.crossings = crossings
        """For the function itself, `outputs` are about its arguments."""
        self.constants = ConstantFolder(function.semantics)
        self.merges = Merges(function, lambda value: layout.is_composite(value.type))
        self.webs: dict[Value, list[Value]] = defaultdict(list)
        self.refusals: dict[Value, Refusal] = {}
        """By web."""
        self._function = function
        self._has_invariants = has_invariants
        self._uses: dict[Value, list[tuple[Op, int]]] = defaultdict(list)
        self._split: dict[Value, None] = {}
        for value, definer in self.merges.definers.items():
            if layout.is_composite(value.type):
                self.webs[self.web(value)].append(value)
                if isinstance(layout, PodLayout):
                    layout.limit(value.type, definer)
        self._survey(function, [])
        self._split = dict.fromkeys(self._candidates(is_wanted))
        self._refuse_shared_writes()
        self._refuse_hidden_sharing()
        while sum(map(self._drop_if_pointless, list(self._split))):
            pass
        for web in self._split:
            layout.limit(web.type, self.merges.definers[web])
        if sum(layout.size(web.type) * len(self.webs[web]) for web in self._split) > MAX_LEAVES_IN_FUNCTION:
            message = f"the {layout.noun}s in this function have more than {MAX_LEAVES_IN_FUNCTION:,} leaves"
            raise DeclinedError(message, function.span, "input-limit")

    def web(self, value: Value) -> Value:
        return self.merges.webs.find(value)

    def is_split(self, value: Value) -> bool:
        return self.web(value) in self._split

    def has_variables(self, value: Value) -> bool:
        return self.layout.has_variables(value.type) and self.is_split(value)

    def is_described(self, op: Op) -> bool:
        """Whether it is a loop whose carried values a `verif.invariant` may list, so that they must stay."""
        return self._has_invariants and "loop_label" in op.attributes

    def rebuilds(self) -> Iterator[tuple[Value, Op]]:
        """The uses for which a split value is put together again."""
        for web in self._split:
            for op, position in self._uses[web]:
                if self._use(op, position) is _Use.WHOLE:
                    yield op.operands[position], op

    def _refuse(self, value: Value, op: Op, reason: str) -> None:
        self.refusals.setdefault(self.web(value), Refusal(op, reason))
        self._split.pop(self.web(value), None)

    def _survey(self, op: Op, around: list[Op]) -> None:
        if has_jumps(op):
            for web in self.webs:
                self._refuse(web, op, "its function has a region with several blocks")
        around.append(op)
        for inner in (inner for block in op.blocks() for inner in block.ops):
            for position, operand in enumerate(inner.operands):
                if self.layout.is_composite(operand.type):
                    self._uses[self.web(operand)].append((inner, position))
                    if obstacle := self._obstacle(inner, position, around):
                        self._refuse(operand, inner, obstacle)
            if inner.regions:
                self._survey(inner, around)
        around.pop()

    def _obstacle(self, op: Op, position: int, around: Sequence[Op]) -> str | None:
        value, layout = op.operands[position], self.layout
        if not op.block.function.symbol and any(v.owner and v.owner.start > op.start for v in op.operands):
            return "outside functions, a value may be used before it is defined, as one is here"
        if op.name in ACCESSES and position == 0:
            return self._access_obstacle(op, around) if layout.has_variables(value.type) else None
        if op.name in _FORWARDERS:
            owner = op if op.name in LOOPS or op.name == "arith.select" else around[-1]
            return "a loop that a contract describes carries it" if self.is_described(owner) else None
        if op.name == CAST:
            is_alike = layout.are_congruent(value.type, op.results[0].type)
            return None if is_alike else "it is cast to a type whose leaves are not known"
        if op.name in QUANTIFIERS:
            return "a quantifier ranges over it" if layout.has_variables(value.type) else None
        if op.name in (*CROSSINGS, *ALLOCATIONS, *WRITES, "constrain.eq", "constrain.in"):
            return None
        return f"{op.name} needs it whole, and may keep or change it"

    def _access_obstacle(self, op: Op, around: Sequence[Op]) -> str | None:
        container = op.operands[0]
        if op.name == "array.len":
            assert isinstance(container.type, ArrayType)
            dimension = self.constants.of(op.operands[1])
            is_known = dimension is not None and dimension < len(container.type.dimensions)
            return None if is_known else "a dimension that is not constant is measured"
        part = self.layout.accessed(op, self.constants)
        if part is None:
            return "an index is not a constant within its bounds"
        if not self.layout.are_congruent(part[1], (op.results or op.operands)[-1].type):
            return "a part of it is accessed at a type with other leaves"
        origin = self.merges.origin(container)
        for outer in reversed(around) if op.name in WRITES else ():
            if not self.merges.is_outside(origin, outer):
                break
            if outer.name not in BRANCHES + LOOPS:
                return f"it is written inside {outer.name}, which cannot yield the new value"
            if self.is_described(outer):
                return "it is written in a loop that a contract describes"
        return None

    def _candidates(self, is_wanted: Callable[[Op], bool]) -> Iterator[Value]:
        """What is wanted or crosses a split definition, with all that is stored in that or read out of it."""
        nests, seeds = UnionFind[Value](), []
        for web, values in self.webs.items():
            definers = [self.merges.definers[value] for value in values if value not in self.merges.sources]
            if any(op in self.crossings or is_wanted(op) for op in definers):
                seeds.append(web)
            for op, position in self._uses[web]:
                if self._crosses(op, position):
                    seeds.append(web)
                elif op.name in (*ACCESSES, *ALLOCATIONS, *QUANTIFIERS, "constrain.eq", "constrain.in"):
                    other = self.web((op.results or op.operands)[-1])
                    nests.join(web, other if other in self.webs else web)
        wanted = set(map(nests.find, seeds))
        for web, values in self.webs.items():
            is_possible = web not in self.refusals and all(self.layout.splits(value.type) for value in values)
            if is_possible and nests.find(web) in wanted:
                yield web

    def _refuse_shared_writes(self) -> None:
        """A merge gets a copy of the leaves, which is right unless a write should be seen on both sides."""
        merges, objects = self.merges, self.merges.underlying_objects
        merged = {self.web(merge) for merge in merges.sources if merges.origin(merge) is merge}
        families = {
            value: web
            for web in self._split
            if web in merged and self.layout.has_variables(web.type)
            for value in self.webs[web]
        }
        for write, written, other in merges.clashes(families, lambda value: value not in merges.sources):
            if self.is_split(written) and set(objects(written)).intersection(objects(other)):
                reason = f"this write to {written.name} may also change {other.name}, which is used later"
                self._refuse(written, write, reason)

    def _refuse_hidden_sharing(self) -> None:
        """A leaf whose type is a variable is never copied, so it must not be changed through a cast."""
        casts = [n for n in self._function.walk() if n.name == CAST and _exposes_storage(n)]
        if not casts or not any(op.name in WRITES for op in self._function.walk()):
            return
        for web in list(self._split):
            if any(isinstance(leaf.type, TypeVariable) for leaf in self.layout.leaves(web.type)):
                self._refuse(web, casts[0], "a leaf of unknown type may be changed through this cast")

    def _drop_if_pointless(self, web: Value) -> bool:
        refusal = self._whole_source(web) or self._whole_use(web)
        if refusal:
            self._refuse(web, *refusal)
        return refusal is not None

    def _whole_source(self, web: Value) -> Refusal | None:
        for value in self.webs[web]:
            op = self.merges.definers[value]
            if op.name == CAST and not self.layout.are_congruent(op.operands[0].type, value.type):
                return Refusal(op, "it is cast from a type whose leaves are not known")
            if value in self.merges.sources or op.name in ALLOCATIONS:
                continue
            if op is self._function:
                if op not in self.crossings:
                    return Refusal(op, "it is an argument of a signature that is not split")
            elif op in self.crossings:
                if not self.crossings[op].outputs[op.results.index(value)]:
                    return Refusal(op, f"{op.name} gives it whole")
            elif op.name not in READS + QUANTIFIERS or not self.is_split(op.operands[0]):
                return Refusal(op, f"{op.name} gives it whole")
        return None

    def _whole_use(self, web: Value) -> Refusal | None:
        uses = [(op, self._use(op, position)) for op, position in self._uses[web]]
        whole = next((op for op, use in uses if use is _Use.WHOLE), None)
        if whole is None:
            return None
        values = self.webs[web]
        is_made_here = all(self.merges.definers[value].name in ALLOCATIONS for value in values)
        gains_nothing = is_made_here and all(use is not _Use.LEAVES for _, use in uses)
        if gains_nothing or not all(self.layout.can_rebuild(value.type) for value in values):
            return Refusal(whole, f"{whole.name} needs it whole")
        return None

    def _use(self, op: Op, position: int) -> _Use:
        if op.name in _FORWARDERS or op.name == CAST:
            return _Use.HANDED_ON
        if op.name in CROSSINGS:
            takes_leaves = self._crosses(op, position)
        elif op.name in ALLOCATIONS:
            takes_leaves = self.is_split(op.results[0])
        elif op.name.startswith("constrain."):
            takes_leaves = self.splits_constraint(op)
        else:
            takes_leaves = self.is_split(op.operands[0])
        return _Use.LEAVES if takes_leaves else _Use.WHOLE

    def _crosses(self, op: Op, position: int) -> bool:
        return op in self.crossings and self.crossings[op].inputs[position] is not None

    def splits_constraint(self, op: Op) -> bool:
        left, right = op.operands
        if op.name == "constrain.in":
            is_parallel = self.is_split(left) and not self.layout.has_variables(left.type)
            fits = is_parallel and self.layout.are_congruent(searched_type(op), right.type)
        else:
            fits = any(map(self.is_split, op.operands)) and self.layout.are_congruent(left.type, right.type)
        return fits and all(
            self.is_split(side) or self.layout.can_unpack(side.type) for side in (left, right)
        )


def searched_type(containment: Op) -> Type:
    """The type of the elements or subarrays among which `constrain.in` looks."""
    array, wanted = (operand.type for operand in containment.operands)
    assert isinstance(array, ArrayType)
    return array.indexed(len(array.dimensions) - rank(wanted))


def rank(type: Type) -> int:
    return len(type.dimensions) if isinstance(type, ArrayType) else 0


def _exposes_storage(cast: Op) -> bool:
    types = (cast.operands[0].type, cast.results[0].type)
    return any(isinstance(t, TypeVariable) for t in types) and any(
        isinstance(t, ArrayType | PodType) for t in types
    )

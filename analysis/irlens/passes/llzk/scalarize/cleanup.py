"""Copy coalescing and dead-code elimination, for what splitting has made needless."""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import compress

from irlens.flow.union_find import UnionFind
from irlens.ir.core import NOWHERE, Block, Function, Op, Value
from irlens.llzk.region_branch import BranchPoint, control_operands, edges_of, forwarded, inputs, slots
from irlens.llzk.types import ArrayType, TypeVariable
from irlens.passes.llzk.scalarize.builder import LeafBuilder
from irlens.passes.llzk.scalarize.demotion import StructDemotion
from irlens.passes.llzk.scalarize.interference import Merges
from irlens.passes.llzk.scalarize.layouts import PodLayout
from irlens.passes.llzk.scalarize.op_kinds import WRITES, branches_on, passes_values

_FRESH_ARRAYS = ("array.new", "array.extract", "llzk.nondet")


class Cleanup:
    """Made before the split. An op that was dead even then stays."""

    def __init__(self, function: Function, builder: LeafBuilder) -> None:
        self._function = function
        self._builder = builder
        self._was_used = {operand for op in function.walk() for operand in op.operands}
        self._old_merges = {value for op in function.walk() if op.regions for value in _merges_of(op)}

    def remove_needless_ops(self, disposable: Collection[Op]) -> None:
        rewriter = self._builder.rewriter
        self._remove_dead_code(disposable)
        copies = [copy for copy in self._builder.copies if not rewriter.is_erased(copy)]
        if needless := _needless_copies(self._function, copies):
            for copy in needless:
                rewriter.replace_uses(copy.results[0], copy.operands[0])
            self._remove_dead_code(disposable)

    def simplify_branches(self, disposable: Collection[Op], guards: set[Op]) -> None:
        function, builder = self._function, self._builder
        if guards and (guards := guards - branches_on(function, lambda read: True)):  # still read from memory
            from irlens.passes.llzk.scalarize.guards import fold_guards

            if fold_guards(function, guards, builder.rewriter):
                self.remove_needless_ops(disposable)
        if isinstance(builder.layout, PodLayout) and StructDemotion(builder, self._is_new).run(function):
            self._remove_dead_code(disposable)

    def _is_new(self, merge: Value) -> bool:
        owner = merge.owner
        return (
            owner.start == NOWHERE
            if isinstance(owner, Op) and not owner.regions
            else merge not in self._old_merges
        )

    def _remove_dead_code(self, disposable: Collection[Op]) -> None:
        """A new merge that only ever gets one value is that value."""
        function, rewriter = self._function, self._builder.rewriter
        rewriter.settle()
        if any(op.regions or op.name == "arith.select" for block in function.blocks() for op in block.ops):
            merges = Merges(function, self._is_new)
            for merge in merges.sources:
                rewriter.replace_uses(merge, merges.origin(merge))
        ops = list(function.walk())
        alive = self._mark([op for op in ops if self._is_root(op, disposable)], ops)
        for op in ops:
            if op not in alive and not rewriter.is_erased(op):
                rewriter.erase(op)
            elif op in alive and passes_values(op):
                self._drop_dead_slots(op, alive)
        rewriter.settle()

    def _is_root(self, op: Op, disposable: Collection[Op]) -> bool:
        """Whether the op is needed for its own sake."""
        spec = op.form.spec
        if op.regions:
            return op not in disposable
        if spec.is_pure:
            return op.start != NOWHERE and self._was_used.isdisjoint(op.results)
        return not spec.is_terminator and not _writes_own_array(op)

    def _mark(self, roots: list[Op], ops: list[Op]) -> set[Op | Value]:
        """The ops and values that the roots need."""
        needs: dict[Op | Value, list[Op | Value]] = defaultdict(list)
        for op in ops:
            if _writes_own_array(op):
                needs[op.operands[0]].append(op)
            for receivers, sent in slots(op) if passes_values(op) else ():
                for holder in receivers if all(map(self._is_new, receivers)) else (op,):
                    needs[holder] += (*receivers, *sent)
        alive: set[Op | Value] = set()
        pending: list[Op | Value] = [self._function, *roots]
        while pending:
            if (item := pending.pop()) in alive:
                continue
            alive.add(item)
            pending += needs.get(item, ())
            if isinstance(item, Value):
                pending += (
                    [item.owner.region.op if isinstance(item.owner, Block) else item.owner]
                    if item.owner
                    else ()
                )
                continue
            pending += (
                end for block in item.blocks() for end in block.ops[-1:] if end.form.spec.is_terminator
            )
            if item is not self._function:
                is_edge = passes_values(item.parent if item.form.spec.is_terminator else item)
                pending += (item.parent, *(control_operands(item) if is_edge else item.operands))
        return alive

    def _drop_dead_slots(self, op: Op, alive: set[Op | Value]) -> None:
        if all(receivers[0] in alive for receivers, _ in slots(op)):
            return
        sent, received = dict[BranchPoint, list[Value]](), dict[BranchPoint, list[Value]]()
        for sources, targets, _ in edges_of(op):
            stays = [value in alive for value in inputs(targets[0])]
            sent |= {source: list(compress(forwarded(source), stays)) for source in sources}
            received |= {target: list(compress(inputs(target), stays)) for target in targets}
        self._builder.reconnect(op, sent, received)


def _merges_of(op: Op) -> list[Value]:
    return [*op.results, *(argument for block in op.blocks() for argument in block.arguments)]


def _writes_own_array(op: Op) -> bool:
    """Writes to an array that splitting made matter only if something else uses it."""
    maker = op.operands[0].owner if op.name in WRITES else None
    return isinstance(maker, Op) and maker.start == NOWHERE and maker.name in _FRESH_ARRAYS


def _needless_copies(function: Op, copies: list[Op]) -> list[Op]:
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


def _interference(function: Op, merges: Merges, copies: list[Op]) -> dict[Value, set[Value]]:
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
    for op in function.walk():
        if op.form.spec.is_opaque or op.name == "builtin.unrealized_conversion_cast":
            for value in map(webs.find, (*op.operands, *op.results)):
                neighbours[value].add(value)
    return neighbours

"""Register demotion (LLVM's `reg2mem`), for structs of type `<[]>` that splitting would pass through `scf`.

`llzk-witgen` cannot run such a merge, so the struct goes through an array of one element instead.
"""

from collections.abc import Callable

from irlens.ir.core import NOWHERE, Block, Op, Region, Value
from irlens.ir.semantics import Domain
from irlens.llzk.region_branch import BRANCHES, BranchPoint, edges_of, forwarded, inputs, terminator_of
from irlens.llzk.types import ArrayType, StructType
from irlens.passes.llzk.scalarize.builder import LeafBuilder
from irlens.passes.llzk.scalarize.op_kinds import passes_values
from irlens.passes.rewriter import after, at_start


class StructDemotion:
    """Each edge stores and its target loads at once, so nested merges can share an array."""

    def __init__(self, builder: LeafBuilder, is_new: Callable[[Value], bool]) -> None:
        self._builder = builder
        self._is_new = is_new
        self._arrays: dict[Value, Value] = {}
        """Where each new load is from."""
        self._zeros: dict[Value, Value] = {}
        """The index of each array's element."""
        self._unwritten: dict[Value, Value] = {}
        """For a fresh array, the unwritten leaf that it stands for."""

    def run(self, function: Op) -> bool:
        """Gives whether there was any. The merges are left without uses."""
        for op in filter(passes_values, list(function.walk())):
            for sources, targets, _ in edges_of(op):
                taken: list[Value] = []
                for position, merge in enumerate(inputs(targets[0])):
                    if (
                        isinstance(merge.type, StructType)
                        and merge.type.parameters == ()
                        and self._is_new(merge)
                    ):
                        sent = {source: forwarded(source)[position] for source in sources}
                        taken.append(self._array_for(op, merge, list(sent.values()), taken))
                        self._demote(
                            taken[-1], sent, {target: inputs(target)[position] for target in targets}
                        )
        self._builder.rewriter.settle()
        for block in function.blocks() if self._zeros else ():
            self._drop_redundant_stores(block, {})
        return bool(self._zeros)

    def _array_for(self, op: Op, merge: Value, sent: list[Value], taken: list[Value]) -> Value:
        if known := [array for array in map(self._arrays.get, sent) if array and array not in taken]:
            return known[0]
        builder = self._builder
        builder.move_to(op)
        zero = builder.constant(0, Domain.integer(64))
        array = builder.compute("array.new", (), f"{merge.name}_cell", ArrayType((1,), merge.type))
        self._zeros[array] = zero
        for value in sent:
            maker = value.owner
            if isinstance(maker, Op) and (maker.name, maker.start, maker.block) == (
                "llzk.nondet",
                NOWHERE,
                op.block,
            ):
                self._unwritten |= {array: value} if len(builder.rewriter.users(value)) == 1 else {}
        return array

    def _demote(
        self, array: Value, sent: dict[BranchPoint, Value], received: dict[BranchPoint, Value]
    ) -> None:
        builder, index = self._builder, [self._zeros[array]]
        for source, value in sent.items():
            sender = terminator_of(source) if isinstance(source, Region) else source
            assert sender
            builder.move_to(sender)
            builder.store(array, index, value)
        for target, merge in received.items():
            builder.move_to(
                *(
                    (target, after(target))
                    if isinstance(target, Op)
                    else (target.op, at_start(target.blocks[0]))
                )
            )
            loaded = builder.load(array, index, merge.name)
            self._arrays[loaded] = array
            builder.rewriter.replace_uses(merge, loaded)

    def _drop_redundant_stores(self, block: Block, held: dict[Value, Value]) -> set[Value]:
        """`held` is what the arrays are known to hold. Gives those that the block stores to."""
        stored: set[Value] = set()
        for op in block.ops:
            if op.regions:
                outer = held if op.name in BRANCHES else {}
                changed = set().union(
                    *(self._drop_redundant_stores(inner, dict(outer)) for inner in op.blocks())
                )
                held = {array: value for array, value in held.items() if array not in changed}
                stored |= changed
            elif op.results and op.results[0] in self._arrays:
                held[op.operands[0]] = op.results[0]
            elif op.name == "array.write" and (array := op.operands[0]) in self._zeros:
                if held.get(array) is op.operands[-1]:
                    self._builder.rewriter.erase(op)
                else:
                    held[array] = op.operands[-1]
                    stored.add(array)
            elif op.results and op.results[0] in self._unwritten:
                held[op.results[0]] = self._unwritten[op.results[0]]
        return stored

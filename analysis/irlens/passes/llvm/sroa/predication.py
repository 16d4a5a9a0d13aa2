"""Predication: an access through a `select` of addresses becomes a branch between two accesses."""

from collections.abc import Mapping, Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Block, Op, Value
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import insert_phi, stem
from irlens.passes.llvm.sroa.context import Context
from irlens.passes.llvm.sroa.pointers import accessed_type, address_of
from irlens.passes.rewriter import at_end


class Fork(NamedTuple):
    condition: Value
    places: Sequence[tuple[Value, int]]
    """A pointer and an offset for when the condition is true, and for when it is false."""


def predicate(forks: Mapping[Op, Fork], context: Context) -> None:
    """In each block, the ops behind the first of these accesses are made anew."""
    rewriter = context.rewriter
    rewriter.settle()
    replaced: dict[Value, Value] = {}
    for head in dict.fromkeys(access.block for access in forks):
        block = head
        for op in head.ops:
            if op in forks:
                condition, places = forks[op]
                fork = Fork(
                    replaced.get(condition, condition), [(replaced.get(p, p), at) for p, at in places]
                )
                block, results = _branch(op, fork, block, context)
            elif block is not head:
                text, fillings = rewriter.template(op)
                results = rewriter.insert(at_end(block), text, *fillings).results
            else:
                continue
            rewriter.erase(op)
            # A moved op keeps its result, unless that is not named in the text.
            for old, new in zip(op.results, results, strict=True):
                rewriter.replace_uses(old, new)
                replaced[old] = new
        for phi in (user for user in rewriter.users(head) if user.name == "phi"):
            rewriter.replace_label(phi, head, block)
    context.forget_edges()


def _branch(access: Op, fork: Fork, head: Block, context: Context) -> tuple[Block, Sequence[Value]]:
    """Ends `head`. Gives the block in which the two sides meet, and what is loaded."""
    name = stem(address_of(access))
    builder = IRBuilder(context.rewriter, at_end(head), access, name)
    condition, sides = builder.frozen(fork.condition), []
    loaded: list[tuple[Value, Block]] = []
    for role, (pointer, offset) in zip(("then", "else"), fork.places, strict=True):
        sides.append(builder.start_block(name and f"{name}.{role}"))
        address = builder.address(pointer, offset, accessed_type(access), is_in_bounds=False)
        copy = context.rewriter.clone(builder.point, access, {address_of(access): address})
        loaded += [(result, builder.block) for result in copy.results]
    tail = builder.start_block(name and f"{name}.done")
    builder.branch(head, condition, *sides)
    for side in sides:
        builder.jump(side, tail)
    joined = [Value(stem(result), result.type, None) for result in access.results]
    return tail, [insert_phi(context.rewriter, tail, phi, loaded) for phi in joined]

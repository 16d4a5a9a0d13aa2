"""Turning an access through a `select` of addresses into a branch between two accesses."""

from collections.abc import Sequence

from irlens.ir.core import Block, Op, Value
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import insert_phi, stem
from irlens.passes.llvm.sroa.pointers import accessed_type, address_of, intrinsic_of
from irlens.passes.llvm.sroa.session import Session
from irlens.passes.llvm.sroa.view import View
from irlens.passes.rewriter import Rewriter, at_end, before


def can_branch_at(access: Op, view: View) -> bool:
    """What follows gets a block of its own, where an alloca would no longer be part of the fixed frame."""
    return not any(op.name == "alloca" or intrinsic_of(op) == "localescape" for op in view.around(access)[1])


def predicate(access: Op, condition: Value, places: Sequence[tuple[Value, int]], session: Session) -> None:
    """Each of the two places is a pointer and an offset. The ops behind `access` are made anew."""
    rewriter, head = session.rewriter, access.block
    rest = session.view.around(access)[1]
    name = stem(address_of(access))
    blocks = [head]
    for role in ("then", "else", "done"):
        blocks.append(rewriter.new_block(blocks[-1], name and f"{name}.{role}"))
    _, then, otherwise, tail = blocks
    builder = IRBuilder(session.rewriter, before(access), access, name)
    builder.emit_statement("br i1 %?, label %?, label %?", builder.frozen(condition), then, otherwise)
    loaded: list[tuple[Value, Block]] = []
    for block, (pointer, offset) in zip((then, otherwise), places, strict=True):
        builder.point = at_end(block)
        address = builder.address(pointer, offset, accessed_type(access), is_in_bounds=False)
        copy = rewriter.clone(at_end(block), access, {address_of(access): address})
        loaded += [(result, block) for result in copy.results]
        builder.jump(block, tail)
    _move(rest, head, tail, rewriter)
    if access.results:
        joined = Value(stem(access.results[0]), accessed_type(access), None)
        insert_phi(rewriter, tail, joined, loaded)
        session.replace(access, joined)
    else:
        session.erase(access)
    session.forget_edges()


def _move(ops: list[Op], head: Block, tail: Block, rewriter: Rewriter) -> None:
    for op in ops:
        text, fillings = rewriter.template(op)
        moved = rewriter.insert(at_end(tail), text, *fillings)
        rewriter.erase(op)
        for old, new in zip(op.results, moved.results, strict=True):
            rewriter.replace_uses(old, new)  # They differ if the result is not named in the text.
    for phi in (user for user in rewriter.users(head) if user.name == "phi"):
        rewriter.replace_label(phi, head, tail)

"""Presplitting: aggregate accesses and wide copies become scalar loads and stores."""

from collections.abc import Iterator

from irlens.ir.core import Op, Value
from irlens.llvm.constants import Aggregate, Null, Poison, Undef, zero
from irlens.llvm.semantics import is_debug
from irlens.llvm.types import IntType, LLVMType
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import stem
from irlens.passes.llvm.sroa.alloca_slices import MAX_LEAVES, SELF_COPY, AllocaSlices, Slice
from irlens.passes.llvm.sroa.coercion import (
    has_bits,
)
from irlens.passes.llvm.sroa.context import Context
from irlens.passes.llvm.sroa.partitions import Partition, overlapping
from irlens.passes.llvm.sroa.pointers import Leaf, accessed_type, alignment_at, is_aggregate, leaves
from irlens.passes.rewriter import before


def bulk_alignment(op: Op, position: int) -> int:
    """What a `memcpy`, `memmove` or `memset` promises about its pointer at `position`."""
    return int(op.attributes["argument_attributes"][position - 1].get("align", 1))


def normalise(uses: AllocaSlices, context: Context) -> bool:
    """Splits aggregate accesses, and turns small copies within the alloca into a load and a store."""
    by_op: dict[Op, list[Slice]] = {}
    for piece in uses.slices:
        if piece.pin in ("", SELF_COPY):
            by_op.setdefault(piece.op, []).append(piece)
    changed = False
    for op, pieces in by_op.items():
        if op.name == "call":
            changed |= len(pieces) == 2 and _restate_self_copy(op, pieces, context)
        elif is_aggregate(accessed_type(op)):
            (_split_store if op.name == "store" else _split_load)(op, context)
            changed = True
    return changed


def _restate_self_copy(op: Op, pieces: list[Slice], context: Context) -> bool:
    size = pieces[0].end - pieces[0].begin
    if size:
        if size not in (1, 2, 4, 8):
            return False
        builder = IRBuilder(context.rewriter, before(op), op, stem(op.operands[2]))
        value = builder.load(IntType(8 * size), op.operands[2], 0, bulk_alignment(op, 2), "copy")
        builder.store(value, op.operands[1], 0, bulk_alignment(op, 1))
    context.erase(op)
    return True


def _all_leaves(type: object, context: Context) -> Iterator[Leaf]:
    assert isinstance(type, LLVMType)
    return leaves(type, context.layout, 0, context.layout.store_size(type) or 0)


def _indices(leaf: Leaf) -> str:
    return ", ".join(map(str, leaf.path))


def _split_load(load: Op, context: Context) -> None:
    type = load.results[0].type
    builder = IRBuilder(context.rewriter, before(load), load, stem(load.results[0]))
    whole: Value = Undef(type)
    for leaf in _all_leaves(type, context):
        alignment = alignment_at(load.attributes["alignment"], leaf.offset)
        part = builder.load(leaf.type, load.operands[0], leaf.offset, alignment, "part")
        whole = builder.emit(f"insertvalue {type} %?, {leaf.type} %?, {_indices(leaf)}", "built", whole, part)
    context.replace(load, whole)


def _split_store(store: Op, context: Context) -> None:
    whole, pointer = store.operands[:2]
    builder = IRBuilder(context.rewriter, before(store), store, stem(whole) if whole.owner else stem(pointer))
    for leaf in _all_leaves(store.form.operand_types[0], context):
        part = _known_part(whole, leaf) or builder.emit(
            f"extractvalue {whole.type} %?, {_indices(leaf)}", "_".join(map(str, leaf.path)), whole
        )
        builder.store(part, pointer, leaf.offset, alignment_at(store.attributes["alignment"], leaf.offset))
    context.erase(store)


def _known_part(value: Value, leaf: Leaf) -> Value | None:
    """A field that can be had without an `extractvalue`."""
    for _ in range(MAX_LEAVES):
        built = value.owner
        if not (isinstance(built, Op) and built.name == "insertvalue"):
            break
        indices = tuple(built.attributes["indices"])
        if indices == leaf.path:
            return built.operands[1]
        if indices == leaf.path[: len(indices)]:
            return None
        value = built.operands[0]
    path = list(leaf.path)
    while path and isinstance(value, Aggregate):
        value = value.elements[path.pop(0)]
    if not path:
        return value
    if isinstance(value, Undef | Poison):
        return type(value)(leaf.type)
    return zero(leaf.type) if isinstance(value, Null) else None


def presplit(uses: AllocaSlices, partitions: list[Partition], context: Context) -> bool:
    """Copies a wide integer piece by piece, so that no piece has to be shifted in and out of it."""
    changed = False
    for piece in uses.slices:
        if not (piece.type and piece.is_splittable) or context.rewriter.is_erased(piece.op):
            continue
        load, held = uses.copied_by(piece.op), [partitions[n] for n in overlapping(partitions, *piece[:2])]
        is_tiled = (
            sum(p.size for p in held if piece.begin <= p.begin and p.end <= piece.end)
            == piece.end - piece.begin
        )
        if load and len(held) > 1 and is_tiled:
            _copy_in_parts(load, [(p.begin - piece.begin, _copy_type(p, context)) for p in held], context)
            changed = True
    return changed


def _copy_type(partition: Partition, context: Context) -> LLVMType:
    type = partition.type
    return type if type and has_bits(type, context.layout) else IntType(8 * partition.size)


def _copy_in_parts(load: Op, parts: list[tuple[int, LLVMType]], context: Context) -> None:
    builder = IRBuilder(context.rewriter, before(load), load, stem(load.results[0]))
    values = {
        offset: builder.load(
            type, load.operands[0], offset, alignment_at(load.attributes["alignment"], offset), "part"
        )
        for offset, type in parts
    }
    for store in context.rewriter.users(load.results[0]):
        if not is_debug(store):
            builder = IRBuilder(context.rewriter, before(store), store, stem(store.operands[1]))
            for offset, value in values.items():
                builder.store(
                    value, store.operands[1], offset, alignment_at(store.attributes["alignment"], offset)
                )
            context.erase(store)
    context.erase(load)

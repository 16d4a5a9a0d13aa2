"""Restating accesses as plain scalar loads and stores, before an alloca is split."""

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
from irlens.passes.llvm.sroa.partitions import Partition, overlapping
from irlens.passes.llvm.sroa.pointers import Leaf, accessed_type, alignment_at, is_aggregate, leaves
from irlens.passes.llvm.sroa.session import Session
from irlens.passes.rewriter import before


def bulk_alignment(op: Op, position: int) -> int:
    """What a `memcpy`, `memmove` or `memset` promises about its pointer at `position`."""
    return int(op.attributes["argument_attributes"][position - 1].get("align", 1))


def normalise(survey: AllocaSlices, session: Session) -> bool:
    """Splits aggregate accesses, and turns small copies within the alloca into a load and a store."""
    by_op: dict[Op, list[Slice]] = {}
    for piece in survey.slices:
        if piece.pin in ("", SELF_COPY):
            by_op.setdefault(piece.op, []).append(piece)
    changed = False
    for op, pieces in by_op.items():
        if op.name == "call":
            changed |= len(pieces) == 2 and _restate_self_copy(op, pieces, session)
        elif is_aggregate(accessed_type(op)):
            (_split_store if op.name == "store" else _split_load)(op, session)
            changed = True
    return changed


def _restate_self_copy(op: Op, pieces: list[Slice], session: Session) -> bool:
    size = pieces[0].end - pieces[0].begin
    if size:
        if size not in (1, 2, 4, 8):
            return False
        builder = IRBuilder(session.rewriter, before(op), op, stem(op.operands[2]))
        value = builder.load(IntType(8 * size), op.operands[2], 0, bulk_alignment(op, 2), "copy")
        builder.store(value, op.operands[1], 0, bulk_alignment(op, 1))
    session.erase(op)
    return True


def _all_leaves(type: object, session: Session) -> Iterator[Leaf]:
    assert isinstance(type, LLVMType)
    return leaves(type, session.layout, 0, session.layout.store_size(type) or 0)


def _indices(leaf: Leaf) -> str:
    return ", ".join(map(str, leaf.path))


def _split_load(load: Op, session: Session) -> None:
    type = load.results[0].type
    builder = IRBuilder(session.rewriter, before(load), load, stem(load.results[0]))
    whole: Value = Undef(type)
    for leaf in _all_leaves(type, session):
        alignment = alignment_at(load.attributes["alignment"], leaf.offset)
        part = builder.load(leaf.type, load.operands[0], leaf.offset, alignment, "part")
        whole = builder.emit(f"insertvalue {type} %?, {leaf.type} %?, {_indices(leaf)}", "built", whole, part)
    session.replace(load, whole)


def _split_store(store: Op, session: Session) -> None:
    whole, pointer = store.operands[:2]
    builder = IRBuilder(session.rewriter, before(store), store, stem(whole) if whole.owner else stem(pointer))
    for leaf in _all_leaves(store.form.operand_types[0], session):
        part = _known_part(whole, leaf) or builder.emit(
            f"extractvalue {whole.type} %?, {_indices(leaf)}", "_".join(map(str, leaf.path)), whole
        )
        builder.store(part, pointer, leaf.offset, alignment_at(store.attributes["alignment"], leaf.offset))
    session.erase(store)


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


def presplit(survey: AllocaSlices, partitions: list[Partition], session: Session) -> bool:
    """Copies a wide integer piece by piece, so that no piece has to be shifted in and out of it."""
    changed = False
    for piece in survey.slices:
        if not (piece.type and piece.is_splittable) or session.rewriter.is_erased(piece.op):
            continue
        load, held = survey.copied_by(piece.op), [partitions[n] for n in overlapping(partitions, *piece[:2])]
        is_tiled = (
            sum(p.size for p in held if piece.begin <= p.begin and p.end <= piece.end)
            == piece.end - piece.begin
        )
        if load and len(held) > 1 and is_tiled:
            _copy_in_parts(load, [(p.begin - piece.begin, _copy_type(p, session)) for p in held], session)
            changed = True
    return changed


def _copy_type(partition: Partition, session: Session) -> LLVMType:
    type = partition.type
    return type if type and has_bits(type, session.layout) else IntType(8 * partition.size)


def _copy_in_parts(load: Op, parts: list[tuple[int, LLVMType]], session: Session) -> None:
    builder = IRBuilder(session.rewriter, before(load), load, stem(load.results[0]))
    values = {
        offset: builder.load(
            type, load.operands[0], offset, alignment_at(load.attributes["alignment"], offset), "part"
        )
        for offset, type in parts
    }
    for store in session.rewriter.users(load.results[0]):
        if not is_debug(store):
            builder = IRBuilder(session.rewriter, before(store), store, stem(store.operands[1]))
            for offset, value in values.items():
                builder.store(
                    value, store.operands[1], offset, alignment_at(store.attributes["alignment"], offset)
                )
            session.erase(store)
    session.erase(load)

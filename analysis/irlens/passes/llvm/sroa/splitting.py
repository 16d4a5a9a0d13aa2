"""The slice rewriter: gives each partition an alloca of its own, and rewrites every access to use those."""

import re
from collections.abc import Iterator

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Op, Value
from irlens.llvm.constants import Undef
from irlens.llvm.semantics import is_debug
from irlens.llvm.types import I8, ArrayType, IntType, LLVMType, PointerType
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import stem
from irlens.passes.llvm.sroa.alloca_slices import AllocaSlices, Slice
from irlens.passes.llvm.sroa.coercion import (
    convert,
    either,
    extract,
    insert,
    placed,
    repeated,
)
from irlens.passes.llvm.sroa.context import Context
from irlens.passes.llvm.sroa.partitions import Partition, overlapping
from irlens.passes.llvm.sroa.pointers import alignment_at, intrinsic_of
from irlens.passes.llvm.sroa.presplitting import bulk_alignment
from irlens.passes.llvm.sroa.promotion import drop_marker
from irlens.passes.rewriter import before

_ALIGNMENT = re.compile(r"\balign\s+[0-9]+")


class _Piece(NamedTuple):
    """Where an access and a partition overlap."""

    partition: Partition
    storage: Value
    in_partition: int
    in_access: int
    size: int
    alignment: int

    @property
    def is_whole(self) -> bool:
        return self.size == self.partition.size


def split(uses: AllocaSlices, partitions: list[Partition], context: Context) -> list[Op]:
    """Gives the new allocas."""
    splitter = _Splitter(uses, partitions, context)
    for access in uses.slices:
        splitter.rewrite(access)
    splitter.move_descriptions()
    old = dict.fromkeys([*reversed(uses.derived), uses.alloca])
    for op in old:
        for user in context.rewriter.users(op.results[0]):
            # A select may still name the option that its constant condition rules out.
            assert user in old or is_debug(user) or user.name == "select", f"a {user.name} was not rewritten"
        context.erase(op)
    return splitter.allocas


class _Splitter:
    def __init__(self, uses: AllocaSlices, partitions: list[Partition], context: Context) -> None:
        self._uses = uses
        self._partitions = partitions
        self._context = context
        self.allocas = [self._allocate(partition) for partition in partitions]

    def _allocate(self, partition: Partition) -> Op:
        old = self._uses.alloca
        name, pointer = stem(old.results[0]), old.results[0].type
        path = self._context.function.semantics.part_name(self._uses.type, partition.begin, partition.size)
        suffix = re.sub(r"\[([0-9]+)\]", r".\1", path) or f".at{partition.begin}" * (
            len(self._partitions) > 1
        )
        alignment = alignment_at(old.attributes["alignment"], partition.begin)
        text = f"%? = alloca {partition.type or ArrayType(partition.size, I8)}, align {alignment}"
        if isinstance(pointer, PointerType) and pointer.address_space:
            text += f", addrspace({pointer.address_space})"
        return self._context.rewriter.insert(before(old), text, name and name + suffix)

    def _pieces(self, access: Slice) -> Iterator[_Piece]:
        for index in overlapping(self._partitions, access.begin, access.end):
            partition, alloca = self._partitions[index], self.allocas[index]
            begin, end = max(partition.begin, access.begin), min(partition.end, access.end)
            offset = begin - partition.begin
            alignment = alignment_at(alloca.attributes["alignment"], offset)
            yield _Piece(partition, alloca.results[0], offset, begin - access.begin, end - begin, alignment)

    def rewrite(self, access: Slice) -> None:
        op, pieces = access.op, list(self._pieces(access))
        named = op.results[0] if op.results else self._uses.alloca.results[0]
        builder = IRBuilder(
            self._context.rewriter, before(op), op, stem(named) or stem(self._uses.alloca.results[0])
        )
        stays = len(pieces) == 1 and pieces[0].partition.type is None and not access.is_splittable
        if stays and (access.type is None or pieces[0].size == access.end - access.begin):
            self._redirect(builder, access, pieces[0])
        elif op.name == "load":
            self._context.replace(op, self._load(builder, access, pieces))
        else:
            for piece in pieces:
                if op.name == "store":
                    self._write(builder, piece, self._stored_part(builder, access, piece))
                else:
                    self._bulk(builder, access, piece)
            self._context.erase(op)

    def _redirect(self, builder: IRBuilder, access: Slice, piece: _Piece) -> None:
        """The op stays as it is, volatile or atomic, but for its address and alignment."""
        op, rewriter = access.op, self._context.rewriter
        pointer = self._address(builder, piece, op.operands[access.position])
        rewriter.set_operand(op, access.position, pointer)
        promised = op.attributes["alignment"] if access.type else bulk_alignment(op, access.position)
        if promised > piece.alignment:
            text, fillings = rewriter.template(op)
            lowered = _ALIGNMENT.sub(
                lambda found: f"align {min(int(found[0].split()[1]), piece.alignment)}", text
            )
            is_implied = access.type and not _ALIGNMENT.search(text)
            if is_implied:
                head, comma, attachments = text.partition(", !")
                lowered = f"{head}, align {piece.alignment}{comma}{attachments}"
            rewriter.restate(op, lowered, *fillings)

    def _address(self, builder: IRBuilder, piece: _Piece, like: Value) -> Value:
        pointer = builder.address(piece.storage, piece.in_partition)
        assert isinstance(pointer.type, PointerType) and isinstance(like.type, PointerType)
        is_same_space = pointer.type.address_space == like.type.address_space
        return builder.cast("bitcast" if is_same_space else "addrspacecast", pointer, like.type)

    def _read(self, builder: IRBuilder, piece: _Piece, type: LLVMType) -> Value:
        held = piece.partition.type
        if held is None:
            return builder.load(type, piece.storage, piece.in_partition, piece.alignment)
        return extract(builder, builder.load(held, piece.storage, 0, 1), piece.in_partition, type)

    def _write(self, builder: IRBuilder, piece: _Piece, value: Value) -> None:
        held = piece.partition.type
        value = builder.frozen(value) if piece.partition.blends else value
        if held is None:
            builder.store(value, piece.storage, piece.in_partition, piece.alignment)
        elif piece.is_whole:
            builder.store(convert(builder, value, held), piece.storage, 0, 1)
        else:
            old = builder.load(held, piece.storage, 0, 1)
            builder.store(insert(builder, old, piece.in_partition, value), piece.storage, 0, 1)

    def _load(self, builder: IRBuilder, access: Slice, pieces: list[_Piece]) -> Value:
        type, size = access.type, access.end - access.begin
        assert type is not None
        if not pieces:
            return Undef(type)
        if pieces[0].size == size:
            return self._read(builder, pieces[0], type)
        joined = None
        for piece in pieces:
            part = placed(builder, self._read(builder, piece, IntType(8 * piece.size)), piece.in_access, size)
            joined = either(builder, joined, part) if joined else part
        return convert(builder, joined or Undef(type), type)

    def _stored_part(self, builder: IRBuilder, access: Slice, piece: _Piece) -> Value:
        value = access.op.operands[0]
        if piece.size == access.end - access.begin:
            return value
        return extract(builder, value, piece.in_access, IntType(8 * piece.size))

    def _bulk(self, builder: IRBuilder, access: Slice, piece: _Piece) -> None:
        op, held = access.op, piece.partition.type
        other_position = 3 - access.position
        other, is_fill = op.operands[other_position], intrinsic_of(op).startswith("memset")
        if held is None:
            self._bulk_in_memory(builder, access, piece, is_fill)
        elif is_fill:
            self._write(builder, piece, repeated(builder, other, piece.size))
        else:
            type = held if piece.is_whole else IntType(8 * piece.size)
            alignment = alignment_at(bulk_alignment(op, other_position), piece.in_access)
            if access.is_write:
                self._write(builder, piece, builder.load(type, other, piece.in_access, alignment, "copy"))
            else:
                builder.store(self._read(builder, piece, type), other, piece.in_access, alignment)

    def _bulk_in_memory(self, builder: IRBuilder, access: Slice, piece: _Piece, is_fill: bool) -> None:
        op, other_position = access.op, 3 - access.position
        values = {access.position: self._address(builder, piece, op.operands[access.position])}
        promises = {access.position: f" align {piece.alignment}", other_position: ""}
        values[other_position] = op.operands[other_position]
        if not is_fill:
            values[other_position] = builder.address(op.operands[other_position], piece.in_access)
            promises[other_position] = (
                f" align {alignment_at(bulk_alignment(op, other_position), piece.in_access)}"
            )
        arguments = ", ".join(f"{values[n].type}{promises[n]} %?" for n in (1, 2))
        tail = f"{op.operands[3].type} {piece.size}, i1 false"
        builder.emit_statement(
            f"call void {op.attributes['callee']}({arguments}, {tail})", values[1], values[2]
        )

    def move_descriptions(self) -> None:
        """Debug records and lifetime markers go to the new allocas."""
        context, uses = self._context, self._uses
        for variable in context.debug.variables_in(uses.alloca.results[0]):
            for partition, alloca in zip(self._partitions, self.allocas, strict=True):
                point = before(variable.record)
                context.debug.declare_part(variable, point, alloca.results[0], partition.begin, partition.end)
            context.erase(variable.record)
        lifetimes = [(op, offset) for op, offset in uses.markers if intrinsic_of(op).startswith("lifetime.")]
        # Without markers memory lives throughout, which is always safe.
        if all(offset == 0 and self._covers_all(op) for op, offset in lifetimes):
            for op, _ in lifetimes:
                self._repeat_marker(op)
        for op, _ in uses.markers:
            drop_marker(op, context)

    def _covers_all(self, marker: Op) -> bool:
        sizes = (self._context.function.semantics.constant(size) for size in marker.operands[1:-1])
        return all((size or 0) >= self._uses.size for size in sizes)

    def _repeat_marker(self, marker: Op) -> None:
        builder = IRBuilder(
            self._context.rewriter, before(marker), marker, stem(self._uses.alloca.results[0])
        )
        for piece in self._pieces(Slice(0, self._uses.size, marker, 0, False)):
            if piece.partition.type is None:
                size = f"i64 {piece.size}, " * (len(marker.operands) > 2)
                pointer = self._address(builder, piece, marker.operands[-1])
                callee = marker.attributes["callee"]
                builder.emit_statement(f"call void {callee}({size}{pointer.type} %?)", pointer)

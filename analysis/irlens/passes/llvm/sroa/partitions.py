"""Partitions: the groups of an alloca's slices that overlap, and the type that each is promoted at."""

from bisect import bisect_left, bisect_right
from itertools import islice, pairwise

from irlens.adt.named_tuple import NamedTuple
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.types import I8, IntType, LLVMType, PointerType, VectorType, scalar_of
from irlens.passes.llvm.sroa.alloca_slices import SELF_COPY, AllocaSlices, Slice
from irlens.passes.llvm.sroa.coercion import (
    has_bits,
    lane_size,
)
from irlens.passes.llvm.sroa.pointers import intrinsic_of, leaves

MAX_INTEGER_WIDTH, MAX_VECTOR_WIDTH = 128, 4096
"""In bytes: what accesses of different sizes or types may be promoted to."""
MAX_COPIED_FIELDS = 4
"""Bytes that are only copied and filled become scalars if they are this many fields at most."""
MAX_PARTITIONS = 1024

_HOLDS_NO_BITS = "it holds {}, which cannot be read as other types"


class Partition(NamedTuple):
    begin: int
    end: int
    type: LLVMType | None
    """None if it stays in memory."""
    pin: str = ""
    """Why it does."""
    blends: bool = False
    """Bytes that are written apart share an integer or a lane, so poison in some would spoil the others."""

    @property
    def size(self) -> int:
        return self.end - self.begin


def partitions_of(uses: AllocaSlices) -> list[Partition]:
    """In order. Bytes that nothing reads, and copies of bytes that nothing writes, are in none."""
    slices = [s for s in uses.slices if max(s.begin, 0) < min(s.end, uses.size)]
    ranges = _ranges(slices, uses.size)
    if len(ranges) > MAX_PARTITIONS:
        return [Partition(0, uses.size, None, f"it has more than {MAX_PARTITIONS} parts")]
    groups: list[list[Slice]] = [[] for _ in ranges]
    for piece in slices:
        for index in overlapping(ranges, piece.begin, piece.end):
            groups[index].append(piece)
    found: list[Partition] = []
    for (begin, end, *_), group in zip(ranges, groups, strict=True):
        found += _typed(uses, begin, end, group)
    return found


def is_worth_splitting(partitions: list[Partition]) -> bool:
    # Once the two ends of a copy are in different allocas, it can be split like any other.
    parts_a_copy = sum(partition.pin == SELF_COPY for partition in partitions) > 1
    return not partitions or parts_a_copy or any(partition.type for partition in partitions)


def overlapping(partitions: list[Partition], begin: int, end: int) -> range:
    """The indices of those that hold some of these bytes."""
    first = bisect_right(partitions, begin, key=lambda partition: partition.end)
    return range(
        first, bisect_left(partitions, end, key=lambda partition: partition.begin) if begin < end else 0
    )


def _ranges(slices: list[Slice], size: int) -> list[Partition]:
    """Cuts at the ends of every slice, except inside those that cannot be split."""
    cuts = sorted({min(max(edge, 0), size) for piece in slices for edge in (piece.begin, piece.end)})
    rigid = sorted(((piece.begin, piece.end) for piece in slices if not piece.is_splittable), reverse=True)
    kept, covered = [], 0
    for cut in cuts:
        while rigid and rigid[-1][0] < cut:
            covered = max(covered, rigid.pop()[1])
        if cut >= covered or cut in (0, size):
            kept.append(cut)
    return [Partition(begin, end, None) for begin, end in pairwise(kept)]


def _typed(uses: AllocaSlices, begin: int, end: int, group: list[Slice]) -> list[Partition]:
    layout = uses.layout
    if pin := next((piece.pin for piece in group if piece.pin), ""):
        return [Partition(begin, end, None, pin)]
    if all(piece.is_write for piece in group) or not any(piece.is_write or piece.type for piece in group):
        return []
    accesses = [piece for piece in group if piece.type]
    if not accesses:
        return _copied_only(uses, begin, end, any(map(_is_fill, group)))
    exact = list(dict.fromkeys(p.type for p in accesses if p.type and (p.begin, p.end) == (begin, end)))
    is_uniform = len({type.opaque for type in exact}) == 1 and all(
        (p.begin, p.end) == (begin, end) if p.type else p.begin <= begin and end <= p.end and not _is_fill(p)
        for p in group
    )
    # A copy must move every bit, also those that an `i1` does not use.
    is_lossless = len(accesses) == len(group) or (exact and layout.bits(exact[0]) == 8 * (end - begin))
    if is_uniform and is_lossless:
        return [Partition(begin, end, exact[0])]
    if odd := next(
        (piece.type for piece in accesses if piece.type and not has_bits(piece.type, layout)), None
    ):
        return [Partition(begin, end, None, _HOLDS_NO_BITS.format(odd))]
    partition = _mixed(uses, begin, end, group, exact)
    writes = (piece for piece in group if piece.is_write)
    return [partition._replace(blends=any(_is_finer(write, partition, layout) for write in writes))]


def _is_finer(write: Slice, partition: Partition, layout: DataLayout) -> bool:
    """Whether the write, or one of its lanes, ends within the partition's integer or one of its lanes."""
    unit = (partition.type and lane_size(partition.type, layout)) or partition.size
    edges = (edge for edge in (write.begin, write.end) if partition.begin < edge < partition.end)
    lane_bits = layout.bits(write.type.element) or 0 if isinstance(write.type, VectorType) else 0
    return bool(lane_bits % (8 * unit)) or any((edge - partition.begin) % unit for edge in edges)


def _is_fill(piece: Slice) -> bool:
    return intrinsic_of(piece.op).startswith("memset")


def _mixed(uses: AllocaSlices, begin: int, end: int, group: list[Slice], exact: list[LLVMType]) -> Partition:
    layout = uses.layout
    types = (*exact, *_fields(uses, begin, end, 1)) if end - begin <= MAX_VECTOR_WIDTH else ()
    candidates = [type for type in types if has_bits(type, layout) and _fills_its_bytes(type, layout)]
    edges = {edge - begin for piece in group for edge in (piece.begin, piece.end) if begin < edge < end}
    for type in candidates:
        lane = lane_size(type, layout)
        if lane and edges and all(edge % lane == 0 for edge in edges):
            return Partition(begin, end, type)
    if candidates and not edges:
        # A pointer that is kept as an integer would lose its provenance.
        pointers = (type for type in candidates if isinstance(scalar_of(type), PointerType))
        return Partition(begin, end, next(pointers, candidates[0]))
    size = end - begin
    if size > MAX_VECTOR_WIDTH:
        return Partition(begin, end, None, f"accesses of different types overlap in {size} bytes")
    return Partition(
        begin, end, IntType(8 * size) if size <= MAX_INTEGER_WIDTH else VectorType(size, I8, False)
    )


def _copied_only(uses: AllocaSlices, begin: int, end: int, is_filled: bool) -> list[Partition]:
    layout = uses.layout
    found: list[Partition] = []
    for type in _fields(uses, begin, end, MAX_COPIED_FIELDS) if end - begin <= MAX_VECTOR_WIDTH else ():
        start = found[-1].end if found else begin
        found.append(Partition(start, start + (layout.store_size(type) or 0), type))
    for leaf in islice(leaves(uses.type, layout, begin, end), 8):
        if not has_bits(leaf.type, layout) and (is_filled or not found):
            return [Partition(begin, end, None, _HOLDS_NO_BITS.format(leaf.type))]
    is_register = end - begin in (1, 2, 4, 8)
    are_integers = all(isinstance(partition.type, IntType) for partition in found)
    if is_register and are_integers:
        return [Partition(begin, end, IntType(8 * (end - begin)))]
    return found or [Partition(begin, end, None, "it is only copied, and is too large for a register")]


def _fields(uses: AllocaSlices, begin: int, end: int, most: int) -> list[LLVMType]:
    """The alloca's own fields, if at most so many of them cover exactly these bytes."""
    types, reached = [], begin
    for leaf in islice(leaves(uses.type, uses.layout, begin, end), most):
        if leaf.offset != reached or not _fills_its_bytes(leaf.type, uses.layout):
            return []
        types.append(leaf.type)
        reached += uses.layout.store_size(leaf.type) or 0
    return types if reached == end else []


def _fills_its_bytes(type: LLVMType, layout: DataLayout) -> bool:
    return (layout.bits(type) or 1) % 8 == 0

"""The verifier of TBAA: access tags, and the type descriptors that they lead through."""

from collections.abc import Sequence

from irlens.llvm.constants import IntConstant
from irlens.llvm.metadata import TUPLE, MDNode, Metadata, is_node, number_in
from irlens.llvm.metadata_lookup import operands_of
from irlens.llvm.symbol_table import SymbolTable
from irlens.llvm.verifier.violation import require


def access_tag(symbols: SymbolTable, node: Metadata) -> Sequence[Metadata]:
    """Base type, access type, offset and the rest. An old scalar tag is upgraded, as LLVM does."""
    parts = operands_of(symbols, node)
    require(parts, "it is empty")
    if len(parts) >= 3 and is_node(parts[0]):
        return parts
    scalar = MDNode(TUPLE, False, parts[:2]) if len(parts) == 3 else node
    return (scalar, scalar, 0, *parts[2:3]) if len(parts) == 3 else (scalar, scalar, 0)


def has_sizes(type: Sequence[Metadata]) -> bool:
    """Whether a descriptor is in the newer format: parent, size, name, and each field with its size."""
    return len(type) >= 3 and is_node(type[0])


def check_access_tag(symbols: SymbolTable, node: Metadata) -> None:
    base, access, written_offset, *rest = access_tag(symbols, node)
    require(is_node(access), "a tag is a base type, an access type and an offset")
    wanted = operands_of(symbols, access)
    is_sized = has_sizes(wanted)
    if is_sized:
        require(rest and isinstance(rest.pop(0), IntConstant), "the offset must be followed by a size")
    require(
        [number_in(flag) for flag in rest] in ([], [0], [1]), "only a 0 or 1, for constant memory, may follow"
    )
    require(is_sized or _is_scalar(symbols, wanted), "the access type must be a scalar type with a root")
    offset = 0 if written_offset == 0 else number_in(written_offset)
    require(offset is not None, "the offset must be an integer")
    offset, has_met, seen = offset or 0, False, []
    while len(type := operands_of(symbols, base)) >= 2 and not (is_sized and has_met):
        require(base not in seen, "its types form a cycle")
        seen.append(base)
        # LLVM merges equal nodes, so the numbers of two equal types may differ.
        is_wanted = type == wanted or (not is_sized and type[0] == wanted[0])
        has_met |= is_wanted
        require(not offset or not (is_wanted or _is_scalar(symbols, type)), "no field starts at that offset")
        fields = _fields(symbols, type, is_sized)
        before = [field for field in fields if field[1] <= offset]
        require(before, "no field starts at that offset")
        base, offset = before[-1][0], offset - before[-1][1]
    require(has_met, "the base type has no field of the access type at that offset")


def _fields(symbols: SymbolTable, type: Sequence[Metadata], is_sized: bool) -> list[tuple[Metadata, int]]:
    """A scalar's only field is its parent."""
    if len(type) == 2:
        require(_is_scalar(symbols, type), "a scalar type is a name and a parent")
        return [(type[1], 0)]
    first, step = (3, 3) if is_sized else (1, 2)
    require(not (len(type) - first) % step, "each field of a struct type needs its offset")
    require(is_sized or isinstance(type[0], str), "a struct type starts with its name")
    offsets = [offset.value for offset in type[first + 1 :: step] if isinstance(offset, IntConstant)]
    types = type[first::step]
    require(len(offsets) == len(types) and all(map(is_node, types)), "a field is a type and an offset")
    require(offsets == sorted(offsets), "the offsets of a struct type must rise")
    return list(zip(types, offsets, strict=True)) or [(type[0], 0)]


def _is_scalar(symbols: SymbolTable, type: Sequence[Metadata]) -> bool:
    seen = []
    while len(type) in (2, 3) and isinstance(type[0], str) and is_node(type[1]) and type[1] not in seen:
        if type[2:] and number_in(type[2]) != 0:
            return False
        seen.append(type[1])
        type = operands_of(symbols, type[1])
        if len(type) < 2:
            return True
    return False

"""Hover with the data layout: a struct type's field offsets, and where a `getelementptr` points."""

from collections.abc import Iterator
from itertools import islice, pairwise

from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.llvm.offsets import distance, place_computed_by
from irlens.ide.markdown import code, shortened, table
from irlens.ide.navigator import navigator
from irlens.ide.structure import bracketed
from irlens.ide.symbols import Kind
from irlens.ir.core import Op, Type
from irlens.llvm.constants import IntConstant
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.module import LLVMModule
from irlens.llvm.parser.entities import EntityParser
from irlens.llvm.parser.lexer import ParseError
from irlens.llvm.types import ArrayType, StructType, VectorType

_MAX_FIELDS = 40


def describe(cursor: Cursor) -> str | None:
    module = cursor.module
    assert isinstance(module, LLVMModule)
    type = None if cursor.occurrence else _type_at(cursor, module)
    if isinstance(type, StructType):
        return _fields(type, module.layout)
    return _address(cursor.subject, module.layout) if cursor.subject else None


def _type_at(cursor: Cursor, module: LLVMModule) -> Type | None:
    language = navigator(cursor.document)
    if mention := language.mention_at(cursor.offset):
        return module.scope.named_type(mention.symbol.name) if mention.symbol.kind is Kind.TYPE else None
    data, around = module.source.data, bracketed(language, cursor.offset)
    braces = next((span for span in around if data.startswith((b"{", b"<{"), span.start)), None)
    if braces is None:
        return None
    is_packed = data.startswith(b"<{", braces.start - 1)
    try:
        return EntityParser(
            module.source.text(braces.start - is_packed, braces.end + is_packed), module.scope
        ).type()
    except ParseError:
        return None


def _fields(type: StructType, layout: DataLayout) -> str:
    size = layout.size(type)
    if size is None:
        return "It has no fixed size."
    heading = f"{_bytes(size)}, aligned to {layout.alignment(type)}"
    rows = list(islice(_rows(type, layout, size), _MAX_FIELDS + 1))
    rows[_MAX_FIELDS:] = [("…", "", "", "")] * (len(rows) > _MAX_FIELDS)
    return f"{heading}\n\n{table(('Field', 'Offset', 'Size', 'Type'), rows)}" if rows else heading


def _rows(type: StructType, layout: DataLayout, size: int) -> Iterator[tuple[str, str, str, str]]:
    offsets = layout.field_offsets(type) or ()
    for index, (field, (offset, following)) in enumerate(
        zip(type.fields, pairwise([*offsets, size]), strict=True)
    ):
        end = offset + (layout.size(field) or 0)
        yield str(index), str(offset), str(end - offset), code(shortened(str(field), 60))
        if end < following:
            yield "", str(end), str(following - end), "*padding*"


def _address(op: Op, layout: DataLayout) -> str | None:
    place = place_computed_by(op)
    if place is None:
        return None
    lines = [f"Points to {code(f'{place.base.name} {distance(place)}')} bytes"]
    selected = op.attributes["source_type"]
    for index in op.operands[2:]:
        name = code(shortened(str(selected), 60))
        if isinstance(selected, StructType) and isinstance(index, IntConstant):
            offset = (layout.field_offsets(selected) or ())[index.value]
            selected = selected.fields[index.value]
            lines.append(f"- field {index.value} of {name}, at offset {offset}: {_sized(selected, layout)}")
        elif isinstance(selected, ArrayType | VectorType):
            selected = selected.element
            lines.append(f"- element {code(index.name)} of {name}: {_sized(selected, layout)}")
    return f"{lines[0]}\n\n" + "\n".join(lines[1:]) if lines[1:] else lines[0]


def _sized(type: Type, layout: DataLayout) -> str:
    return f"{code(shortened(str(type), 60))}, {_bytes(layout.size(type) or 0)}"


def _bytes(count: int) -> str:
    return f"{count} byte{'s' * (count != 1)}"


SECTION = Section(20, describe)

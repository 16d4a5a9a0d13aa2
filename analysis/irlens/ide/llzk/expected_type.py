"""Which type a half-typed op calls for next, going by the operands that it has so far."""

import re
from collections.abc import Callable

from irlens.ide.cursor import Cursor
from irlens.ide.llzk.definitions import SYMBOL, Scope, name_in
from irlens.ide.local_names import values_in_scope
from irlens.ide.signature_help import list_items
from irlens.ir.core import UNKNOWN, Type
from irlens.llzk.ops.table import OPS
from irlens.llzk.types import ArrayType, FunctionType, PodType, StructType

_OP = re.compile(r"\s*(?:%[^=]*=\s*)?([\w.]+)(.*)")
_VALUE = re.compile(r"%[-\w$.#]+")
_PART = re.compile(rf"\s*({_VALUE.pattern})\s*\[\s*({SYMBOL})?([^\]]*)\]")
_CALL = re.compile(rf"\s*((?:{SYMBOL}::)*{SYMBOL})\s*\(")
_TYPES_START = re.compile(r"\s:\s*\(?")


def type_of(cursor: Cursor, name: str) -> Type | None:
    found = next((value.type for value in values_in_scope(cursor) if value.name == name), None)
    return None if found is UNKNOWN else found


def fitting(cursor: Cursor, before: str) -> Callable[[Type], bool]:
    op = _OP.match(before)
    if op is None or op[1] not in OPS:
        return lambda type: True
    slots, position = OPS[op[1]].operands, op[2].count("%")
    arguments = _callee_type(cursor, op[2])
    if arguments and position < len(arguments.inputs):
        return lambda type: type is arguments.inputs[position]
    if stored := _part_type(cursor, op[2]):
        return lambda type: type is stored
    many = next((index for index, slot in enumerate(slots) if slot.is_many), None)
    if many is not None and position >= many:
        position = -1 if "]" in op[2] else many
    return slots[position].kind.admits if position < len(slots) else lambda type: True


def next_written_type(cursor: Cursor, before: str) -> Type | None:
    """In the list after an op's colon."""
    op = _OP.match(before)
    colon = op and _TYPES_START.search(op[2])
    if not (op and colon):
        return None
    operands, position = op[2][: colon.start()], len(list_items(op[2], colon.end())[0]) - 1
    if "->" in op[2]:
        callee = _callee_type(cursor, operands)
        return callee.results[0] if callee and callee.results else None
    if position == 1 and _PART.match(operands):
        return _part_type(cursor, operands)
    names = _VALUE.findall(operands)
    return type_of(cursor, names[position]) if position < len(names) else None


def _part_type(cursor: Cursor, operands: str) -> Type | None:
    """Of the record, member or element that `operands` begins with."""
    part = _PART.match(operands)
    holder = part and type_of(cursor, part[1])
    if part and isinstance(holder, ArrayType):
        return holder.indexed(part[3].count("%"))
    if part and part[2] and isinstance(holder, PodType):
        return holder.record_types.get(name_in(part[2]))
    if part and part[2] and isinstance(holder, StructType):
        member = _scope(cursor).follow((*holder.symbol.path, name_in(part[2])))
        return member and member.type
    return None


def _callee_type(cursor: Cursor, operands: str) -> FunctionType | None:
    call = _CALL.match(operands)
    callee = call and _scope(cursor).find(call[1])
    return callee.type if callee and isinstance(callee.type, FunctionType) else None


def _scope(cursor: Cursor) -> Scope:
    return Scope.around(cursor.document, cursor.op, cursor.offset)

"""The expected type: which one a half-typed op calls for next, going by the operands that it has so far."""

from collections.abc import Callable

from irlens.ide.cursor import Cursor
from irlens.ide.llzk.definitions import Scope, name_in, path_ending
from irlens.ide.local_names import values_in_scope
from irlens.ide.tokens import OpPrefix, list_items
from irlens.ir.core import UNKNOWN, Type
from irlens.llzk.ops.table import OPS
from irlens.llzk.types import ArrayType, FunctionType, PodType, StructType


def type_of(cursor: Cursor, name: str) -> Type | None:
    found = next((value.type for value in values_in_scope(cursor) if value.name == name), None)
    return None if found is UNKNOWN else found


def fitting(cursor: Cursor, before: OpPrefix) -> Callable[[Type], bool]:
    if before.name not in OPS:
        return lambda type: True
    slots, position = OPS[before.name].operands, len(_values(before.rest))
    arguments = _callee_type(cursor, before.rest)
    if arguments and position < len(arguments.inputs):
        return lambda type: type is arguments.inputs[position]
    if stored := _selected_type(cursor, before.rest):
        return lambda type: type is stored
    many = next((index for index, slot in enumerate(slots) if slot.is_many), None)
    if many is not None and position >= many:
        position = -1 if "]" in before.rest else many
    return slots[position].kind.admits if position < len(slots) else lambda type: True


def next_written_type(cursor: Cursor, tokens: list[str]) -> Type | None:
    """In the list after an op's colon."""
    if ":" not in tokens:
        return None
    colon = tokens.index(":")
    operands = tokens[:colon]
    position = len(list_items(tokens, colon + (tokens[colon + 1 : colon + 2] == ["("]))[0]) - 1
    if "->" in tokens:
        callee = _callee_type(cursor, operands)
        return callee.results[0] if callee and callee.results else None
    if position == 1 and operands[1:2] == ["["]:
        return _selected_type(cursor, operands)
    names = _values(operands)
    return type_of(cursor, names[position]) if position < len(names) else None


def _values(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token[0] == "%"]


def _selected_type(cursor: Cursor, tokens: list[str]) -> Type | None:
    """Of the record, member or element, `%holder[...]`, that the tokens begin with."""
    if tokens[1:2] != ["["] or "]" not in tokens:
        return None
    holder, field = type_of(cursor, tokens[0]), name_in(tokens[2])
    if isinstance(holder, ArrayType):
        return holder.indexed(len(_values(tokens[2 : tokens.index("]")])))
    if isinstance(holder, PodType):
        return holder.record_types.get(field)
    member = _scope(cursor).follow((*holder.symbol.path, field)) if isinstance(holder, StructType) else None
    return member and member.type


def _callee_type(cursor: Cursor, tokens: list[str]) -> FunctionType | None:
    callee = _scope(cursor).find(path_ending(tokens[: tokens.index("(")])) if "(" in tokens[1:] else None
    return callee.type if callee and isinstance(callee.type, FunctionType) else None


def _scope(cursor: Cursor) -> Scope:
    return Scope.around(cursor.document, cursor.op, cursor.offset)

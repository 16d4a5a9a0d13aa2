"""The module's symbol table: what a function can look up outside itself."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from irlens.ir.core import UNKNOWN
from irlens.ir.names import nearest_name
from irlens.llvm.constants import Global
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.limits import MAX_NESTING, MAX_TYPE_LENGTH
from irlens.llvm.parser.attributes import Attributes
from irlens.llvm.parser.entities import EntityParser, Header, Signature
from irlens.llvm.parser.lexer import ParseDiagnostic, ParseError, canonical, split
from irlens.llvm.top_level import Definition, Section
from irlens.llvm.types import ArrayType, LLVMType, StructType
from irlens.workspace.cache import Memo, Question, World

P = ParamSpec("P")
V = TypeVar("V")

_NEIGHBOURS = 3
_STRING = re.compile(r'"([^"]*)"')


def _recorded(lookup: Callable[Concatenate[SymbolTable, P], V]) -> Callable[Concatenate[SymbolTable, P], V]:
    @wraps(lookup)
    def ask(symbols: SymbolTable, *arguments: Hashable) -> V:
        return symbols.ask(lookup, *arguments)

    return cast("Callable[Concatenate[SymbolTable, P], V]", ask)


class TypeDefinitionParser(EntityParser):
    """Takes each named type for an opaque structure, since they may refer to each other in any order."""

    def named_type(self, name: str) -> LLVMType:
        return StructType(None, False, name)


class SymbolTable(World):
    """Names are canonical and have their sigil. It holds no offsets, so it outlives edits to bodies."""

    def __init__(
        self, sections: Sequence[Section], is_typed: bool, memo: Memo[Hashable, Any], is_partial: bool = False
    ) -> None:
        super().__init__()
        self.sections = sections
        self.is_typed = is_typed
        self.is_partial = is_partial
        """The text is a section of a pass dump, which leaves out what is outside its functions."""
        self.memo = memo
        self.definitions: dict[str, Definition] = {}
        """The first of each name."""
        for section in reversed(sections):
            self.definitions.update(section.by_name)
        self._type_definitions = [definition for section in sections for definition in section.types]
        self.type_spellings = frozenset(definition.spelled for definition in self._type_definitions)
        self.forms_by_shape: dict[str, Any] = {}
        self.lookups_by_shape: dict[str, dict[Question, Any]] = {}
        """For `instruction_form`: what reading each has looked up."""
        self._type_errors: dict[str, ParseDiagnostic] = {}

    @_recorded
    def is_defined(self, name: str) -> bool:
        is_left_out = self.is_partial and not name.startswith(("%", "@llvm."))
        return is_left_out or name in self.definitions

    @_recorded
    def undefined_among(self, names: frozenset[str]) -> frozenset[str]:
        if self.is_partial:
            return frozenset()
        return frozenset(
            n for n in names.difference(self.definitions) if canonical(n) not in self.definitions
        )

    @_recorded
    def similar_names(self, name: str) -> tuple[str, ...]:
        """Only its neighbours in two orders are compared, since a file may lack thousands of names."""
        forwards, backwards = self._sorted_names
        neighbours = {*_around(name, forwards), *(other[::-1] for other in _around(name[::-1], backwards))}
        nearest = nearest_name(name, sorted(other for other in neighbours if other[0] == name[0]))
        return (nearest,) if nearest and not name[1:].isdigit() else ()

    @cached_property
    def _sorted_names(self) -> tuple[list[str], list[str]]:
        names = [name for name in self.definitions if name[0] != "!"]
        return sorted(names), sorted(name[::-1] for name in names)

    @_recorded
    def uses_typed_pointers(self) -> bool:
        return self.is_typed

    @_recorded
    def layout(self) -> DataLayout:
        description = self._directive("datalayout")
        try:
            return (
                DataLayout(description) if description else DataLayout.for_triple(self._directive("triple"))
            )
        except ValueError:
            return DataLayout(None)

    def _directive(self, name: str) -> str:
        match = _STRING.search(self.definitions[name].text) if name in self.definitions else None
        return match[1] if match else ""

    @_recorded
    def global_named(self, name: str) -> Global | None:
        if name not in self.definitions:
            return None
        return self.head(self.definitions[name].text).declared or Global(UNKNOWN, name, "", UNKNOWN, None)

    @_recorded
    def signature(self, name: str) -> Signature | None:
        return self.head(self.definitions[name].text).signature if name in self.definitions else None

    def head(self, text: str) -> Header:
        return self.remembered(("head", text), lambda: EntityParser(text, self).head())

    @_recorded
    def attribute_group(self, name: str) -> Attributes:
        """LLVM passes over a group that is not defined."""
        if name in self.definitions:
            with suppress(ParseError):
                return EntityParser(self.definitions[name].text, self).attribute_group()
        return {}

    @_recorded
    def must_progress(self, loop: str) -> bool:
        """Whether an `!llvm.loop` node says so."""
        properties = split(self._node_text(loop))[1::2]
        return any('!"llvm.loop.mustprogress"' in self._node_text(node) for node in properties)

    def _node_text(self, node: str) -> str:
        return self.text_of(node).partition(";")[0]

    def text_of(self, name: str) -> str:
        """A definition as it is written, or a function's header. Empty if there is none."""
        return self.definitions[name].text if name in self.definitions else ""

    @_recorded
    def named_type(self, name: str) -> LLVMType | None:
        """None if it is undefined or broken, or holds such a type."""
        return self._types.get(name)

    @_recorded
    def type_error(self, name: str) -> ParseDiagnostic | None:
        """What is wrong with a type's definition that its own text does not show."""
        return None if self._types.get(name) else self._type_errors.get(name)

    def remembered(self, key: Hashable, compute: Callable[[], V]) -> V:
        """`compute()`, or its result in an earlier version if all that it looked up still holds."""
        result: V = self.memo.get(self, key, compute)
        return result

    @cached_property
    def _types(self) -> dict[str, LLVMType | None]:
        written = {d.name: self._written_type(d.text) for d in reversed(self._type_definitions)}
        resolved: dict[str, LLVMType | None] = {}
        pending, started = list(written), set()
        while pending:
            name = pending.pop()
            if name in resolved:
                continue
            type = written[name]
            held = list(_held_names(type, name)) if type else []
            waiting = [other for other in held if other not in resolved]
            if waiting and name not in started:
                started.add(name)
                pending += [name, *(other for other in waiting if other not in started)]
            elif waiting:
                self._type_errors[name] = ParseDiagnostic("type-mismatch", f"{name} contains itself", 0, 0)
                resolved[name] = None
            else:
                is_sound = all(resolved[other] for other in held)
                resolved[name] = self._completed(name, type, resolved) if type and is_sound else None
        return resolved

    def _written_type(self, text: str) -> LLVMType | None:
        def read() -> LLVMType | None:
            parser = TypeDefinitionParser(text, self)
            with suppress(ParseError):
                parser.type_definition()
            return parser.defined_type

        return self.remembered(("type", text), read)

    def _completed(self, name: str, type: LLVMType, resolved: dict[str, LLVMType | None]) -> LLVMType | None:
        complete = _substituted(type, resolved)
        if complete.depth > MAX_NESTING:
            limit = f"up to {MAX_NESTING} levels of nesting"
        elif len(str(complete)) > MAX_TYPE_LENGTH:
            limit = f"types of up to {MAX_TYPE_LENGTH:,} characters"
        else:
            return complete
        self._type_errors[name] = ParseDiagnostic("input-limit", f"irlens reads {limit}", 0, 0)
        return None


def _around(name: str, ordered: list[str]) -> list[str]:
    index = bisect_left(ordered, name)
    return ordered[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]


def _held_names(type: LLVMType, own_name: str = "") -> Iterator[str]:
    if isinstance(type, ArrayType):
        yield from _held_names(type.element)
    elif isinstance(type, StructType):
        if type.name not in ("", own_name):
            yield type.name
        for field in type.fields:
            yield from _held_names(field)


def _substituted(type: LLVMType, resolved: dict[str, LLVMType | None]) -> LLVMType:
    if isinstance(type, ArrayType):
        return ArrayType(type.count, _substituted(type.element, resolved))
    if isinstance(type, StructType) and type.fields:
        return StructType(
            tuple(_substituted(field, resolved) for field in type.fields), type.is_packed, type.name
        )
    return (resolved.get(type.name) or type) if isinstance(type, StructType) else type

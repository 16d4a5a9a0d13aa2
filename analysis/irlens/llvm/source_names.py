"""Source-level names in LLVM IR, from debug records and the types that they describe."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.alias_analysis import AliasAnalysis
from irlens.ir.core import Constant, Function, Op, Value
from irlens.ir.memory import Place
from irlens.ir.source_names import SourceNames
from irlens.llvm.constants import Global
from irlens.llvm.debug_types import DebugNode, Member
from irlens.llvm.metadata import Reference
from irlens.llvm.metadata_lookup import node_named
from irlens.llvm.semantics import LLVMSemantics, is_debug
from irlens.llvm.symbol_table import SymbolTable
from irlens.llvm.types import ArrayType, StructType

_RECORD = re.compile(
    rb"[^(]*dbg[._](?P<kind>declare|addr|assign|value)\([^!]*(?P<variable>![0-9]+)[^!]*"
    rb"!DIExpression\((?:DW_OP_LLVM_fragment,\s*(?P<offset>[0-9]{1,20}),\s*[0-9]+)?\)"
)
_ATTACHED = re.compile(r"!dbg\s+(![0-9]+)")
_POINTERS = ("pointer_type", "reference_type", "rvalue_reference_type")
_COMPOSITES = ("array_type", "structure_type", "class_type")
_MANGLED = ("_Z", "_R")
_VERSION = r"^__isoc[0-9]+_"
"""What glibc puts before `scanf` and its kin."""
_MAX_NESTING = 32


class _Lvalue(NamedTuple):
    text: str
    type: DebugNode
    is_pointee: bool = False
    """`text` is a pointer to it."""

    def __str__(self) -> str:
        return "*" * self.is_pointee + self.text

    @property
    def postfix(self) -> str:
        """As the operand of `.`, `->` or `[]`."""
        return f"({self})" if str(self).startswith("*") else self.text

    def member(self, member: Member) -> "_Lvalue":
        if not member.name:
            return self._replace(type=member.type)
        holder = self._replace(is_pointee=False).postfix
        name = re.sub("^__(?=[0-9]+$)", "", member.name)  # of a tuple in Rust
        return _Lvalue(f"{holder}{'->' if self.is_pointee else '.'}{name}", member.type)


class LLVMSourceNames(SourceNames):
    def __init__(self, function: Function, data: bytes, look_up: Callable[..., Any]) -> None:
        super().__init__(function)
        self._text_of, self._node_of = partial(look_up, SymbolTable.text_of), partial(look_up, node_named)
        self._records: dict[Value, list[re.Match[bytes]]] = {}
        for op in filter(is_debug, function.walk()):
            found = _RECORD.match(data, op.start, op.end)
            if found and op.operands and not isinstance(op.operands[-1], Constant):
                self._records.setdefault(op.operands[-1], []).append(found)

    def variable(self, value: Value) -> str | None:
        found = self._variable(value)
        return (found and found.name) or None

    def _variable(self, value: Value) -> DebugNode | None:
        """An argument of unoptimised code is known by the alloca that it is stored in."""
        for record in self._records.get(value, ()):
            if record["kind"] == b"value" and not record["offset"]:
                return DebugNode(self._node_of, Reference(record["variable"].decode()))
        stored = self._stored_at(self._spills[value]) if value in self._spills else None
        return stored[0] if stored and stored[0].number("arg") and not stored[1] else None

    @cached_property
    def _spills(self) -> dict[Value, Value]:
        ops = self.function.regions[0].blocks[0].ops if self.function.regions else ()
        stores = (op.operands for op in reversed(ops) if op.name == "store")
        return {value: address for value, address, *_ in stores if value in self.function.arguments}

    def _stored_at(self, address: Value) -> tuple[DebugNode, int] | None:
        """The variable that lives at an address, and which of its bits is there."""
        if isinstance(address, Global):
            attached = _ATTACHED.search(self._text_of(address.name)) if address.kind != "function" else None
            return (DebugNode(self._node_of, Reference(attached[1]))["var"], 0) if attached else None
        for record in self._records.get(address, ()):
            if record["kind"] != b"value":
                return DebugNode(self._node_of, Reference(record["variable"].decode())), int(
                    record["offset"] or 0
                )
        return None

    def _other(self, op: Op, depth: int) -> str | None:
        if op.name in ("call", "invoke") and op.attributes["callee"]:
            attached = _ATTACHED.search(self._text_of(op.attributes["callee"]))
            name = (
                DebugNode(self._node_of, Reference(attached[1])).name
                if attached
                else op.attributes["callee"][1:]
            )
            arguments = [self.operand(value, min(depth, 2)) for value in op.operands[1:]]
            listed = "..." if None in arguments else ", ".join(filter(None, arguments))
            return (
                None
                if name.startswith((*_MANGLED, "llvm.", '"'))
                else f"{re.sub(_VERSION, '', name)}({listed})"
            )
        found = self._lvalue(Place(op.results[0]), 0, None, depth) if op.name == "alloca" else None
        return found and "&" * (found.type.tag != "array_type") + str(found)

    def _memory(self, place: Place, offset: int, size: int | None, depth: int) -> str | None:
        found = self._lvalue(place, offset, size, depth)
        return found and str(found)

    def _lvalue(self, place: Place, offset: int, size: int | None, depth: int) -> _Lvalue | None:
        base, steps, _ = self.function.analysis(AliasAnalysis).resolve(place)
        terms: list[tuple[Value, int]] = []
        for subscript, stride, _, _ in steps:
            if stride is None:
                return None
            if isinstance(subscript, int):
                offset += subscript * stride
            else:
                terms.append((subscript, 8 * stride))
        first, bits = 8 * offset, 8 * (size or 0)
        if stored := self._stored_at(base):
            found = _Lvalue(stored[0].name, stored[0].type)
            return self._part(found, first + stored[1], bits, terms, depth) if found.text else None
        if isinstance(base, Global):
            return self._external(base, first, bits, terms, depth)
        pointer = self._pointer(base, depth)
        if pointer is None or pointer.type.tag not in _POINTERS:
            return None
        found = _Lvalue(str(pointer), pointer.type.type, pointer.type.tag == "pointer_type")
        whole = found.type.size
        is_flexible = any(not member.size for member in found.type.members[-1:])
        is_first = (
            not whole or is_flexible or (0 <= first < whole and all(stride < whole for _, stride in terms))
        )
        if found.is_pointee and (not is_first or found.type.tag == "array_type") and bits:
            index, first, terms = self._subscript(whole, first, terms, depth)
            found = _Lvalue(f"{pointer.postfix}[{index}]", found.type)
        return self._part(found, first, bits, terms, depth)

    def _external(
        self, base: Global, first: int, bits: int, terms: Sequence[tuple[Value, int]], depth: int
    ) -> _Lvalue | None:
        """A global that is only declared has no debug info. A scalar, or an array of them, needs none."""
        name, type, unknown = base.name[1:], base.value_type, DebugNode(self._node_of, None)
        if not (self._records and name.isidentifier()) or name.startswith(_MANGLED):
            return None
        if isinstance(type, ArrayType) and bits and not isinstance(type.element, ArrayType | StructType):
            index, first, terms = self._subscript(bits, first, terms, depth)
            name = f"{name}[{index}]"
        elif bits and isinstance(type, ArrayType | StructType):
            return None
        return None if first or terms else _Lvalue(name, unknown)

    def _pointer(self, value: Value, depth: int) -> _Lvalue | None:
        """The variable or member that a pointer was read from."""
        if variable := self._variable(value):
            return _Lvalue(variable.name, variable.type) if variable.name else None
        op, semantics = value.owner, self.function.semantics
        if not (depth and isinstance(op, Op) and op.name == "load" and isinstance(semantics, LLVMSemantics)):
            return None
        return self._lvalue(
            semantics.place(op.operands[0]), 0, semantics.layout.store_size(value.type), depth - 1
        )

    def _part(
        self, found: _Lvalue, first: int, bits: int, terms: Sequence[tuple[Value, int]], depth: int
    ) -> _Lvalue:
        """The smallest member or element that holds all the bits."""
        for _ in range(_MAX_NESTING if bits else 0):
            type = found.type
            if type.tag == "array_type":
                element = type.element.size
                if not element or first % element + bits > element:
                    break
                subscript, first, terms = self._subscript(element, first, terms, depth)
                found = _Lvalue(f"{found.postfix}[{subscript}]", type.element)
                continue
            met = [
                m
                for m in type.members
                if m.offset < first + bits and (first < m.offset + m.size or not m.size)
            ]
            if type.tag == "union_type":
                met = [m for m in met if m.size == bits or m.type.tag in _COMPOSITES][:1]
            if len(met) != 1 or (met[0].size < bits and met[0].size == met[0].type.size > 0):
                break
            found, first = found.member(met[0]), first - met[0].offset
        return found

    def _subscript(
        self, element: int, first: int, terms: Sequence[tuple[Value, int]], depth: int
    ) -> tuple[str, int, list[tuple[Value, int]]]:
        """The index among elements of this size, and what is left of the offset and of the terms."""
        number, rest = divmod(first, element or 8)
        own = [(value, stride // element) for value, stride in terms if element and stride % element == 0]
        is_alone = len(own) == 1 and not number
        parts = [
            (self.operand(value, depth, "*" if scale != 1 else "" if is_alone else "+") or "…")
            + f" * {scale}" * (scale != 1)
            for value, scale in own
        ]
        text = " + ".join([*parts, str(number)] if number or not parts else parts).replace("+ -", "- ")
        return text, rest, [term for term in terms if not element or term[1] % element]

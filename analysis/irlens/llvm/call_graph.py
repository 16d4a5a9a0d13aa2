"""The call graph of an LLVM module. A function's key is its name, with the sigil."""

import re
from collections.abc import Hashable, Sequence
from functools import cached_property

from irlens.flow.call_graph import CallGraph
from irlens.ir.calls import Call, CallEffect, DynamicAllocate, Extract, Return, Write
from irlens.ir.core import Function, Op, Type, Value
from irlens.ir.memory import Allocate, Copy, Effect
from irlens.llvm.addresses import place_of
from irlens.llvm.attribute_facts import attributes_of
from irlens.llvm.constants import Global
from irlens.llvm.library import library_effects
from irlens.llvm.module import LLVMFunction, LLVMModule
from irlens.llvm.parser.lexer import NAME, canonical, symbol_of, unescaped
from irlens.llvm.types import StructType

# The linker may choose another body for these.
_REPLACEABLE = frozenset({"weak", "linkonce", "naked", "presplitcoroutine"})
_REFINED = frozenset({"call", "invoke", "callbr", "ret", "alloca", "extractvalue"})
_MENTION = re.compile(rf"(@{NAME})(\(?)".encode())
_INTERNAL = re.compile(r"= (internal|private) ")
_STRING = re.compile(r'\] c("[^"]*")')


class LLVMCallGraph(CallGraph):
    def __init__(self, module: LLVMModule) -> None:
        super().__init__(module)
        self._module = module
        self._bodies = {f.symbol: f for f in module.declared if isinstance(f, LLVMFunction) and f.has_body}

    def effects(self, op: Op, declared: Sequence[Effect]) -> Sequence[Effect | CallEffect]:
        if (name := op.form.spec.name) not in _REFINED:
            return declared
        facts, layout = op.form.attributes, self._module.layout
        if name in ("call", "invoke") and (callee := facts.get("callee")) and not facts["intrinsic"]:
            arguments = op.operands[1 : 1 + len(facts["argument_attributes"])]
            if self.ask(LLVMCallGraph._type_of_defined, callee) is facts["function_type"].opaque:
                return (Call(callee, arguments, declared),)
            known = library_effects(op, symbol_of(callee), arguments, layout, self._string)
            return declared if known is None else known
        if name in ("call", "invoke") and "callee" in facts and op.operands[0].owner is not None:
            return (Call(op.operands[0], op.operands[1 : 1 + len(facts["argument_attributes"])], declared),)
        if len(declared) == 1 and isinstance(copy := declared[0], Copy) and isinstance(copy.size, int):
            text = self._string(op.operands[2])
            if text is not None and copy.size <= len(text) + 1:
                return (Write(copy.target, (copy.size,), (text + b"\0")[: copy.size]),)
        if name == "ret":
            return (Return(op.operands),)
        if name == "alloca" and declared and isinstance(made := declared[0], Allocate) and op.operands:
            if not isinstance(made.size, int):
                return (DynamicAllocate(made.value, made.type, (op.operands[0], layout.size(made.type))),)
        elif name == "extractvalue" and not declared and isinstance(type := op.operands[0].type, StructType):
            offsets, size = layout.field_offsets(type), layout.store_size(op.results[0].type)
            if offsets and size and len(facts["indices"]) == 1:
                return (Extract(op.results[0], op.operands[0], offsets[facts["indices"][0]], size),)
        return declared

    def key(self, function: Function) -> Hashable:
        assert isinstance(function, LLVMFunction)
        return function.global_name or None

    def function_at(self, address: Value) -> Hashable:
        is_function = isinstance(address, Global) and address.kind == "function"
        return (
            address.name if is_function and self.ask(LLVMCallGraph._type_of_defined, address.name) else None
        )

    def definition(self, key: Hashable, max_lines: int) -> Function | None:
        function = self._bodies.get(symbol_of(str(key)))
        if function is None:
            return None
        text = function.text.data
        if text.count(b"\n") - text.count(b"#dbg_") - text.count(b"@llvm.dbg.") > max_lines:
            return None
        return None if self._module.load(function).has_errors else function

    def find_callers(self, key: Hashable) -> tuple[Hashable, ...] | None:
        signature = self._module.scope.signature(str(key)) if key else None
        if (
            self._module.scope.is_partial
            or signature is None
            or not {"internal", "private"} & signature.attributes.keys()
        ):
            return None
        callers: dict[Hashable, None] = {}
        for offset, is_called in self._mentions.get(str(key), ()):
            function = self._module.function_at(offset)
            if not (is_called and isinstance(function, LLVMFunction)):
                return None
            if offset >= function.start + len(function.header):
                callers[self.key(function)] = None
        return tuple(callers)

    def copied_argument(self, parameter: Value) -> tuple[Type, int] | None:
        type = attributes_of(parameter).get("byval")
        return (type, size) if isinstance(type, Type) and (size := self._module.layout.size(type)) else None

    def is_constant(self, value: Value) -> bool:
        return isinstance(value, Global) and value.kind == "constant"

    def is_never_stored(self, value: Value) -> bool:
        return isinstance(value, Global) and self.ask(LLVMCallGraph._is_only_loaded, value.name)

    def _is_only_loaded(self, name: str) -> bool:
        definition, source = self._module.scope.definitions.get(name), self._module.source
        if definition is None or not _INTERNAL.search(definition.text):
            return False
        lines = (source.lines.line_around(at) for at, _ in self._mentions.get(name, ()))
        return sum(" = load " not in source.text(*line) for line in lines) == 1

    @cached_property
    def _mentions(self) -> dict[str, list[tuple[int, bool]]]:
        """Where each global name stands in the file, and whether arguments follow it."""
        found: dict[str, list[tuple[int, bool]]] = {}
        for match in _MENTION.finditer(self._module.source.data):
            found.setdefault(canonical(match[1].decode()), []).append((match.start(), bool(match[2])))
        return found

    def _type_of_defined(self, name: str) -> object:
        signature = self._module.scope.signature(name) if symbol_of(name) in self._bodies else None
        return signature.type.opaque if signature and _REPLACEABLE.isdisjoint(signature.attributes) else None

    def _string(self, pointer: Value) -> bytes | None:
        """The text of a string literal, up to its terminator."""
        base, steps, _ = place_of(pointer, self._module.layout)
        if isinstance(base, Global) and base.kind == "constant" and not any(step.subscript for step in steps):
            return self.ask(LLVMCallGraph._initialiser, base.name)
        return None

    def _initialiser(self, name: str) -> bytes | None:
        definition = self._module.scope.definitions.get(name)
        found = _STRING.search(definition.text) if definition else None
        text, terminator, _ = unescaped(found[1] if found else '""').partition(b"\0")
        return text if terminator else None


def create(module: LLVMModule) -> CallGraph:
    return LLVMCallGraph(module)

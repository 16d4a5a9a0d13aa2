"""The parser of types."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from irlens.llvm.limits import MAX_NESTING
from irlens.llvm.parser.lexer import (
    ParseDiagnostic,
    ParseError,
    TokenStream,
    canonical,
    is_hole,
    is_number,
    is_string,
)
from irlens.llvm.types import (
    KEYWORD_TYPES,
    LABEL,
    METADATA,
    TOKEN,
    VOID,
    X86_AMX,
    ArrayType,
    ByteType,
    FloatType,
    FunctionType,
    IntType,
    LLVMType,
    PointerType,
    StructType,
    TargetType,
    VectorType,
    is_value_type,
    pointer_to,
)

if TYPE_CHECKING:
    from irlens.llvm.symbol_table import SymbolTable

_MAX_INTEGER_WIDTH = 1 << 23
_SUFFIXES = frozenset({"*", "(", "addrspace"})
_PTR = PointerType(0, None)


def is_type_word(token: str) -> bool:
    return token in KEYWORD_TYPES or token in ("ptr", "target") or (token[:1] in "ib" and token[1:].isdigit())


class TypeParser(TokenStream):
    def __init__(self, text: str, symbols: SymbolTable) -> None:
        super().__init__(text)
        self.symbols = symbols
        self.is_particular = False
        """What was read rests on a name in a hole, other than a type's name as its definition spells it."""

    @contextmanager
    def noting_error(self) -> Iterator[None]:
        """A diagnostic that stops the reading joins `diagnostics`."""
        try:
            yield
        except ParseError as error:
            self.diagnostics += [error.diagnostic] if error.diagnostic else []

    def require(self, holds: object, message: str, first: int, code: str = "type-mismatch") -> None:
        if not holds:
            raise self.error(code, message, first)

    def value_type(self) -> LLVMType:
        first, type = self.at, self.type()
        if not is_value_type(type):
            raise self.error("type-mismatch", f"no value has the type {type}", first)
        return type

    def sized_type(self) -> LLVMType:
        first, type = self.at, self.type()
        if not type.is_sized:
            raise self.error("type-mismatch", f"{type} has no size", first)
        return type

    def type(self) -> LLVMType:
        first = self.at
        if type := KEYWORD_TYPES.get(self.token):
            self.advance()
        elif self.token == "ptr" and self.tokens[first + 1] not in _SUFFIXES:
            self.advance()
            return _PTR
        else:
            self.descend()
            type = self._unsuffixed_type()
            self.depth -= 1
        suffixes = 0
        while self.token in _SUFFIXES:
            suffixes += 1
            if suffixes > MAX_NESTING:
                raise self.too_deep(first)
            type = self._function_type(type, first) if self.token == "(" else self._typed_pointer(type, first)
        return type

    def address_space(self) -> int:
        if not self.take("addrspace"):
            return 0
        self.expect("(")
        first = self.at
        if is_string(self.token):
            spaces, name = self.symbols.layout().address_spaces, self.advance()
            self.require(name[1:-1] in spaces, f"the data layout names no address space {name}", first)
            space = spaces[name[1:-1]]
        else:
            space = self.number("an address space")
        self.require(space < 1 << 24, "an address space has at most 24 bits", first, "invalid-op")
        self.expect(")")
        return space

    def pointer_to(self, pointee: LLVMType, address_space: int) -> PointerType:
        return pointer_to(pointee, address_space, self.symbols.uses_typed_pointers())

    def named_type(self, name: str) -> LLVMType:
        type = self.symbols.named_type(name)
        if type is None:
            raise ParseError(None)
        return type

    def _unsuffixed_type(self) -> LLVMType:
        token, first = self.token, self.at
        if self.take("ptr"):
            type = PointerType(self.address_space(), None)
            self.require(self.token != "*", "`ptr` takes no `*`", self.at, "syntax-error")
            return type
        if token[:1] == "%" and is_hole(token):
            self.advance()
            self.is_particular |= token not in self.symbols.type_spellings
            if not self.symbols.is_defined(canonical(token)) and not self.symbols.is_partial:
                message = f"expected a type, and {token} is not one"
                raise ParseError(ParseDiagnostic("undefined-name", message, first, first, cause=token))
            return self.named_type(canonical(token))
        if token[:1] in "ib" and is_number(token[1:]):
            self.advance()
            fits = len(token) < 12 and 0 < int(token[1:]) <= _MAX_INTEGER_WIDTH
            self.require(fits, f"an integer has 1 to {_MAX_INTEGER_WIDTH} bits", first, "syntax-error")
            return (IntType if token[0] == "i" else ByteType)(int(token[1:]))
        if self.take("["):
            count = self._count()
            array = ArrayType(count, self._element_type())
            self.require(array.element is not X86_AMX, "an array cannot hold x86_amx", first)
            self.expect("]")
            return array
        if token == "{" or (token == "<" and self.peek() == "{"):
            return self._struct_type()
        if token == "<":
            return self._vector_type()
        if token == "target":
            return self._target_type()
        raise self.expected("a type")

    def _count(self) -> int:
        first, count = self.at, self.number("a number of elements")
        self.require(count < 1 << 64, "a number of elements has at most 64 bits", first, "syntax-error")
        self.expect("x")
        return count

    def _element_type(self) -> LLVMType:
        first, type = self.at, self.value_type()
        self.require(type is not TOKEN, "a token cannot be part of an aggregate", first)
        return type

    def _struct_type(self) -> StructType:
        is_packed = self.take("<")
        fields = self.list_of("{", "}", self._element_type)
        if is_packed:
            self.expect(">")
        return StructType(fields, is_packed, "")

    def _vector_type(self) -> VectorType:
        first = self.at
        self.expect("<")
        if is_scalable := self.take("vscale"):
            self.expect("x")
        count = self._count()
        element = self.type()
        self.expect(">")
        self.require(0 < count < 1 << 32, "a vector has 1 to 2^32 - 1 elements", first)
        is_scalar = isinstance(element, IntType | ByteType | FloatType | PointerType | TargetType)
        self.require(
            is_scalar and element is not X86_AMX,
            "a vector holds integers, floating-point numbers or pointers",
            first,
        )
        return VectorType(count, element, is_scalable)

    def _target_type(self) -> TargetType:
        self.expect("target", "(")
        if not is_string(self.token):
            raise self.expected("the type's name, as a string")
        parts = [self.advance()]
        while self.has_next(")", False):
            parts.append(str(self.number() if is_number(self.token) else self.type()))
        return TargetType(f"target({', '.join(parts)})")

    def _typed_pointer(self, pointee: LLVMType, first: int) -> PointerType:
        space = self.address_space()
        self.expect("*")
        self.require(
            pointee not in (VOID, LABEL, METADATA, TOKEN, X86_AMX),
            f"nothing points to {pointee}; write `ptr`",
            first,
        )
        return self.pointer_to(pointee, space)

    def _function_type(self, result: LLVMType, first: int) -> FunctionType:
        self.check_result_type(result, first)
        self.expect("(")
        self.descend()
        parameters: list[LLVMType] = []
        is_variadic = False
        while self.has_next(")", not parameters):
            if is_variadic := self.take("..."):
                self.expect(")")
                break
            parameters.append(self.parameter_type())
        self.depth -= 1
        return FunctionType(result, tuple(parameters), is_variadic)

    def parameter_type(self) -> LLVMType:
        if self.take("metadata"):
            return METADATA
        return LABEL if self.take("label") else self.value_type()

    def check_result_type(self, type: LLVMType, first: int) -> None:
        if type is not VOID and not is_value_type(type):
            raise self.error("type-mismatch", f"a function cannot return {type}", first)

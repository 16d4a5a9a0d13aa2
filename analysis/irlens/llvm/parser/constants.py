"""The parser of constants."""

import math
import struct
from collections.abc import Callable
from typing import Any, TypeVar

from irlens.ir.core import UNKNOWN, Constant
from irlens.llvm.constants import (
    Aggregate,
    Expression,
    FloatConstant,
    Global,
    Null,
    Poison,
    Undef,
    Verbatim,
    integer,
)
from irlens.llvm.parser.lexer import ParseDiagnostic, canonical, is_hole, is_word, string_length
from irlens.llvm.parser.types import TypeParser
from irlens.llvm.type_rules import CASTS, address_type, check_cast
from irlens.llvm.types import (
    I1,
    I8,
    TOKEN,
    ArrayType,
    ByteType,
    FloatType,
    IntType,
    LLVMType,
    PointerType,
    StructType,
    VectorType,
    agree,
    shaped_like,
)
from irlens.syntax.patterns import lazy_pattern

T = TypeVar("T")

_INTEGER = lazy_pattern(r"-?[0-9]+|[us]0x[0-9a-fA-F]+")
_FLOAT = lazy_pattern(
    r"[-+]?(?:[0-9]+|0x[0-9a-fA-F]+)\..*|[-+](?:inf|[qs]?nan).*|f?0x([KLMHR]?)([0-9a-fA-F]+)"
)
_HEXADECIMAL_FLOATS = {"K": "x86_fp80", "L": "fp128", "M": "ppc_fp128", "H": "half", "R": "bfloat"}

# LLVM has dropped most of these since version 14.
_SAME_TYPE_EXPRESSIONS = (
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem fneg"
)
_OTHER_EXPRESSIONS = "icmp fcmp select extractelement insertelement shufflevector extractvalue insertvalue"
_EXPRESSIONS = frozenset(
    {*CASTS, "getelementptr", *_SAME_TYPE_EXPRESSIONS.split(), *_OTHER_EXPRESSIONS.split()}
)
_ADDRESS_WRAPPERS = ("blockaddress", "dso_local_equivalent", "no_cfi", "ptrauth")
CONSTANT_WORDS = _EXPRESSIONS | {
    *("true", "false", "null", "none", "undef", "poison", "zeroinitializer", "splat", "c", "asm"),
    *_ADDRESS_WRAPPERS,
}

_EXPRESSION_FLAGS = ("inbounds", "inrange", "nusw", "nuw", "nsw", "exact")


def is_integer(token: str) -> bool:
    return bool(_INTEGER.fullmatch(token))


class ConstantParser(TypeParser):
    looks_up_globals = True
    """Off for what others look up, since globals may name each other in a circle."""

    def by_rule(self, first: int, rule: Callable[..., T], *arguments: Any) -> T:
        try:
            return rule(*arguments)
        except ValueError as error:
            raise self.error("type-mismatch", str(error), first) from None

    def require_type(self, found: LLVMType, wanted: LLVMType, first: int, what: str) -> None:
        if found.opaque is not wanted.opaque:
            raise self.error("type-mismatch", f"{what} must be {wanted}, not {found}", first)

    def typed_constant(self) -> tuple[LLVMType, Constant]:
        type = self.value_type()
        return type, self.constant(type)

    def constant(self, type: LLVMType) -> Constant:
        token = self.token
        if _INTEGER.fullmatch(token):
            if isinstance(type, ByteType):
                return Verbatim(type, self.advance())
            if not isinstance(type, IntType):
                raise self.error("type-mismatch", f"an integer cannot have the type {type}", self.at)
            return integer(type, self.integer())
        if token[:1] == "@" and len(token) > 1:
            return self._global(type)
        if _FLOAT.fullmatch(token):
            return self._float(type)
        self.descend()
        constant = self._aggregate(type) if token in ("[", "{", "<") else self._named_constant(type)
        self.depth -= 1
        return constant

    def _named_constant(self, type: LLVMType) -> Constant:
        first, word = self.at, self.token
        if word not in CONSTANT_WORDS or word == "asm":
            raise self.expected("a constant" if is_hole(word) else "a value")
        self.advance()
        if word in ("undef", "poison"):
            return Undef(type) if word == "undef" else Poison(type)
        if word in ("true", "false"):
            self._require_fit(type is I1, type, first)
            return integer(I1, word == "true")
        if word == "zeroinitializer":
            return integer(type, 0) if isinstance(type, IntType) else Null(type, word)
        if word in ("null", "none"):
            self._require_fit(isinstance(type, PointerType) if word == "null" else type is TOKEN, type, first)
            return Null(type, word)
        if word == "c":
            self.require_type(ArrayType(string_length(self.string()), I8), type, first, "this string")
            return Verbatim(type, "c" + self.tokens[first + 1])
        if word == "splat":
            return self._splat(type, first)
        if word in _ADDRESS_WRAPPERS:
            return self._wrapped_address(word, type, first)
        return self._expression(word, type, first)

    def _require_fit(self, fits: bool, type: LLVMType, first: int) -> None:
        self.require(fits, f"`{self.tokens[first]}` cannot have the type {type}", first)

    def _global(self, type: LLVMType | None) -> Global:
        first, name = self.at, canonical(self.advance())
        self.require(not type or isinstance(type, PointerType), f"{name} is a pointer, not {type}", first)
        found = self.symbols.global_named(name) if self.looks_up_globals else None
        if found is None and not self.symbols.is_defined(name):
            self.diagnostics.append(
                ParseDiagnostic("undefined-name", f"{name} is not defined", first, first, cause=name)
            )
        if found is None or not found.kind:
            return Global(type or UNKNOWN, name, "", UNKNOWN, None)
        if type and not agree(found.type, type):
            raise self.error("type-mismatch", f"{name} has type {found.type}, but is used as {type}", first)
        return found

    def _float(self, type: LLVMType) -> Constant:
        first, text = self.at, self.advance()
        if not isinstance(type, FloatType):
            raise self.error("type-mismatch", f"a floating-point number cannot have the type {type}", first)
        if not _fits(text, type):
            raise self.error("type-mismatch", f"{text} is not exactly a {type}", first)
        return FloatConstant(type, text)

    def _splat(self, type: LLVMType, first: int) -> Constant:
        if not isinstance(type, VectorType):
            raise self.error("type-mismatch", f"a splat is a vector, not {type}", first)
        self.expect("(")
        element = self._element(type.element)
        self.expect(")")
        return Aggregate(type, self.text_from(first), (element,), is_splat=True)

    def _element(self, wanted: LLVMType | None) -> Constant:
        first, type = self.at, self.value_type()
        self.require_type(type, wanted or type, first, "this element")
        return self.constant(type)

    def _aggregate(self, type: LLVMType) -> Constant:
        first = self.at
        opener = self.advance()
        if opener == "<" and self.take("{"):
            opener = "<{"
        if not isinstance(type, StructType | ArrayType | VectorType) or opener != _opener(type):
            raise self.error("type-mismatch", f"a constant in `{opener}` cannot have the type {type}", first)
        count = len(type.fields) if isinstance(type, StructType) else type.count
        elements: list[Constant] = []
        while self.has_next({"[": "]", "<": ">"}.get(opener, "}"), not elements):
            if not isinstance(type, StructType):
                elements.append(self._element(type.element))
            else:
                elements.append(self._element(type.fields[len(elements)] if len(elements) < count else None))
        if opener == "<{":
            self.expect(">")
        if len(elements) != count or (isinstance(type, VectorType) and type.is_scalable):
            raise self.error("type-mismatch", f"{type} does not fit the {len(elements)} listed here", first)
        return Aggregate(type, self.text_from(first), tuple(elements))

    def _wrapped_address(self, word: str, type: LLVMType, first: int) -> Constant:
        self._require_fit(isinstance(type, PointerType), type, first)
        if word == "ptrauth":
            self.expect("(")
            self.typed_constant()
            while self.has_next(")", False):
                self.typed_constant()
        elif word == "blockaddress":
            self.expect("(")
            self.any_global()
            self.expect(",")
            if self.token[:1] != "%":
                raise self.expected("a block")
            self.is_particular = True
            self.advance()
            self.expect(")")
        else:
            self.any_global()
        return Verbatim(type, self.text_from(first))

    def any_global(self) -> Global:
        if self.token[:1] != "@" or len(self.token) == 1:
            raise self.expected("a global name")
        return self._global(None)

    def _expression(self, opcode: str, type: LLVMType, first: int) -> Constant:
        flags = set()
        while is_word(self.token):
            if self.token not in _EXPRESSION_FLAGS and not opcode.endswith("cmp"):
                self.unknown_word(self.at, "flag", _EXPRESSION_FLAGS)
            flags.add(self.advance())
            if self.tokens[self.at - 1] == "inrange" and self.token == "(":
                self.pass_brackets()
        self.expect("(")
        source = None
        if opcode == "getelementptr":
            source = self.type()
            self.expect(",")
        operands = [self.typed_constant()]
        if opcode in CASTS:
            self.expect("to")
            result = self.value_type()
            self.expect(")")
            self.by_rule(first, check_cast, opcode, operands[0][0], result)
        else:
            while self.has_next(")", False):
                if self.token.isdigit():
                    self.advance()
                else:
                    self.take("inrange")
                    operands.append(self.typed_constant())
            if source:
                result = self.by_rule(first, address_type, source, operands[0][0], operands[1:])
            else:
                result = self._result_of(opcode, [operand[0] for operand in operands], type, first)
        self.require_type(result, type, first, "this expression")
        values = tuple(operand[1] for operand in operands)
        return Expression(result, self.text_from(first), opcode, values, frozenset(flags), source)

    def _result_of(self, opcode: str, types: list[LLVMType], wanted: LLVMType, first: int) -> LLVMType:
        if opcode in ("icmp", "fcmp"):
            return shaped_like(types[0], I1)
        if opcode in _OTHER_EXPRESSIONS.split():
            return wanted
        self.require(len(types) == 2 - (opcode == "fneg"), "wrong number of operands", first, "syntax-error")
        self.require_type(types[-1], types[0], first, "the second operand")
        return types[0]


def _opener(type: StructType | ArrayType | VectorType) -> str:
    if isinstance(type, StructType):
        return "<{" if type.is_packed else "{"
    return "[" if isinstance(type, ArrayType) else "<"


def _fits(text: str, float_type: FloatType) -> bool:
    """Since LLVM 23 a decimal is rounded. Bits are a double's, unless a letter says otherwise, and exact."""
    match, type = _FLOAT.fullmatch(text), str(float_type)
    if match is None or not match[2]:
        return True
    if text[0] == "f":
        return 4 * len(match[2]) == float_type.bits
    if match[1]:
        return _HEXADECIMAL_FLOATS[match[1]] == type
    if type not in ("half", "bfloat", "float", "double") or len(match[2].lstrip("0")) > 16:
        return False
    number = struct.unpack(">d", int(match[2], 16).to_bytes(8))[0]
    if type == "double" or math.isnan(number):
        return True
    code = ">e" if type == "half" else ">f"
    try:
        packed = struct.pack(code, number)
    except OverflowError:
        return False
    return struct.unpack(code, packed)[0] == number and (type != "bfloat" or packed[2:] == b"\0\0")

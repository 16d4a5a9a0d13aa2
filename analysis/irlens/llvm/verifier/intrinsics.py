"""The verifier of intrinsic calls: their signatures, and the further rules that some have."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.llvm.instructions.parser import Argument, CallSite, InstructionParser
from irlens.llvm.metadata import number_in
from irlens.llvm.parser.lexer import ParseDiagnostic, unknown_keyword
from irlens.llvm.tables.intrinsics import (
    INTRINSICS,
    TARGET_PREFIXES,
    TYPE_VARIABLES,
    IntrinsicSpec,
    base_name,
    find_intrinsic,
    legend,
)
from irlens.llvm.tables.keywords import FLOAT_PREDICATES, INTEGER_PREDICATES
from irlens.llvm.type_rules import CASTS, check_cast
from irlens.llvm.types import (
    I1,
    FloatType,
    FunctionType,
    IntType,
    LLVMType,
    PointerType,
    StructType,
    VectorType,
    have_same_shape,
    scalar_of,
    shaped_like,
)
from irlens.llvm.verifier.violation import ViolationError, placed, require, violation_of

_KINDS: dict[str, type[LLVMType]] = {"T": IntType, "U": IntType, "F": FloatType, "G": FloatType}
_ROUNDINGS = ("dynamic", "tonearest", "downward", "upward", "towardzero", "tonearestaway")
_STRINGS = {
    "rounding": [f"round.{mode}" for mode in _ROUNDINGS],
    "exceptions": [f"fpexcept.{kind}" for kind in ("ignore", "maytrap", "strict")],
}
# The exclusive accesses of ARM, and BPF's, name what they point to. The number is of the argument.
_ELEMENT_TYPES = {
    **dict.fromkeys(("aarch64.ldxr", "aarch64.ldaxr", "arm.ldrex", "arm.ldaex"), 0),
    **dict.fromkeys(("aarch64.stxr", "aarch64.stlxr", "arm.strex", "arm.stlex"), 1),
    **dict.fromkeys(("preserve.array.access.index", "preserve.struct.access.index"), 0),
}


class _Parameter(NamedTuple):
    type: str
    name: str
    is_immediate: bool


class _Call(NamedTuple):
    """A call that fits its signature."""

    name: str
    result: LLVMType
    types: Sequence[Any]
    """Of the arguments. The signature has settled their classes."""
    named: dict[str, Argument]
    bundles: Sequence[str]

    def number(self, name: str) -> int:
        return number_in(self.named[name].value) or 0 if name in self.named else 0


def unknown_intrinsic(name: str, at: int) -> Iterator[ParseDiagnostic]:
    """`name` is what follows `llvm.` in the token `at`. The intrinsics of single targets are not listed."""
    if name.partition(".")[0] not in TARGET_PREFIXES and not find_intrinsic(name):
        base = base_name(name)
        yield unknown_keyword(at, f"@llvm.{base}", "intrinsic", INTRINSICS, "@llvm.", name[len(base) :])


def verify_intrinsic(parser: InstructionParser, call: CallSite) -> Iterator[ParseDiagnostic]:
    name = parser.facts["intrinsic"]
    if not parser.symbols.is_defined(f"@llvm.{name}"):
        yield from unknown_intrinsic(name, call.callee_at)
    if not parser.diagnostics:
        yield from placed(violation_of(_check, parser, call), parser.tokens, call.callee_at, call.last)


def _check(parser: InstructionParser, call: CallSite) -> None:
    facts = parser.facts
    spec, type = facts["intrinsic_spec"], facts["function_type"]
    if (position := _ELEMENT_TYPES.get(base_name(facts["intrinsic"]))) is not None:
        is_typed = any("elementtype" in argument.attributes for argument in call.arguments[position:][:1])
        require(is_typed, f"argument {position + 1} needs `elementtype`")
    if spec is None:
        return
    parameters = _fitting_signature(spec, type)
    for parameter, argument in zip(parameters, call.arguments, strict=False):
        if parameter.is_immediate:
            require(argument.is_literal, f"`{parameter.name or 'this'}` must be a number, not a value")
        if parameter.type == "metadata" and (allowed := _STRINGS.get(parameter.name)):
            require(argument.value in allowed, f"`{parameter.name}` is one of {', '.join(allowed)}")
    if parser.spec.name == "invoke":
        require(not spec.is_pure or spec.name == "donothing", "this intrinsic cannot be invoked")
    named = {
        parameter.name: argument for parameter, argument in zip(parameters, call.arguments, strict=False)
    }
    for pattern, rule in _RULES:
        if re.fullmatch(pattern, spec.name):
            rule(_Call(spec.name, type.result, type.parameters, named, facts["bundles"]))


def _fitting_signature(spec: IntrinsicSpec, type: FunctionType) -> Sequence[_Parameter]:
    for signature in spec.signatures:
        if _fits(signature, type):
            return _parsed(signature)[1]
    wanted = spec.signatures[0]
    raise ViolationError(f"this intrinsic is {wanted}{legend(wanted)}; not {type}", code="type-mismatch")


@cache
def _parsed(signature: str) -> tuple[list[str], list[_Parameter]]:
    """The result's type, or its fields', and the parameters."""
    result, _, listed = signature[:-1].partition(" (")
    parameters = []
    for text in filter(None, listed.split(", ")):
        type, _, name = text.removeprefix("immarg ").partition(" ")
        parameters.append(_Parameter(type, name, text.startswith("immarg")))
    return result.strip("{}").split(", "), parameters


def _fits(signature: str, type: FunctionType) -> bool:
    results, parameters = _parsed(signature)
    words = [*results, *(parameter.type for parameter in parameters if parameter.type != "...")]
    fields = type.result.fields if len(results) > 1 and isinstance(type.result, StructType) else [type.result]
    types = [part.opaque for part in (*fields, *type.parameters)]
    if len(fields) != len(results) or len(types) != len(words) or type.is_variadic != ("..." in signature):
        return False
    bound = dict(zip(words, types, strict=True))
    return all(_is_a(word, part, bound, words.count(word)) for word, part in zip(words, types, strict=True))


def _is_a(word: str, type: LLVMType, bound: dict[str, LLVMType], count: int) -> bool:
    if word in TYPE_VARIABLES:
        is_of_kind = (
            isinstance(scalar_of(type), _KINDS[word]) if word in _KINDS else isinstance(type, VectorType)
        )
        return type is bound[word] and (is_of_kind or word == "A")
    derivation, _, letter = word.removesuffix(")").partition("(")
    match derivation, bound.get(letter):
        case "mask", LLVMType() as model:
            return type is shaped_like(model, I1)
        case "element", LLVMType() as model:
            return type is scalar_of(model)
        case "pointers", LLVMType() as model:
            return isinstance(scalar_of(type), PointerType) and have_same_shape(type, model)
        case "part", VectorType() as model:
            return type is VectorType(model.count // count or 1, model.element, model.is_scalable)
    return isinstance(type, PointerType) if word == "ptr" else str(type) == word


def _bits(type: LLVMType) -> int:
    scalar = scalar_of(type)
    return scalar.bits if isinstance(scalar, IntType | FloatType) else 0


def _is_power_of_two(number: int) -> bool:
    return number > 0 and not number & (number - 1)


def _conversion(call: _Call) -> None:
    opcode = call.name.removesuffix(".sat").removesuffix(".round").rpartition(".")[2]
    require(have_same_shape(call.types[0], call.result), "the number of elements must stay the same")
    if opcode in CASTS:
        try:
            check_cast(opcode, call.types[0], call.result)
        except ValueError as error:
            raise ViolationError(str(error), code="type-mismatch") from None


def _comparison(call: _Call) -> None:
    is_integer = call.name.endswith("icmp")
    allowed = INTEGER_PREDICATES if is_integer else FLOAT_PREDICATES.keys() - {"true", "false"}
    predicate = call.named["predicate"].value
    require(isinstance(predicate, str) and predicate in allowed, "this is no predicate of such a comparison")


def _reduction(call: _Call) -> None:
    is_float = call.name.rpartition(".")[2][0] == "f"
    message = f"this reduces {'floating-point numbers' if is_float else 'integers'}"
    require(isinstance(call.result, FloatType if is_float else IntType), message)


def _fixed_point(call: _Call) -> None:
    greatest = _bits(call.result) - (call.name[0] == "s")
    require(call.number("scale") <= greatest, f"the scale is at most {greatest}")


def _subvector(call: _Call) -> None:
    whole = call.types[0]
    part: Any = call.types[1] if call.name.endswith("insert") else call.result
    index = call.number("index")
    require(whole.element is part.element, "the two vectors must have the same type of element")
    require(not index % part.count, f"the index must be a multiple of {part.count}")
    require(whole.is_scalable != part.is_scalable or index + part.count <= whole.count, "the part overruns")


def _matrix(call: _Call) -> None:
    rows, inner, columns = map(call.number, ("rows", "inner", "columns"))
    matrix: Any = call.types[0] if call.name.endswith("store") else call.result
    require(matrix.count == rows * columns, f"{matrix} does not hold a matrix of {rows} by {columns}")
    require(isinstance(matrix.element, IntType | FloatType), "a matrix holds numbers")
    if call.name.endswith("multiply"):
        for factor, count in zip(call.types, (rows * inner, inner * columns), strict=False):
            require(factor.count == count and factor.element is matrix.element, f"{factor} does not fit")
    elif "stride" in call.named and call.named["stride"].is_literal:
        require(call.number("stride") >= rows, "the stride must be at least the number of rows")


def _atomic_bulk(call: _Call) -> None:
    size = call.number("element_size")
    require(_is_power_of_two(size), "the size of an element must be a power of two")
    for name in call.named.keys() & {"target", "source"}:
        argument = call.named[name]
        alignment = {**argument.declared, **argument.attributes}.get("align", 0)
        require(alignment >= size, f"the {name} needs `align {size}` or more")


def _statepoint(call: _Call) -> None:
    require(call.number("flags") < 4, "only the two lowest flags exist")
    require(call.number("bytes") < 1 << 31, "the number of bytes cannot be negative")


def _rule(holds: Callable[[_Call], object], message: str) -> Callable[[_Call], None]:
    return lambda call: require(holds(call), message)


_RULES: tuple[tuple[str, Callable[[_Call], None]], ...] = (
    (r"(vp\.|.*constrained\.)?(fpto.i.*|.itofp|fpext|fptrunc.*|l?lrint|l?lround)", _conversion),
    (r"vp\.(trunc|.ext|inttoptr|ptrtoint)|.cmp", _conversion),
    (r"(vp|.*constrained)\..cmps?", _comparison),
    (r"(vp|vector)\.reduce\..*", _reduction),
    (r".(mul|div)\.fix.*", _fixed_point),
    (r"vector\.(extract|insert)", _subvector),
    (r"matrix\..*", _matrix),
    (r".*element\.unordered\.atomic", _atomic_bulk),
    (r".*gc\.statepoint", _statepoint),
    (r"bswap", _rule(lambda c: not _bits(c.result) % 16, "this takes an even number of bytes")),
    (r".cmp", _rule(lambda c: _bits(c.result) > 1, "the result needs at least 2 bits")),
    (
        r"stepvector",
        _rule(
            lambda c: _bits(c.result) >= 8 and "x i" in str(c.result), "this gives integers of 8 bits or more"
        ),
    ),
    (r"get\.active\.lane\.mask", _rule(lambda c: scalar_of(c.result) is I1, "this gives a vector of i1")),
    (r".*is\.fpclass", _rule(lambda c: c.number("classes") < 1024, "there are only 10 classes")),
    (r"ptrmask", _rule(lambda c: c.result.has_pointer, "this takes a pointer")),
    (
        r"prefetch",
        _rule(
            lambda c: c.number("locality") < 4 and c.number("is_write") | c.number("is_data") < 2,
            "`locality` is from 0 to 3, and the other two are 0 or 1",
        ),
    ),
    (
        r"masked\.(load|store)",
        _rule(
            lambda c: "alignment" not in c.named or _is_power_of_two(c.number("alignment")),
            "an alignment is a power of two",
        ),
    ),
    (
        r"experimental\.(guard|deoptimize)",
        _rule(lambda c: c.bundles.count("deopt") == 1, 'this needs one "deopt" bundle'),
    ),
)

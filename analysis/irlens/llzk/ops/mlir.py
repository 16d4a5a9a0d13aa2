"""MLIR's own ops: `builtin`, `arith`, `scf` and `cf`."""

from irlens.ir.semantics import Operator
from irlens.llzk.ops.spec import (
    AN_INDEX,
    ANY,
    BOOLEAN,
    BOOLEAN_LIKE,
    FLOAT_LIKE,
    FORWARDED,
    INTEGER,
    INTEGER_LIKE,
    Agreement,
    Ending,
    Kind,
    LlzkSpec,
    Slot,
    many,
)
from irlens.llzk.types import INDEX

_RESULTS = "(? -> {results.type:listed_results} ?)"
_OVERFLOW, _FAST_MATH = "(? {overflowFlags:overflow_flags} ?)", "(? {fastmath:fastmath_flags} ?)"
_EXACT, _NON_NEGATIVE = "(? {isExact:exact} ?)", "(? {nonNeg:nneg} ?)"
_ROUNDED = "(? {roundingmode:rounding} ?) " + _FAST_MATH


def _binary(
    name: str, operator: Operator | None, summary: str, flags: str = "", kind: Kind = INTEGER_LIKE
) -> LlzkSpec:
    return LlzkSpec(
        f"arith.{name}",
        summary,
        "{lhs}, {rhs} " + flags + " {attributes} : {lhs.type}",
        operands=(Slot("lhs", kind), Slot("rhs", kind, "lhs")),
        results=(Slot("result", kind, "lhs"),),
        agreeing=("lhs", "rhs", "result"),
        agreement=Agreement.EQUAL,
        operator=operator,
        is_pure=True,
    )


def _unary(name: str, summary: str) -> LlzkSpec:
    return LlzkSpec(
        f"arith.{name}",
        summary,
        "{value} " + _FAST_MATH + " {attributes} : {value.type}",
        operands=(Slot("value", FLOAT_LIKE),),
        results=(Slot("result", default="value"),),
        is_pure=True,
    )


def _extended(name: str, summary: str, second: Slot, written: str = "") -> LlzkSpec:
    return LlzkSpec(
        f"arith.{name}",
        summary,
        "{lhs}, {rhs} {attributes} : {lhs.type}" + written,
        operands=(Slot("lhs", INTEGER_LIKE), Slot("rhs", INTEGER_LIKE, "lhs")),
        results=(Slot("low", INTEGER_LIKE, "lhs"), second),
        agreeing=("lhs", "rhs", "low", "high"),
        agreement=Agreement.EQUAL,
        is_pure=True,
    )


def _comparison(name: str, summary: str, predicate: str, kind: Kind, flags: str = "") -> LlzkSpec:
    return LlzkSpec(
        f"arith.{name}",
        summary,
        "{predicate:" + predicate + "}, {lhs}, {rhs} " + flags + " {attributes} : {lhs.type}",
        operands=(Slot("lhs", kind), Slot("rhs", kind, "lhs")),
        results=(Slot("result", BOOLEAN_LIKE, "lhs"),),
        required={"predicate": str},
        agreeing=("lhs", "rhs"),
        agreement=Agreement.EQUAL,
        is_pure=True,
    )


def _cast(name: str, operator: Operator | None, summary: str, flags: str = "") -> LlzkSpec:
    kind = INTEGER_LIKE if operator else ANY
    return LlzkSpec(
        f"arith.{name}",
        summary,
        "{value} " + flags + " {attributes} : {value.type} to {result.type}",
        operands=(Slot("value", kind),),
        results=(Slot("result", kind),),
        operator=operator,
        is_pure=True,
    )


def _scaling_cast(name: str, summary: str) -> LlzkSpec:
    return LlzkSpec(
        f"arith.scaling_{name}",
        summary,
        "{value}, {scale} " + _ROUNDED + " {attributes} : {value.type}, {scale.type} to {result.type}",
        operands=(Slot("value", FLOAT_LIKE), Slot("scale", FLOAT_LIKE)),
        results=(Slot("result", FLOAT_LIKE),),
        is_pure=True,
    )


_FLOAT_BINARY = {
    "addf": "sum",
    "subf": "difference",
    "mulf": "product",
    "divf": "quotient",
    "remf": "remainder",
    "minimumf": "smaller",
    "maximumf": "larger",
    "minnumf": "smaller, NaN aside,",
    "maxnumf": "larger, NaN aside,",
}

OPS = (
    LlzkSpec(
        "builtin.module",
        "Holds definitions. With `llzk.lang`, it is the root from which their paths are written.",
        snippet="attributes {llzk.lang} {\n\t${definitions}\n}",
        regions=1,
        is_symbol_table=True,
        parents=("builtin.module", "poly.template"),
    ),
    LlzkSpec(
        "builtin.unrealized_conversion_cast",
        "A change of type that a pass has left for a later one to resolve.",
        snippet="${values} : ${types} to ${result types}",
        operands=(many("values"),),
        results=(many("results"),),
        is_pure=True,
    ),
    LlzkSpec(
        "arith.constant",
        "A number, or `true` or `false`.",
        "{attributes} {value:constant}",
        snippet="${value} : ${type}",
        results=(Slot("result"),),
        required={"value": object},
        is_pure=True,
    ),
    _binary("addi", Operator.ADD, "Adds, wrapping around.", _OVERFLOW),
    _binary("subi", Operator.SUB, "Subtracts, wrapping around.", _OVERFLOW),
    _binary("muli", Operator.MUL, "Multiplies, wrapping around.", _OVERFLOW),
    _binary("divui", Operator.UDIV, "Divides unsigned numbers, rounding down.", _EXACT),
    _binary("divsi", Operator.SDIV, "Divides signed numbers, rounding toward zero.", _EXACT),
    _binary("ceildivui", Operator.CEIL_UDIV, "Divides unsigned numbers, rounding up."),
    _binary("ceildivsi", Operator.CEIL_SDIV, "Divides signed numbers, rounding up."),
    _binary("floordivsi", Operator.FLOOR_SDIV, "Divides signed numbers, rounding down."),
    _binary("remui", Operator.UREM, "The remainder of `arith.divui`."),
    _binary("remsi", Operator.SREM, "The remainder of `arith.divsi`, with the dividend's sign."),
    _binary("andi", Operator.AND, "The bits set in both operands."),
    _binary("ori", Operator.OR, "The bits set in either operand."),
    _binary("xori", Operator.XOR, "The bits set in just one operand."),
    _binary("shli", Operator.SHL, "Shifts left, filling with zeros.", _OVERFLOW),
    _binary("shrui", Operator.LSHR, "Shifts right, filling with zeros.", _EXACT),
    _binary("shrsi", Operator.ASHR, "Shifts right, keeping the sign.", _EXACT),
    _binary("minui", Operator.UMIN, "The smaller of two unsigned numbers."),
    _binary("maxui", Operator.UMAX, "The larger of two unsigned numbers."),
    _binary("minsi", Operator.SMIN, "The smaller of two signed numbers."),
    _binary("maxsi", Operator.SMAX, "The larger of two signed numbers."),
    *(
        _binary(name, None, f"The {noun} of two floats.", _ROUNDED, FLOAT_LIKE)
        for name, noun in _FLOAT_BINARY.items()
    ),
    _unary("negf", "A float with its sign flipped."),
    _unary("flush_denormals", "Zero for a denormal float, and any other as it is."),
    _extended("addui_extended", "A sum and its carry.", Slot("carry", BOOLEAN_LIKE), ", {carry.type}"),
    _extended(
        "subui_extended", "A difference and its borrow.", Slot("borrow", BOOLEAN_LIKE), ", {borrow.type}"
    ),
    _extended("mulsi_extended", "Both halves of a signed product.", Slot("high", INTEGER_LIKE, "lhs")),
    _extended("mului_extended", "Both halves of an unsigned product.", Slot("high", INTEGER_LIKE, "lhs")),
    _comparison("cmpi", "Compares integers; `s...` as signed, `u...` as unsigned.", "relation", INTEGER_LIKE),
    _comparison("cmpf", "Compares floats.", "word", FLOAT_LIKE, _FAST_MATH),
    LlzkSpec(
        "arith.select",
        "The first value if the condition holds, or else the second. An aggregate is not copied.",
        "{condition}, {chosen}, {other} {attributes} : {chosen.type}",
        operands=(Slot("condition", BOOLEAN_LIKE), Slot("chosen"), Slot("other")),
        results=(Slot("result"),),
        operator=Operator.SELECT,
        is_pure=True,
        agreeing=("chosen", "other", "result"),
        agreement=Agreement.EQUAL,
    ),
    _cast("index_cast", Operator.SEXT, "Converts to or from `index`, keeping the sign.", _EXACT),
    _cast(
        "index_castui",
        Operator.ZEXT,
        "Converts to or from `index`, filling with zeros.",
        _EXACT + _NON_NEGATIVE,
    ),
    _cast("extsi", Operator.SEXT, "Widens an integer, keeping the sign."),
    _cast("extui", Operator.ZEXT, "Widens an integer, filling with zeros.", _NON_NEGATIVE),
    _cast("trunci", Operator.TRUNC, "Keeps the low bits of an integer.", _OVERFLOW),
    _cast("bitcast", None, "The same bits at another type."),
    _cast("extf", None, "Widens a float.", _FAST_MATH),
    _cast("truncf", None, "Narrows a float.", _ROUNDED),
    _cast("convertf", None, "A float in another format of the same width.", _ROUNDED),
    _scaling_cast("extf", "Widens a float, and multiplies it by a scale."),
    _scaling_cast("truncf", "Divides a float by a scale, and narrows it."),
    _cast("sitofp", None, "A signed integer as a float."),
    _cast("uitofp", None, "An unsigned integer as a float.", _NON_NEGATIVE),
    _cast("fptosi", None, "A float as a signed integer, rounded toward zero."),
    _cast("fptoui", None, "A float as an unsigned integer, rounded toward zero."),
    LlzkSpec(
        "scf.if",
        "Runs one of two regions. Its results are what that region yields.",
        "{condition} " + _RESULTS + " {then:region} (? else {else:region} ?)",
        snippet="${condition} {\n\t${body}\n}",
        operands=(Slot("condition", BOOLEAN),),
        results=(many("results"),),
        regions=None,
        ending=Ending.IMPLIED,
    ),
    LlzkSpec(
        "scf.for",
        "Counts from a lower bound up to, but not including, an upper one. It may not run at all.",
        "(? {unsignedCmp:unsigned} ?) {lower:bound} to {upper} step {step}"
        " (? iter_args({initial:bound}) -> {results.type:listed_results} ?)"
        " (? : {lower.type:unless_index} ?) {body:region}",
        snippet="${counter} = ${lower} to ${upper} step ${step} {\n\t${body}\n}",
        operands=(
            Slot("lower", INTEGER, INDEX),
            *(Slot(name, INTEGER, "lower") for name in ("upper", "step")),
            Slot("initial", ANY, "results", is_many=True),
        ),
        results=(many("results"),),
        regions=1,
        ending=Ending.IMPLIED,
        agreeing=("lower", "upper", "step"),
        agreement=Agreement.EQUAL,
    ),
    LlzkSpec(
        "scf.while",
        "Runs its first region, and while that ends on a true `scf.condition`, the second and again.",
        "(? ({initial:bound}) ?) : ({initial.type}) -> {results.type:results}"
        " {test:region} do {body:region} {attributes:keyword}",
        snippet="(${carried} = ${initial}) : (${type}) -> ${type} {\n\t${test}\n} do {\n\t${body}\n}",
        operands=(many("initial"),),
        results=(many("results"),),
        regions=2,
        ending=Ending.WRITTEN,
    ),
    LlzkSpec(
        "scf.condition",
        "Hands its values to the loop's body if the condition holds, or else makes them the loop's results.",
        "({condition}) " + FORWARDED,
        operands=(Slot("condition", BOOLEAN), many("values")),
        is_terminator=True,
        parents=("scf.while",),
    ),
    LlzkSpec(
        "scf.yield",
        "Ends a region, handing values to the op around it.",
        FORWARDED,
        operands=(many("values"),),
        is_terminator=True,
        parents=("scf.if", "scf.for", "scf.while", "scf.execute_region", "scf.index_switch"),
    ),
    LlzkSpec(
        "scf.execute_region",
        "Runs its region once. The region may have several blocks.",
        _RESULTS + " (? {no_inline:no_inline} ?) {body:region}",
        snippet="-> ${types} {\n\t${body}\n}",
        results=(many("results"),),
        regions=1,
        ending=Ending.WRITTEN,
        has_many_blocks=True,
    ),
    LlzkSpec(
        "scf.index_switch",
        "Runs the region of the case that equals an index, or else the default one.",
        "{index} {attributes} (? -> {results.type} ?)",
        snippet="${index} case ${number} {\n\t${body}\n} default {\n\t${otherwise}\n}",
        operands=(Slot("index", AN_INDEX),),
        results=(many("results"),),
        required={"cases": tuple},
        regions=None,
        ending=Ending.IMPLIED,
    ),
    LlzkSpec(
        "cf.br",
        "Goes on at another block.",
        snippet="${block}",
        operands=(many("values"),),
        is_terminator=True,
    ),
    LlzkSpec(
        "cf.cond_br",
        "Goes on at the first block if the condition holds, or else at the second.",
        snippet="${condition}, ${then}, ${else}",
        operands=(Slot("condition", BOOLEAN), many("values")),
        is_terminator=True,
    ),
    LlzkSpec(
        "cf.switch",
        "Goes on at the block of the case that equals an integer, or else at the default one.",
        snippet="${flag} : ${type}, [default: ${otherwise}, ${number}: ${block}]",
        operands=(Slot("flag", INTEGER), many("values")),
        required={"cases": tuple},
        is_terminator=True,
    ),
    LlzkSpec(
        "cf.assert",
        "Stops execution, with the message, if the condition is false.",
        "{condition}, {msg:string}",
        operands=(Slot("condition", BOOLEAN),),
    ),
)

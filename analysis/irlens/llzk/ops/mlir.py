"""MLIR's own ops: `builtin`, `arith`, `scf` and the two branches of `cf`."""

from irlens.ir.semantics import Operator
from irlens.llzk.ops.spec import (
    AN_INDEX,
    ANY,
    BOOLEAN,
    FLOAT,
    INTEGER,
    Agreement,
    Ending,
    Kind,
    LlzkSpec,
    Slot,
    many,
)

_FORWARDED = "${values} : ${types}"
_TAIL = "(? {overflowFlags:flags} ?) {attributes} : {lhs.type}"


def _binary(name: str, operator: Operator | None, summary: str, kind: Kind = INTEGER) -> LlzkSpec:
    return LlzkSpec(
        f"arith.{name}",
        summary,
        "{lhs}, {rhs} " + _TAIL,
        snippet="${lhs}, ${rhs} : ${type}",
        operands=(Slot("lhs", kind), Slot("rhs", kind, "lhs")),
        results=(Slot("result", kind, "lhs"),),
        agreeing=("lhs", "rhs", "result"),
        agreement=Agreement.EQUAL,
        operator=operator,
        is_pure=True,
    )


def _extended(name: str, summary: str, second: Slot, written: str = "") -> LlzkSpec:
    return LlzkSpec(
        f"arith.{name}",
        summary,
        "{lhs}, {rhs} {attributes} : {lhs.type}" + written,
        operands=(Slot("lhs", INTEGER), Slot("rhs", INTEGER, "lhs")),
        results=(Slot("low", INTEGER, "lhs"), second),
        agreeing=("lhs", "rhs", "low", "high"),
        agreement=Agreement.EQUAL,
        is_pure=True,
    )


def _comparison(name: str, summary: str, predicate: str, kind: Kind) -> LlzkSpec:
    return LlzkSpec(
        f"arith.{name}",
        summary,
        "{predicate:" + predicate + "}, {lhs}, {rhs} " + _TAIL,
        snippet="${predicate}, ${lhs}, ${rhs} : ${type}",
        operands=(Slot("lhs", kind), Slot("rhs", kind, "lhs")),
        results=(Slot("result", BOOLEAN),),
        required={"predicate": str},
        agreeing=("lhs", "rhs"),
        agreement=Agreement.EQUAL,
        is_pure=True,
    )


def _cast(name: str, operator: Operator | None, summary: str) -> LlzkSpec:
    kind = INTEGER if operator else ANY
    return LlzkSpec(
        f"arith.{name}",
        summary,
        "{value} (? {overflowFlags:flags} ?) {attributes} : {value.type} to {result.type}",
        snippet="${value} : ${value.type} to ${result.type}",
        operands=(Slot("value", kind),),
        results=(Slot("result", kind),),
        operator=operator,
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
        snippet="${value} : ${type}",
        results=(Slot("result"),),
        required={"value": object},
        is_pure=True,
    ),
    _binary("addi", Operator.ADD, "Adds, wrapping around."),
    _binary("subi", Operator.SUB, "Subtracts, wrapping around."),
    _binary("muli", Operator.MUL, "Multiplies, wrapping around."),
    _binary("divui", Operator.UDIV, "Divides unsigned numbers, rounding down."),
    _binary("divsi", Operator.SDIV, "Divides signed numbers, rounding toward zero."),
    _binary("ceildivui", Operator.CEIL_UDIV, "Divides unsigned numbers, rounding up."),
    _binary("ceildivsi", Operator.CEIL_SDIV, "Divides signed numbers, rounding up."),
    _binary("floordivsi", Operator.FLOOR_SDIV, "Divides signed numbers, rounding down."),
    _binary("remui", Operator.UREM, "The remainder of `arith.divui`."),
    _binary("remsi", Operator.SREM, "The remainder of `arith.divsi`, with the dividend's sign."),
    _binary("andi", Operator.AND, "The bits set in both operands."),
    _binary("ori", Operator.OR, "The bits set in either operand."),
    _binary("xori", Operator.XOR, "The bits set in just one operand."),
    _binary("shli", Operator.SHL, "Shifts left, filling with zeros."),
    _binary("shrui", Operator.LSHR, "Shifts right, filling with zeros."),
    _binary("shrsi", Operator.ASHR, "Shifts right, keeping the sign."),
    _binary("minui", Operator.UMIN, "The smaller of two unsigned numbers."),
    _binary("maxui", Operator.UMAX, "The larger of two unsigned numbers."),
    _binary("minsi", Operator.SMIN, "The smaller of two signed numbers."),
    _binary("maxsi", Operator.SMAX, "The larger of two signed numbers."),
    *(_binary(name, None, f"The {noun} of two floats.", FLOAT) for name, noun in _FLOAT_BINARY.items()),
    LlzkSpec(
        "arith.negf",
        "A float with its sign flipped.",
        "{lhs} " + _TAIL,
        snippet="${value} : ${type}",
        operands=(Slot("lhs", FLOAT),),
        results=(Slot("result", default="lhs"),),
        is_pure=True,
    ),
    _extended("addui_extended", "A sum and its carry.", Slot("carry", BOOLEAN), ", {carry.type}"),
    _extended("mulsi_extended", "Both halves of a signed product.", Slot("high", INTEGER, "lhs")),
    _extended("mului_extended", "Both halves of an unsigned product.", Slot("high", INTEGER, "lhs")),
    _comparison("cmpi", "Compares integers; `s...` as signed, `u...` as unsigned.", "relation", INTEGER),
    _comparison("cmpf", "Compares floats.", "word", FLOAT),
    LlzkSpec(
        "arith.select",
        "The first value if the condition holds, or else the second. An aggregate is not copied.",
        snippet="${condition}, ${chosen}, ${other} : ${chosen.type}",
        operands=(Slot("condition", BOOLEAN), Slot("chosen"), Slot("other")),
        results=(Slot("result"),),
        operator=Operator.SELECT,
        is_pure=True,
        agreeing=("chosen", "other", "result"),
        agreement=Agreement.EQUAL,
    ),
    _cast("index_cast", Operator.SEXT, "Converts to or from `index`, keeping the sign."),
    _cast("index_castui", Operator.ZEXT, "Converts to or from `index`, filling with zeros."),
    _cast("extsi", Operator.SEXT, "Widens an integer, keeping the sign."),
    _cast("extui", Operator.ZEXT, "Widens an integer, filling with zeros."),
    _cast("trunci", Operator.TRUNC, "Keeps the low bits of an integer."),
    _cast("bitcast", None, "The same bits at another type."),
    _cast("extf", None, "Widens a float."),
    _cast("truncf", None, "Narrows a float."),
    _cast("sitofp", None, "A signed integer as a float."),
    _cast("uitofp", None, "An unsigned integer as a float."),
    _cast("fptosi", None, "A float as a signed integer, rounded toward zero."),
    _cast("fptoui", None, "A float as an unsigned integer, rounded toward zero."),
    LlzkSpec(
        "scf.if",
        "Runs one of two regions. Its results are what that region yields.",
        snippet="${condition} {\n\t${body}\n}",
        operands=(Slot("condition", BOOLEAN),),
        results=(many("results"),),
        regions=None,
        ending=Ending.IMPLIED,
    ),
    LlzkSpec(
        "scf.for",
        "Counts from a lower bound up to, but not including, an upper one. It may not run at all.",
        snippet="${counter} = ${lower} to ${upper} step ${step} {\n\t${body}\n}",
        operands=(Slot("lower", INTEGER), Slot("upper", INTEGER), Slot("step", INTEGER), many("initial")),
        results=(many("results"),),
        regions=1,
        ending=Ending.IMPLIED,
        agreeing=("lower", "upper", "step"),
        agreement=Agreement.EQUAL,
    ),
    LlzkSpec(
        "scf.while",
        "Runs its first region, and while that ends on a true `scf.condition`, the second and again.",
        snippet="(${carried} = ${initial}) : (${type}) -> ${type} {\n\t${test}\n} do {\n\t${body}\n}",
        operands=(many("initial"),),
        results=(many("results"),),
        regions=2,
        ending=Ending.WRITTEN,
    ),
    LlzkSpec(
        "scf.condition",
        "Hands its values to the loop's body if the condition holds, or else makes them the loop's results.",
        snippet="(${condition}) " + _FORWARDED,
        operands=(Slot("condition", BOOLEAN), many("values")),
        is_terminator=True,
        parents=("scf.while",),
    ),
    LlzkSpec(
        "scf.yield",
        "Ends a region, handing values to the op around it.",
        snippet=_FORWARDED,
        operands=(many("values"),),
        is_terminator=True,
        parents=("scf.if", "scf.for", "scf.while", "scf.execute_region", "scf.index_switch"),
    ),
    LlzkSpec(
        "scf.execute_region",
        "Runs its region once. The region may have several blocks.",
        snippet="-> ${types} {\n\t${body}\n}",
        results=(many("results"),),
        regions=1,
        ending=Ending.WRITTEN,
        has_many_blocks=True,
    ),
    LlzkSpec(
        "scf.index_switch",
        "Runs the region of the case that equals an index, or else the default one.",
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
)

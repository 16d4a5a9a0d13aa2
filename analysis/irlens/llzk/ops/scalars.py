"""The ops on single values: `felt`, `bool`, `cast`, `constrain`, `llzk`, `string` and `ram`."""

from irlens.ir.semantics import Operator
from irlens.llzk.ops.spec import (
    A_FELT,
    AN_INDEX,
    ARRAY,
    BOOLEAN,
    FELT_OR_VARIABLE,
    VALID,
    Ending,
    Kind,
    LlzkSpec,
    Needs,
    Slot,
)
from irlens.llzk.types import FELT, I1, INDEX, STRING, TypeVariable

_NATIVE, _NON_NATIVE = Needs.NOTHING, Needs.NON_NATIVE
_BOOLEAN_OR_VARIABLE = Kind("i1", lambda type: type is I1 or isinstance(type, TypeVariable))
_TWO_TYPES = "(? : {lhs.type} (? , {rhs.type} ?) ?)"


def _arithmetic(name: str, operator: Operator, needs: Needs, summary: str, arity: int = 2) -> LlzkSpec:
    names = ("lhs", "rhs") if arity == 2 else ("operand",)
    kind, default = (_BOOLEAN_OR_VARIABLE, I1) if name.startswith("bool.") else (FELT_OR_VARIABLE, FELT)
    return LlzkSpec(
        name,
        summary,
        "{lhs}, {rhs} " + _TWO_TYPES if arity == 2 else "{operand} (? : {operand.type} ?)",
        operands=tuple(Slot(operand, kind, default) for operand in names),
        results=(Slot("result", kind, names[0]),),
        needs=needs,
        agreeing=(*names, "result"),
        operator=operator,
        is_pure=True,
    )


def _quantifier(name: str, summary: str) -> LlzkSpec:
    return LlzkSpec(
        name,
        summary + " The body gets a subarray if the array has further dimensions.",
        snippet="${element} in ${array} : ${array.type} {\n\tbool.yield ${holds}\n}",
        operands=(Slot("array", ARRAY),),
        results=(Slot("result", BOOLEAN),),
        regions=1,
        ending=Ending.WRITTEN,
        needs=_NON_NATIVE,
    )


OPS = (
    LlzkSpec(
        "felt.const",
        "A field element, written as a number. It is reduced modulo the field's prime.",
        "{value:constant}",
        snippet="${value} : ${type}",
        results=(Slot("result", A_FELT),),
        required={"value": int},
        is_pure=True,
    ),
    _arithmetic("felt.add", Operator.ADD, _NATIVE, "Adds in the field."),
    _arithmetic("felt.sub", Operator.SUB, _NATIVE, "Subtracts in the field."),
    _arithmetic("felt.mul", Operator.MUL, _NATIVE, "Multiplies in the field."),
    _arithmetic("felt.neg", Operator.NEG, _NATIVE, "The element that adds up to zero with this one.", 1),
    _arithmetic("felt.div", Operator.FIELD_DIV, _NATIVE, "Multiplies by the inverse of a nonzero divisor."),
    _arithmetic("felt.inv", Operator.FIELD_INV, _NON_NATIVE, "The inverse of an element; of zero, zero.", 1),
    _arithmetic("felt.pow", Operator.FIELD_POW, _NON_NATIVE, "Raises to a power. Zero to the zero is one."),
    _arithmetic("felt.uintdiv", Operator.UDIV, _NON_NATIVE, "Divides as whole numbers from 0 to p - 1."),
    _arithmetic("felt.umod", Operator.UREM, _NON_NATIVE, "The remainder of `felt.uintdiv`."),
    _arithmetic(
        "felt.sintdiv",
        Operator.SDIV,
        _NON_NATIVE,
        "Divides toward zero, reading the upper half of the field as negative numbers.",
    ),
    _arithmetic("felt.smod", Operator.SREM, _NON_NATIVE, "The remainder of `felt.sintdiv`."),
    _arithmetic("felt.bit_and", Operator.AND, _NON_NATIVE, "The bits set in both operands."),
    _arithmetic("felt.bit_or", Operator.OR, _NON_NATIVE, "The bits set in either operand, modulo p."),
    _arithmetic("felt.bit_xor", Operator.XOR, _NON_NATIVE, "The bits set in just one operand, modulo p."),
    _arithmetic("felt.bit_not", Operator.NOT, _NON_NATIVE, "Flips as many bits as p has, modulo p.", 1),
    _arithmetic("felt.shl", Operator.SHL, _NON_NATIVE, "Multiplies by a power of two, modulo p."),
    _arithmetic("felt.shr", Operator.LSHR, _NON_NATIVE, "Divides by a power of two, rounding down."),
    LlzkSpec(
        "bool.cmp",
        "Compares two felts as whole numbers from 0 to p - 1.",
        "{predicate:comparison}({lhs}, {rhs}) " + _TWO_TYPES,
        operands=(Slot("lhs", A_FELT, FELT), Slot("rhs", A_FELT, FELT)),
        results=(Slot("result", BOOLEAN),),
        required={"predicate": str},
        is_pure=True,
        agreeing=("lhs", "rhs"),
    ),
    _arithmetic("bool.and", Operator.AND, _NON_NATIVE, "True if both operands are."),
    _arithmetic("bool.or", Operator.OR, _NON_NATIVE, "True if either operand is."),
    _arithmetic("bool.xor", Operator.XOR, _NON_NATIVE, "True if the operands differ."),
    _arithmetic("bool.not", Operator.NOT, _NON_NATIVE, "True if the operand is false.", 1),
    LlzkSpec(
        "bool.assert",
        "Stops execution, with the message, if the condition is false. It emits no constraint.",
        "{condition} (? , {msg:string} ?)",
        operands=(Slot("condition", BOOLEAN),),
    ),
    _quantifier("bool.forall", "True if the body yields true for every element along the first dimension."),
    _quantifier("bool.exists", "True if the body yields true for some element along the first dimension."),
    LlzkSpec(
        "bool.yield",
        "Ends a quantifier's body with its verdict on one element.",
        "{holds} (? : {holds.type} ?)",
        operands=(Slot("holds", BOOLEAN),),
        is_terminator=True,
        parents=("bool.forall", "bool.exists"),
    ),
    LlzkSpec(
        "cast.tofelt",
        "An `i1` or `index` as a field element. -1 becomes p - 1.",
        "(? {overflow:overflow} ?) {value} : {value.type} (? , {result.type} ?)",
        operands=(Slot("value", Kind("i1 or index", lambda type: type in (I1, INDEX))),),
        results=(Slot("result", A_FELT, FELT),),
        operator=Operator.SEXT,
        is_pure=True,
    ),
    LlzkSpec(
        "cast.toindex",
        "A field element as an `index`. Execution stops if it is 2^63 or more.",
        "(? {overflow:overflow} ?) {value} (? : {value.type} ?)",
        operands=(Slot("value", A_FELT, FELT),),
        results=(Slot("result", AN_INDEX),),
        needs=_NON_NATIVE,
        operator=Operator.FROM_FIELD,
        is_pure=True,
    ),
    LlzkSpec(
        "constrain.eq",
        "Emits the constraint that two values are equal; for arrays and pods, leaf by leaf.",
        "{lhs}, {rhs} : {lhs.type} (? , {rhs.type} ?)",
        operands=(Slot("lhs", VALID), Slot("rhs", VALID, "lhs")),
        needs=Needs.CONSTRAINT,
        agreeing=("lhs", "rhs"),
        resolves_types=True,
    ),
    LlzkSpec(
        "constrain.in",
        "Emits the constraint that a value is one of an array's elements or subarrays.",
        "{array}, {element} : {array.type}, {element.type}",
        operands=(Slot("array", ARRAY), Slot("element")),
        needs=Needs.CONSTRAINT,
        resolves_types=True,
    ),
    LlzkSpec(
        "llzk.nondet",
        "An arbitrary value, unrelated to any other. An array or pod made this way starts unwritten.",
        ": {result.type}",
        results=(Slot("result", VALID),),
        is_pure=True,
    ),
    LlzkSpec(
        "string.new",
        "A constant text.",
        "{value:string}",
        results=(Slot("result", Kind("a string", lambda type: type is STRING, only=STRING)),),
        required={"value": str},
        is_pure=True,
    ),
    LlzkSpec(
        "ram.load",
        "Reads a cell of the one flat memory that witness generation has.",
        "{address} : {value.type}",
        operands=(Slot("address", AN_INDEX),),
        results=(Slot("value", A_FELT),),
        needs=Needs.WITNESS,
    ),
    LlzkSpec(
        "ram.store",
        "Writes a cell of the one flat memory that witness generation has.",
        "{address}, {value} : {value.type}",
        operands=(Slot("address", AN_INDEX), Slot("value", A_FELT)),
        needs=Needs.WITNESS,
    ),
)

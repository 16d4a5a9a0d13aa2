"""The ops that give a program its structure: `function`, `global`, `include`, `poly` and `verif`."""

from irlens.ir.core import Type
from irlens.ir.meaning import Operator
from irlens.llzk.attributes import AffineMap, SymbolRef
from irlens.llzk.ops.spec import A_FELT, AN_INDEX, BOOLEAN, LlzkSpec, Needs, Slot, many
from irlens.llzk.types import FELT, FunctionType, NamedType

_CALL = "${callee}(${arguments}) : (${argument types}) -> ${result types}"
_NAMED = {"sym_name": str}


def _claim(name: str, summary: str, is_terminator: bool = False) -> LlzkSpec:
    condition = (Slot("condition", BOOLEAN),)
    return LlzkSpec(name, summary, "{condition}", operands=condition, is_terminator=is_terminator)


def _measure(name: str, summary: str) -> LlzkSpec:
    return LlzkSpec(name, summary, "{measure}", operands=(Slot("measure", A_FELT, FELT),))


OPS = (
    LlzkSpec(
        "function.def",
        "A function, or without a body the declaration of an external one. Arguments are passed by value.",
        snippet="${name}(${arguments}) -> ${result} {\n\t${body}\n}",
        required=_NAMED | {"function_type": FunctionType},
        regions=None,
        is_function=True,
    ),
    LlzkSpec(
        "function.return",
        "Leaves the function with these results.",
        snippet="${values} : ${types}",
        operands=(many("values"),),
        is_terminator=True,
    ),
    LlzkSpec(
        "function.call",
        "Calls a function, named by its full path from the root module.",
        snippet=_CALL,
        operands=(many("arguments"),),
        results=(many("results"),),
        required={"callee": SymbolRef},
    ),
    LlzkSpec(
        "global.def",
        "A global variable, or with `const` a constant. An array's initial value is a flat list.",
        snippet="${name} : ${type} = ${value}",
        required=_NAMED | {"type": Type},
    ),
    LlzkSpec(
        "global.read",
        "The value of a global.",
        "(? {constant:const} ?) {name_ref:symbol} : {value.type}",
        snippet="${global} : ${value.type}",
        results=(Slot("value"),),
        required={"name_ref": SymbolRef},
        is_pure=True,
    ),
    LlzkSpec(
        "global.write",
        "Gives a global that is not `const` a new value.",
        "{name_ref:symbol} = {value} : {value.type}",
        operands=(Slot("value"),),
        required={"name_ref": SymbolRef},
        needs=Needs.WITNESS,
    ),
    LlzkSpec(
        "include.from",
        "Makes another file's module available under a name.",
        "{path:string} as {sym_name:name}",
        required=_NAMED | {"path": str},
    ),
    LlzkSpec(
        "poly.template",
        "Declares parameters for the structs, functions and contracts in it, and is part of their paths.",
        "{sym_name:name} {body:region}",
        snippet="${name} {\n\t${parameters}\n}",
        required=_NAMED,
        regions=1,
        is_symbol_table=True,
    ),
    LlzkSpec(
        "poly.param",
        "A parameter of a template. Arguments are given in the order of these declarations.",
        "{sym_name:name} (? : {type_opt:type} ?)",
        required=_NAMED,
    ),
    LlzkSpec(
        "poly.expr",
        "A constant computed from a template's parameters. It is used like one, but takes no argument.",
        "{sym_name:name} {body:region}",
        snippet="${name} {\n\tpoly.yield ${value} : ${type}\n}",
        required=_NAMED,
        regions=1,
        is_function=True,
    ),
    LlzkSpec(
        "poly.yield",
        "Ends a `poly.expr` with its value.",
        "{value} : {value.type}",
        operands=(Slot("value"),),
        is_terminator=True,
    ),
    LlzkSpec(
        "poly.read_const",
        "The value of a template's parameter or expression.",
        "{const_name:name} : {value.type}",
        results=(Slot("value"),),
        required={"const_name": str},
        operator=Operator.PARAMETER,
        is_pure=True,
    ),
    LlzkSpec(
        "poly.applymap",
        "Evaluates an affine map.",
        snippet="(${dimensions})[${symbols}] ${map}",
        operands=(many("operands", AN_INDEX),),
        results=(Slot("result", AN_INDEX),),
        required={"map": AffineMap, "numDims": int},
        is_pure=True,
    ),
    LlzkSpec(
        "poly.unifiable_cast",
        "The same value, at a type that unifies with its own.",
        "{value} : ({value.type}) -> {result.type}",
        operands=(Slot("value"),),
        results=(Slot("result"),),
        operator=Operator.COPY,
        is_pure=True,
    ),
    LlzkSpec(
        "verif.contract",
        "A specification of a struct or free function. It is never executed.",
        snippet="${name} for ${target} (${arguments}) {\n\t${conditions}\n}",
        required=_NAMED | {"function_type": FunctionType, "target": SymbolRef},
        regions=1,
        is_function=True,
    ),
    LlzkSpec("verif.contract_end", "Ends a contract. It may be left out.", is_terminator=True),
    _claim("verif.require_compute", "What the contract assumes before witness generation."),
    _claim("verif.require_constrain", "What the contract assumes of the constraints' inputs."),
    _claim("verif.ensure_compute", "What the contract promises after witness generation."),
    _claim("verif.ensure_constrain", "What the contract promises once the constraints hold."),
    LlzkSpec(
        "verif.include",
        "Applies another contract to these values.",
        snippet=_CALL,
        operands=(many("arguments"),),
        required={"callee": SymbolRef},
    ),
    LlzkSpec(
        "verif.invariant",
        "What holds in every iteration of the target's loop that has this `loop_label`.",
        snippet="for ${label}(${arguments}) {\n\t${conditions}\n}",
        required={"loop_name": str},
        regions=1,
    ),
    _measure("verif.increases", "Claims that a value grows with each iteration."),
    _measure("verif.decreases", "Claims that a value shrinks with each iteration."),
    LlzkSpec(
        "verif.step",
        "A relation between one iteration and the one before.",
        "{body:region}",
        snippet="{\n\tverif.step.yield ${condition}\n}",
        regions=1,
    ),
    _claim("verif.step.yield", "Ends a `verif.step` with the relation.", is_terminator=True),
    LlzkSpec(
        "verif.old",
        "What a value was one iteration earlier.",
        "{value} : {value.type}",
        operands=(Slot("value"),),
        results=(Slot("result", default="value"),),
    ),
    _claim("verif.assert", "A fact for a verifier to check."),
    _claim("verif.prove", "A fact for a verifier to prove."),
    LlzkSpec(
        "verif.smt_prove",
        "An SMT formula for a verifier to prove.",
        "{formula}",
        operands=(Slot("formula", default=NamedType("!smt.bool")),),
    ),
    LlzkSpec(
        "verif.det.prove",
        "Asks a verifier to prove that the inputs determine a value.",
        "{value} : {value.type}",
        operands=(Slot("value"),),
        results=(Slot("result", BOOLEAN),),
    ),
    LlzkSpec(
        "verif.det.assume",
        "Lets a verifier assume that the inputs determine a value.",
        "{value} : {value.type}",
        operands=(Slot("value"),),
    ),
)

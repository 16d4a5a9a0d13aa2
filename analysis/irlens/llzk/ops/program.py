"""The ops that give a program its structure: `function`, `global`, `include`, `poly` and `verif`."""

from irlens.ir.core import Type
from irlens.ir.semantics import Operator
from irlens.llzk.attributes import AffineMap, SymbolRef
from irlens.llzk.ops.spec import (
    A_FELT,
    AN_INDEX,
    BOOLEAN,
    CONSTANT,
    FORWARDED,
    VALID,
    Ending,
    LlzkSpec,
    Needs,
    Slot,
    many,
)
from irlens.llzk.types import FELT, FunctionType, NamedType

_CALL = "${callee}(${arguments}) : (${argument types}) -> ${result types}"
_NAMED = {"sym_name": str}
_CONDITION = Slot("condition", BOOLEAN)
_CONTRACT, _INVARIANT = "verif.contract", "verif.invariant"


def _claim(name: str, summary: str, within: str = _CONTRACT) -> LlzkSpec:
    return LlzkSpec(name, summary, "{condition}", operands=(_CONDITION,), within=within)


def _measure(name: str, summary: str) -> LlzkSpec:
    return LlzkSpec(name, summary, "{measure}", operands=(Slot("measure", A_FELT, FELT),), within=_INVARIANT)


OPS = (
    LlzkSpec(
        "function.def",
        "A function, or without a body the declaration of an external one. Arguments are passed by value.",
        snippet="${name}(${arguments}) -> ${result} {\n\t${body}\n}",
        required=_NAMED | {"function_type": FunctionType},
        regions=None,
        is_function=True,
        ending=Ending.WRITTEN,
        has_many_blocks=True,
        parents=("builtin.module", "poly.template", "struct.def"),
    ),
    LlzkSpec(
        "function.return",
        "Leaves the function with these results.",
        FORWARDED,
        operands=(many("values", VALID),),
        is_terminator=True,
        parents=("function.def",),
    ),
    LlzkSpec(
        "function.call",
        "Calls a function, named by its full path from the root module.",
        snippet=_CALL,
        operands=(many("arguments", VALID),),
        results=(many("results", VALID),),
        required={"callee": SymbolRef},
        resolves_types=True,
    ),
    LlzkSpec(
        "global.def",
        "A global variable, or with `const` a constant. An array's initial value is a flat list.",
        "{sym_name:name} : {type:type}",
        snippet="${name} : ${type} = ${value}",
        required=_NAMED | {"type": Type},
        parents=("builtin.module",),
    ),
    LlzkSpec(
        "global.read",
        "The value of a global.",
        "(? {constant:const} ?) {name_ref:symbol} : {value.type}",
        results=(Slot("value", VALID),),
        required={"name_ref": SymbolRef},
        is_pure=True,
        resolves_types=True,
    ),
    LlzkSpec(
        "global.write",
        "Gives a global that is not `const` a new value.",
        "{name_ref:symbol} = {value} : {value.type}",
        operands=(Slot("value", VALID),),
        required={"name_ref": SymbolRef},
        needs=Needs.WITNESS,
        resolves_types=True,
    ),
    LlzkSpec(
        "include.from",
        "Makes another file's module available under a name.",
        "{path:string} as {sym_name:name}",
        required=_NAMED | {"path": str},
        parents=("builtin.module",),
    ),
    LlzkSpec(
        "poly.template",
        "Declares parameters for the structs, functions and contracts in it, and is part of their paths.",
        "{sym_name:name} {body:region}",
        snippet="${name} {\n\t${parameters}\n}",
        required=_NAMED,
        regions=1,
        is_symbol_table=True,
        parents=("builtin.module",),
    ),
    LlzkSpec(
        "poly.param",
        "A parameter of a template. Arguments are given in the order of these declarations.",
        "{sym_name:name} (? : {type_opt:type} ?)",
        required=_NAMED,
        parents=("poly.template",),
    ),
    LlzkSpec(
        "poly.expr",
        "A constant computed from a template's parameters. It is used like one, but takes no argument.",
        "{sym_name:name} {body:region}",
        snippet="${name} {\n\tpoly.yield ${value} : ${type}\n}",
        required=_NAMED,
        regions=1,
        is_function=True,
        ending=Ending.WRITTEN,
        parents=("poly.template",),
    ),
    LlzkSpec(
        "poly.yield",
        "Ends a `poly.expr` with its value.",
        "{value} : {value.type}",
        operands=(Slot("value", CONSTANT),),
        is_terminator=True,
        parents=("poly.expr",),
    ),
    LlzkSpec(
        "poly.read_const",
        "The value of a template's parameter or expression.",
        "{const_name:name} : {value.type}",
        results=(Slot("value", CONSTANT),),
        required={"const_name": str},
        operator=Operator.PARAMETER,
        is_pure=True,
        resolves_types=True,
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
        operands=(Slot("value", VALID),),
        results=(Slot("result", VALID),),
        operator=Operator.COPY,
        is_pure=True,
        agreeing=("value", "result"),
    ),
    LlzkSpec(
        "verif.contract",
        "A specification of a struct or free function. It is never executed.",
        snippet="${name} for ${target} (${arguments}) {\n\t${conditions}\n}",
        required=_NAMED | {"function_type": FunctionType, "target": SymbolRef},
        regions=1,
        is_function=True,
        ending=Ending.IMPLIED,
        parents=("builtin.module", "poly.template"),
    ),
    LlzkSpec(
        "verif.contract_end", "Ends a contract. It may be left out.", is_terminator=True, parents=(_CONTRACT,)
    ),
    _claim("verif.require_compute", "What the contract assumes before witness generation."),
    _claim("verif.require_constrain", "What the contract assumes of the constraints' inputs."),
    _claim("verif.ensure_compute", "What the contract promises after witness generation."),
    _claim("verif.ensure_constrain", "What the contract promises once the constraints hold."),
    LlzkSpec(
        "verif.include",
        "Applies another contract to these values.",
        snippet=_CALL,
        operands=(many("arguments", VALID),),
        required={"callee": SymbolRef},
        resolves_types=True,
        within=_CONTRACT,
    ),
    LlzkSpec(
        "verif.invariant",
        "What holds in every iteration of the target's loop that has this `loop_label`.",
        snippet="for ${label}(${arguments}) {\n\t${conditions}\n}",
        required={"loop_name": str, "loop_arg_types": tuple},
        regions=1,
        within=_CONTRACT,
    ),
    _measure("verif.increases", "Claims that a value grows with each iteration."),
    _measure("verif.decreases", "Claims that a value shrinks with each iteration."),
    LlzkSpec(
        "verif.step",
        "A relation between one iteration and the one before.",
        "{body:region}",
        snippet="{\n\tverif.step.yield ${condition}\n}",
        regions=1,
        ending=Ending.WRITTEN,
        within=_INVARIANT,
    ),
    LlzkSpec(
        "verif.step.yield",
        "Ends a `verif.step` with the relation.",
        "{condition}",
        operands=(_CONDITION,),
        is_terminator=True,
        parents=("verif.step",),
    ),
    LlzkSpec(
        "verif.old",
        "What a value was one iteration earlier.",
        "{value} : {value.type}",
        operands=(Slot("value", VALID),),
        results=(Slot("result", default="value"),),
        within="verif.step",
        agreeing=("value", "result"),
    ),
    _claim("verif.assert", "A fact for a verifier to check.", within=""),
    _claim("verif.prove", "A fact for a verifier to prove.", within=""),
    LlzkSpec(
        "verif.smt_prove",
        "An SMT formula for a verifier to prove.",
        "{formula}",
        operands=(Slot("formula", default=NamedType("!smt.bool")),),
    ),
    LlzkSpec(
        "verif.det.prove",
        "Asks a verifier to prove that the inputs determine a value.",
        "{value} {attributes} : {value.type}",
        operands=(Slot("value"),),
        results=(Slot("result", BOOLEAN),),
    ),
    LlzkSpec(
        "verif.det.assume",
        "Lets a verifier assume that the inputs determine a value.",
        "{value} {attributes} : {value.type}",
        operands=(Slot("value"),),
    ),
)

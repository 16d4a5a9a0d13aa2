"""The ops on containers: `array`, `pod` and `struct`."""

from irlens.ir.core import Type
from irlens.llzk.ops.spec import AN_INDEX, ARRAY, POD, STRUCT, LlzkSpec, Needs, Slot, many

_ARRAY, _INDICES, _POD = Slot("array", ARRAY), many("indices", AN_INDEX), Slot("pod", POD)

OPS = (
    LlzkSpec(
        "array.new",
        "A fresh array, with all its elements in row-major order, or else unwritten.",
        snippet="${elements} : ${array.type}",
        operands=(many("elements"),),
        results=(_ARRAY,),
        is_pure=True,
    ),
    LlzkSpec(
        "array.read",
        "Takes one element out of an array. A pod comes out as a copy.",
        "{array}[{indices}] : {array.type}, {element.type}",
        operands=(_ARRAY, _INDICES),
        results=(Slot("element"),),
        is_pure=True,
    ),
    LlzkSpec(
        "array.write",
        "Replaces one element of an array, in place.",
        "{array}[{indices}] = {element} : {array.type}, {element.type}",
        operands=(_ARRAY, _INDICES, Slot("element")),
    ),
    LlzkSpec(
        "array.extract",
        "A copy of the subarray at some leading indices.",
        "{array}[{indices}] : {array.type}",
        operands=(_ARRAY, _INDICES),
        results=(Slot("subarray", ARRAY),),
        is_pure=True,
    ),
    LlzkSpec(
        "array.insert",
        "Overwrites the subarray at some leading indices, in place.",
        "{array}[{indices}] = {subarray} : {array.type}, {subarray.type}",
        operands=(_ARRAY, _INDICES, Slot("subarray", ARRAY)),
    ),
    LlzkSpec(
        "array.len",
        "The size of one dimension. It reads no element.",
        "{array}, {dimension} : {array.type}",
        operands=(_ARRAY, Slot("dimension", AN_INDEX)),
        results=(Slot("length", AN_INDEX),),
        is_pure=True,
    ),
    LlzkSpec(
        "pod.new",
        "A fresh pod. The records that are not given here are unwritten.",
        snippet="{${record} = ${value}} : ${pod.type}",
        operands=(many("values"),),
        results=(_POD,),
        required={"initializedRecords": tuple},
        is_pure=True,
    ),
    LlzkSpec(
        "pod.read",
        "What a record holds now. An array or pod comes out as a copy.",
        "{pod}[{record_name:name}] : {pod.type}, {value.type}",
        operands=(_POD,),
        results=(Slot("value"),),
        required={"record_name": str},
        is_pure=True,
    ),
    LlzkSpec(
        "pod.write",
        "Replaces one record of a pod, in place.",
        "{pod}[{record_name:name}] = {value} : {pod.type}, {value.type}",
        operands=(_POD, Slot("value")),
        required={"record_name": str},
    ),
    LlzkSpec(
        "struct.def",
        "A component: its members, `@compute` to build its witness, and `@constrain` to bind that.",
        "{sym_name:name} {body:region}",
        snippet="${name} {\n\t${members}\n}",
        required={"sym_name": str},
        regions=1,
        is_symbol_table=True,
    ),
    LlzkSpec(
        "struct.member",
        "A signal or subcomponent of a struct. `llzk.pub` makes it an output.",
        "{sym_name:name} : {type:type}",
        required={"sym_name": str, "type": Type},
    ),
    LlzkSpec(
        "struct.new",
        "A fresh instance of the enclosing struct, with no member written.",
        ": {self.type}",
        results=(Slot("self", STRUCT),),
        needs=Needs.WITNESS,
        is_pure=True,
    ),
    LlzkSpec(
        "struct.readm",
        "The value of a member. With `tableOffset`, that of a column in another row.",
        "{component}[{member_name:name}] {operands:maps} : {component.type}, {value.type}",
        snippet="${component}[${member}] : ${component.type}, ${value.type}",
        operands=(Slot("component", STRUCT),),
        results=(Slot("value"),),
        required={"member_name": str},
        is_pure=True,
    ),
    LlzkSpec(
        "struct.writem",
        "Gives a member its value.",
        "{component}[{member_name:name}] = {value} : {component.type}, {value.type}",
        operands=(Slot("component", STRUCT), Slot("value")),
        required={"member_name": str},
        needs=Needs.WITNESS,
    ),
)

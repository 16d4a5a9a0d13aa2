"""Hand-written parsers, for the custom forms that a table entry's `syntax` cannot describe."""

from collections.abc import Callable
from typing import Any

from irlens.ir.core import UNKNOWN, Type
from irlens.ir.findings import Finding, Fix
from irlens.ir.form import REGION
from irlens.llzk.attributes import UNIT, Typed
from irlens.llzk.parser.lexer import ParseError, is_number, is_symbol
from irlens.llzk.parser.op_parser import OpAsmParser
from irlens.llzk.types import I1, INDEX, ArrayType, FeltType, FunctionType, PodType
from irlens.syntax.text import Edit


def _module(reader: OpAsmParser) -> None:
    if is_symbol(reader.next):
        reader.defined_name()
    reader.keyword_attributes()
    reader.region()


def _struct(reader: OpAsmParser) -> None:
    reader.defined_name()
    if reader.next == "<":
        first = reader.index
        has_parameters = bool(reader.parameters())
        span = reader.span(first, reader.index - 1)
        message = "a struct's parameters are now declared with poly.param, in a poly.template around it"
        if has_parameters:
            raise ParseError(Finding("old-syntax", span, message))
        fix = Fix("Remove the empty list", (Edit(*span, ""),), is_safe=True)
        reader.problems.append(Finding("old-syntax", span, message, fixes=(fix,)))
    reader.region()
    reader.more_attributes()


def _function(reader: OpAsmParser) -> None:
    if reader.next in ("private", "public", "nested"):
        reader.attributes["sym_visibility"] = reader.advance()
    reader.defined_name()
    _function_signature(reader)
    if reader.next == REGION:
        reader.region()


def _contract(reader: OpAsmParser) -> None:
    reader.defined_name()
    reader.expect("for")
    reader.attributes["target"] = reader.symbol()
    _function_signature(reader)
    reader.region()


def _function_signature(reader: OpAsmParser) -> None:
    are_named = reader.ahead(1) == "%?"

    def argument() -> tuple[Type, dict[str, Any]]:
        if are_named:
            reader.typed_argument()
        described = (reader.argument_types[-1] if are_named else reader.type(), reader.optional_dictionary())
        reader.location()
        return described

    arguments = reader.bracketed("(", argument)
    results: list[tuple[Type, dict[str, Any]]] = []
    if reader.take("->"):
        if reader.next == "(":
            results = reader.bracketed("(", lambda: (reader.type(), reader.optional_dictionary()))
        else:
            results = [(reader.type(), {})]
    reader.attributes |= {
        "function_type": FunctionType(tuple(t for t, _ in arguments), tuple(t for t, _ in results)),
        "arg_attrs": tuple(attributes for _, attributes in arguments),
        "res_attrs": tuple(attributes for _, attributes in results),
    }
    reader.keyword_attributes()


def _invariant(reader: OpAsmParser) -> None:
    reader.expect("for")
    reader.attributes["loop_name"] = reader.name()
    reader.bracketed("(", lambda: _block_argument(reader))
    reader.attributes["loop_arg_types"] = tuple(reader.argument_types)
    reader.keyword_attributes()
    reader.region()
    reader.more_attributes()


def _block_argument(reader: OpAsmParser) -> None:
    reader.typed_argument()
    reader.location()


def read_label(reader: OpAsmParser) -> None:
    reader.expect("^?")
    if reader.next == "(":
        reader.bracketed("(", lambda: _block_argument(reader))
    reader.expect(":")


def _call(reader: OpAsmParser) -> None:
    reader.attributes["callee"] = reader.symbol()
    if reader.next == "<":
        reader.attributes["templateParams"] = reader.parameters()
    arguments = reader.bracketed_operands("(")
    reader.braced_map_groups()
    reader.signature(arguments)
    reader.more_attributes()


def _felt_constant(reader: OpAsmParser) -> None:
    constant = reader.felt_constant() if reader.next[:1] != "#" else reader.attribute()
    reader.attributes["value"] = constant
    reader.results.append(getattr(constant, "type", UNKNOWN))
    reader.more_attributes()


def _constant(reader: OpAsmParser) -> None:
    reader.more_attributes()
    value = reader.attributes["value"] = reader.attribute()
    reader.results.append(
        I1 if isinstance(value, bool) else value.type if isinstance(value, Typed) else UNKNOWN
    )


def _new_pod(reader: OpAsmParser) -> None:
    def initialiser() -> str:
        name: str = reader.value_of("initializedRecords", reader.name)
        reader.expect("=")
        reader.operand()
        return name

    names = reader.bracketed("{", initialiser) if reader.next == "{" else list(reader.optional_dictionary())
    if reader.next == "(":
        reader.listed(reader.map_group)
    reader.expect(":")
    type = reader.type("pod")
    if isinstance(type, PodType):
        reader.operand_types[: len(names)] = [type.record_types.get(name, UNKNOWN) for name in names]
    reader.attributes["initializedRecords"] = tuple(names)
    reader.results.append(type)
    reader.more_attributes()


def _global(reader: OpAsmParser) -> None:
    if reader.take("const"):
        reader.attributes["constant"] = UNIT
    reader.defined_name()
    reader.expect(":")
    type = reader.attributes["type"] = reader.type()
    is_of_felts = isinstance(type.element if isinstance(type, ArrayType) else type, FeltType)

    def element() -> Any:
        names_field = is_number(reader.next) and "<" in (reader.ahead(1), reader.ahead(2))
        is_felt = is_of_felts and (names_field or reader.ahead(2)[:1] == "!" or reader.ahead(1) != ":")
        return reader.felt_constant() if is_felt and is_number(reader.next) else reader.attribute()

    if reader.take("="):
        is_list = reader.next == "["
        reader.attributes["initial_value"] = tuple(reader.bracketed("[", element)) if is_list else element()
    reader.more_attributes()


def _apply_map(reader: OpAsmParser) -> None:
    reader.map_group()
    reader.attributes["numDims"] = reader.map_groups.pop().dimensions
    reader.attributes["map"] = reader.attribute()
    reader.results.append(INDEX)
    reader.more_attributes()


def _cast(reader: OpAsmParser) -> None:
    reader.signature([reader.operand()])
    reader.more_attributes()


def _select(reader: OpAsmParser) -> None:
    first, positions = reader.index, reader.operands()
    reader.more_attributes()
    reader.expect(":")
    written = reader.type()
    condition, type = (written, reader.type()) if reader.take(",") else (I1, written)
    if len(positions) != 3:
        raise reader.error("syntax-error", "expected a condition and two values", first)
    reader.give_types(positions, [condition, type, type], first)
    reader.results.append(type)


def _quantifier(reader: OpAsmParser) -> None:
    reader.argument()
    written = reader.type() if reader.take(":") else None
    reader.location()
    reader.expect("in")
    position = reader.operand()
    reader.expect(":")
    type = reader.operand_types[position] = reader.type("array")
    reader.argument_types[0] = written or (type.indexed(1) if isinstance(type, ArrayType) else UNKNOWN)
    reader.results.append(I1)
    reader.region()
    reader.keyword_attributes()


def _switch(reader: OpAsmParser) -> None:
    reader.operand(INDEX)
    reader.more_attributes()
    if reader.take("->"):
        reader.results += reader.listed(reader.type)
    cases = []
    while reader.take("case"):
        cases.append(reader.integer())
        reader.region()
    reader.expect("default")
    reader.region()
    reader.attributes["cases"] = tuple(cases)


def _conversion(reader: OpAsmParser) -> None:
    reader.typed_operands()
    reader.expect("to")
    reader.results += reader.listed(reader.type)
    reader.more_attributes()


def _target(reader: OpAsmParser) -> None:
    reader.label()
    if reader.take("("):
        reader.label_operands[-1] = reader.typed_operands()
        reader.expect(")")


def _branch(reader: OpAsmParser) -> None:
    _target(reader)
    reader.more_attributes()


def _conditional_branch(reader: OpAsmParser) -> None:
    reader.operand(I1)
    if reader.take("weights"):
        reader.expect("(")
        reader.attributes["branch_weights"] = tuple(reader.bracketed("[", reader.integer))
        reader.expect(")")
    for _ in range(2):
        reader.expect(",")
        _target(reader)
    reader.more_attributes()


def _switch_branch(reader: OpAsmParser) -> None:
    flag, cases = reader.operand(), []
    reader.expect(":")
    reader.operand_types[flag] = reader.type()
    for token in (",", "[", "default", ":"):
        reader.expect(token)
    _target(reader)
    while reader.take(",") and reader.next != "]":
        cases.append(reader.integer())
        reader.expect(":")
        _target(reader)
    reader.expect("]")
    reader.attributes["cases"] = tuple(cases)
    reader.more_attributes()


CUSTOM_PARSERS: dict[str, Callable[[OpAsmParser], None]] = {
    "builtin.module": _module,
    "builtin.unrealized_conversion_cast": _conversion,
    "struct.def": _struct,
    "function.def": _function,
    "function.call": _call,
    "verif.contract": _contract,
    "verif.include": _call,
    "verif.invariant": _invariant,
    "felt.const": _felt_constant,
    "arith.constant": _constant,
    "pod.new": _new_pod,
    "global.def": _global,
    "poly.applymap": _apply_map,
    "poly.unifiable_cast": _cast,
    "arith.select": _select,
    "bool.forall": _quantifier,
    "bool.exists": _quantifier,
    "scf.index_switch": _switch,
    "cf.br": _branch,
    "cf.cond_br": _conditional_branch,
    "cf.switch": _switch_branch,
}

"""The parser of MLIR's generic form. It also brings the attributes of both forms to one shape."""

import re
from typing import Any

from irlens.llzk.attributes import FeltConstant, OtherAttribute, SymbolRef, Typed, quote
from irlens.llzk.form import MapGroup
from irlens.llzk.ops.table import INTEGER_COMPARISONS
from irlens.llzk.parser.old_syntax import renamed
from irlens.llzk.parser.op_parser import OpAsmParser
from irlens.llzk.types import FunctionType

_FLAT_SYMBOLS = ("member_name", "const_name", "record_name")
_PLAIN_VALUES = ("value", "numDims", "predicate")


def read_generic(reader: OpAsmParser, name: str) -> None:
    first = reader.index - 1
    operands = reader.bracketed_operands("(")
    if reader.next == "[":
        reader.bracketed("[", reader.label)
    if reader.take("<"):
        reader.attributes |= reader.dictionary()
        reader.expect(">")
    if reader.next == "(":
        reader.bracketed("(", reader.region)
    reader.more_attributes()
    reader.signature(operands)
    attributes = reader.attributes
    sizes, dimensions = (_numbers(attributes.pop(key, ())) for key in ("mapOpGroupSizes", "numDimsPerMap"))
    if len(sizes) != len(dimensions) or sum(sizes) > len(operands) or any(map(int.__lt__, sizes, dimensions)):
        raise reader.error("invalid-op", "the sizes of the map operands do not fit the operands", first)
    reader.map_groups = [MapGroup(count, size - count) for size, count in zip(sizes, dimensions, strict=True)]
    segments = _numbers(attributes.pop("operandSegmentSizes", ()))
    if segments and sum(segments) != len(operands):
        raise reader.error("invalid-op", "`operandSegmentSizes` does not add up to the operands", first)
    if name == "cf.br" and len(reader.label_operands) == 1:
        reader.label_operands = [len(operands)]
    elif name == "cf.cond_br" and len(segments) == len(reader.label_operands) + 1:
        reader.label_operands = segments[1:]
    elif name == "cf.switch" and len(segments) == 3:
        reader.label_operands = [segments[1], *_numbers(attributes.pop("case_operand_segments", ()))]
        attributes["cases"] = _dense_integers(attributes.pop("case_values", None))
    if isinstance(parameters := attributes.get("templateParams"), tuple):
        attributes["templateParams"] = tuple(reader.as_parameter(entry, first) for entry in parameters)
    if name == "pod.new":
        attributes.setdefault("initializedRecords", ())
    _note_old_properties(reader, name)


def _note_old_properties(reader: OpAsmParser, name: str) -> None:
    attributes = reader.attributes
    if (
        name in ("struct.readm", "struct.writem")
        and "field_name" in attributes
        and "field_name" in reader.tokens
    ):
        span = reader.span(reader.tokens.index("field_name"))
        reader.problems.append(renamed(span, "field_name", "member_name"))
        attributes["member_name"] = attributes.pop("field_name")
    record = attributes.get("record_name") if name in ("pod.read", "pod.write") else None
    if isinstance(record, SymbolRef) and str(record) in reader.tokens:
        span = reader.span(reader.tokens.index(str(record)))
        reader.problems.append(renamed(span, f"the record {record}", quote(record.path[0])))


def _numbers(attribute: object) -> list[int]:
    return [n for n in attribute if isinstance(n, int) and n >= 0] if isinstance(attribute, tuple) else []


def _dense_integers(attribute: object) -> tuple[int, ...]:
    """The elements of `dense<[1, -2]>`. Generic `cf.switch` has its cases so."""
    text = "".join(attribute.body) if isinstance(attribute, OtherAttribute) else ""
    elements = text.replace("true", "1").replace("false", "0").strip("[]").split(",")
    return tuple(int(element) for element in elements if re.fullmatch("-?[0-9]{1,99}", element))


def simplify_attributes(attributes: dict[str, Any], name: str) -> None:
    """See `LlzkForm`."""
    for key in _FLAT_SYMBOLS:
        if isinstance(symbol := attributes.get(key), SymbolRef) and len(symbol.path) == 1:
            attributes[key] = symbol.path[0]
    for key in _PLAIN_VALUES:
        if isinstance(typed := attributes.get(key), Typed | FeltConstant):
            attributes[key] = typed.value
    for key in ("predicate", "overflow"):
        if isinstance(keyword := attributes.get(key), OtherAttribute) and keyword.body:
            attributes[key] = keyword.body[-1]
    if isinstance(number := attributes.get("predicate"), int):
        names = dict(enumerate(INTEGER_COMPARISONS))
        attributes["predicate"] = names.get(number) if name == "arith.cmpi" else str(number)
    if isinstance(type := attributes.get("function_type"), FunctionType):
        for key, types in (("arg_attrs", type.inputs), ("res_attrs", type.results)):
            attributes.setdefault(key, ({},) * len(types))

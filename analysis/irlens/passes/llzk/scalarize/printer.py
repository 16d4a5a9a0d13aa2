"""The text of nodes, with `%?` for names. Each is written in the form, custom or generic, of its source."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from irlens.ir.core import Op, Type, Value
from irlens.ir.form import REGION
from irlens.llzk.attributes import SymbolRef, quote, spell_symbol
from irlens.llzk.form import MapGroup, form_of
from irlens.llzk.ops.table import INTEGER_COMPARISONS
from irlens.llzk.parser.token_tree import TokenTree, attributes_in, location_in, parts, text_of
from irlens.llzk.types import I1
from irlens.passes.llzk.scalarize.draft import Node
from irlens.passes.llzk.scalarize.interfaces import CALLS

Spell = Callable[[Type], str]

_CUSTOM = {
    "llzk.nondet": ": {result}{attributes}",
    "arith.constant": "{constant}",
    "arith.cmpi": "{detail}, %?, %? : index",
    "arith.select": "{values}{attributes} : {result}",
    "bool.and": "{values} : {types}",
    "bool.or": "{values} : {types}",
    "array.new": "{values}{maps} : {made}{attributes}",
    "array.read": "%?[{rest}] : {container}, {result}{attributes}",
    "array.extract": "%?[{rest}] : {container}{attributes}",
    "array.write": "%?[{between}] = %? : {container}, {last}{attributes}",
    "array.insert": "%?[{between}] = %? : {container}, {last}{attributes}",
    "array.len": "{values} : {container}{attributes}",
    "pod.new": "{records} : {made}",
    "pod.read": "%?[{symbol}] : {container}, {result}",
    "struct.readm": "%?[{symbol}] {maps} : {container}, {result}{attributes}",
    "struct.writem": "%?[{symbol}] = %? : {container}, {last}{attributes}",
    "global.read": "{symbol} : {result}{attributes}",
    "global.write": "{symbol} = %? : {types}{attributes}",
    "constrain.eq": "{values} : {types}{attributes}",
    "poly.unifiable_cast": "%? : ({last}) -> {result}",
    "scf.yield": "{attributes} {typed}",
    "function.return": "{attributes} {typed}",
    "scf.condition": "(%?){attributes} {typed_rest}",
}
_INHERENT = (
    *("mapOpGroupSizes", "numDimsPerMap", "operandSegmentSizes"),
    *("initializedRecords", "member_name", "name_ref", "record_name", "sym_name", "type"),
)
_DIALECT_OF_TYPE = re.compile(r"^!\w+\.type(?=<)")
_SEGMENTS = re.compile(r"(?<=operandSegmentSizes)\s*=\s*array<\s*i32\s*:\s*\d+")


class Trimmings(NamedTuple):
    """What an op's text has besides its meaning."""

    attributes: dict[str, str]
    location: str
    is_terse: bool = False
    """Its container's type is written in the short form, as `<2 x index>`."""

    def dictionary(self, without: str = "") -> str:
        kept = [text for key, text in self.attributes.items() if key != without]
        return " {" + ", ".join(kept) + "}" if kept else ""


def trimmings_of(text: str) -> Trimmings:
    is_terse = ": <" in text
    if "{" not in text and "loc" not in text:
        return Trimmings({}, "", is_terse)
    outline = parts(text)
    found = attributes_in(text, outline)
    attributes = {key: text_of(text, item) for key, item in found.items() if key not in _INHERENT}
    return Trimmings(attributes, location_in(text, outline), is_terse)


class _Fields:
    """The parts of a custom form, each worked out when a format string asks for it."""

    def __init__(self, node: Node, attributes: str, spell: Spell, is_terse: bool) -> None:
        self._node = node
        self._attributes = attributes
        self._spell = spell
        self._is_terse = is_terse

    def _container(self, value: Value) -> str:
        text = self._spell(value.type)
        return _DIALECT_OF_TYPE.sub("", text) if self._is_terse else text

    def __getitem__(self, key: str) -> str:
        node, spell = self._node, self._spell
        values = node.operands[: len(node.operands) - len(node.map_operands)]
        match key:
            case "attributes":
                return self._attributes
            case "values" | "rest" | "between":
                return holes(len(values) - ("values", "rest", "between").index(key))
            case "container" | "made":
                return self._container((values if key == "container" else node.results)[0])
            case "last" | "result":
                return spell((values if key == "last" else node.results)[-1].type)
            case "types":
                return types_of(values, spell)
            case "typed" | "typed_rest":
                forwarded = values[key == "typed_rest" :]
                return f"{holes(len(forwarded))} : {types_of(forwarded, spell)}" if forwarded else ""
            case "maps":
                return "{" + ", ".join(map(_map_group, node.groups)) + "}" if node.groups else ""
            case "records":
                return "{" + ", ".join(f"{spell_symbol(n)} = %?" for n in node.detail) + "}" if values else ""
            case "symbol":
                return str(SymbolRef(node.detail))
            case "constant":
                return _constant(node)
        return node.detail[0]


def new_op(node: Node, trimmings: Trimmings, spell: Spell) -> str:
    """From the op's name on."""
    attributes = trimmings.dictionary() if node.inherits or not node.is_new else ""
    if form_of(node.source).is_generic:
        properties = ", ".join(_properties(node))
        middle = (f" <{{{properties}}}>" if properties else "") + attributes
        return _generic(node, middle, spell) + trimmings.location
    syntax = _CUSTOM[node.name]
    fields = _Fields(node, attributes, spell, trimmings.is_terse)
    words = (word.format_map(fields).strip() for word in syntax.split(" "))
    joint = "" if syntax[0] == "(" else " "
    return f"{node.name}{joint}{' '.join(filter(None, words))}".rstrip() + trimmings.location


def restated_op(node: Node, text: str, spell: Spell) -> str:
    """An op that has other operands or results now, from its name on. `text` is what it was."""
    outline = parts(text)
    if outline[0].token[0] == "%":
        outline = outline[[part.token for part in outline].index("=") + 1 :]
    if form_of(node.source).is_generic or node.name in CALLS:
        return _with_new_signature(node, text, outline, spell)
    if not node.bodies:
        return new_op(node, trimmings_of(text), spell)
    first = next(part for part in outline if part.token in (REGION, "case", "default"))
    tail = text[first.start :]
    if node.name == "scf.if" and len(node.source.regions) == 1 and node.results:
        tail = f"{REGION} else {tail}"
    elif node.name != node.source.name:
        tail = re.sub(r"(?<=^\{\.\.\.\})\s*attributes", "", tail)
    head = outline[: outline.index(first)]
    return f"{node.name} {_header(node, text, head, spell)}".rstrip() + " " + tail


def _header(node: Node, text: str, head: list[TokenTree], spell: Spell) -> str:
    results = f" -> ({types_of(node.results, spell)})" if node.results else ""
    if node.name == "scf.for":
        carried = f" iter_args({_assignments(len(node.results))}){results}" if node.results else ""
        counter = spell(node.operands[0].type)
        return f"%? = %? to %? step %?{carried}" + (f" : {counter}" if counter != "index" else "")
    if node.name == "scf.while":
        initial = f"({_assignments(len(node.operands))}) " if node.operands else ""
        return f"{initial}: {_signature(node.operands, node.results, spell)}"
    if node.name == "scf.index_switch":
        attributes = "".join(" " + text_of(text, [part]) for part in head if part.token == "{")
        return f"%?{attributes}" + (f" -> {types_of(node.results, spell)}" if node.results else "")
    return (holes(len(node.operands)) + results).strip()


def _with_new_signature(node: Node, text: str, outline: list[TokenTree], spell: Spell) -> str:
    """For the forms that list the operands in parentheses and end in a function type."""
    operands = next(part for part in outline if part.token == "(")
    colon = max(index for index, part in enumerate(outline) if part.token == ":")
    trailing = [part for part in outline[colon:] if part.token in ("{", "loc")]
    tail = " " + text[trailing[0].start :] if trailing else ""
    middle = text[operands.end : outline[colon].start]
    values = node.operands[: len(node.operands) - len(node.map_operands)]
    if form_of(node.source).is_generic:
        return _generic(node, _SEGMENTS.sub(f" = array<i32: {len(values)}", middle).rstrip(), spell) + tail
    callee = text[outline[0].start : operands.start]
    return f"{callee}({holes(len(values))}){middle}: {_signature(values, node.results, spell)}{tail}"


def _generic(node: Node, middle: str, spell: Spell) -> str:
    signature = _signature(node.operands, node.results, spell)
    return f'"{node.name}"({holes(len(node.operands))}){middle} : {signature}'


def _properties(node: Node) -> Iterable[str]:
    match node.name:
        case "arith.constant":
            yield f"value = {_constant(node)}"
        case "arith.cmpi":
            yield f"predicate = {list(INTEGER_COMPARISONS).index(node.detail[0])} : i64"
        case "pod.new":
            yield f"initializedRecords = [{', '.join(map(quote, node.detail))}]"
        case "pod.read":
            yield f"record_name = {quote(node.detail[0])}"
        case "struct.readm" | "struct.writem":
            yield f"member_name = {SymbolRef(node.detail)}"
        case "global.read" | "global.write":
            yield f"name_ref = {SymbolRef(node.detail)}"
    if node.name in ("array.new", "pod.new", "struct.readm"):
        yield f"mapOpGroupSizes = {_numbers(map(sum, node.groups))}"
        yield f"numDimsPerMap = {_numbers(group.dimensions for group in node.groups)}"
    if node.name in ("array.new", "pod.new"):
        mapped = len(node.map_operands)
        yield f"operandSegmentSizes = {_numbers((len(node.operands) - mapped, mapped))}"


def stored_definition(op: Op, name: str, type: str, attributes: str, location: str) -> str:
    """A member or global."""
    if form_of(op).is_generic:
        return f'"{op.name}"() <{{sym_name = {quote(name)}, type = {type}}}>{attributes} : () -> (){location}'
    return f"{op.name} {spell_symbol(name)} : {type}{attributes}{location}"


def holes(count: int) -> str:
    return ", ".join(["%?"] * count)


def types_of(values: Iterable[Value], spell: Spell) -> str:
    return ", ".join(spell(value.type) for value in values)


def _signature(inputs: Sequence[Value], results: Sequence[Value], spell: Spell) -> str:
    outputs = types_of(results, spell)
    return f"({types_of(inputs, spell)}) -> {outputs if len(results) == 1 else f'({outputs})'}"


def _assignments(count: int) -> str:
    return ", ".join(["%? = %?"] * count)


def _constant(node: Node) -> str:
    return node.detail[0] + ("" if node.results[0].type is I1 else " : index")


def _map_group(group: MapGroup) -> str:
    return f"({holes(group.dimensions)})" + (f"[{holes(group.symbols)}]" if group.symbols else "")


def _numbers(numbers: Iterable[int]) -> str:
    listed = ", ".join(map(str, numbers))
    return f"array<i32: {listed}>" if listed else "array<i32>"

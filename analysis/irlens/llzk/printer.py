"""The op printer: writes an op by its table entry's `syntax` or in the generic form, with `%?` for names."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Type
from irlens.ir.form import REGION
from irlens.llzk.attributes import quote, spell_symbol
from irlens.llzk.form import MapGroup
from irlens.llzk.ops.table import INTEGER_COMPARISONS, OPS
from irlens.llzk.parser.token_tree import attributes_in, location_in, parts, text_of
from irlens.llzk.types import FELT, I1, INDEX
from irlens.llzk.verifier.invariants import by_slot

Spell = Callable[[Type], str]

_FIELD = re.compile(r"\{(\w+)(\.type)?(?::(\w+))?\}")
_INNERMOST_OPTIONAL = re.compile(r"\(\?((?:(?!\(\?).)*?)\?\)")
_DIALECT_OF_TYPE = re.compile(r"^!(?:array|pod|struct)\.type(?=<)")
_SEGMENTS = re.compile(r"(?<=operandSegmentSizes)\s*=\s*array<\s*i32\s*:\s*\d+")
_INHERENT = {"mapOpGroupSizes", "numDimsPerMap", "operandSegmentSizes"} | {
    key
    for spec in OPS.values()
    if spec.name.startswith(("pod.", "struct.", "global."))
    for key in spec.required
}


class OpState(NamedTuple):
    """What an op's text says, like MLIR's `OperationState`. Attributes are as `LlzkForm` has them."""

    name: str
    operands: Sequence[Type]
    results: Sequence[Type]
    attributes: Mapping[str, Any]
    groups: Sequence[MapGroup] = ()

    @property
    def values(self) -> Sequence[Type]:
        """The operands that are no map operands."""
        return self.operands[: len(self.operands) - sum(map(sum, self.groups))]


class Style(NamedTuple):
    """How an op is written, and what its text has besides its meaning."""

    is_generic: bool = False
    is_terse: bool = False
    """Its container's type has the short form, as `<2 x index>`."""
    attributes: Mapping[str, str] = {}
    location: str = ""

    @property
    def dictionary(self) -> str:
        return "{" + ", ".join(self.attributes.values()) + "}" if self.attributes else ""


def style_of(text: str, is_generic: bool) -> Style:
    outline = parts(text) if "{" in text or "loc" in text else []
    entries = {
        key: text_of(text, item) for key, item in attributes_in(text, outline).items() if key not in _INHERENT
    }
    return Style(is_generic, ": <" in text, entries, location_in(text, outline))


def print_op(state: OpState, style: Style, spell: Spell) -> str:
    """From the op's name on. Of an op with regions, only what comes before them."""
    if style.is_generic:
        properties = ", ".join(_properties(state, spell))
        middle = (f" <{{{properties}}}>" if properties else "") + f" {style.dictionary}".rstrip()
        return _generic(state, middle, spell) + style.location
    fields = {found[0]: _field(state, style, spell, *found.groups("")) for found in _fields_of(state.name)}
    layout = _layout(state.name, frozenset(field for field, text in fields.items() if not text))
    return _FIELD.sub(lambda found: fields[found[0]], layout) + style.location


def reprint_op(state: OpState, text: str, is_generic: bool, spell: Spell, has_else: bool) -> str:
    """From its name on, an op with other operands or results than in `text`. The rest stays as written."""
    outline = parts(text)
    if outline[0].token[0] == "%":
        outline = outline[[part.token for part in outline].index("=") + 1 :]
    if is_generic or not OPS[state.name].syntax:
        # The operands are in parentheses, and a function type comes last.
        operands = next(part for part in outline if part.token == "(")
        colon = [part for part in outline if part.token == ":"][-1]
        ends = (part.start for part in outline if part.start > colon.start and part.token in ("{", "loc"))
        middle, tail = text[operands.end : colon.start], f" {text[next(ends, len(text)) :]}".rstrip()
        if is_generic:
            return (
                _generic(state, _SEGMENTS.sub(f" = array<i32: {len(state.values)}", middle).rstrip(), spell)
                + tail
            )
        signature = function_type(state.values, state.results, spell)
        head = text[outline[0].start : operands.start]
        return f"{head}({holes(len(state.values))}){middle}: {signature}{tail}"
    if OPS[state.name].regions == 0:
        return print_op(state, style_of(text, False), spell)
    first = next(part.start for part in outline if part.token in (REGION, "case", "default"))
    tail = text[first:]
    if has_else and all(part.token != "else" for part in outline):
        tail = f"{REGION} else {tail}"
    elif state.name == "scf.for":  # It may have been a quantifier, whose dictionary has a keyword.
        tail = re.sub(r"(?<=^\{\.\.\.\})\s*attributes", "", tail)
    return f"{print_op(state, style_of(text[:first], False), spell)} {tail}"


def holes(count: int, each: str = "%?") -> str:
    return ", ".join([each] * count)


def function_type(inputs: Iterable[Type], results: Sequence[Type], spell: Spell) -> str:
    return f"({', '.join(map(spell, inputs))}) -> {_result_list(results, spell)}"


def _result_list(results: Sequence[Type], spell: Spell) -> str:
    return spell(results[0]) if len(results) == 1 else f"({', '.join(map(spell, results))})"


def _syntax(name: str) -> str:
    syntax = re.sub(r" \{\w+:region\}.*", "", OPS[name].syntax)
    joint = "" if syntax.startswith("({") else " "
    return f"{name}{joint}{syntax}" + ("" if "{attributes}" in syntax else " {attributes}")


@cache
def _fields_of(name: str) -> list[re.Match[str]]:
    return list(_FIELD.finditer(_syntax(name)))


@cache
def _layout(name: str, empty: frozenset[str]) -> str:
    """The op's syntax without the empty fields, and without the optional groups that hold one."""
    syntax = _syntax(name)
    while "(?" in syntax:
        syntax = _INNERMOST_OPTIONAL.sub(
            lambda group: "" if any(f in group[1] for f in empty) else group[1], syntax
        )
    syntax = _FIELD.sub(lambda found: "" if found[0] in empty else found[0], syntax)
    return " ".join(syntax.split()).replace(" ,", ",")


def _field(state: OpState, style: Style, spell: Spell, name: str, is_type: str, kind: str) -> str:
    if name == "attributes":
        return style.dictionary
    if kind == "maps":
        groups = (
            f"({holes(count)})" + (f"[{holes(symbols)}]" if symbols else "")
            for count, symbols in state.groups
        )
        return "{" + ", ".join(groups) + "}" if state.groups else ""
    spec = OPS[state.name]
    if not is_type and kind not in ("", "bound"):
        return _attribute(state, state.attributes[name], kind, spell) if name in state.attributes else ""
    named = (by_slot(spec.operands, len(state.values)) or []) + (
        by_slot(spec.results, len(state.results)) or []
    )
    types = [
        type for slot, type in zip(named, (*state.values, *state.results), strict=True) if slot.name == name
    ]
    if not is_type:
        return holes(len(types), "%? = %?" if kind else "%?")
    if kind == "results":
        return _result_list(types, spell)
    if kind == "listed_results":
        return f"({', '.join(map(spell, types))})" if types else ""
    text = "" if kind == "unless_index" and types == [INDEX] else ", ".join(map(spell, types))
    is_container = style.is_terse and name in ("array", "pod", "component")
    return _DIALECT_OF_TYPE.sub("", text) if is_container else text


def _attribute(state: OpState, value: Any, kind: str, spell: Spell) -> str:
    match kind:
        case "name":
            return spell_symbol(value)
        case "type":
            return spell(value)
        case "records":
            return "{" + ", ".join(f"{spell_symbol(name)} = %?" for name in value) + "}" if value else ""
        case "constant":
            type = state.results[0]
            return (
                str(bool(value)).lower()
                if type is I1
                else f"{value} : {spell(type)}"
                if type is not FELT
                else str(value)
            )
    return kind if kind in ("unsigned", "no_inline") else str(value)


def _generic(state: OpState, middle: str, spell: Spell) -> str:
    signature = function_type(state.operands, state.results, spell)
    return f'"{state.name}"({holes(len(state.operands))}){middle} : {signature}'


def _properties(state: OpState, spell: Spell) -> Iterator[str]:
    kinds = {found[1]: found[3] for found in _fields_of(state.name)}
    for key, value in state.attributes.items():
        if key in ("record_name", "sym_name"):
            yield f"{key} = {quote(value)}"
        elif kinds[key] == "records":
            yield f"{key} = [{', '.join(map(quote, value))}]"
        elif kinds[key] == "relation":
            yield f"{key} = {list(INTEGER_COMPARISONS).index(value)} : i64"
        else:
            yield f"{key} = {_attribute(state, value, kinds[key], spell)}"
    if state.name in ("array.new", "pod.new", "struct.readm"):
        yield f"mapOpGroupSizes = {_numbers(map(sum, state.groups))}"
        yield f"numDimsPerMap = {_numbers(group.dimensions for group in state.groups)}"
    if state.name in ("array.new", "pod.new"):
        count = len(state.values)
        yield f"operandSegmentSizes = {_numbers((count, len(state.operands) - count))}"


def _numbers(numbers: Iterable[int]) -> str:
    listed = ", ".join(map(str, numbers))
    return f"array<i32: {listed}>" if listed else "array<i32>"

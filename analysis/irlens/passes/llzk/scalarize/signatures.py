"""Signature conversion: prints a split signature. What is not split stays as it was written."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

from irlens.ir.core import Function, Type, Value
from irlens.ir.form import REGION
from irlens.llzk.attributes import quote
from irlens.llzk.form import form_of
from irlens.llzk.parser.token_tree import (
    TokenTree,
    attributes_in,
    entries,
    items,
    location_in,
    parts,
    relisted,
    text_of,
    with_parts_replaced,
)
from irlens.llzk.printer import Spell, function_type
from irlens.llzk.types import FunctionType
from irlens.passes.llzk.scalarize.layouts import Layout, Leaf
from irlens.passes.rewriter import Rewriter
from irlens.syntax.text import Edit

_NAME_KEYS = ("function.arg_name", "function.res_name")


class _Side:
    """The arguments or the results of a function."""

    def __init__(
        self, layout: Layout, types: Sequence[Type], attributes: Sequence[dict[str, object]]
    ) -> None:
        self.leaves = [layout.leaves(type) if layout.splits(type) else None for type in types]
        self._layout = layout
        self._attributes = attributes
        self._taken = {name for each in attributes for key in _NAME_KEYS if (name := each.get(key))}

    def dictionaries(self, position: int, text: str, group: TokenTree | None) -> Iterator[tuple[Leaf, str]]:
        """Each leaf at a position, with the entries of its attribute dictionary."""
        leaves = self.leaves[position] or []
        written = {key: text_of(text, item) for key, item in entries(text, group).items()} if group else {}
        for leaf in leaves:
            renamed = {
                key: f"{key} = {quote(self._leaf_name(name, leaf))}"
                for key in _NAME_KEYS
                if isinstance(name := self._attributes[position].get(key), str) and len(leaves) > 1
            }
            yield leaf, ", ".join((written | renamed).values())

    def _leaf_name(self, name: str, leaf: Leaf) -> str:
        plain = name + self._layout.argument_suffix(leaf)
        offers = (f"{plain}#{number}" if number else plain for number in count())
        chosen = next(offer for offer in offers if offer not in self._taken)
        self._taken.add(chosen)
        return chosen


def restate_signature(
    rewriter: Rewriter, function: Function, layout: Layout, arguments: Sequence[Value]
) -> None:
    spell = partial(rewriter.module.spelling.type_text, block=function.block)
    if not form_of(function).is_generic:
        rewriter.restate(
            function, _split_signature(function, rewriter.template(function)[0], layout, spell), *arguments
        )
    elif function.regions:
        rewriter.restate(function, _split_signature(function, rewriter.text_of(function), layout, spell))
        rewriter.set_arguments(function.regions[0].blocks[0], arguments)
    else:  # Its empty region is no part of the IR, so the rewriter cannot restate it.
        rewriter.edit_text(
            Edit(*function.span, _split_signature(function, rewriter.text_of(function), layout, spell))
        )


def _split_signature(function: Function, text: str, layout: Layout, spell: Spell) -> str:
    """`text` is the function's own. Where it has `%?` for an argument, so has each of its leaves."""
    type, attributes = function.attributes["function_type"], function.attributes
    arguments = _Side(layout, type.inputs, attributes["arg_attrs"])
    results = _Side(layout, type.results, attributes["res_attrs"])
    if form_of(function).is_generic:
        return _split_generic(text, type, arguments, results, spell)
    outline = parts(text)
    first = next(index for index, part in enumerate(outline) if part.token == "(")
    listed = outline[first]
    changes = {listed[1:]: relisted(text, listed, _split_items(text, items(text, listed), arguments, spell))}
    if any(leaves is not None for leaves in results.leaves):
        after = outline[first + 2 :]
        ends = (index for index, part in enumerate(after) if part.token in (REGION, "attributes", "loc"))
        written = after[: next(ends, len(after))]
        if written[0].token == "(":
            new = relisted(text, written[0], _split_items(text, items(text, written[0]), results, spell))
        else:
            (types,) = _split_items(text, [written], results, spell)
            new = types[0] if len(types) == 1 else f"({', '.join(types)})"
        changes[listed.end if new == "()" else written[0].start, written[-1].end] = new.removeprefix("()")
    return with_parts_replaced(text, changes)


def _split_items(text: str, written: list[list[TokenTree]], side: _Side, spell: Spell) -> list[list[str]]:
    replacements = []
    names = {item[0].token for item in written}
    for position, item in enumerate(written):
        if side.leaves[position] is None:
            replacements.append([text_of(text, item)])
            continue
        group = next((part for part in item if part.token == "{"), None)
        replacements.append(
            [
                f"{_name(item[0].token, leaf, names)}{spell(leaf.type)}"
                f"{f' {{{attributes}}}' if attributes else ''}{location_in(text, item)}"
                for leaf, attributes in side.dictionaries(position, text, group)
            ]
        )
    return replacements


def _name(token: str, leaf: Leaf, taken: set[str]) -> str:
    """A declaration's names are no values, so the rewriter does not choose them."""
    if token[0] != "%" or token == "%?":
        return "%?: " if token == "%?" else ""
    stem = "_".join((token.strip("%0123456789") or "arg", *filter(str.isalnum, leaf.path)))
    offers = (f"%{stem}_{number}" if number else f"%{stem}" for number in count())
    name = next(offer for offer in offers if offer not in taken)
    taken.add(name)
    return f"{name}: "


def _split_generic(text: str, type: FunctionType, arguments: _Side, results: _Side, spell: Spell) -> str:
    written = attributes_in(text, parts(text))
    inputs, outputs = (
        [
            leaf.type
            for whole, leaves in zip(types, side.leaves, strict=True)
            for leaf in ([Leaf((), whole)] if leaves is None else leaves)
        ]
        for types, side in ((type.inputs, arguments), (type.results, results))
    )
    signature = function_type(inputs, outputs, spell)
    changes = {(written["function_type"][2].start, written["function_type"][-1].end): signature}
    for key, side in (("arg_attrs", arguments), ("res_attrs", results)):
        if key in written:
            listed = written[key][-1]
            replacements = [
                [text_of(text, item)]
                if side.leaves[position] is None
                else [f"{{{attributes}}}" for _, attributes in side.dictionaries(position, text, item[0])]
                for position, item in enumerate(items(text, listed))
            ]
            changes[listed[1:]] = relisted(text, listed, replacements)
    return with_parts_replaced(text, changes)

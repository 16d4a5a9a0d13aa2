"""Telling the rewriter how drafts and definitions differ from the text."""

from collections.abc import Sequence
from functools import cache

from irlens.ir.core import Block, Function, Op, Value
from irlens.llzk.form import form_of
from irlens.llzk.module import LlzkModule
from irlens.llzk.symbols import Symbol
from irlens.passes.llzk.scalarize.draft import Body, Node, is_new
from irlens.passes.llzk.scalarize.interfaces import Interfaces
from irlens.passes.llzk.scalarize.printer import (
    Spell,
    Trimmings,
    holes,
    new_op,
    restated_op,
    stored_definition,
    trimmings_of,
)
from irlens.passes.llzk.scalarize.signatures import split_signature
from irlens.passes.rewriter import Rewriter, after, at_end, at_start, before
from irlens.syntax.text import Edit


class Committer:
    """For one definition: a function with or without a draft, a member or a global."""

    def __init__(self, rewriter: Rewriter, interfaces: Interfaces, symbol: Symbol) -> None:
        module = rewriter.module
        assert isinstance(module, LlzkModule)
        self._rewriter = rewriter
        self._interfaces = interfaces
        self._symbol = symbol
        self._spell: Spell = cache(module.view_at(symbol.op.span.start).spell)
        self._trimmings: dict[Op, Trimmings] = {}

    def split_storage(self) -> None:
        op, interfaces = self._symbol.op, self._interfaces
        trimmings, leaves = self._trimmings_of(op), interfaces.layout.leaves(op.attributes["type"])
        for name, leaf in zip(interfaces.leaf_names(self._symbol), leaves, strict=True):
            attributes = trimmings.dictionary(without="signal" if leaf.is_carrier else "")
            text = stored_definition(op, name, self._spell(leaf.type), attributes, trimmings.location)
            self._rewriter.insert(before(op), text)
        self._rewriter.erase(op)

    def update_function(self, draft: Node) -> None:
        function = draft.source
        assert isinstance(function, Function)
        if self._symbol in self._interfaces.chosen:
            self._split_signature(function, draft.bodies[0].arguments if draft.bodies else [])
        for body in draft.bodies:
            assert body.block
            self._update_block(body, body.block)

    def _split_signature(self, function: Function, arguments: list[Value]) -> None:
        rewriter, layout, is_generic = self._rewriter, self._interfaces.layout, form_of(function).is_generic
        if is_generic and not function.regions:
            # Its empty region is no part of the IR, so the rewriter cannot restate it.
            text = split_signature(function, rewriter.module.own_text(function), layout, self._spell)
            rewriter.edit_text(Edit(*function.span, text))
            return
        text = split_signature(function, rewriter.template(function)[0], layout, self._spell)
        fresh = list(filter(is_new, arguments))
        rewriter.restate(function, text, *(() if is_generic else arguments))
        if is_generic:
            rewriter.set_arguments(function.regions[0].blocks[0], arguments)
        self._name(fresh)

    def _update_block(self, body: Body, block: Block) -> None:
        kept = {node.source for node in body.nodes if not node.is_new}
        gone = [op for op in block.ops if op not in kept]
        ahead = set(block.ops)
        point = at_start(block)
        for node in body.nodes:
            if not node.is_new:
                self._update_op(node)
                ahead.discard(node.source)
                point = after(node.source)
            elif node.name == "scf.yield" and node.source not in ahead:
                self._end_block(node, block)
            else:
                point = before(node.source) if node.source in ahead else point
                fresh, text = list(filter(is_new, node.results)), self._text_of(node)
                results = f"{holes(len(node.results))} = " if node.results else ""
                self._rewriter.insert(point, results + text, *node.results, *node.operands)
                self._name(fresh)
        for op in gone:
            self._rewriter.erase(op)

    def _end_block(self, end: Node, block: Block) -> None:
        """A yield that was left out is written once it has something to yield."""
        if end.operands:
            self._rewriter.insert(at_end(block), self._text_of(end), *end.operands)

    def _text_of(self, node: Node) -> str:
        return new_op(node, self._trimmings_of(node.source), self._spell)

    def _trimmings_of(self, op: Op) -> Trimmings:
        if op not in self._trimmings:
            self._trimmings[op] = trimmings_of(self._rewriter.module.own_text(op))
        return self._trimmings[op]

    def _update_op(self, node: Node) -> None:
        op = node.source
        has_same_lists = node.results == list(op.results) and all(
            body.arguments == body.block.arguments for body in node.bodies if body.block
        )
        if not has_same_lists or [v.type for v in node.operands] != [v.type for v in op.operands]:
            self._restate(node)
        elif node.operands != op.operands:
            for position, operand in enumerate(node.operands):
                if operand is not op.operands[position]:
                    self._rewriter.set_operand(op, position, operand)
        for body, block in zip(node.bodies, op.blocks(), strict=False):
            self._update_block(body, block)

    def _restate(self, node: Node) -> None:
        op, rewriter = node.source, self._rewriter
        self._trimmings_of(op)
        text = restated_op(node, rewriter.template(op)[0], self._spell)
        is_in_header = node.name in ("scf.for", "scf.while") and not form_of(op).is_generic
        declared = node.bodies[0].arguments if is_in_header else []
        group, new_names = _surviving_group(node)
        named = node.results[len(group) :]
        fresh = [v for v in named + declared if is_new(v)]
        names = ", ".join([f"%?:{len(group)}"] * bool(group) + ["%?"] * len(named))
        op.results = list(node.results)
        fillings = [*group[:1], *named, *_header_fillings(node, declared)]
        rewriter.restate(op, f"{names} = {text}" if names else text, *fillings)
        self._name(fresh)
        for value, name in new_names.items():
            rewriter.rename(value, name)
        for body in node.bodies[is_in_header:]:
            if body.block and body.arguments != body.block.arguments:
                rewriter.set_arguments(body.block, body.arguments)

    def _name(self, values: Sequence[Value]) -> None:
        for value in values:
            self._rewriter.rename(value, value.name)


def _surviving_group(node: Node) -> tuple[list[Value], dict[Value, str]]:
    """The results `%r#0`, `%r#1`, ... that still come first and in order, and so can keep those names.

    With hints for the other old results that need a new name. The only one left of `%r:3` is just `%r`.
    """
    nameless = [v for v in node.results if not is_new(v) and ("#" in v.name or not v.name)]
    stem = nameless[0].name.partition("#")[0] if nameless else ""
    if len(nameless) == 1:
        return [], {nameless[0]: stem}
    group: list[Value] = []
    for result in node.results:
        if is_new(result) or result.name != f"{stem}#{len(group)}":
            break
        group.append(result)
    kept = len(group) if len(group) > 1 else 0
    return group[:kept], {value: value.name for value in nameless[kept:]}


def _header_fillings(node: Node, declared: list[Value]) -> list[Value]:
    """The operands, with the arguments that a loop's header declares in their places among them."""
    if not declared:
        return node.operands
    bounds = 3 if node.name == "scf.for" else 0
    counter, carried = declared[: bool(bounds)], declared[bool(bounds) :]
    pairs = zip(carried, node.operands[bounds:], strict=True)
    return [*counter, *node.operands[:bounds], *(value for pair in pairs for value in pair)]

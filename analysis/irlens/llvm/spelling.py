"""The printer's rules: how LLVM writes names, labels and the comments that list predecessors."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import count

from irlens.ir.core import NOWHERE, Block, Function, Value
from irlens.ir.form import REGION, Form
from irlens.ir.spelling import Spelling
from irlens.llvm.block_addresses import block_addresses
from irlens.llvm.forms import header_form, instruction_form
from irlens.llvm.parser.lexer import NAME, canonical, is_number, split, symbol_of
from irlens.llvm.symbol_table import SymbolTable
from irlens.syntax.patterns import lazy_pattern
from irlens.syntax.text import Edit, Span, apply_edits

_ILLEGAL = lazy_pattern(r"[^-a-zA-Z$._0-9]+")
_LOCAL_NAME = lazy_pattern(f"%{NAME}")
_PREDECESSORS = lazy_pattern(rb"([ \t]*); (?:preds = ([^;\r\n]*?)|No predecessors!)(?=[ \t]*(?:[;\r\n]|\Z))")
_USE_LIST_ORDER = lazy_pattern(rb"(?<=[\r\n])[ \t]*uselistorder(?:_bb)? [^\r\n]*(?:\r\n?|\n)?")
_COMMENT_COLUMN = 50


class LLVMSpelling(Spelling):
    comment_prefix = ";"
    annotation = r", align \d|, ![\w.]+ !"

    def __init__(self, data: bytes, symbols: SymbolTable) -> None:
        self._data = data
        self._symbols = symbols
        self._templates: dict[str, Form] = {}
        self._moved_blocks: dict[tuple[str, str], str] = {}
        """The new name by function and old name, of blocks whose address is taken."""
        self._spare_numbers = count(1 << 32)
        self._use_list_orders = _without_use_list_orders(data)

    def split(self, text: str) -> list[str]:
        return split(text)

    def read_form(self, text: str, block: Block) -> Form:
        if text not in self._templates:
            if text.startswith(("define", "declare")):
                form = header_form(text.removesuffix(REGION), self._symbols)
            else:
                form = instruction_form(text, split(text), self._symbols)
            if form.errors or form.spec.is_opaque:
                raise ValueError(
                    f"{form.errors[0].message if form.errors else 'a type is broken'}, in: {text}"
                )
            self._templates[text] = form
        return self._templates[text]

    def value_name(self, hint: str, attempt: int) -> str:
        """A number, or nothing, gives a numbered value, which `renumbering` puts in sequence."""
        name = _ILLEGAL.sub("_", hint.replace("%", "").replace('"', ""))
        if not name or is_number(name):
            return f"%{next(self._spare_numbers)}"
        name = "v" + name if name[0].isdigit() else name
        return f"%{name}.{attempt}" if attempt else f"%{name}"

    def block_name(self, hint: str, attempt: int) -> str:
        return self.value_name(hint, attempt)

    def label(self, block: Block, op_indent: str) -> tuple[str, str]:
        return "", block.name[1:] + ":"

    def label_names(self, block: Block) -> Iterable[tuple[Span, Value | Block]]:
        start, end = block.span
        return [(Span(start, end - 1), block)] if start < end else []

    def predecessor_names(self, block: Block) -> Iterator[Span]:
        """Those in the comment after a block's label."""
        if (comment := _PREDECESSORS.match(self._data, block.span.end)) and comment[2]:
            names = re.compile(_LOCAL_NAME.pattern.encode()).finditer(self._data, *comment.span(2))
            yield from (Span(*name.span()) for name in names)

    def renumbering(self, function: Function) -> Mapping[Value | Block, str]:
        numbered = (
            target for target in _definitions(function) if not target.name or target.name[1:].isdigit()
        )
        return {target: f"%{n}" for n, target in enumerate(numbered) if target.name != f"%{n}"}

    def follow_up(self, function: Function, old_names: Mapping[Value | Block, str]) -> Iterable[Edit]:
        yield from self._use_list_orders
        if function.symbol in self._with_addressed_blocks:
            own_name = self._with_addressed_blocks[function.symbol]
            moved = {(own_name, old): target.name for target, old in old_names.items()}
            self._moved_blocks.update(moved)
            yield from _moved_addresses(self._data, moved)
        sources: dict[Block, list[Block]] = {}
        for block in function.blocks():
            for target in block.ops[-1].labels if block.ops and block.ops[-1].form.spec.is_terminator else ():
                sources.setdefault(target, []).append(block)
        for block in function.blocks():
            if block.start != NOWHERE and block.start < block.end:
                yield from self._comment_edit(block, sources.get(block, []), old_names)

    def respelled(self, text: str) -> str:
        if not self._moved_blocks:
            return text
        data = text.encode()
        return apply_edits(data, _moved_addresses(data, self._moved_blocks)).decode()

    @cached_property
    def _with_addressed_blocks(self) -> dict[str, str]:
        return {symbol_of(address.function): address.function for address in block_addresses(self._data)}

    def _comment_edit(
        self, block: Block, sources: list[Block], old_names: Mapping[Value | Block, str]
    ) -> Iterator[Edit]:
        start, end = block.span
        comment = _PREDECESSORS.match(self._data, end)
        if comment is None:
            return
        listed = _LOCAL_NAME.findall((comment[2] or b"").decode())
        gap = comment[1].decode()
        if end - start + len(gap) == _COMMENT_COLUMN:
            gap = " " * max(1, _COMMENT_COLUMN - len(block.name.encode()))
        is_same = sorted([canonical(source.name) for source in sources]) == sorted(map(canonical, listed))
        if is_same and gap == comment[1].decode():
            return
        rank = {name: index for index, name in enumerate(listed)}
        ordered = sorted(sources, key=lambda source: rank.get(old_names.get(source, source.name), -1))
        names = ", ".join(source.name for source in ordered)
        yield Edit(end, comment.end(), gap + (f"; preds = {names}" if ordered else "; No predecessors!"))


def _without_use_list_orders(data: bytes) -> Iterator[Edit]:
    """They count uses all over the file, so the first rewritten function takes them all away."""
    if b"uselistorder" in data:
        yield from (Edit(*match.span(), "") for match in _USE_LIST_ORDER.finditer(data))


def _moved_addresses(data: bytes, moved: Mapping[tuple[str, str], str]) -> Iterator[Edit]:
    for function, block, span in block_addresses(data):
        if (function, block) in moved:
            yield Edit(*span, moved[function, block])


def _definitions(function: Function) -> Iterator[Value | Block]:
    """In the order in which LLVM numbers them."""
    yield from function.arguments
    for block in function.blocks():
        yield block
        for op in block.ops:
            yield from op.results

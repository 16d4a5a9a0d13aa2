"""How LLZK writes names and labels."""

from collections.abc import Callable, Iterator

from irlens.ir.core import NOWHERE, Block, Type, Value
from irlens.ir.form import Role
from irlens.ir.spelling import Spelling
from irlens.llzk.chunk import ChunkView
from irlens.llzk.form import LlzkForm
from irlens.llzk.lowering import FormMemo
from irlens.llzk.parser.forms import read_form
from irlens.llzk.parser.holes import split, template_of
from irlens.llzk.parser.token_tree import items, location_in, parts
from irlens.syntax.patterns import lazy_pattern
from irlens.syntax.source import Source
from irlens.syntax.text import Span, byte_length

_ILLEGAL_IN_NAME = lazy_pattern(r"[^A-Za-z0-9_$.]+")


class LlzkSpelling(Spelling):
    comment_prefix = "//"
    annotation = r" loc\("

    def __init__(self, source: Source, memo: FormMemo, view_at: Callable[[int], ChunkView]) -> None:
        self._source = source
        self._memo = memo
        self._view_at = view_at

    def split(self, text: str) -> list[str]:
        return split(text)

    def read_form(self, text: str, block: Block) -> LlzkForm:
        view, template = self._view(block), template_of(split(text))
        form = self._memo.get(view.chunk, (view.epoch, template), lambda: read_form(template, view))
        for problem in form.problems:
            if problem.is_invalidity:
                raise ValueError(f"{problem.message}, in: {text}")
        return form

    def _view(self, block: Block) -> ChunkView:
        while block.start == NOWHERE:
            block = block.region.op.block
        return self._view_at(block.span.start)

    def type_text(self, type: Type, block: Block) -> str:
        return self._view(block).spell(type)

    def value_name(self, hint: str, attempt: int) -> str:
        return "%" + _legal(hint, attempt)

    def block_name(self, hint: str, attempt: int) -> str:
        return "^" + _legal(hint, attempt)

    def label(self, block: Block, op_indent: str) -> tuple[str, str]:
        op = block.region.op
        is_in_header = block is op.regions[0].blocks[0] and any(
            h.role is Role.ARGUMENT for h in op.form.holes
        )
        if is_in_header or not (block.name or block.arguments):
            return "", ""
        view, locations = self._view(block), self._argument_locations(block)
        arguments = ", ".join(
            f"{a.name}: {view.spell(a.type)}{locations.get(a.name, '')}" for a in block.arguments
        )
        indent = op_indent.removesuffix("\t") if op_indent.endswith("\t") else op_indent.removesuffix("  ")
        return indent, f"{block.name or '^bb0'}{f'({arguments})' if arguments else ''}:"

    def _argument_locations(self, block: Block) -> dict[str, str]:
        """Those that the label has in the text, by the argument's name."""
        text = self._source.text(*block.span) if block.start != block.end else ""
        group = next((part for part in parts(text) if part.token == "("), None)
        return {item[0].token: location_in(text, item) for item in items(text, group)} if group else {}

    def label_names(self, block: Block) -> Iterator[tuple[Span, Value | Block]]:
        if block.start == block.end:
            return
        offset, targets = block.span.start, iter([block, *block.arguments])
        for index, piece in enumerate(split(self._source.text(*block.span))):
            end = offset + byte_length(piece)
            if index % 2 and piece[0] in "%^" and isinstance(target := next(targets, None), Value | Block):
                yield Span(offset, end), target
            offset = end


def _legal(hint: str, attempt: int) -> str:
    name = _ILLEGAL_IN_NAME.sub("_", hint.lstrip("%^@")).strip("_") or "v"
    if name[0].isdigit() and (attempt or not name.isdigit()):
        name = "v" + name
    return f"{name}_{attempt}" if attempt else name

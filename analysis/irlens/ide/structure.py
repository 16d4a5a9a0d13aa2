"""Folding ranges and selection ranges."""

import re
from collections.abc import Iterator
from heapq import nlargest
from string import punctuation

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.cursor import Cursor
from irlens.ide.local_names import block_at
from irlens.ide.navigator import Navigator, navigator
from irlens.ide.tokens import CLOSERS, OPENERS
from irlens.ir.core import Block, Function, Op
from irlens.ir.module import Module
from irlens.syntax.text import Span
from irlens.workspace.document import Document

_MAX_SELECTIONS = 50


class Fold(NamedTuple):
    """Lines count from 0. The first stays visible."""

    first: int
    last: int
    is_comment: bool = False


def folds(document: Document, most: int) -> list[Fold]:
    """The `most` longest of regions, labelled blocks and runs of comments. A closing brace stays visible."""
    module, line_of = document.module, document.source.lines.line_of
    found = set(_comment_runs(module))
    for op in ops_with_regions(module):
        for region in op.regions:
            base = region.function.start
            found.add(Fold(line_of(base + region.start), line_of(base + region.end) - 1))
            labelled = (block for block in region.blocks if block.start != block.end)
            found.update(Fold(line_of(block.span.start), line_of(extent(block).end)) for block in labelled)
    return sorted(nlargest(most, (f for f in found if f.first < f.last), key=lambda f: (f.last - f.first, f)))


def ops_with_regions(module: Module) -> set[Op]:
    functions = module.functions
    return {op for owner in (module.root, *functions) for op in owner.walk() if op.regions}.union(functions)


def extent(block: Block) -> Span:
    """From a block's label, or else its first op, to the end of its last."""
    if not block.ops:
        return block.span
    return Span((block.ops[0] if block.start == block.end else block).span.start, block.ops[-1].span.end)


def selections(cursor: Cursor) -> list[Span]:
    """What growing the selection selects, each inside the next: a name, brackets, the op, its block, ..."""
    language, offset = navigator(cursor.document), cursor.offset
    words = (t.span for t in language.tokens(language.line_around(offset)) if t.text not in punctuation)
    spans = [cursor.occurrence.span] if cursor.occurrence else list(words)
    spans += [*bracketed(language, offset), *_enclosing(cursor), Span(0, len(language.data))]
    nested: list[Span] = []
    for span in sorted({span for span in spans if span.touches(offset)}, key=lambda s: (s.end - s.start, s)):
        if not nested or (span.start <= nested[-1].start and nested[-1].end <= span.end):
            nested.append(span)
    return nested[:_MAX_SELECTIONS]


def _enclosing(cursor: Cursor) -> Iterator[Span]:
    if block := block_at(cursor):
        yield extent(block)
    op = cursor.op
    while op and op is not cursor.module.root:
        yield op.span
        if not isinstance(op, Function):
            yield extent(op.block)
        op = op.parent


def bracketed(language: Navigator, offset: int) -> Iterator[Span]:
    """The pairs of brackets on its line around `offset`, the innermost first."""
    opened = []
    for span, text, _ in language.tokens(language.line_around(offset)):
        if text in OPENERS:
            opened.append(span.start)
        elif text in CLOSERS and opened and (start := opened.pop()) <= offset < span.end:
            yield Span(start, span.end)


def _comment_runs(module: Module) -> Iterator[Fold]:
    comment = rb"[ \t]*%s[^\r\n]*" % re.escape(module.spelling.comment_prefix).encode()
    for run in re.finditer(rb"(?<![^\r\n])%s(?:(?:\r\n?|\n)%s)+" % (comment, comment), module.source.data):
        first, last = map(module.source.lines.line_of, run.span())
        yield Fold(first, last, is_comment=True)

"""The incremental printer: turns a change log into edits that leave all other text byte for byte."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from operator import itemgetter

from irlens.ir.core import NOWHERE, Block, Op, Region
from irlens.ir.form import REGION, Role
from irlens.ir.module import Module
from irlens.passes.rewriter.changes import Changes, after, at_end, at_start, before
from irlens.syntax.text import Edit, Span, newline_of

_INDENT = re.compile(rb"[ \t]*")
_MAX_QUICK_INDENT = 80
_CR = ord("\r")
_FIRST_INDENT = re.compile(rb"[\r\n]([ \t])[ \t]*[%\w]")


class Printer:
    def __init__(self, module: Module, changes: Changes) -> None:
        self._module = module
        self._changes = changes
        self._data = module.source.data
        self._lines = module.source.lines
        self._newline = newline_of(self._data)
        self._comment_prefix = module.spelling.comment_prefix.encode()
        comment = re.escape(self._comment_prefix)
        self._rest_of_line = re.compile(rb"[ \t]*(%s[^\r\n]*)?(?=[\r\n]|\Z)" % comment)
        self._comments = re.compile(rb'"(?:[^"\\\r\n]|\\.)*"|(%s[^\r\n]*)' % comment)
        self._edits: list[Edit] = []

    @cached_property
    def _level(self) -> str:
        first = _FIRST_INDENT.search(self._data)
        return "\t" if first and first[1] == b"\t" else "  "

    def edits(self, follow_ups: Iterable[Edit]) -> list[Edit]:
        """Of the follow-ups, those in text that is printed anew or erased are dropped."""
        changes = self._changes
        for item in changes.reworded:
            if item.start != NOWHERE and not self._is_gone(item):
                if isinstance(item, Op):
                    self._reword_op(item)
                else:
                    self._reword_label(item)
        regions: dict[Region, None] = {}
        for block in changes.first_ops:
            if block.region.start != NOWHERE and not self._is_gone(block.region.op):
                if block.start == NOWHERE:
                    regions[block.region] = None
                else:
                    self._update_block(block)
        for region in regions:
            self._add_blocks(region)
        printed = _merged(self._edits)
        return printed + [edit for edit in follow_ups if not _overlaps(edit, printed)]

    def _is_gone(self, item: Op | Block) -> bool:
        return item in self._changes.erased or (isinstance(item, Block) and self._is_gone(item.region.op))

    def _reword_op(self, op: Op) -> None:
        if not op.regions and op not in self._changes.texts:
            start, end = op.span
            if (text := self._segments(op)[0]).encode() != self._data[start:end]:
                self._edits.append(Edit(start, end, text))
            return
        spans = self._module.own_spans(op)
        kept = sum(region.start != NOWHERE for region in op.regions)
        spans = [*spans[:kept], Span(spans[kept].start, op.span.end)]
        indent = self._indent_at(op.span.start)
        segments = self._segments(op)
        last = self._with_regions(segments[kept:], op.regions[kept:], indent)
        for span, text in zip(spans, [*segments[:kept], last], strict=True):
            old = self._module.source.text(*span)
            if text != old:
                # A restated op may have had comments between its lines.
                lost = [c for c in self._comments_in(span) if c not in text]
                above = "".join(comment + self._newline + indent for comment in lost)
                self._edits.append(Edit(*span, above + text))

    def _reword_label(self, block: Block) -> None:
        indent, label = self._module.spelling.label(block, self._op_indent(block))
        if block.start != block.end:
            self._edits.append(Edit(*block.span, label))
        elif label and (
            block is not block.region.blocks[0] or block.arguments or not block.name[1:].isdigit()
        ):
            offset = self._line_end(block.span.start)
            self._edits.append(Edit(offset, offset, self._newline + indent + label))

    def _update_block(self, block: Block) -> None:
        changes, ops = self._changes, self._changes.first_ops[block]
        if block in changes.erased and block.start != block.end:
            self._remove_label(block)
        if not ops:
            self._append(block.span.end, block.ops, self._op_indent(block))
        ends = ops[:1] + ops[-1:] if block in changes.anchors else ()
        for op in ops:
            if op not in changes.anchors and op not in ends:
                if op in changes.erased:
                    self._remove(op.span)
                continue
            ahead, behind = changes.ops_at(before(op)), changes.ops_at(after(op))
            if op is ops[0]:
                ahead[:0] = changes.ops_at(at_start(block))
            if op is ops[-1]:
                behind += changes.ops_at(at_end(block))
            if op in changes.erased:
                self._replace(op.span, ahead + behind)
            elif ahead or behind:
                start, end = op.span
                indent = self._indent_at(start)
                if ahead:
                    text = "".join(self._op(new, indent) + self._newline + indent for new in ahead)
                    self._edits.append(Edit(start, start, text))
                self._append(end, behind, indent)

    def _remove_label(self, block: Block) -> None:
        """A comment behind a label describes the block, and goes with it, as does an empty line above."""
        above = self._lines.line_of(block.span.start) - 1
        if above > 0 and not self._lines.line_bytes(above):
            self._edits.append(Edit(self._end_of_line(above - 1), self._lines.starts[above], ""))
        self._replace(Span(block.span.start, self._line_end(block.span.end)), [], keep_comments=False)

    def _remove(self, span: Span) -> None:
        """`_replace` by nothing, quickly for an op that has a line to itself and no comment."""
        data, (start, end) = self._data, span
        lead = data.rfind(b"\n", max(0, start - _MAX_QUICK_INDENT), start)
        is_alone = lead > 0 and data[end : end + 1] == b"\n" and not data[lead + 1 : start].strip(b" \t")
        if is_alone and data[lead - 1] != _CR and data.find(self._comment_prefix, start, end) < 0:
            self._edits.append(Edit(lead, end, ""))
        else:
            self._replace(span, [])

    def _replace(self, span: Span, ops: list[Op], keep_comments: bool = True) -> None:
        start, end = span
        indent = self._indent_at(start)
        comments = self._comments_in(span) if keep_comments else []
        lines = comments + [self._op(op, indent) for op in ops]
        rest = self._rest_of_line.match(self._data, end)
        line = self._lines.line_of(start)
        if lines:
            ends_in_comment = not ops and not (rest and not rest[1])
            joint = self._newline + indent
            self._edits.append(Edit(start, end, joint.join(lines) + (joint if ends_in_comment else "")))
        elif rest and not rest[1] and line and self._lines.starts[line] + len(indent) == start:
            # The line end before the op goes, not the one after, so that what follows can still be appended.
            self._edits.append(Edit(self._end_of_line(line - 1), rest.end(), ""))
        else:
            self._edits.append(Edit(start, rest.start(1) if rest and rest[1] else end, ""))

    def _append(self, offset: int, ops: list[Op], indent: str) -> None:
        if ops:
            text = "".join(self._newline + indent + self._op(op, indent) for op in ops)
            if not self._rest_of_line.match(self._data, offset):
                text += self._newline + self._indent_at(offset)
            offset = self._line_end(offset)
            self._edits.append(Edit(offset, offset, text))

    def _add_blocks(self, region: Region) -> None:
        offset, indent = self._line_end(region.function.start + region.start), self._level
        for block in region.blocks:
            if block.start == NOWHERE:
                self._edits.append(Edit(offset, offset, self._newline + self._block(block, indent)))
            else:
                ops = self._changes.first_ops.get(block, block.ops)
                offset = self._line_end((ops[-1] if ops else block).span.end)
                indent = self._op_indent(block)

    def _segments(self, op: Op) -> list[str]:
        """The op's own text with today's names, cut at its regions."""
        if op in self._changes.texts:
            pieces = self._module.spelling.split(self._changes.texts[op])
        else:
            pieces = self._module.spelling.split(self._module.own_text(op))
        for index, hole in enumerate(op.form.holes):
            if content := hole.content(op):
                is_group = "#" in content.name and hole.role is Role.RESULT_GROUP
                pieces[2 * index + 1] = content.name.partition("#")[0] if is_group else content.name
        text = self._module.spelling.respelled("".join(pieces))
        if not op.regions:
            return [text]
        return text.replace(REGION, "{\0}").split("\0")

    def _with_regions(self, segments: list[str], regions: Iterable[Region], indent: str) -> str:
        text = segments[0]
        for region, segment in zip(regions, segments[1:], strict=True):
            text += "".join(self._block(block, indent + self._level) for block in region.blocks)
            text += self._newline + indent + segment
        return text

    def _op(self, op: Op, indent: str) -> str:
        return self._with_regions(self._segments(op), op.regions, indent)

    def _block(self, block: Block, indent: str) -> str:
        label_indent, label = self._module.spelling.label(block, indent)
        lines = [label_indent + label] if label else []
        lines += (indent + self._op(op, indent) for op in block.ops)
        return "".join(self._newline + line for line in lines)

    def _comments_in(self, span: Span) -> list[str]:
        return [comment.decode() for comment in self._comments.findall(self._data, *span) if comment]

    def _op_indent(self, block: Block) -> str:
        ops = self._changes.first_ops.get(block, block.ops)
        return self._indent_at(ops[0].span.start) if ops else self._indent_at(block.span.start) + self._level

    def _indent_at(self, offset: int) -> str:
        found = _INDENT.match(self._data, self._lines.starts[self._lines.line_of(offset)])
        return found[0].decode() if found else ""

    def _end_of_line(self, line: int) -> int:
        return self._lines.starts[line] + len(self._lines.line_bytes(line))

    def _line_end(self, offset: int) -> int:
        """The end of the line if only a comment follows `offset`, or else `offset`."""
        rest = self._rest_of_line.match(self._data, offset)
        return rest.end() if rest else offset


def _overlaps(edit: Edit, ordered: list[Edit]) -> bool:
    index = bisect_left(ordered, edit.end, key=lambda other: other.start) - 1
    return index >= 0 and ordered[index].end > edit.start


def _merged(edits: list[Edit]) -> list[Edit]:
    """Joins edits that touch, so that an editor gets few and their order cannot matter."""
    runs: list[tuple[int, int, list[str]]] = []
    for start, end, text in sorted(edits, key=itemgetter(0, 1)):
        if runs and start <= runs[-1][1]:
            runs[-1][2].append(text)
            runs[-1] = (runs[-1][0], max(end, runs[-1][1]), runs[-1][2])
        else:
            runs.append((start, end, [text]))
    return [Edit(start, end, "".join(texts)) for start, end, texts in runs]

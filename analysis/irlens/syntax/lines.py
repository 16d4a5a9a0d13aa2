"""Conversion between byte offsets and lines and columns."""

from array import array
from bisect import bisect_right
from functools import cached_property
from io import BytesIO
from itertools import accumulate
from typing import Literal

from irlens.adt.named_tuple import NamedTuple
from irlens.syntax.text import Span

ColumnUnit = Literal["utf-8", "utf-16", "utf-32"]


class Position(NamedTuple):
    """Both count from 0."""

    line: int
    column: int


class LineIndex:
    """The lines of a text. LF, CRLF and a lone CR each end one, and nothing else does."""

    def __init__(self, data: bytes, starts: "array[int] | None" = None, gap: int = 0, shift: int = 0) -> None:
        self.data = data
        self._starts = starts or _line_starts(data, 0)
        """Each edit copies them, which for a list would touch every number."""
        self._gap, self._shift = gap, shift
        """From line `gap` on, `shift` is still to be added. So an edit need not visit all later lines."""

    @cached_property
    def starts(self) -> list[int]:
        return self._with_gap_at(len(self._starts)).tolist()

    def _with_gap_at(self, line: int) -> "array[int]":
        starts, more = self._starts[:], self._shift if line > self._gap else -self._shift
        between = slice(*sorted((line, self._gap)))
        if more:
            starts[between] = array("q", [offset + more for offset in starts[between]])
        return starts

    def _start(self, line: int) -> int:
        """The end of the text for a line past the last."""
        return (
            self._starts[line] + self._shift * (line >= self._gap)
            if line < len(self._starts)
            else len(self.data)
        )

    def edited(self, data: bytes, start: int, old_end: int) -> "LineIndex":
        """The index of `data`, which is this text with the bytes from `start` to `old_end` replaced."""
        growth = len(data) - len(self.data)
        # One more line on each side, since an edit may join or part a CR and an LF.
        first, after = max(0, self.line_of(start - 1)), self.line_of(old_end + 1) + 1
        middle = _line_starts(data[self._start(first) : self._start(after) + growth], self._start(first))
        starts = self._with_gap_at(after + 1)
        starts[first : after + 1] = middle
        return LineIndex(data, starts, first + len(middle), self._shift + growth)

    def line_of(self, offset: int) -> int:
        line = bisect_right(self._starts, offset, 0, self._gap)
        return (line if line < self._gap else bisect_right(self._starts, offset - self._shift, line)) - 1

    def line_bytes(self, line: int) -> bytes:
        """A line without its line end."""
        return self.data[self._start(line) : self._start(line + 1)].rstrip(b"\r\n")

    def line_span(self, line: int) -> Span:
        return Span(self._start(line), self._start(line) + len(self.line_bytes(line)))

    def line_around(self, offset: int) -> Span:
        return self.line_span(self.line_of(offset))

    def position(self, offset: int, unit: ColumnUnit = "utf-32") -> Position:
        line = self.line_of(offset)
        before = self.data[self._start(line) : offset]
        if unit == "utf-8" or before.isascii():
            return Position(line, len(before))
        text = before.decode(errors="ignore")
        return Position(line, len(text) if unit == "utf-32" else len(text.encode("utf-16-le")) // 2)

    def offset(self, line: int, column: int, unit: ColumnUnit = "utf-32") -> int:
        """Clamps to the end of the line or file, and to the start of a character."""
        if line >= len(self._starts):
            return len(self.data)
        content = self.line_bytes(line)
        if content.isascii():
            return self._start(line) + min(column, len(content))
        codec, width = _CODE_UNITS[unit]
        before = content.decode().encode(codec)[: column * width].decode(codec, errors="ignore")
        return self._start(line) + len(before.encode())


_CODE_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def _line_starts(data: bytes, base: int) -> "array[int]":
    # A stream is twice as quick and makes no list of all lines, but it ends none at a lone CR.
    lines = data.splitlines(keepends=True) if b"\r" in data else BytesIO(data)
    starts = array("q", accumulate(map(len, lines), initial=base))
    if data and not data.endswith((b"\n", b"\r")):
        starts.pop()
    return starts

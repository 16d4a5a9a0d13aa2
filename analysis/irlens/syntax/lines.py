"""Conversion between byte offsets and lines and columns."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Literal, NamedTuple

from irlens.syntax.text import Span

ColumnUnit = Literal["utf-8", "utf-16", "utf-32"]


class Position(NamedTuple):
    """Both count from 0."""

    line: int
    column: int


class LineIndex:
    """The lines of a text. LF, CRLF and a lone CR each end one, and nothing else does."""

    def __init__(self, data: bytes, starts: list[int] | None = None) -> None:
        self.data = data
        self.starts = starts or _line_starts(data, 0)

    def edited(self, data: bytes, start: int, old_end: int) -> "LineIndex":
        """The index of `data`, which is this text with the bytes from `start` to `old_end` replaced."""
        growth = len(data) - len(self.data)
        # One more line on each side, since an edit may join or part a CR and an LF.
        first = max(0, bisect_left(self.starts, start) - 1)
        after = bisect_right(self.starts, old_end + 1)
        end = self.starts[after] + growth if after < len(self.starts) else len(data)
        middle = _line_starts(data[self.starts[first] : end], self.starts[first])
        rest = [offset + growth for offset in self.starts[after + 1 :]]
        return LineIndex(data, self.starts[:first] + middle + rest)

    def line_of(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def line_bytes(self, line: int) -> bytes:
        """A line without its line end."""
        end = self.starts[line + 1] if line + 1 < len(self.starts) else len(self.data)
        return self.data[self.starts[line] : end].rstrip(b"\r\n")

    def line_span(self, line: int) -> Span:
        return Span(self.starts[line], self.starts[line] + len(self.line_bytes(line)))

    def position(self, offset: int, unit: ColumnUnit = "utf-32") -> Position:
        line = self.line_of(offset)
        before = self.data[self.starts[line] : offset]
        if unit == "utf-8" or before.isascii():
            return Position(line, len(before))
        text = before.decode(errors="ignore")
        return Position(line, len(text) if unit == "utf-32" else len(text.encode("utf-16-le")) // 2)

    def offset(self, line: int, column: int, unit: ColumnUnit = "utf-32") -> int:
        """Clamps to the end of the line or file, and to the start of a character."""
        if line >= len(self.starts):
            return len(self.data)
        content = self.line_bytes(line)
        if content.isascii():
            return self.starts[line] + min(column, len(content))
        codec, width = _CODE_UNITS[unit]
        before = content.decode().encode(codec)[: column * width].decode(codec, errors="ignore")
        return self.starts[line] + len(before.encode())


_CODE_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def _line_starts(data: bytes, base: int) -> list[int]:
    starts = list(accumulate(map(len, data.splitlines(keepends=True)), initial=base))
    if data and not data.endswith((b"\n", b"\r")):
        starts.pop()
    return starts

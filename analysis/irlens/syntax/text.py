"""Spans of text and edits to it."""

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int

    def shifted(self, distance: int) -> "Span":
        return Span(self.start + distance, self.end + distance)

    def touches(self, offset: int) -> bool:
        """Whether a cursor at `offset` is in the span or at either edge."""
        return self.start <= offset <= self.end


class Edit(NamedTuple):
    start: int
    end: int
    text: str

    def shifted(self, distance: int) -> "Edit":
        return Edit(self.start + distance, self.end + distance, self.text)


def apply_edits(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Applies edits that all refer to `data`. Insertions at one offset keep their order."""
    pieces: list[bytes] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        if edit.start < done:
            raise ValueError(f"edits overlap at byte {edit.start}")
        pieces += (data[done : edit.start], edit.text.encode())
        done = edit.end
    pieces.append(data[done:])
    return b"".join(pieces)


def byte_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def newline_of(data: bytes) -> str:
    """The line end that a file uses, going by its first line."""
    feed = data.find(b"\n")
    if feed < 0:
        return "\r" if b"\r" in data else "\n"
    return "\r\n" if data[feed - 1 : feed] == b"\r" else "\n"

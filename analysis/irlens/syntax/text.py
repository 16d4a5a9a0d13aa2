"""Spans of text and edits to it."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from irlens.adt.named_tuple import NamedTuple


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


def common_ends(old: Sequence[int], new: Sequence[int]) -> tuple[int, int]:
    """How many items two sequences share at their starts, and how many of the rest at their ends."""
    most = min(len(old), len(new))
    head = bisect_left(range(most), True, key=lambda count: old[: count + 1] != new[: count + 1])
    return head, bisect_left(range(most - head), True, key=lambda count: old[~count:] != new[~count:])


def changed_part(old: bytes, new: bytes) -> Edit:
    """The shortest edit of whole characters that turns `old` into `new`."""
    head, tail = common_ends(old, new)
    while head < len(new) and _is_continuation(new[head]):
        head -= 1
    while tail and _is_continuation(new[-tail]):
        tail -= 1
    return Edit(head, len(old) - tail, new[head : len(new) - tail].decode())


def _is_continuation(byte: int) -> bool:
    return byte & 0xC0 == 0x80


def byte_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def newline_of(data: bytes) -> str:
    """The line end that a file uses, going by its first line."""
    feed = data.find(b"\n")
    if feed < 0:
        return "\r" if b"\r" in data else "\n"
    return "\r\n" if data[feed - 1 : feed] == b"\r" else "\n"

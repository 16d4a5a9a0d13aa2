"""Edit composition: several rounds of edits, each on the result of the last, as edits of the first text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from irlens.adt.named_tuple import NamedTuple
from irlens.syntax.text import Edit, Span, apply_edits, byte_length
from irlens.workspace.document import Document


class _Placed(NamedTuple):
    """Where the text of an earlier edit lies now, and by how much the file has grown up to its end."""

    span: Span
    growth: int


class Rounds:
    def __init__(self, document: Document) -> None:
        self.document = document
        """Holds the latest text."""
        self.edits: list[Edit] = []
        self._placed: list[_Placed] = []

    def add(self, edits: Iterable[Edit]) -> None:
        edits = list(edits)
        if edits:
            changed = apply_edits(self.document.source.data, edits)
            self.edits = self.composed(edits)
            self._placed = _placed(self.edits)
            self.document = self.document.copy(changed)

    def composed(self, edits: Iterable[Edit]) -> list[Edit]:
        """All rounds and one more. Edits that touch are joined."""
        if not self.edits:
            return sorted(edits, key=lambda edit: edit[:2])
        changes: list[tuple[int, int, _Placed | Edit]] = [(*place.span, place) for place in self._placed]
        changes += ((edit.start, edit.end, edit) for edit in edits)
        changes.sort(key=lambda change: change[:2])
        composed: list[Edit] = []
        growth = index = 0
        while index < len(changes):
            start, end, _ = changes[index]
            first, later = start - growth, []
            while index < len(changes) and changes[index][0] <= end:
                _, last, change = changes[index]
                end, index = max(end, last), index + 1
                if isinstance(change, Edit):
                    later.append(change.shifted(-start))
                else:
                    growth = change.growth
            text = apply_edits(self.document.source.data[start:end], later).decode()
            composed.append(Edit(first, end - growth, text))
        return composed

    def original_span(self, span: Span) -> Span:
        """What lies in new text maps to the edit that wrote it."""
        start = self._original(bisect_right(self._placed, span.start, key=_start), span.start, 0)
        end = self._original(bisect_left(self._placed, span.end, key=_start), span.end, 1)
        return Span(start, max(start, end))

    def _original(self, edits_before: int, offset: int, side: int) -> int:
        if not edits_before:
            return offset
        (_, end), growth = self._placed[edits_before - 1]
        edit = self.edits[edits_before - 1]
        return offset - growth if end <= offset else (edit.start, edit.end)[side]


def _placed(edits: list[Edit]) -> list[_Placed]:
    placed, growth = [], 0
    for start, end, text in edits:
        span = Span(start + growth, start + growth + byte_length(text))
        growth = span.end - end
        placed.append(_Placed(span, growth))
    return placed


def _start(place: _Placed) -> int:
    return place.span.start

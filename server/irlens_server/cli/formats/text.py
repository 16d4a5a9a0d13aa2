"""Findings for people, laid out as rustc does: the message, the place, and the source with marks under it."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from unicodedata import combining, east_asian_width

from irlens.adt.named_tuple import NamedTuple
from irlens_server.cli.report import Diagnostic, Range, Report
from irlens_server.cli.terminal import printable, wants_colour

_STYLES = {"error": "1;31", "warning": "1;33", "hint": "1;36", "margin": "1;34", "strong": "1"}


class _Label(NamedTuple):
    place: Range
    mark: str
    style: str
    message: str


def render(report: Report) -> str:
    painter = _Painter(wants_colour(sys.stdout))
    blocks = ["\n".join(painter.lines(found)) + "\n" for found in report.diagnostics]
    return "\n".join([*blocks, "".join(f"{line}\n" for line in _summary(report))])


class _Painter(NamedTuple):
    has_colour: bool

    def paint(self, style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.has_colour else text

    def lines(self, found: Diagnostic) -> Iterator[str]:
        labels = [_Label(found.location, "^", found.severity, "")]
        labels += (_Label(place, "-", "margin", message) for _, place, message in found.related)
        width = len(str(max(label.place.line for label in labels)))
        title = self.paint(found.severity, f"{found.severity}[{found.code}]")
        yield title + self.paint("strong", f": {printable(found.message)}")
        where = f"{printable(str(found.path))}:{found.location.line}:{found.location.column}"
        yield f"{' ' * width}{self.paint('margin', '-->')} {where}"
        yield from self.excerpts(sorted(labels, key=lambda label: label.place.line), width)
        footers = [("source", str(found.location.source))] if found.location.source else []
        footers += (
            ("help", f"{f.title} ({'--fix' if f.is_safe else '--unsafe-fixes'})") for f in found.fixes
        )
        for kind, text in footers:
            yield f"{' ' * width} {self.paint('margin', '=')} {self.paint('strong', kind)}: {printable(text)}"

    def excerpts(self, labels: list[_Label], width: int) -> Iterator[str]:
        margin = self.paint("margin", f"{'':{width}} |")
        shown: tuple[int, str] | None = None
        for place, mark, style, message in labels:
            if place.excerpt is None:
                continue
            before, inside, after = (printable(part.replace("\t", "    ")) for part in place.excerpt)
            if shown is None:
                yield margin
            elif place.line > shown[0] + 1:
                yield self.paint("margin", "...")
            if shown != (place.line, before + inside + after):
                shown = place.line, before + inside + after
                yield f"{self.paint('margin', f'{place.line:{width}} |')} {shown[1]}".rstrip()
            if message and place.source:
                message += f" ({place.source._replace(path=Path(place.source.path.name), column=0)})"
            marks = f"{mark * max(1, _columns(inside.rstrip()))} {printable(message)}".rstrip()
            yield f"{margin} {' ' * _columns(before)}{self.paint(style, marks)}"


def _columns(text: str) -> int:
    """How wide a terminal shows it."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(letter) else 1 + (east_asian_width(letter) in "WF") for letter in text)


def _summary(report: Report) -> Iterator[str]:
    if report.fix_count:
        yield f"Applied {report.fix_count} {'fix' if report.fix_count == 1 else 'fixes'}."
    counts = Counter(found.severity.value for found in report.diagnostics)
    parts = [_counted(counts[name], name) for name in ("error", "warning", "hint") if counts[name]]
    found = ", ".join(parts) or ("nothing new" if report.known_count else "nothing to report")
    known = f"; {_counted(report.known_count, 'finding')} in the baseline" * bool(report.known_count)
    if report.file_count:
        yield f"Checked {_counted(report.file_count, 'file')}: {found}{known}."
    if counts:
        yield f"`irlens explain {report.diagnostics[0].code}` says more about a rule."


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"

"""A timeline as SVG: a row for each element and a column for each access."""

from collections.abc import Iterator

from irlens.ide.views.svg import Markup, element, picture
from irlens.ide.views.zones.timeline import ENTRY, UNKNOWN, UNWRITTEN, Mark, Row, Step, Timeline, Zone

_COLUMN, _ROW, _BAR, _GAP, _MARGIN, _LETTER = 22, 22, 16, 12, 16, 7.3
_MAX_NAME_LENGTH = 32
_RED = "#e5484d"
_GREYS = {ENTRY: ("#8b949e", 0.22), UNKNOWN: ("#8b949e", 0.6), UNWRITTEN: ("#8b949e", 0.0)}
_COLOURS = ("#3b82f6", "#f59e0b", "#10b981", "#a855f7", "#06b6d4", "#ec4899", "#84cc16", "#b45309", "#6366f1")
_MARK_NAMES = {
    "write": "write",
    "read": "read",
    "may-write": "possible write",
    "may-read": "possible read",
    "unwritten-read": "read while unwritten",
}


def as_svg(timeline: Timeline) -> str:
    return _Drawing(timeline).whole()


class _Drawing:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._rows = [row for rows in timeline.rows for row in rows]
        self._values = list(dict.fromkeys(z.value for row in self._rows for z in row.zones))
        named = [value for value in self._values if value not in _GREYS]
        self._colours = {value: _COLOURS[index % len(_COLOURS)] for index, value in enumerate(named)}
        self._left = _MARGIN + 8 + _LETTER * max([4, *(len(_short(row.name)) for row in self._rows)])
        self._right = self._x(len(timeline.steps))
        self._width = max(self._right + _MARGIN, 560)

    def whole(self) -> str:
        labels, chosen = self._timeline.labels, self._timeline.parameters
        settings = ", ".join(f"{labels[name]} = {number}" for name, number in chosen.items())
        heading = f"Accesses in order{f', for {settings}' * bool(settings)} →"
        parts = [_text(_MARGIN, 24, heading, font_weight="bold")]
        legend, y = self._legend(50)
        parts += self._axis(y + 30)
        y += 40
        for rows in self._timeline.rows:
            parts += [part for index, row in enumerate(rows) for part in self._row(row, y + index * _ROW)]
            y += len(rows) * _ROW + _GAP
        notes = [_text(_MARGIN, y + 12 + n * _ROW, note) for n, note in enumerate(self._timeline.notes)]
        width = max(
            [self._width, *(2 * _MARGIN + _LETTER * len(note) for note in (heading, *self._timeline.notes))]
        )
        return picture(width, y + len(notes) * _ROW, *parts, *legend, *notes)

    def _x(self, step: int) -> float:
        return self._left + (step + 1) * _COLUMN

    def _axis(self, y: float) -> Iterator[Markup]:
        yield _text(self._left - 8, y, "line", text_anchor="end", font_size=10, opacity=0.7)
        for index, step in enumerate(self._timeline.steps):
            size = 10 if step.line < 1000 else 7
            yield element(
                "text",
                element("title", _place(step)),
                str(step.line),
                x=self._x(index),
                y=y,
                text_anchor="middle",
                font_size=size,
                opacity=0.7,
                data_line=step.line,
            )

    def _row(self, row: Row, y: float) -> Iterator[Markup]:
        yield _text(self._left - 8, y + 12, _short(row.name), text_anchor="end")
        ends = [zone.start for zone in row.zones[1:]] + [len(self._timeline.steps)]
        for zone, end in zip(row.zones, ends, strict=True):
            start, stop = self._x(zone.start), self._x(end)
            title = element("title", f"{row.name}: {_held(zone)}")
            yield self._bar(zone.value, start, y, stop - start, title, line=zone.line)
        for mark in row.marks:
            step = self._timeline.steps[mark.step]
            title = element("title", f"{row.name}: {_MARK_NAMES[mark.kind]} at {_place(step)}")
            yield _mark(mark, self._x(mark.step), y + _BAR / 2, title, line=step.line)

    def _bar(
        self, value: str, x: float, y: float, width: float, *title: Markup, line: int | None = None
    ) -> Markup:
        colour, opacity = _GREYS.get(value) or (self._colours[value], 0.6)
        outline = {"stroke": colour, "stroke_dasharray": "3 3"} if value == UNWRITTEN else {}
        return element(
            "rect",
            *title,
            x=x,
            y=y,
            width=width,
            height=_BAR,
            rx=2,
            fill=colour,
            fill_opacity=str(opacity),
            data_line=line,
            **outline,
        )

    def _legend(self, y: float) -> tuple[list[Markup], float]:
        """And the baseline of its last line."""
        kinds = {mark.kind for row in self._rows for mark in row.marks}
        entries = [(None, value) for value in self._values] + [
            (k, n) for k, n in _MARK_NAMES.items() if k in kinds
        ]
        parts, x = [], float(_MARGIN)
        for kind, name in entries:
            width = 38 + _LETTER * len(_short(name))
            if x > _MARGIN and x + width > min(self._width, 900):
                x, y = _MARGIN, y + _ROW
            parts.append(_mark(Mark(0, kind), x + 8, y - 4) if kind else self._bar(name, x, y - 12, _BAR))
            parts.append(_text(x + 22, y, _short(name)))
            x += width
        return parts, y


def _mark(mark: Mark, x: float, y: float, *title: Markup, line: int | None = None) -> Markup:
    """A write is a bar, and a read a dot. What only may happen is faint."""
    colour = _RED if mark.kind == "unwritten-read" else "currentColor"
    shared = {
        "fill": colour,
        "class_": f"mark {mark.kind}",
        "opacity": "0.35" if mark.kind.startswith("may") else None,
    }
    if mark.kind.endswith("write"):
        return element("rect", *title, x=x - 2, y=y - 10, width=4, height=20, rx=1, data_line=line, **shared)
    return element("circle", *title, cx=x, cy=y, r=6 if colour == _RED else 3.5, data_line=line, **shared)


def _text(x: float, y: float, text: str, **attributes: str | float) -> Markup:
    return element("text", text, x=x, y=y, **attributes)


def _short(name: str) -> str:
    return name if len(name) <= _MAX_NAME_LENGTH else f"{name[: _MAX_NAME_LENGTH - 9]}…{name[-8:]}"


def _iterations(numbers: tuple[int, ...]) -> str:
    return f"iteration {', '.join(map(str, numbers))}"


def _place(step: Step) -> str:
    return f"line {step.line}" + f", {_iterations(step.iterations)}" * bool(step.iterations)


def _held(zone: Zone) -> str:
    value = "what it held on entry" if zone.value == ENTRY else zone.value
    return (
        value
        + f" of {_iterations(zone.iterations)}" * bool(zone.iterations)
        + f", since line {zone.line}" * bool(zone.line)
    )

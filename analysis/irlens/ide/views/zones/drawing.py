"""A timeline as SVG: a row for each element and a column for each access."""

from collections.abc import Iterator
from textwrap import wrap

from irlens.ide.views.svg import Markup, element, picture
from irlens.ide.views.zones.timeline import ENTRY, UNKNOWN, UNWRITTEN, Mark, Row, Step, Timeline, Zone

_COLUMN, _ROW, _BAR, _GAP, _MARGIN, _LETTER = 22, 22, 16, 12, 16, 7.3
_DIGIT, _AXIS = 6.7, 22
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
    "loop": "a loop that is not modelled",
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
        longest = max((len(str(step.line)) for step in timeline.steps), default=0)
        self._column = max(_COLUMN, _DIGIT * longest + 7)
        self._right = self._x(len(timeline.steps))
        self._width = min(max(self._right + _MARGIN, 560), 900)
        """Of the legend and the notes."""

    def whole(self) -> str:
        """An editor takes out the group `key`, and keeps the `pinned` ones in view as the rest scrolls."""
        labels, chosen = self._timeline.labels, self._timeline.parameters
        settings = ", ".join(f"{labels[name]} = {number}" for name, number in chosen.items())
        heading = f"Accesses in order{f', for {settings}' * bool(settings)} →"
        legend, y = self._legend(50)
        key = [element("g", _text(_MARGIN, 24, heading, font_weight="bold"), class_="entry"), *legend]
        for line in (
            line for note in self._timeline.notes for line in wrap(note, int(self._width / _LETTER) - 5)
        ):
            y += _ROW
            key.append(_text(_MARGIN, y, line))
        top, y = y + 14, y + 18 + _AXIS
        body: list[Markup] = []
        names = []
        for rows in self._timeline.rows:
            for row in rows:
                body += self._row(row, y)
                names.append(_text(self._left - 8, y + 12, _short(row.name), text_anchor="end"))
                y += _ROW
            y += _GAP
        right, height = self._right + _MARGIN, y - top
        corner = _text(self._left - 8, top + 15, "line", text_anchor="end", font_size=11, opacity=0.7)
        return picture(
            max(self._width, right, 2 * _MARGIN + _LETTER * len(heading)),
            y,
            element("g", *key, class_="key", data_rest=f"0 {top:g} {right:g} {height:g}"),
            *body,
            *self._loops(top + _AXIS, height - _AXIS - _GAP),
            _pinned("pinned-y", top, right, _AXIS, *self._axis(top + 15)),
            _pinned("pinned-x", top, self._left - 2, height, *names),
            _pinned("pinned-x pinned-y", top, self._left - 2, _AXIS, corner),
        )

    def _x(self, step: int) -> float:
        return self._left + (step + 1) * self._column

    def _axis(self, y: float) -> Iterator[Markup]:
        style = {"text_anchor": "middle", "font_size": "11", "opacity": "0.8"}
        for index, step in enumerate(self._timeline.steps):
            title = element("title", _place(step))
            yield element("text", title, str(step.line), x=self._x(index), y=y, data_line=step.line, **style)

    def _loops(self, y: float, height: float) -> Iterator[Markup]:
        for index, step in enumerate(self._timeline.steps):
            if step.is_loop:
                title = element("title", f"the whole loop at {_place(step)}, which is not modelled")
                yield _loop(self._x(index), y, height, title, line=step.line)

    def _row(self, row: Row, y: float) -> Iterator[Markup]:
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
        kinds.update("loop" for step in self._timeline.steps if step.is_loop)
        entries = [(None, value) for value in self._values] + [
            (k, n) for k, n in _MARK_NAMES.items() if k in kinds
        ]
        parts, x = [], float(_MARGIN)
        for kind, name in entries:
            width = 38 + _LETTER * len(_short(name))
            if x > _MARGIN and x + width > self._width:
                x, y = _MARGIN, y + _ROW
            if kind == "loop":
                sample = _loop(x + 8, y - 14, 20)
            else:
                sample = _mark(Mark(0, kind), x + 8, y - 4) if kind else self._bar(name, x, y - 12, _BAR)
            parts.append(element("g", sample, _text(x + 22, y, _short(name)), class_="entry"))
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


def _loop(x: float, y: float, height: float, *title: Markup, line: int | None = None) -> Markup:
    style = {"stroke": "currentColor", "stroke_width": "12", "stroke_dasharray": "2 2", "opacity": "0.6"}
    return element("path", *title, d=f"M{x:g} {y:g}v{height:g}", class_="boxed-loop", data_line=line, **style)


def _pinned(classes: str, y: float, width: float, height: float, *children: Markup) -> Markup:
    backdrop = element("rect", class_="backdrop", fill="#fff", y=y, width=width, height=height)
    return element("g", backdrop, *children, class_=classes)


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

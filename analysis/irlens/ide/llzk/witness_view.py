"""The two witnesses of an under-constrained struct, side by side, and the lens that leads to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.cursor import Cursor
from irlens.ide.views import NothingToDrawError, Picture, View
from irlens.ide.views.svg import element, picture
from irlens.llzk.module import LlzkModule
from irlens.workspace.document import Document

if TYPE_CHECKING:
    from irlens.constraints.llzk.instance import Instance

_MAX_ROWS_DRAWN = 200
_ROW_HEIGHT, _CHARACTER_WIDTH, _MARGIN = 20, 7.3, 12
_HEADINGS = ("signal", "role", "witness 1", "witness 2")


class VerdictLens(NamedTuple):
    offset: int
    title: str
    has_witnesses: bool
    """The view `witnesses` has something to show at the offset."""


def verdict_lenses(document: Document) -> list[VerdictLens]:
    """One on each struct. A template's counts the verdicts of its instantiations."""
    if not isinstance(document.module, LlzkModule):
        return []
    from irlens.constraints.llzk.circuit import circuit_of

    circuit, lenses = circuit_of(document), []
    for struct in circuit.structs:
        if struct in circuit.skipped:
            lenses.append(VerdictLens(struct.op.span.start, "Unknown: too large for the budget", False))
        elif instances := circuit.instances(struct):
            counts = Counter(instance.verdict for instance in instances)
            title = ", ".join(
                f"{verdict} ({count} of {len(instances)})" if len(counts) > 1 else verdict
                for verdict, count in counts.items()
            )
            has_witnesses = any(instance.counterexample for instance in instances)
            lenses.append(
                VerdictLens(
                    struct.op.span.start,
                    title.capitalize() + ": show the two witnesses" * has_witnesses,
                    has_witnesses,
                )
            )
    return lenses


def _refuted_at(cursor: Cursor) -> list[Instance]:
    from irlens.constraints.llzk.circuit import circuit_of
    from irlens.constraints.llzk.pretty import sentence, why_verdict

    module = cursor.module
    struct = (
        module.symbol_around(cursor.op).enclosing("struct.def")
        if cursor.op and isinstance(module, LlzkModule)
        else None
    )
    if struct is None:
        raise NothingToDrawError("Put the cursor in an LLZK struct to see its two witnesses.")
    circuit = circuit_of(cursor.document)
    instances = circuit.instances(struct)
    if not instances:
        raise NothingToDrawError("This struct is too large for the budget, or depends on an error.")
    if refuted := [instance for instance in instances if instance.counterexample]:
        return refuted
    first = instances[0]
    raise NothingToDrawError(f"{first.title} is {first.verdict}: {sentence(circuit, why_verdict(first))}.")


def draw(cursor: Cursor, parameters: Mapping[str, int]) -> Picture:
    """The parameter `instance` chooses among a template's under-constrained instantiations."""
    from irlens.constraints.llzk.pretty import sentence, side_by_side, why_verdict
    from irlens.constraints.system import SELF

    instances = _refuted_at(cursor)
    chosen = min(max(parameters.get("instance", 0), 0), len(instances) - 1)
    instance = instances[chosen]
    assert instance.counterexample
    spell, cause = instance.system.ring.spell_number, sentence(instance.circuit, why_verdict(instance))
    rows = side_by_side(instance, instance.counterexample)
    cells = [(row.name, row.role, spell(row.first), spell(row.second)) for row in rows]
    ops = (
        instance.struct.members[str(row.path[1])].op if row.path[0] == SELF else instance.key.function
        for row in rows
    )
    lines = [cursor.module.line(op) for op in ops]
    width = max(len(row.name) for row in rows)
    left, right = (
        "".join(f"{row[1]:<7} {row[0]:<{width}} = {row[side]}\n" for row in cells) for side in (2, 3)
    )
    data = {
        "cause": cause,
        "notes": [cause],
        "left": left,
        "right": right,
        "rows": [
            {"name": name, "role": role, "values": values, "line": line}
            for (name, role, *values), line in zip(cells, lines, strict=True)
        ],
    }
    choices = {"instance": chosen} if len(instances) > 1 else {}
    return Picture(
        f"Two witnesses of {instance.title}", _as_svg(cause, cells, lines), parameters=choices, data=data
    )


def _as_svg(cause: str, cells: list[tuple[str, str, str, str]], lines: list[int]) -> str:
    drawn, starts = cells[:_MAX_ROWS_DRAWN], [float(_MARGIN)]
    for column in zip(_HEADINGS, *drawn, strict=True):
        starts.append(starts[-1] + (max(len(_cell(text)) for text in column) + 3) * _CHARACTER_WIDTH)
    width = max(starts[-1], 2 * _MARGIN + len(cause) * _CHARACTER_WIDTH)

    def row(position: int, texts: tuple[str, ...], line: int | None = None, is_marked: bool = False) -> str:
        top = _MARGIN + position * _ROW_HEIGHT
        shade = element(
            "rect", y=top, width=width, height=_ROW_HEIGHT, fill="#d1242f", fill_opacity=0.2 * is_marked
        )
        words = (
            element("text", element("title", text), _cell(text), x=x, y=top + 14)
            for text, x in zip(texts, starts, strict=False)
        )
        return element("g", shade, *words, data_line=line, font_weight="bold" if texts is _HEADINGS else None)

    # An editor takes the key out, and shows the cause as text that wraps.
    table = f"0 {2 * _ROW_HEIGHT} {starts[-1]:g} {2 * _MARGIN + (len(drawn) + 2) * _ROW_HEIGHT}"
    rows = [element("g", row(0, (cause,)), class_="key", data_rest=table), row(2, _HEADINGS)]
    rows += (row(3 + k, texts, lines[k], texts[2] != texts[3]) for k, texts in enumerate(drawn))
    if len(cells) > len(drawn):
        rows.append(row(3 + len(drawn), (f"and {len(cells) - len(drawn)} more",)))
    return picture(width, 2 * _MARGIN + (len(rows) + 1) * _ROW_HEIGHT, *rows)


def _cell(text: str) -> str:
    """A field element in full would push the second witness out of sight. Its tooltip has every digit."""
    return f"{text[:8]}…{text[-8:]}" if len(text) > 20 and text[1:].isdigit() else text


VIEW = View("witnesses", draw, verdict_lenses)

"""Splitting an op's text at its holes."""

import re

from irlens.ir.findings import Finding
from irlens.syntax.text import Edit, Span, byte_length

SUFFIX = r"(?:[0-9]+|[A-Za-z_$.\-][A-Za-z0-9_$.\-]*)"
STRING = r'"(?:[^"\\\r\n]|\\[^\r\n])*"'
_VALUE = rf"%(?:\?|{SUFFIX}(?:#[0-9]+)?)"

split_plain = re.compile(f"({_VALUE})").split
"""Enough for text in which `NOT_PLAIN` finds nothing."""
NOT_PLAIN = r'["/^#{]'

# Locations are holes because each op has its own, which would leave no two ops with the same form.
_LOCATION = rf"(?<=loc\()(?:#(?:\?|{SUFFIX})|{STRING}:[0-9]+:[0-9]+)(?=\))"
_HOLE_OR_SKIPPED = re.compile(rf"({_VALUE}|\^(?:\?|{SUFFIX})|{_LOCATION})|{STRING}|//[^\r\n]*")
_PLACEHOLDERS = {"%": "%?", "^": "^?", "#": "#?", '"': "#?"}


def split(text: str) -> list[str]:
    """Literal, hole, literal, ..., literal."""
    pieces, done = [], 0
    for found in _HOLE_OR_SKIPPED.finditer(text):
        if hole := found[1]:
            pieces += [text[done : found.start()], hole]
            done = found.end()
    pieces.append(text[done:])
    return pieces


def template_of(pieces: list[str]) -> str:
    """The text with a placeholder in each hole."""
    template = pieces.copy()
    template[1::2] = [_PLACEHOLDERS[hole[0]] for hole in pieces[1::2]]
    return "".join(template)


def placed(problem: Finding, pieces: list[str], start: int, cuts: list[Span]) -> Finding:
    """Moves a finding from a template to the text at `start`, from which the regions `cuts` were left out."""

    def offset(in_template: int) -> int:
        at = start
        for index, piece in enumerate(pieces):
            width = len("%?") if index % 2 else len(piece)
            if in_template < width:
                at += byte_length(piece[:in_template])
                break
            in_template -= width
            at += byte_length(piece)
        for cut in cuts:
            if at > cut.start:
                at += cut.end - cut.start - len("...")
        return at

    fixes = tuple(
        fix._replace(edits=tuple(Edit(offset(e.start), offset(e.end), e.text) for e in fix.edits))
        for fix in problem.fixes
    )
    return problem._replace(span=Span(*map(offset, problem.span)), fixes=fixes)

"""Code actions and code lenses: quick fixes and the passes' rewrites, each known by offset and title."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.views import all_views
from irlens.ir.core import Function
from irlens.ir.findings import Finding, Fix
from irlens.passes.registry import Action, DeclinedError, Note, Options, Pass, Rewrite, all_passes, find_pass
from irlens.passes.runner import run_pass, run_verified
from irlens.rules.fixing import fix_all
from irlens.rules.suppressions import ignore_edit
from irlens.syntax.text import Span
from irlens.workspace.document import Document

FIX_ALL = "Apply all safe fixes"

_MAX_FINDINGS_AT_A_PLACE = 20
_MAX_NOTES_TOLD = 3


class Offer(NamedTuple):
    title: str
    disabled_reason: str | None = None


class Lens(NamedTuple):
    offset: int
    title: str
    function: str


def quick_fixes(document: Document, findings: Iterable[Finding], span: Span) -> list[tuple[Finding, Fix]]:
    """The fixes of the findings that touch `span`, and then a way to silence each warning."""
    here = [f for f in findings if f.span.start <= span.end and span.start <= f.span.end]
    del here[_MAX_FINDINGS_AT_A_PLACE:]
    silencers = {
        Fix(f"Ignore {finding.code} on this line", (ignore_edit(document, finding),)): finding
        for finding in here
        if not finding.is_invalidity
    }
    fixes = [(finding, fix) for finding in here for fix in finding.fixes]
    return fixes + [(finding, fix) for fix, finding in silencers.items()]


def has_safe_fixes(findings: Iterable[Finding]) -> bool:
    return any(fix.is_safe for finding in findings for fix in finding.fixes)


def offers(document: Document, offset: int) -> list[Offer]:
    """What can be done comes before what cannot."""
    found = [Offer(action.title, action.disabled_reason) for action in _actions_at(document, offset)]
    return sorted(found, key=lambda offer: offer.disabled_reason is not None)


def lenses(document: Document) -> list[Lens]:
    passes = _passes_for(document)
    return [
        Lens(function.start, action.title, function.symbol)
        for function in document.module.functions
        for action in _lenses_of(document, function, passes)
    ]


def view_lenses(document: Document) -> list[tuple[int, str, str | None]]:
    """Each one's offset and title, and the kind of view that it opens, if any."""
    lenses = ((view.kind, *lens) for view in all_views().values() for lens in view.lenses(document))
    return [(offset, title, kind if has_picture else None) for kind, offset, title, has_picture in lenses]


def perform(document: Document, offset: int, title: str) -> Rewrite:
    """The edits of an offer, a lens or `FIX_ALL`. Raises `DeclinedError`."""
    if title == FIX_ALL:
        return Rewrite(fix_all(document).edits)
    candidates = _actions_at(document, offset)
    if function := document.module.function_at(offset):
        candidates += _lenses_of(document, function, _passes_for(document))
    action = next((action for action in candidates if action.title == title), None)
    if action is None or action.disabled_reason:
        raise DeclinedError((action and action.disabled_reason) or f'"{title}" does not apply here')
    return run_verified(document, action.rewrite).rewrite


def pass_summaries(document: Document) -> dict[str, str]:
    return {found.name: found.summary for found in _passes_for(document) if found.run}


def run_named_pass(document: Document, name: str, function: str | None) -> Rewrite:
    """Raises `DeclinedError`."""
    chosen = find_pass(name)
    if chosen is None:
        raise DeclinedError(f"there is no pass {name}")
    return run_pass(document, chosen, Options(function=function)).rewrite


def summary_of_notes(document: Document, notes: Sequence[Note]) -> str:
    """For a message, which has room for only a few."""
    line_of = document.source.lines.line_of
    told = [f"Line {line_of(note.span.start) + 1}: {note.message}." for note in notes[:_MAX_NOTES_TOLD]]
    untold = len(notes) - len(told)
    return " ".join(told) + f" The pass preview lists {untold} more." * (untold > 0)


def _passes_for(document: Document) -> list[Pass]:
    return [found for found in all_passes() if document.language in found.languages]


def _actions_at(document: Document, offset: int) -> list[Action]:
    actions: list[Action] = []
    for offering in _passes_for(document):
        if offering.actions:
            with _contained(offering):
                actions += offering.actions(document, offset)
    return actions


def _lenses_of(document: Document, function: Function, passes: Sequence[Pass]) -> list[Action]:
    actions: list[Action] = []
    for offering in passes:
        with _contained(offering):
            if offering.lens and function.regions and (action := offering.lens(document, function)):
                actions.append(action)
    return actions


@contextmanager
def _contained(offering: Pass) -> Iterator[None]:
    """One pass's failure does not hide what the others offer."""
    try:
        yield
    except Exception:
        logging.getLogger(__name__).exception("%s failed to list its actions", offering.name)

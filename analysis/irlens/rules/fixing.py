"""The fix-all loop, for `check --fix` and the editor."""

from bisect import bisect_right, insort
from collections.abc import Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.findings import Finding, Fix
from irlens.rules.check import check, errors_in
from irlens.syntax.text import Edit, Span, apply_edits, byte_length
from irlens.workspace.document import Document

# A fix may uncover another finding, or have to wait for one that it overlaps.
_MAX_ROUNDS = 20
_MAX_TRIALS = 32


class Fixed(NamedTuple):
    edits: list[Edit]
    """From the text that was given to that of `document`."""
    document: Document
    fix_count: int
    remaining: list[Finding]


def fix_all(document: Document, unsafe: bool = False) -> Fixed:
    """Applies fixes until none is left, but for any that would break the file. `document` stays as it is."""
    fixed = Fixed([], document, 0, check(document))
    for _ in range(_MAX_ROUNDS):
        fixes, changed = _harmless(fixed.document, _compatible(fixed.remaining, unsafe))
        if changed.source.data == fixed.document.source.data:
            break
        edits = _composed(fixed.edits, _edits_of(fixes), changed.source.data)
        fixed = Fixed(edits, changed, fixed.fix_count + len(fixes), check(changed))
    return fixed


def _compatible(findings: Sequence[Finding], unsafe: bool) -> list[Fix]:
    """A fix for each finding, a safe one if it has one, such that no two touch."""
    chosen = []
    taken: list[Span] = []
    for finding in findings:
        offered = [fix for fix in finding.fixes if fix.is_safe or unsafe]
        fix = max(offered, key=lambda fix: fix.is_safe, default=None)
        if fix and not any(_touches(taken, edit) for edit in fix.edits):
            chosen.append(fix)
            for edit in fix.edits:
                insort(taken, Span(edit.start, edit.end))
    return chosen


def _harmless(document: Document, fixes: list[Fix]) -> tuple[list[Fix], Document]:
    """The fixes that break nothing, found by halving, and the document with them applied."""
    kept: list[Fix] = []
    result = document
    pending = [fixes] if fixes else []
    for _ in range(_MAX_TRIALS):
        if not pending:
            break
        part = pending.pop()
        trial = document.copy(apply_edits(document.source.data, _edits_of(kept + part)))
        if not _is_worse(trial, document):
            kept, result = kept + part, trial
        elif half := len(part) // 2:
            pending += [part[half:], part[:half]]
    return kept, result


def _edits_of(fixes: list[Fix]) -> list[Edit]:
    return [edit for fix in fixes for edit in fix.edits]


def _touches(spans: list[Span], edit: Edit) -> bool:
    index = bisect_right(spans, edit.end, key=lambda span: span.start)
    return index > 0 and spans[index - 1].end >= edit.start


def _is_worse(after: Document, before: Document) -> bool:
    """Mending one error may bring others to light, but never a syntax error."""
    old, new = errors_in(before), errors_in(after)
    if not old:
        return bool(new)
    return sum(e.code == "syntax-error" for e in new) > sum(e.code == "syntax-error" for e in old)


def _composed(first: Sequence[Edit], second: Sequence[Edit], result: bytes) -> list[Edit]:
    """Edits that do what `first` and then `second` did, which gave `result`."""
    # Each is a span of the text between the two steps, and how much the first or second step grew it.
    changes = [(edit.start, edit.end, 0, _growth(edit)) for edit in second]
    shift = 0
    for edit in first:
        changes.append((edit.start + shift, edit.end + shift + _growth(edit), _growth(edit), 0))
        shift += _growth(edit)
    changes.sort(reverse=True)
    composed = []
    grown_first = grown_second = 0
    while changes:
        start, end = changes[-1][:2]
        old_start, new_start = start - grown_first, start + grown_second
        while changes and changes[-1][0] <= end:
            _, reach, by_first, by_second = changes.pop()
            end = max(end, reach)
            grown_first += by_first
            grown_second += by_second
        composed.append(Edit(old_start, end - grown_first, result[new_start : end + grown_second].decode()))
    return composed


def _growth(edit: Edit) -> int:
    return byte_length(edit.text) - (edit.end - edit.start)

"""Name resolution errors, which read the same in both languages."""

from collections.abc import Iterable

from irlens.ir.findings import Finding, Fix, Related
from irlens.syntax.text import Edit, Span

# Ranking a name costs about 20 microseconds, and this runs on each keystroke of an unfinished name.
_MAX_RANKED = 20
MAX_SUGGESTIONS = 20
"""Past this many in one function the mistake is not a misspelling, and suggestions would only cost time."""


def nearest_name(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` is most likely a misspelling of."""
    from difflib import get_close_matches

    letters = set(name)
    similar = [c for c in candidates if abs(len(c) - len(name)) <= 3 and c != name]
    similar.sort(key=lambda candidate: len(letters.symmetric_difference(candidate)))
    return next(iter(get_close_matches(name, similar[:_MAX_RANKED], n=1, cutoff=0.66)), None)


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """The end of a message about an unknown word. Empty if no candidate is near."""
    near = nearest_name(name, candidates)
    return f"; did you mean `{near}`?" if near else ""


def undefined_name(span: Span, name: str, candidates: Iterable[str], message: str = "") -> Finding:
    """`span` covers `name`. A near candidate is named, and offered as a fix."""
    message = message or f"{name} is not defined"
    if near := nearest_name(name, candidates):
        fix = Fix(f"Change to {near}", (Edit(*span, near),))
        return Finding("undefined-name", span, f"{message}; did you mean {near}?", fixes=(fix,))
    return Finding("undefined-name", span, message)


def redefined_name(span: Span, name: str, first: Span | None) -> Finding:
    related = (Related(first, "first defined here"),) if first else ()
    return Finding("redefined-name", span, f"{name} is already defined", related)

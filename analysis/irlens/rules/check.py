"""Running the rules over a document. The command line and the server both call this."""

from collections.abc import Callable, Iterable
from functools import partial

from irlens.ir.core import Function
from irlens.ir.findings import Finding, internal_error
from irlens.rules.registry import Rule, all_rules
from irlens.syntax.text import Span
from irlens.workspace.document import Document
from irlens.workspace.settings import Settings


def check(document: Document) -> list[Finding]:
    """Every finding, in the order of the text."""
    return sorted(quick_findings(document) + deep_findings(document), key=lambda finding: finding.span)


def quick_findings(document: Document) -> list[Finding]:
    """Syntax, names and types: quick enough for each keystroke."""
    return _reported(document, document.module.findings)


def deep_findings(document: Document) -> list[Finding]:
    """What the analyses find."""
    rules = _enabled(document.settings).values()
    found: list[Finding] = []
    for function in document.module.functions:
        if function.regions:
            found += (finding.shifted(function.start) for finding in _in_function(function, document, rules))
    for rule in rules:
        if rule.check_document:
            found += _guarded(partial(rule.check_document, document), Span(0, 0))
    return _reported(document, found)


def _in_function(function: Function, document: Document, rules: Iterable[Rule]) -> list[Finding]:
    cached = function.analysis(_findings_by_settings)
    if document.settings not in cached:
        header = document.module.own_spans(function)[0].shifted(-function.start)
        found = [
            finding
            for rule in rules
            if rule.check_function
            for finding in _guarded(partial(rule.check_function, function, document), header)
        ]
        # Rules that share an analysis all meet its failure or its limit, and one report is enough.
        cached[document.settings] = list(dict.fromkeys(found))
    return cached[document.settings]


def _findings_by_settings(function: Function) -> dict[Settings, list[Finding]]:
    return {}


def _guarded(run: Callable[[], Iterable[Finding]], place: Span) -> list[Finding]:
    try:
        return list(run())
    except Exception as error:
        return [internal_error(place, "analysing this", error)]


def _enabled(settings: Settings) -> dict[str, Rule]:
    return {
        code: rule
        for code, rule in all_rules().items()
        if (rule.is_default if settings.select is None else code in settings.select)
        and code not in settings.ignore
    }


def _reported(document: Document, findings: Iterable[Finding]) -> list[Finding]:
    disabled = all_rules().keys() - _enabled(document.settings).keys()
    return [finding for finding in findings if finding.code not in disabled]

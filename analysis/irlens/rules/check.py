"""The lint driver, which runs the rules over a document for both the command line and the server."""

from collections.abc import Callable, Iterable
from functools import partial

from irlens.flow.call_graph import CallGraph, call_graph, forget_all_but
from irlens.ir.core import Function
from irlens.ir.findings import Finding, internal_error
from irlens.rules.confusables import with_cause
from irlens.rules.selection import enabled_rules, is_enabled
from irlens.rules.suppressions import unsuppressed
from irlens.syntax.text import Span
from irlens.workspace.document import Document
from irlens.workspace.sections import sections
from irlens.workspace.settings import Settings
from irlens.workspace.settings_file import SettingsError
from irlens.workspace.sniffing import pass_dump, refusal


def check(document: Document, processes: int = 1) -> list[Finding]:
    """The findings in the order of the text. Several processes share the functions of a large file."""
    return not_in_baseline(document, all_findings(document, processes))


def not_in_baseline(document: Document, findings: list[Finding]) -> list[Finding]:
    if not (findings and document.settings.baseline):
        return findings
    from irlens.workspace.baseline import new_findings

    return new_findings(document, findings, document.settings.baseline)


def baseline_error(settings: Settings) -> SettingsError | None:
    if settings.baseline is None:
        return None
    from irlens.workspace.baseline import read_baseline

    found = read_baseline(settings.baseline)
    return found if isinstance(found, SettingsError) else None


def all_findings(document: Document, processes: int = 1, may_free: bool = False) -> list[Finding]:
    """What `check` gives without a baseline. With `may_free`, it calls `free_memory` as it goes."""
    # The deep ones come first, so that each function is lowered by the process that analyses it.
    deep = deep_findings(document, processes, may_free)
    return sorted(quick_findings(document) + deep, key=lambda finding: finding.span)


def quick_findings(document: Document) -> list[Finding]:
    """Syntax, names and types: quick enough for each keystroke."""
    try:
        if pass_dump(document):
            return []
        if refused := refusal(document):
            return _selected(document, [refused])
        if parts := sections(document):
            return [finding.shifted(part.start) for part in parts for finding in quick_findings(part)]
        return _reported(document, [with_cause(f, document.module) for f in document.module.findings])
    except Exception as error:
        return [internal_error(Span(0, 0), "reading this file", error)]


def deep_findings(document: Document, processes: int = 1, may_free: bool = False) -> list[Finding]:
    """What the analyses find. The four functions below give the same in steps."""

    def check_function(function: Function) -> list[Finding]:
        if function is document.module.root:
            return document_findings(document)
        found = function_findings(document, function)
        if may_free:
            free_memory(document)
        return found

    try:
        if not (functions := functions_to_check(document)):
            return document_findings(document)
        parts = document.module.map_functions(check_function, [*functions, document.module.root], processes)
        return [finding for part in parts for finding in part]
    except Exception:
        return []  # Rules are guarded, so this is the front end's failure, which `quick_findings` reports.


def functions_to_check(document: Document) -> list[Function]:
    """They may not be loaded yet."""
    return [] if refusal(document) or sections(document) else document.module.declared


def is_checked(document: Document, function: Function) -> bool:
    """Whether `function_findings` has its answer at hand."""
    if not document.module.load(function).has_body:
        return True
    return call_graph(document).is_cached(function, _run_function_rules, document, document.settings)


def function_findings(document: Document, function: Function) -> list[Finding]:
    """What the rules that look at one function find in it, with offsets in the file."""
    if not document.module.load(function).has_body:
        return []
    found = call_graph(document).cached(function, _run_function_rules, document, document.settings)
    return _reported(document, [finding.shifted(function.start) for finding in found])


def free_memory(document: Document) -> None:
    """In a very large file, keeps only the findings of functions. The caller must hold none of their ops."""
    document.module.drop_bodies(partial(forget_all_but, _run_function_rules))


def document_findings(document: Document) -> list[Finding]:
    """What the analyses find beyond the `function_findings` of `functions_to_check`."""
    if dump := pass_dump(document):
        return dump_findings(document, range(len(dump.sections)))
    if refusal(document):
        return []
    if parts := sections(document):
        return [finding.shifted(part.start) for part in parts for finding in deep_findings(part)]
    checks = (rule.check_document for rule in enabled_rules(document.settings, document.language))
    found = [f for run in checks if run for f in _guarded(partial(run, document), Span(0, 0))]
    return _reported(document, found)


def dump_findings(document: Document, indices: Iterable[int]) -> list[Finding]:
    """Of some sections of a pass dump, and of the last if that is cut off."""
    from irlens.workspace.dumps.findings import findings_in

    dump = pass_dump(document)
    if dump is None:
        return []
    last = [len(dump.sections) - 1] * dump.is_cut_off(dump.sections[-1])
    found = findings_in(dump, (dump.sections[index] for index in sorted({*indices, *last})), all_findings)
    return _selected(document, list(found))


def is_worth_verifying(document: Document) -> bool:
    """Whether to ask an outside program, which stops at its first error: only if we have found none."""
    return not sections(document) and not errors_in(document)


def as_reported(document: Document, verdict: Finding | None) -> list[Finding]:
    """An outside program's error, unless the settings or a comment silence it."""
    return _reported(document, [verdict] if verdict else [])


def errors_in(document: Document) -> list[Finding]:
    """What makes the text, taken whole, invalid; whatever the settings and comments say."""
    if refused := refusal(document):
        return [refused]
    return [finding for finding in document.module.findings if finding.is_invalidity]


def _run_function_rules(
    function: Function, _: CallGraph, document: Document, settings: Settings
) -> list[Finding]:
    header = document.module.own_spans(function)[0].shifted(-function.start)
    checks = (rule.check_function for rule in enabled_rules(settings, document.language))
    found = (f for run in checks if run for f in _guarded(partial(run, function, document), header))
    # Rules that share an analysis all meet its failure or its limit, and one report is enough.
    return list(dict.fromkeys(found))


def _guarded(run: Callable[[], Iterable[Finding]], place: Span) -> list[Finding]:
    try:
        return list(run())
    except Exception as error:
        return [internal_error(place, "analysing this", error)]


def _reported(document: Document, findings: list[Finding]) -> list[Finding]:
    return unsuppressed(document.module, _selected(document, findings)) if findings else []


def _selected(document: Document, findings: list[Finding]) -> list[Finding]:
    settings = document.settings
    return [finding for finding in findings if is_enabled(finding.code, settings)]

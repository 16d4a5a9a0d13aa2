"""Diagnostics at two speeds: the quick findings at once, and the deep ones when the worker has them."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from lsprotocol import types as lsp

from irlens.ir.findings import Finding
from irlens.rules.check import (
    as_reported,
    baseline_error,
    document_findings,
    dump_findings,
    functions_to_check,
    is_worth_verifying,
    quick_findings,
)
from irlens.rules.registry import Severity
from irlens.rules.selection import settings_error, severity_of
from irlens.syntax.text import Span
from irlens.workspace.outside_programs import ProgramError, verdict
from irlens.workspace.sniffing import pass_dump, refusal
from irlens.workspace.workspace import stamp_of
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.progress import Progress
from irlens_server.lsp.worker.handle import DeadlineError, WorkerError
from irlens_server.lsp.worker.jobs import analyse_slice

if TYPE_CHECKING:
    from irlens_server.lsp.server import IrlensServer

T = TypeVar("T")

# Each costs about 20 microseconds on every keystroke, and editors show no more.
_MAX_SHOWN = 1000
_MAX_VISITED = 12

_SEVERITIES = {
    Severity.ERROR: lsp.DiagnosticSeverity.Error,
    Severity.WARNING: lsp.DiagnosticSeverity.Warning,
    Severity.HINT: lsp.DiagnosticSeverity.Hint,
}


def publish(server: IrlensServer, buffer: Buffer) -> None:
    """Sends nothing if neither the document nor anything that it depends on has changed."""
    if not buffer.is_ours:
        clear(server, buffer)
        return
    document = buffer.document
    _check_settings(server, buffer)
    try:
        baseline = stamp_of(document.settings.baseline) if document.settings.baseline else None
        subject = (document.source if refusal(document) else document.module, document.settings, baseline)
    except Exception:
        subject = None  # The front end's failure is one of the quick findings.
    if subject and subject == buffer.published:
        return
    buffer.stop_analysis()
    buffer.published, buffer.quick_findings = subject, quick_findings(document)
    _send(server, buffer)
    if subject:
        buffer.analysis = asyncio.create_task(_analyse(server, buffer))


def visit(server: IrlensServer, buffer: Buffer, section: int) -> None:
    """Of a large pass dump, only the sections that the user looks at are checked."""
    if buffer.is_large and section not in buffer.visited:
        buffer.visited = [*buffer.visited[1 - _MAX_VISITED :], section]
        buffer.stop_analysis()
        buffer.analysis = asyncio.create_task(_analyse(server, buffer))


def verify(server: IrlensServer, buffer: Buffer) -> None:
    """Asks the program that the user has chosen for this, if any."""
    if buffer.verification:
        buffer.verification.cancel()
    buffer.verification = asyncio.create_task(_verify(server, buffer))


async def _verify(server: IrlensServer, buffer: Buffer) -> None:
    document, stamp, found = buffer.document, buffer.stamp, None
    name = server.options.verify_with.get(document.language)
    try:
        if name and is_worth_verifying(document):
            found = await asyncio.to_thread(verdict, document.copy(), name, server.options.programs)
    except ProgramError as error:
        server.tell(f"{document.path.name} is not verified: {error}")
    if buffer.stamp == stamp and server.buffers.get(buffer.uri) is buffer and (found or buffer.verdicts):
        buffer.verdicts = as_reported(document, found)
        _send(server, buffer)


def _check_settings(server: IrlensServer, buffer: Buffer) -> None:
    """The user hears of a wrong setting once, however many documents it bears on."""
    problem = str(
        settings_error(server.files, buffer.document.path) or baseline_error(buffer.document.settings) or ""
    )
    if problem and all(other.settings_problem != problem for other in server.buffers.values()):
        server.tell(problem)
    buffer.settings_problem = problem


def clear(server: IrlensServer, buffer: Buffer) -> None:
    if buffer.findings:
        buffer.quick_findings, buffer.deep_findings, buffer.verdicts = [], [], []
        _send(server, buffer)


async def _analyse(server: IrlensServer, buffer: Buffer) -> None:
    functions, found, done = functions_to_check(buffer.document), [], 0
    with Progress(server, f"Analysing {buffer.document.path.name}") as progress:
        while done < len(functions):
            progress.report(done, len(functions))
            done, more = await _analyse_from(server, buffer, done)
            found += more
        try:
            if buffer.is_large and pass_dump(buffer.document):
                found += await _in_background(server, buffer, dump_findings, sorted(buffer.visited))
            else:
                found += await _in_background(server, buffer, document_findings)
        except WorkerError as error:
            found.append(_finding_for(error, Span(0, 0)))
    if found != buffer.deep_findings:
        buffer.deep_findings = found
        _send(server, buffer)
    await server.worker.prepare(buffer.document.settings.budgets.worker_seconds)


async def _analyse_from(server: IrlensServer, buffer: Buffer, first: int) -> tuple[int, list[Finding]]:
    module = buffer.document.module
    function = module.declared[first]
    attempt = (module.source.data[function.start : function.end], buffer.document.settings)
    error = buffer.given_up.get(attempt) if buffer.given_up else None
    if error is None:
        try:
            return await _in_background(server, buffer, analyse_slice, first)
        except WorkerError as failure:
            error = buffer.given_up[attempt] = failure.with_traceback(None)
    return first + 1, [_finding_for(error, module.own_spans(module.load(function))[0])]


def _in_background(
    server: IrlensServer, buffer: Buffer, job: Callable[..., T], *arguments: object
) -> Awaitable[T]:
    seconds = buffer.document.settings.budgets.worker_seconds
    return server.worker.submit(job, buffer.uri, *arguments, seconds=seconds, is_urgent=False)


def _finding_for(error: WorkerError, span: Span) -> Finding:
    if isinstance(error, DeadlineError):
        return Finding("analysis-limit", span, f"not analysed: {error}")
    return Finding("internal-error", span, str(error))


def _send(server: IrlensServer, buffer: Buffer) -> None:
    findings = buffer.findings
    if len(findings) > _MAX_SHOWN:
        findings.sort(key=lambda finding: not finding.is_invalidity)
        message = f"{len(findings) - _MAX_SHOWN} more findings are not shown; `irlens check` lists them all"
        findings[_MAX_SHOWN:] = [Finding("analysis-limit", findings[_MAX_SHOWN].span, message)]
    shown = diagnostics(server, buffer, sorted(findings, key=lambda finding: finding.span))
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(buffer.uri, shown, buffer.version))


def diagnostics(server: IrlensServer, buffer: Buffer, findings: list[Finding]) -> list[lsp.Diagnostic]:
    positions, settings = server.positions(buffer), buffer.document.settings
    takes_related = server.supports("text_document.publish_diagnostics.related_information")

    def diagnostic(finding: Finding) -> lsp.Diagnostic:
        related = [
            lsp.DiagnosticRelatedInformation(
                lsp.Location(buffer.uri, positions.range(note.span)), note.message
            )
            for note in (finding.related if takes_related else ())
        ]
        return lsp.Diagnostic(
            positions.range(finding.span),
            finding.message,
            severity=_SEVERITIES[severity_of(finding.code, settings, finding.is_hint)],
            code=finding.code,
            source="irlens",
            related_information=related or None,
        )

    return [diagnostic(finding) for finding in findings]

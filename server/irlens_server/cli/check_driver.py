"""The driver of `check`: many files, on several cores where that pays."""

import gc
from collections.abc import Mapping, Sequence
from pathlib import Path

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.findings import Finding
from irlens.process_pool import MIN_BYTES_TO_SHARE, available_cores, parallel_map
from irlens.rules.check import all_findings, as_reported, is_worth_verifying, not_in_baseline
from irlens.rules.registry import Severity
from irlens.watchdog import WATCHDOG
from irlens.workspace.document import Document
from irlens.workspace.settings import Overrides
from irlens.workspace.workspace import TooLargeError, UnknownLanguageError, Workspace
from irlens_server.cli.errors import CommandError
from irlens_server.cli.inputs import STDIN, load_document
from irlens_server.cli.report import Diagnostic, Range, Report, diagnostic_of, merged
from irlens_server.cli.terminal import Progress, emit

_BYTES_BETWEEN_COLLECTIONS = 2_000_000
# Freeing the IR of checked functions takes up to half more time, and leaves about a third of the memory.
_MAX_BYTES_KEPT_WHOLE = 12_000_000


class CheckOptions(NamedTuple):
    overrides: Overrides
    language: str | None
    fix: bool
    unsafe_fixes: bool
    new_baseline: Path | None
    programs: Mapping[str, str]
    verifiers: Sequence[str]


class Checker:
    def __init__(self, options: CheckOptions, processes: int = 1) -> None:
        self._options = options
        self._processes = processes
        self._workspace = Workspace(overrides=options.overrides)
        self._workspace.roots = [Path()]
        self._workspace.programs = options.programs
        self._uncollected_bytes = 0

    def check(self, path: Path) -> Report:
        # The collector is off, and the IR of the files before is full of cycles.
        if self._uncollected_bytes > _BYTES_BETWEEN_COLLECTIONS:
            gc.collect()
            self._uncollected_bytes = 0
        try:
            return self._report(load_document(self._workspace, path, self._options.language), path)
        except UnknownLanguageError as error:
            return Report([], file_count=0, passed_over=(str(error),))
        except TooLargeError as error:
            return Report([Diagnostic(path, "input-limit", Severity.ERROR, str(error), Range())])
        except CommandError as error:
            return Report([], file_count=0, failures=(str(error),))
        finally:
            self._workspace.forget(path)

    def _report(self, document: Document, path: Path) -> Report:
        self._uncollected_bytes += len(document.source.data)
        WATCHDOG.seconds = document.settings.budgets.worker_seconds
        fix_count = 0
        if self._options.fix and not document.is_disassembled:
            document, fix_count = self._fixed(document, path)
        may_free = len(document.source.data) > _MAX_BYTES_KEPT_WHOLE
        findings = all_findings(document, self._processes, may_free)
        verdicts, failures = self._verdicts(document)
        findings = sorted(findings + verdicts, key=lambda found: found.span)
        report = Report([], fix_count=fix_count, failures=failures)
        if baseline := self._options.new_baseline:
            from irlens.workspace.baseline import entry_of

            return report._replace(entries=tuple(entry_of(document, found, baseline) for found in findings))
        diagnostics = [diagnostic_of(found, document, path) for found in not_in_baseline(document, findings)]
        return report._replace(diagnostics=diagnostics, known_count=len(findings) - len(diagnostics))

    def _fixed(self, document: Document, path: Path) -> tuple[Document, int]:
        from irlens.rules.fixing import fix_all
        from irlens_server.cli.atomic_write import save, stored_form

        fixed = fix_all(document, self._options.unsafe_fixes)
        if path == STDIN:
            emit(stored_form(fixed.document))
        elif fixed.edits:
            save({path: stored_form(fixed.document)})
        return fixed.document, fixed.fix_count

    def _verdicts(self, document: Document) -> tuple[list[Finding], tuple[str, ...]]:
        """Of the programs that `--verify-with` names, and why some gave none."""
        if not self._options.verifiers or not is_worth_verifying(document):
            return [], ()
        from irlens.workspace.outside_programs import ProgramError, verdict, verifies

        findings, failures = [], []
        for name in self._options.verifiers:
            try:
                if verifies(name, document.language):
                    findings += as_reported(document, verdict(document, name, self._options.programs))
            except ProgramError as error:
                failures.append(f"{document.path} is not verified: {error}")
        return findings, tuple(failures)


def check_files(paths: Sequence[Path], options: CheckOptions, processes: int | None) -> Report:
    """The findings come in the order of `paths`, however the work was shared."""
    sizes = {path: path.stat().st_size if path.is_file() else 0 for path in paths}
    processes = processes or available_cores()
    # If one file is most of the work, it is better to share its functions than the files.
    largest, total = max(sizes.values(), default=0), sum(sizes.values())
    shares_files = total >= max(MIN_BYTES_TO_SHARE, 2 * largest) and all(map(Path.is_file, paths))
    checker = Checker(options, 1 if shares_files else processes)
    ordered = sorted(paths, key=sizes.__getitem__, reverse=True) if shares_files else paths
    with Progress(len(paths)) as progress:
        finished = parallel_map(checker.check, ordered, processes if shares_files else 1, progress.reach)
    by_path = dict(zip(ordered, finished, strict=True))
    return merged([by_path[path] for path in paths])

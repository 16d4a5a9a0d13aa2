"""Checking many files, on several cores where that pays."""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from irlens.ir.findings import Finding
from irlens.rules.check import check
from irlens.rules.registry import Severity
from irlens.workspace.document import Document
from irlens.workspace.settings import Overrides
from irlens.workspace.workspace import TooLargeError, UnknownLanguageError, Workspace
from irlens_server.cli.errors import CommandError, InputError
from irlens_server.cli.inputs import STDIN, load_document
from irlens_server.cli.report import Diagnostic, Location, Report, diagnostic_of
from irlens_server.cli.terminal import Progress, emit

# Below this, starting processes takes longer than they save.
_MIN_BYTES_TO_SHARE = 200_000
_BYTES_BETWEEN_COLLECTIONS = 2_000_000


class Job(NamedTuple):
    overrides: Overrides
    language: str | None
    fix: bool
    unsafe_fixes: bool


class Checker:
    def __init__(self, job: Job, processes: int = 1) -> None:
        self._job = job
        self._processes = processes
        self._workspace = Workspace(overrides=job.overrides)
        self._uncollected_bytes = 0

    def check(self, path: Path) -> Report:
        # The collector is off, and the IR of the files before is full of cycles.
        if self._uncollected_bytes > _BYTES_BETWEEN_COLLECTIONS:
            gc.collect()
            self._uncollected_bytes = 0
        try:
            return self._report(load_document(self._workspace, path, self._job.language), path)
        except UnknownLanguageError:
            return Report([], file_count=0)
        except TooLargeError as error:
            return Report([Diagnostic(path, "input-limit", Severity.ERROR, str(error), Location())])
        except CommandError as error:
            return Report([], file_count=0, failures=(str(error),))
        finally:
            self._workspace.forget(path)

    def _report(self, document: Document, path: Path) -> Report:
        self._uncollected_bytes += len(document.source.data)
        if not self._job.fix:
            return Report([diagnostic_of(finding, document, path) for finding in self._findings(document)])
        from irlens.rules.fixing import fix_all
        from irlens_server.cli.saving import save, stored_form

        edits, document, fix_count, remaining = fix_all(document, self._job.unsafe_fixes)
        if path == STDIN:
            emit(stored_form(document))
        elif edits:
            save({path: stored_form(document)})
        return Report([diagnostic_of(finding, document, path) for finding in remaining], fix_count=fix_count)

    def _findings(self, document: Document) -> list[Finding]:
        if self._processes == 1 or len(document.source.data) < _MIN_BYTES_TO_SHARE or not hasattr(os, "fork"):
            return check(document)
        from irlens_server.cli.forking import check_forked

        return check_forked(document, self._processes)


def check_files(paths: Sequence[Path], job: Job, processes: int | None) -> Report:
    """The findings come in the order of `paths`, however the work was shared."""
    sizes = {path: path.stat().st_size if path.is_file() else 0 for path in paths}
    processes = processes or _cores()
    # If one file is most of the work, it is better to share its functions than the files.
    largest, total = max(sizes.values(), default=0), sum(sizes.values())
    if processes > 1 and total >= max(_MIN_BYTES_TO_SHARE, 2 * largest) and all(map(Path.is_file, paths)):
        finished = _in_workers(
            sorted(paths, key=sizes.__getitem__, reverse=True), job, min(processes, len(paths))
        )
    else:
        checker = Checker(job, processes)
        finished = ((path, checker.check(path)) for path in paths)
    by_path = {}
    with Progress(len(paths)) as progress:
        for path, report in finished:
            by_path[path] = report
            progress.advance()
    reports = [by_path[path] for path in paths]
    return Report(
        [found for report in reports for found in report.diagnostics],
        sum(report.file_count for report in reports),
        sum(report.fix_count for report in reports),
        tuple(failure for report in reports for failure in report.failures),
    )


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_workers(paths: Sequence[Path], job: Job, processes: int) -> Iterator[tuple[Path, Report]]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import active_children

    pool = ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(job, sys.getrecursionlimit()))
    try:
        futures = {pool.submit(_check_in_worker, path): path for path in paths}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BrokenExecutor as error:
        raise InputError("a worker process died, perhaps for lack of memory; try --jobs 1") from error
    finally:
        for worker in active_children():
            worker.terminate()
        pool.shutdown(cancel_futures=True)


_worker_checker: Checker


def _start_worker(job: Job, recursion_limit: int) -> None:
    import signal

    global _worker_checker
    _worker_checker = Checker(job)
    gc.disable()
    sys.setrecursionlimit(recursion_limit)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _check_in_worker(path: Path) -> Report:
    return _worker_checker.check(path)

"""Checking one large file on several cores: once its declarations are read, forks share its functions."""

import os
import pickle
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import BinaryIO, TypeVar

from irlens.ir.findings import Finding
from irlens.rules.check import check, document_findings, function_findings, functions_to_check, quick_findings
from irlens.workspace.document import Document

T = TypeVar("T")

# A ticket is one byte, which a process takes from a pipe without need of a lock.
_MAX_TICKETS = 256


def check_forked(document: Document, processes: int) -> list[Finding]:
    """What `check` gives."""
    try:
        functions = functions_to_check(document)
        largest_first = sorted(functions, key=lambda function: function.start - function.end)

        def examine(index: int) -> tuple[list[Finding], list[Finding]]:
            function = document.module.load(largest_first[index])
            return function.findings, function_findings(document, function)

        results = dict(zip(largest_first, _shared(examine, len(functions), processes), strict=True))
    except Exception:
        return check(document)  # If the failure is irlens's and not the system's, this reports it.
    for function in functions:
        document.module.findings_from_elsewhere[function] = results[function][0]
    deep = [finding for function in functions for finding in results[function][1]]
    return sorted(quick_findings(document) + deep + document_findings(document), key=lambda f: f.span)


def _shared(work: Callable[[int], T], count: int, processes: int) -> list[T]:
    """`work` of each index below `count`. What a fork fails to deliver is done here."""
    tickets, dispenser = os.pipe()
    os.write(dispenser, bytes(range(1, min(count, _MAX_TICKETS))))
    os.close(dispenser)

    def redeem(ticket: int) -> dict[int, T]:
        return {index: work(index) for index in range(ticket, count, _MAX_TICKETS)}

    def take_turns() -> dict[int, T]:
        done: dict[int, T] = {}
        while ticket := os.read(tickets, 1):
            done |= redeem(ticket[0])
        return done

    with ExitStack() as cleanup:
        cleanup.callback(os.close, tickets)
        deliveries = [_fork(take_turns, cleanup) for _ in range(min(processes, count) - 1)]
        # The first is the largest, which rules about the whole file would otherwise lower here again.
        results = redeem(0) | take_turns()
        for delivery in deliveries:
            with suppress(EOFError, pickle.UnpicklingError):
                results |= pickle.load(delivery)
    return [results[index] if index in results else work(index) for index in range(count)]


def _fork(work: Callable[[], object], cleanup: ExitStack) -> BinaryIO:
    """The stream on which a child process sends what `work` gives."""
    ours, theirs = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.close(ours)
            with os.fdopen(theirs, "wb") as stream:
                pickle.dump(work(), stream)
        finally:
            os._exit(0)
    os.close(theirs)
    cleanup.callback(os.waitpid, child, 0)
    cleanup.callback(os.kill, child, signal.SIGKILL)
    return cleanup.enter_context(os.fdopen(ours, "rb"))

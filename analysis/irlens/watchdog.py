"""A deadline for isl on the command line, by checkpoint and restart.

isl cannot be interrupted, so only killing a process stops it. The first time that supervised work comes to
isl, the process forks: the parent is the checkpoint, and the child goes on under a timer of the kernel. If
that kills it, another child starts from the checkpoint, and keeps isl away from the function that overran.
"""

import os
import sys
from _thread import start_new_thread
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from mmap import mmap

R = TypeVar("R")

_KEY_BYTES = 8


class _Delivered(BaseException):
    """Takes the result of a child from the checkpoint to `supervised`."""


class Watchdog:
    def __init__(self) -> None:
        self.seconds: float = 0
        """Of CPU time, for one query. The command line sets it from the file's settings."""
        self.is_on = False
        """Only the command turns it on: a program that uses the library may not want to be forked."""
        self._wants_checkpoint = False
        self._result_pipe: int | None = None
        self._subject: mmap | None = None
        """In a child: memory in which the parent finds what isl was last asked about."""
        self._overran: set[bytes] = set()

    def supervised(self, work: Callable[[], R]) -> R:
        """The result must pickle. What `work` changes after it has come to isl is lost."""
        if not (self.is_on and hasattr(os, "fork")):
            return work()
        outer = self._wants_checkpoint, self._result_pipe, self._subject
        self._wants_checkpoint, self._result_pipe, self._subject = True, None, None
        try:
            result = work()
            if self._result_pipe is not None:
                import pickle

                with os.fdopen(self._result_pipe, "wb") as stream:
                    pickle.dump(result, stream)
            return result
        except _Delivered as delivery:
            delivered: R = delivery.args[0]
            return delivered
        finally:
            if self._result_pipe is not None:
                os._exit(0)
            self._wants_checkpoint, self._result_pipe, self._subject = outer

    def admits(self, subject: Hashable) -> bool:
        """Says what the next queries are about. False if one about that has overrun."""
        if self._wants_checkpoint:
            self._wants_checkpoint = False
            with suppress(OSError):  # With no process to be had, there is no deadline.
                self._checkpoint()
        key = hash(subject).to_bytes(_KEY_BYTES, signed=True)
        if self._subject is not None:
            self._subject[:] = key
        return key not in self._overran

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Around a query."""
        if self._subject is None:
            yield
            return
        import signal

        signal.setitimer(signal.ITIMER_VIRTUAL, self.seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _checkpoint(self) -> None:
        """Returns in a child. The parent raises the result; without one, it returns to meet the exception."""
        import mmap
        import signal

        subject = mmap.mmap(-1, _KEY_BYTES)
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
        while True:
            (ours, theirs), (lifeline, held) = os.pipe(), os.pipe()
            if (child := os.fork()) == 0:
                os.close(ours)
                os.close(held)
                start_new_thread(lambda pipe: os.read(pipe, 1) or os._exit(0), (lifeline,))
                signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
                self._result_pipe, self._subject = theirs, subject
                return
            os.close(theirs)
            os.close(lifeline)
            results, status = _wait(child, ours, held)
            if results:
                raise _Delivered(*results)
            if status == 0:
                return
            if status != -signal.SIGVTALRM or subject[:] in self._overran:
                raise RuntimeError(f"the process that runs isl has ended with status {status}")
            self._overran.add(subject[:])


def _wait(child: int, pipe: int, lifeline: int) -> tuple[list[Any], int]:
    """The child's result, if it has sent one, and its exit code."""
    import pickle

    results = []
    try:
        with os.fdopen(pipe, "rb") as stream, suppress(EOFError, pickle.UnpicklingError):
            results.append(pickle.load(stream))
        return results, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    finally:
        os.close(lifeline)


WATCHDOG = Watchdog()

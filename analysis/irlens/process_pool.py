"""A process pool made of forks, so that workers start at once and share the IR that is already lowered."""

import os
from _thread import start_new_thread
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import TypeVar

from irlens.watchdog import WATCHDOG

T = TypeVar("T")
R = TypeVar("R")

MIN_BYTES_TO_SHARE = 200_000
"""On less IR than this, starting processes takes longer than they save."""
# A batch's number is one byte, which a process takes from a pipe without need of a lock.
_MAX_BATCHES = 256


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
    work: Callable[[T], R], items: Sequence[T], processes: int, on_progress: Callable[[int], object] = int
) -> list[R]:
    """`work` of each item, in this process and its forks. List the longest first; the first is done here.

    Only results are pickled, and what `work` changes in a fork is lost. What a fork fails to deliver is done
    again here, where an exception can be raised. `on_progress` hears about how many items have been begun.
    """
    batches = min(len(items), _MAX_BATCHES)
    queue, queue_end = os.pipe()
    os.write(queue_end, bytes(range(1, batches)))
    os.close(queue_end)

    def run_batches(batch: bytes, report: Callable[[int], object] = int) -> dict[int, R]:
        done: dict[int, R] = {}
        while batch:
            done |= {index: work(items[index]) for index in range(batch[0], len(items), _MAX_BATCHES)}
            batch = os.read(queue, 1)
            report(len(items) * batch[0] // batches if batch else len(items))
        return done

    with ExitStack() as cleanup:
        cleanup.callback(os.close, queue)
        deliveries = []
        with suppress(OSError):  # With no more processes to be had, fewer will do.
            for _ in range(min(processes, batches) - 1 if hasattr(os, "fork") else 0):
                deliveries.append(
                    _fork(lambda: WATCHDOG.supervised(lambda: run_batches(os.read(queue, 1))), cleanup)
                )
        own_share = partial(run_batches, b"\0", on_progress)
        # A restart from an earlier checkpoint could not wait for these forks.
        results = WATCHDOG.supervised(own_share) if deliveries else own_share()
        for delivery in deliveries:
            results |= delivery()
    return [results[index] if index in results else work(item) for index, item in enumerate(items)]


def _fork(work: Callable[[], dict[int, R]], cleanup: ExitStack) -> Callable[[], dict[int, R]]:
    """Starts `work` in a child that ends when this process does, and gives a call that waits for it."""
    import pickle
    import signal

    (ours, theirs), (lifeline, held) = os.pipe(), os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.close(ours)
            os.close(held)
            start_new_thread(lambda: os.read(lifeline, 1) or os._exit(0), ())
            with os.fdopen(theirs, "wb") as stream:
                pickle.dump(work(), stream)
        finally:
            os._exit(0)
    os.close(theirs)
    os.close(lifeline)
    cleanup.callback(os.close, held)
    cleanup.callback(os.waitpid, child, 0)
    cleanup.callback(os.kill, child, signal.SIGKILL)
    delivery = cleanup.enter_context(os.fdopen(ours, "rb"))

    def receive() -> dict[int, R]:
        try:
            return dict(pickle.load(delivery))
        except (EOFError, pickle.UnpicklingError):
            return {}

    return receive

"""Schedules Python's garbage collector between keystrokes, and never during one.

The IR is full of cycles, so the versions that edits replace need the cyclic collector. Left to itself it
would walk a large file's whole IR in the middle of lowering an edit.
"""

import gc
import sys

# Too few allocations to be worth a pause.
_LITTLE = 40_000
_YOUNG_PER_MIDDLE = 2


class Collector:
    """What exists when it is made is taken to live for ever.

    A full collection takes time in proportion to what is alive, so the garbage that it waits for does too.
    """

    def __init__(self) -> None:
        gc.freeze()
        self._frozen = sys.getallocatedblocks()
        self._alive = 0
        self._has_worked = False

    def collect_while_idle(self) -> None:
        self._collect_above(self._alive // 4)
        if self._has_worked:
            self._has_worked = False
            _return_free_memory()

    def collect_if_pressed(self) -> None:
        """Bounds memory when the user never pauses. Most garbage is young, and quick to find."""
        self._has_worked = True
        self._collect_above(self._alive)
        if gc.get_count()[0] > _LITTLE:
            # What was alive at one young collection is dead by the next, and waits in the middle generation.
            gc.collect(1 if gc.get_count()[1] >= _YOUNG_PER_MIDDLE else 0)

    @property
    def is_overdue(self) -> bool:
        """Whether there is too much that is new to wait for a lull."""
        return gc.get_count()[0] > 4 * _LITTLE

    def _collect_above(self, garbage: int) -> None:
        if sys.getallocatedblocks() - self._frozen > self._alive + garbage + _LITTLE:
            gc.collect()
            self._alive = max(0, sys.getallocatedblocks() - self._frozen)


def _return_free_memory() -> None:
    """Each edit copies the text, and glibc keeps the holes that the old copies leave in its heap."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)

"""Collecting garbage between keystrokes, and never during one.

The IR is full of cycles, so the functions that edits replace need the cyclic collector. Left to itself it
would walk a large file's whole IR in the middle of lowering an edit.
"""

import gc
import sys

# In allocations of some 80 bytes: too few to be worth a pause, and too many to wait for one.
_LITTLE = 50_000
_MUCH = 3_000_000


class Collector:
    """Takes over from the automatic collector. What exists already is taken to live for ever.

    A collection takes time in proportion to what is alive, so the garbage that it waits for does too.
    """

    def __init__(self) -> None:
        gc.disable()
        gc.freeze()
        self._frozen = sys.getallocatedblocks()
        self._alive = 0

    def collect_while_idle(self) -> None:
        self._collect_above(self._alive // 4)

    def collect_if_pressed(self) -> None:
        """Bounds memory when the user never pauses."""
        self._collect_above(min(10 * self._alive, self._alive + _MUCH))

    def _collect_above(self, garbage: int) -> None:
        if sys.getallocatedblocks() - self._frozen > self._alive + garbage + _LITTLE:
            gc.collect()
            self._alive = max(0, sys.getallocatedblocks() - self._frozen)

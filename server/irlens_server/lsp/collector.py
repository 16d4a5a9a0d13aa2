"""Collecting garbage between keystrokes, and never during one.

The IR is full of cycles, so the functions that edits replace need the cyclic collector. Left to itself it
would walk a large file's whole IR in the middle of lowering an edit.
"""

import gc
import sys

# In allocations: a few megabytes, which are not worth a pause.
_SLACK = 50_000


class Collector:
    """Takes over from the automatic collector. What exists already is taken to live for ever."""

    def __init__(self) -> None:
        gc.disable()
        gc.freeze()
        self._live = sys.getallocatedblocks()

    def collect_while_idle(self) -> None:
        self._collect_above(1.25)

    def collect_if_pressed(self) -> None:
        """Bounds memory when the user never pauses."""
        self._collect_above(3)

    def _collect_above(self, growth: float) -> None:
        if sys.getallocatedblocks() > self._live * growth + _SLACK:
            gc.collect()
            self._live = sys.getallocatedblocks()

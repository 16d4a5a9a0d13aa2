"""Stops querying isl about a loop after two of its queries have run out of budget."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from irlens.flow.loops import Loop, loops
from irlens.ir.core import Function, Op
from irlens.poly.model import NotModelledError

_MAX_FAILURES = 2


class FailureLimit:
    """For one walk over ops. Make a new one each time, so that no answer depends on an earlier walk."""

    def __init__(self) -> None:
        self._failures: dict[Loop | Function, list[str]] = defaultdict(list)

    @contextmanager
    def asking_about(self, op: Op) -> Iterator[None]:
        """Raises `NotModelledError` at once if too many ops of the same loop have met a limit."""
        function = op.block.function
        node = function.flow.node_of.get(op)
        failures = self._failures[(node and function.analysis(loops).loop_of.get(node)) or function]
        if len(failures) >= _MAX_FAILURES:
            raise NotModelledError(failures[-1], is_limit=True)
        try:
            yield
        except NotModelledError as error:
            failures += [str(error)] * error.is_limit
            raise

"""What the rules that ask the polyhedral model share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from irlens.flow.loops import Loop, loops
from irlens.ir.core import Op
from irlens.ir.findings import Finding, Related
from irlens.rules.unwritten import head

if TYPE_CHECKING:
    from irlens.poly.evidence import Witness

_MOST_FAILURES = 2
"""Each spends a whole budget, so after these the other ops of that loop are not tried."""


def decided(ops: Sequence[Op], decide: Callable[[Op], Finding | None], subject: str) -> Iterator[Finding]:
    """The finding of each op, and one `analysis-limit` if any of them was too much for the model."""
    if not ops:
        return
    from irlens.poly import NotModelledError, require_isl

    failures: Counter[Loop | None] = Counter()
    for op in ops:
        function = op.block.function
        loop = function.analysis(loops).loop_of.get(function.flow.node_of[op])
        if failures[loop] >= _MOST_FAILURES:
            continue
        try:
            require_isl()
            if finding := decide(op):
                yield finding
        except NotModelledError as error:
            if not error.is_limit:
                continue
            failures[loop] += 1
            if failures.total() == 1:
                yield Finding(
                    "analysis-limit", op.local_span, f"{subject} may be missed here, because {error}"
                )


def witness_notes(witness: Witness, creation: str) -> tuple[Related, ...]:
    from irlens.poly.structure import loop_op

    base = witness.access.array.base
    places = [(base.owner, creation)] if base and isinstance(base.owner, Op) else []
    for loop, iteration in zip(witness.access.statement.loops, witness.iterations, strict=True):
        places.append((loop_op(loop), f"it happens in iteration {iteration:,} of this loop, counting from 0"))
    return tuple(Related(head(op), message) for op, message in places)

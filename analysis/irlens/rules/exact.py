"""What the rules that ask the polyhedral model share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from irlens.ir.core import Op
from irlens.ir.findings import Finding, Related
from irlens.rules.unwritten import head

if TYPE_CHECKING:
    from irlens.poly.analysis.feasibility import Witness


def decided(ops: Sequence[Op], decide: Callable[[Op], Finding | None], subject: str) -> Iterator[Finding]:
    """The finding of each op, and one `analysis-limit` if any of them was too much for the model."""
    if not ops:
        return
    from irlens.poly import NotModelledError, require_isl
    from irlens.poly.detection.failure_limit import FailureLimit

    has_said_so, patience = False, FailureLimit()
    for op in ops:
        try:
            require_isl()
            with patience.asking_about(op):
                finding = decide(op)
            if finding:
                yield finding
        except NotModelledError as error:
            if error.is_limit and not has_said_so:
                has_said_so = True
                yield Finding(
                    "analysis-limit", op.local_span, f"{subject} may be missed here, because {error}"
                )


def witness_notes(witness: Witness, creation: str) -> tuple[Related, ...]:
    from irlens.poly.detection.region_tree import loop_op

    base = witness.access.array.base
    places = [(base.owner, creation)] if base and isinstance(base.owner, Op) else []
    for loop, iteration in zip(witness.access.statement.loops, witness.iterations, strict=True):
        places.append((loop_op(loop), f"it happens in iteration {iteration:,} of this loop, counting from 0"))
    return tuple(Related(head(op), message) for op, message in places)

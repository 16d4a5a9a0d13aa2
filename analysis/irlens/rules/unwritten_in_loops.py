"""Unwritten reads under symbolic bounds, for the ops that the initialisation analysis leaves undecided."""

from collections.abc import Sequence
from functools import partial

from irlens.ir.core import Function, Op
from irlens.ir.findings import Finding
from irlens.ir.memory import EscapeByValue
from irlens.poly.detection.prefilter import has_affine_places, has_only_uncounted_loops
from irlens.rules.exact import decided, witness_notes


def exact_findings(function: Function, doubtful: Sequence[Op], operations: int) -> list[Finding]:
    """Of `uninit-read`, `maybe-uninit-read`, `uninit-escape` and `analysis-limit`."""
    known = function.analysis(_findings_by_question)
    if (doubtful, operations) not in known:
        ops = [] if has_only_uncounted_loops(function) else list(filter(has_affine_places, doubtful))
        known[doubtful, operations] = list(decided(ops, partial(_decide, operations), "unwritten reads"))
    return known[doubtful, operations]


def _findings_by_question(function: Function) -> dict[tuple[Sequence[Op], int], list[Finding]]:
    return {}


def _decide(operations: int, op: Op) -> Finding | None:
    from irlens.poly import scop_at
    from irlens.poly.analysis.faults import unwritten_use

    function = op.block.function
    found = unwritten_use(scop_at(function, function.flow.node_of[op], operations), op)
    if found is None:
        return None
    witness, effect = found.witness, found.witness.access.effect
    how = effect.how if isinstance(effect, EscapeByValue) else None
    code = "uninit-escape" if how else "uninit-read" if found.is_certain else "maybe-uninit-read"
    ending = "and never written" if found.is_never_written else "while it is unwritten"
    message = f"{witness.prefix}{witness.element_name} is {how or 'read'}{witness.when} {ending}"
    return Finding(code, op.local_span, message, witness_notes(witness, "created here, unwritten"))

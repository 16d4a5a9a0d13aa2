"""Asks the polyhedral model about single ops, which decides them for symbolic bounds."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from irlens.flow.initialisation.results import BadAccess, Initialisation, Limit
from irlens.ir.core import Op
from irlens.ir.findings import Finding
from irlens.ir.module import Module
from irlens.memory_checker.messages import limit_hint
from irlens.poly.detection.prefilter import has_affine_places, has_only_uncounted_loops

T = TypeVar("T")


def refined(found: Initialisation, far_reaching: list[Op], operations: int) -> Initialisation:
    """Decides the ops that are undecided or whose element is not known, and those that may leave an array."""
    own = {each.op: each for each in found.accesses if not each.calls}
    unplaced = (op for op, each in own.items() if each.part is None and not each.is_always_unwritten)
    doubtful = [op for op in (*found.undecided, *unplaced) if has_affine_places(op)]
    if doubtful and has_only_uncounted_loops(doubtful[0].block.function):
        doubtful = []
    answers = [
        *decided(doubtful, partial(_ask, False, operations), "unwritten reads"),
        *decided(far_reaching, partial(_ask, True, operations), "accesses out of bounds"),
    ]
    # That a read could not be analysed exactly is no news beside its warning.
    limits = (each for each in answers if isinstance(each, Limit) and each.op not in own)
    exact = {each.op.start: each for each in answers if isinstance(each, BadAccess)}
    kept = (each for each in found.accesses if each.calls or each.op.start not in exact)
    return found._replace(accesses=(*kept, *exact.values()), limits=(*found.limits, *limits))


def decided(ops: Iterable[Op], decide: Callable[[Op], T | None], subject: str) -> Iterator[T | Limit]:
    """The answer for each op that has one, and one `Limit` if any of them was too much for the model."""
    if not ops:
        return
    from irlens.poly import NotModelledError, require_isl
    from irlens.poly.detection.failure_limit import FailureLimit

    has_said_so, failures = False, FailureLimit()
    for op in ops:
        try:
            require_isl()
            with failures.asking_about(op):
                answer = decide(op)
            if answer:
                yield answer
        except NotModelledError as error:
            if error.is_limit and not has_said_so:
                has_said_so = True
                yield Limit(op, f"{subject} may be missed here, because {error}")


def decided_findings(
    ops: Iterable[Op], decide: Callable[[Op], Finding | None], subject: str, module: Module
) -> list[Finding]:
    return [limit_hint(a, module) if isinstance(a, Limit) else a for a in decided(ops, decide, subject)]


def _ask(is_about_bounds: bool, operations: int, op: Op) -> BadAccess | None:
    from irlens.poly import scop_at
    from irlens.poly.analysis.bad_accesses import out_of_bounds, unwritten_use

    scop = scop_at(op.block.function, op.block.function.flow.node_of[op], operations)
    return out_of_bounds(scop, op) if is_about_bounds else unwritten_use(scop, op)

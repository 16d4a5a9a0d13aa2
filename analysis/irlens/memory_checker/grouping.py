"""Groups bad accesses by their cause, so that one mistake gives one finding."""

from collections.abc import Callable, Hashable, Iterable, Iterator

from irlens.flow.initialisation.results import BadAccess


def by_cause(accesses: Iterable[BadAccess], is_named: Callable[[BadAccess], bool]) -> list[list[BadAccess]]:
    """The first of each group is the one to report.

    The reads of a variable that has a name in the source are one mistake there. Without such a name, the IR
    is what the user reads, and each op that reads an unwritten cell is worth marking.
    """
    groups: list[list[BadAccess]] = []
    group_of: dict[Hashable, list[BadAccess]] = {}
    for access in sorted(accesses, key=_rank):
        joined = next(
            (group_of[cause] for cause in _consequence_of(access, is_named) if cause in group_of), None
        )
        if joined is None and access.action != "read" and not access.bounds:
            # Execution stops at an overrun, so what is handed over after one is of no interest.
            joined = next(
                (each for each in groups if each[0].bounds and each[0].op.start < access.op.start), None
            )
        if joined is None:
            groups.append(joined := [])
        joined.append(access)
        for cause in _cause_of(access):
            group_of.setdefault(cause, joined)
    return groups


def _rank(access: BadAccess) -> tuple[bool, bool, int]:
    outermost = access.calls[0] if access.calls else access.op
    return not access.bounds, access.countdown is None, outermost.start


def _variable(access: BadAccess) -> Hashable:
    """The same in the function and in its SSA view."""
    return access.object.name, access.object.owner and access.object.owner.start


def _iterations(access: BadAccess) -> Iterator[Hashable]:
    return (("iteration", loop.start, count) for loop, count in access.iterations if count)


def _cause_of(access: BadAccess) -> Iterator[Hashable]:
    if access.bounds:
        yield from (("overrun", _variable(access)), *_iterations(access))
        return
    yield "unwritten", _variable(access), tuple(each.op for each in access.scenario.decisions)
    if access.countdown is not None:
        yield from ("countdown", ("countdown", _variable(access)))


def _consequence_of(access: BadAccess, is_named: Callable[[BadAccess], bool]) -> Iterator[Hashable]:
    yield from (("overrun", _variable(access)), *_iterations(access))
    if is_named(access) and not access.bounds:
        yield next(_cause_of(access))
    if access.countdown is not None:
        yield "countdown", _variable(access)
    if access.action != "read" and not access.bounds:
        # The input that a subcomponent waits for is missing from the member that keeps its inputs, too.
        yield "countdown"

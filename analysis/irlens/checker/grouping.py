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
        if joined is None:
            groups.append(joined := [])
        joined.append(access)
        for cause in _cause_of(access):
            group_of.setdefault(cause, joined)
    return groups


def _rank(access: BadAccess) -> tuple[bool, bool, int]:
    outermost = access.calls[0] if access.calls else access.op
    return not access.bounds, access.countdown is None, outermost.start


def _cause_of(access: BadAccess) -> Iterator[Hashable]:
    variable = (access.object.name, access.object.owner and access.object.owner.start)
    if access.bounds:
        yield "overrun", variable
        yield from (("iteration", loop.start, count) for loop, count in access.iterations if count)
    else:
        yield "unwritten", variable, tuple(each.op for each in access.scenario.decisions)
        if access.countdown is not None:
            yield "countdown"


def _consequence_of(access: BadAccess, is_named: Callable[[BadAccess], bool]) -> Iterator[Hashable]:
    yield "overrun", (access.object.name, access.object.owner and access.object.owner.start)
    if access.bounds or is_named(access):
        yield from (cause for cause in _cause_of(access) if cause != "countdown")
    if access.action != "read":
        # The input that a subcomponent waits for is missing from the member that keeps its inputs, too.
        yield "countdown"

"""SCoP detection: the largest regions of a function that have a model. Models are cached with it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from irlens.flow.loops import Loop, loops
from irlens.ir.core import Function
from irlens.ir.flow import Node
from irlens.poly.model import NotModelledError, Region
from irlens.watchdog import WATCHDOG
from irlens.workspace.settings import Budgets

if TYPE_CHECKING:
    from irlens.poly.scop import Scop

_OPERATIONS = Budgets().isl_operations


def scop_of(
    function: Function, loop: Loop | None = None, operations: int = _OPERATIONS, may_assume: bool = True
) -> Scop:
    """The model of a function, or of one of its loops. Raises `NotModelledError`.

    Without `may_assume` the model has no assumptions, and is rougher where it would need one.
    """
    require_time(function)
    built, key = function.analysis(_built), (loop, operations, may_assume)
    if key not in built:
        try:
            built[key] = _build(Region(function, loop), operations, may_assume)
        except NotModelledError as error:
            built[key] = error.with_traceback(None)
    found = built[key]
    if isinstance(found, NotModelledError):
        raise NotModelledError(str(found), found.op, found.is_limit)
    return found


def scop_at(function: Function, node: Node, operations: int = _OPERATIONS, may_assume: bool = True) -> Scop:
    """The largest SCoP in which no loop around `node` is boxed, or else the largest that holds it."""
    around: list[Loop] = []
    loop = function.analysis(loops).loop_of.get(node)
    while loop:
        around.insert(0, loop)
        loop = loop.parent
    rough, failures = [], []
    for nest in (None, *around):
        try:
            scop = scop_of(function, nest, operations, may_assume)
        except NotModelledError as error:
            failures.append(error)
            continue
        if statement := scop.statement_at(node):
            if list(statement.loops[-1:]) == around[-1:]:
                return scop
            rough.append(scop)
    if not rough:
        raise failures[-1] if failures else NotModelledError("it is never reached")
    return rough[0]


def scops(
    function: Function, operations: int = _OPERATIONS, may_assume: bool = True
) -> Iterator[tuple[Region, Scop | NotModelledError]]:
    """The function's model, then that of each loop which no model before it has as a loop."""
    covered: set[Loop] = set()
    for loop in (None, *function.analysis(loops).loops):
        if loop not in covered:
            try:
                scop = scop_of(function, loop, operations, may_assume)
            except NotModelledError as error:
                yield Region(function, loop), error
            else:
                covered.update(inner for statement in scop.statements for inner in statement.loops)
                yield scop.region, scop


def require_time(function: Function) -> None:
    """Call it before asking isl about a function. Raises `NotModelledError` if that has overrun."""
    if not WATCHDOG.admits((function.symbol, function.start, function.end)):
        reason = (
            f"isl takes more than {WATCHDOG.seconds} s on this function (the setting budgets.worker-seconds)"
        )
        raise NotModelledError(reason, is_limit=True)


def require_isl() -> None:
    """Call it before importing a module that imports isl, which some platforms lack."""
    if not _has_isl():
        raise NotModelledError("islpy is not installed", is_limit=True)


@cache
def _has_isl() -> bool:
    return find_spec("islpy") is not None


def _built(function: Function) -> dict[tuple[Loop | None, int, bool], Scop | NotModelledError]:
    return {}


def _build(region: Region, operations: int, may_assume: bool) -> Scop:
    if region.function.has_errors:
        raise NotModelledError("the function has errors")
    require_isl()
    from irlens.poly.construction.scop_builder import build_scop

    return build_scop(region, operations, may_assume)

"""Makes an LLZK module that relies on aggregates being shared mean the same when they are copied."""

from collections.abc import Iterator

from irlens.flow.budget import OutOfBudgetError
from irlens.flow.loops import loops
from irlens.flow.sharing.accesses import Kind, Names
from irlens.flow.sharing.echoes import Echo, Sharing, sharing
from irlens.ir.core import Function, Op, Value
from irlens.ir.module import Module
from irlens.llzk.fixes import store_back
from irlens.llzk.types import is_aggregate
from irlens.passes.registry import DeclinedError
from irlens.passes.scalarize.sharing import Webs
from irlens.syntax.text import Edit
from irlens.workspace.document import Document


def write_backs(document: Document) -> list[Edit]:
    """Stores each changed part back in its container, where the container is used without that.

    Raises `DeclinedError` where storing back would not be enough, or may be wrong.
    """
    module = document.module
    shared = {function: _sharing(function) for function in module.functions if function.regions}
    _refuse_sharing_through_calls(shared)
    edits: list[Edit] = []
    new_names: set[str] = set()
    for found in shared.values():
        for op, echoes in found.echoes.items():
            edits += _edits_for(module, op, echoes, new_names)
    return sorted(edits, key=lambda edit: edit.start)


def write_back(module: Module, op: Op, echo: Echo, new_names: set[str]) -> Edit | None:
    """What brings an echo about, if storing back can."""
    if not (echo.is_certain and echo.is_outward):
        return None
    return store_back(module, op, [link.move for link in echo.links], new_names)


def _sharing(function: Function) -> Sharing:
    try:
        return function.analysis(sharing)
    except OutOfBudgetError as error:
        message = f"cannot tell what @{function.symbol} shares, because {error}"
        raise DeclinedError(message, function.span, "analysis-limit") from error


def _edits_for(module: Module, op: Op, echoes: list[Echo], new_names: set[str]) -> Iterator[Edit]:
    for echo in echoes:
        is_on_the_way = any(other.links[: len(echo.links)] == echo.links != other.links for other in echoes)
        edit = write_back(module, op, echo, new_names)
        if edit is None:
            changed, seen = echo.write.place.base.name, echo.place.base.name
            verb = "also changes" if echo.is_certain else "may also change"
            raise _declined(op, f"this write to {changed} {verb} {seen}")
        if not is_on_the_way:
            yield edit


def _refuse_sharing_through_calls(shared: dict[Function, Sharing]) -> None:
    kin = {function: _Kin(function, found) for function, found in shared.items()}
    involved = [f for f, found in shared.items() if found.changed_arguments or kin[f].returned_arguments]
    for caller, found in shared.items() if involved else ():
        for call in (op for op in found.accesses if "callee" in op.attributes):
            name = str(call.attributes["callee"]).replace("@", "")
            for callee in (f for f in involved if f"::{f.symbol}".endswith(f"::{name}")):
                for parameter, operand in zip(callee.arguments, call.operands, strict=False):
                    if parameter in shared[callee].changed_arguments:
                        what = f"@{name} changes {operand.name}"
                    elif parameter in kin[callee].returned_arguments and kin[caller].changes(operand, call):
                        what = f"a later write may change both {operand.name} and what @{name} makes of it"
                    else:
                        continue
                    if _outlives(caller, found, call, operand):
                        raise _declined(call, what)


class _Kin:
    """The pods and arrays of a function that may have storage in common at any time, if moves share it."""

    def __init__(self, function: Function, found: Sharing) -> None:
        self._function = function
        self._accesses = found.accesses
        self._names = Names(function)
        self._webs = Webs()
        for op, accesses in found.accesses.items():
            groups = [
                (a.place.base, a.value) for a in accesses if a.value and a.kind in (Kind.TAKE, Kind.PUT)
            ]
            for group in [(*op.operands, *op.results)] if "callee" in op.attributes else groups:
                self._web(*group)
        returned = (op.operands for op in function.walk() if op.name == "function.return")
        results = [value for values in returned for value in values if is_aggregate(value.type)]
        self.returned_arguments = {
            a for a in function.arguments if self._web(a) is self._web(*results) is not None
        }

    def _web(self, *values: Value) -> Value | None:
        """Joins the values, and gives what stands for all their kin."""
        roots = [root for value in values if is_aggregate(value.type) for root in self._names.roots(value)]
        for root in roots:
            self._webs.join(roots[0], root)
        return self._webs.find(roots[0]) if roots else None

    def changes(self, value: Value, call: Op) -> bool:
        """Whether any of the value's kin may be written after the call."""
        graph, forest = self._function.flow, self._function.analysis(loops)
        is_later = graph.node_of[call] in forest.loop_of
        for op, accesses in self._accesses.items():
            written = (a.place.base for a in accesses if a.kind in (Kind.WRITE, Kind.PUT))
            if is_later and any(v not in op.results and self._web(v) is self._web(value) for v in written):
                return True
            is_later = is_later or op is call
        return False


def _declined(op: Op, what: str) -> DeclinedError:
    message = f"if aggregates are shared, {what}, and no write-back does the same"
    return DeclinedError(message, op.span, "lost-write")


def _outlives(caller: Function, found: Sharing, call: Op, operand: Value) -> bool:
    """Whether anything but this call may yet see the operand's storage."""
    names, graph, loop_of = Names(caller), caller.flow, caller.analysis(loops).loop_of
    roots = set(names.roots(operand))
    homes = [graph.defining_node(root) for root in roots]
    if any(home is None or loop_of.get(home) is not loop_of.get(graph.node_of[call]) for home in homes):
        return True
    if sum(not roots.isdisjoint(names.roots(each)) for each in call.operands) > 1:
        return True
    is_later = False
    for op, accesses in found.accesses.items():
        for kind, place, value, *_ in accesses:
            is_moved = kind in (Kind.TAKE, Kind.PUT)
            if is_moved and value and not roots.isdisjoint(names.roots(value)):
                return True
            if (is_later or is_moved) and not roots.isdisjoint(names.roots(place.base)):
                return True
        is_later = is_later or op is call
    return False

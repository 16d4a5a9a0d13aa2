"""Write-back insertion: makes a module that relies on shared aggregates mean the same under copying."""

from collections.abc import Iterator

from irlens.flow.budget import OutOfBudgetError
from irlens.flow.sharing.aliased_writes import AliasedWrite, AliasedWrites, aliased_writes
from irlens.ir.core import Function, Op
from irlens.ir.module import Module
from irlens.llzk.fixes import store_back
from irlens.llzk.module import module_of
from irlens.passes.llzk.scalarize.shared_calls import sharing_calls
from irlens.passes.registry import DeclinedError
from irlens.syntax.text import Edit
from irlens.workspace.document import Document


def write_backs(document: Document) -> list[Edit]:
    """Stores each changed part back in its container, where the container is used without that.

    Raises `DeclinedError` where storing back would not be enough, or may be wrong.
    """
    module = module_of(document)
    shared = {function: _aliased_writes(function) for function in module.functions if function.regions}
    for call, what in sharing_calls(module, shared):
        raise _declined(call, what)
    edits: list[Edit] = []
    new_names: set[str] = set()
    for found in shared.values():
        for op, writes in found.by_op.items():
            edits += _edits_for(module, op, writes, new_names)
    return sorted(edits, key=lambda edit: edit.start)


def write_back(module: Module, op: Op, aliased: AliasedWrite, new_names: set[str]) -> Edit | None:
    """What brings an aliased write about, if storing back can."""
    if not (aliased.is_certain and aliased.is_outward):
        return None
    return store_back(module, op, [link.move for link in aliased.links], new_names)


def _aliased_writes(function: Function) -> AliasedWrites:
    try:
        return function.analysis(aliased_writes)
    except OutOfBudgetError as error:
        message = f"cannot tell what @{function.symbol} shares, because {error}"
        raise DeclinedError(message, function.span, "analysis-limit") from error


def _edits_for(module: Module, op: Op, writes: list[AliasedWrite], new_names: set[str]) -> Iterator[Edit]:
    for aliased in writes:
        is_on_the_way = any(
            other.links[: len(aliased.links)] == aliased.links != other.links for other in writes
        )
        edit = write_back(module, op, aliased, new_names)
        if edit is None:
            changed, seen = aliased.write.place.base.name, aliased.place.base.name
            verb = "also changes" if aliased.is_certain else "may also change"
            raise _declined(op, f"this write to {changed} {verb} {seen}")
        if not is_on_the_way:
            yield edit


def _declined(op: Op, what: str) -> DeclinedError:
    message = f"if aggregates are shared, {what}, and no write-back does the same"
    return DeclinedError(message, op.span, "lost-write")

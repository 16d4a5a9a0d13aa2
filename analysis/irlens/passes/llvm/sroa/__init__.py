"""Scalar replacement of aggregates (SROA), after LLVM's: allocas that do not escape become SSA values.

`alloca_slices` cuts an alloca's uses into slices, and `partitions` groups them. `speculation`, `predication`
and `presplitting` make accesses plain, `splitting` gives each partition an alloca, and `promotion` turns
those into SSA values.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from irlens.ir.core import Function, Op
from irlens.llvm.module import LLVMModule
from irlens.passes.llvm.edits import llvm_module
from irlens.passes.llvm.sroa.driver import allocas_of, refusal_of, scalarize
from irlens.passes.llvm.sroa.promotability import promotability
from irlens.passes.registry import Action, Note, Options, Pass, Rewrite
from irlens.syntax.text import Edit
from irlens.workspace.document import Document


def run(document: Document, options: Options, may_split: bool = True) -> Rewrite:
    module = llvm_module(document)
    functions = [f for f in module.declared if options.function in (None, f.symbol)]

    def rewrite(*some: Function) -> tuple[Sequence[Edit], Sequence[Note], list[Note]]:
        left: list[Note] = []
        return *scalarize(module, some, may_split, left=left)[:2], left

    # With these, rewriting one function may change the text of another.
    if b"blockaddress" in module.source.data or b"uselistorder" in module.source.data:
        parts = [rewrite(*map(module.load, functions))]
    else:
        parts = module.map_functions(rewrite, functions, options.processes)
    edits = list(dict.fromkeys(edit for part in parts for edit in part[0]))
    notes, left = [note for part in parts for note in part[1]], [note for part in parts for note in part[2]]
    if len(left) > 1 and options.function is None:
        more = f" ({len(left) - 1} more stay; --function gives the reason for each in a function)"
        left = [Note(left[0].span, left[0].message + more)]
    return Rewrite(edits, [*notes, *left])


def _rewrite_function(offset: int, document: Document) -> Rewrite:
    module = llvm_module(document)
    return scalarize(module, filter(None, [module.function_at(offset)]), may_split=True)


def _rewrite_alloca(offset: int, document: Document) -> Rewrite:
    module = llvm_module(document)
    alloca = module.op_at(offset)
    assert alloca is not None
    return scalarize(module, [alloca.block.function], True, lambda _: [alloca])


def _allocas_at(module: LLVMModule, offset: int) -> list[Op]:
    """The one at the cursor, or those that the op at the cursor uses."""
    op = module.op_at(offset)
    owners = [op, *(operand.owner for operand in op.operands)] if op else []
    return [owner for owner in dict.fromkeys(owners) if isinstance(owner, Op) and owner.name == "alloca"]


def _count(module: LLVMModule, function: Function) -> int:
    counted = function.analysis(_counted)
    if not counted:
        allocas = [] if refusal_of(function) else allocas_of(function)
        counted.append(sum(found.obstacle is None for found in promotability(allocas, module)))
    return counted[0]


def _counted(function: Function) -> list[int]:
    """Holds the count once it is known."""
    return []


def _actions(document: Document, offset: int) -> Iterator[Action]:
    module = llvm_module(document)
    function = module.function_at(offset)
    if function is None or not allocas_of(function):
        return
    refusal = refusal_of(function)
    for alloca in _allocas_at(module, offset):
        obstacle = None if refusal else next(promotability([alloca], module)).obstacle
        reason = f"{obstacle.reason}, at line {module.line(obstacle.op)}" if obstacle else refusal
        yield Action(
            f"Scalarize {alloca.results[0].name}", partial(_rewrite_alloca, alloca.span.start), reason
        )
    reason = refusal or (None if _count(module, function) else "each of its allocas must stay in memory")
    yield Action("Scalarize all allocas in this function", partial(_rewrite_function, offset), reason)


def _lens(document: Document, function: Function) -> Action | None:
    count = _count(llvm_module(document), function)
    title = f"{count} alloca{'s' * (count != 1)} can be scalarized"
    return Action(title, partial(_rewrite_function, function.start)) if count else None


PASS = Pass(
    "sroa", "Split allocas into scalars and promote them to SSA values", ("llvm",), run, _actions, _lens
)

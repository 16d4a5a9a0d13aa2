"""The SROA driver: repeats the steps over a function until no alloca is left that they can improve."""

from collections.abc import Callable, Iterable, Iterator

from irlens.ir.core import NOWHERE, Function, Op
from irlens.llvm.module import LLVMModule
from irlens.passes.llvm.sroa.alloca_slices import CHOOSING, AllocaSlices
from irlens.passes.llvm.sroa.context import Context
from irlens.passes.llvm.sroa.debug_info import DebugInfo
from irlens.passes.llvm.sroa.partitions import is_worth_splitting, partitions_of
from irlens.passes.llvm.sroa.presplitting import normalise, presplit
from irlens.passes.llvm.sroa.promotability import judge
from irlens.passes.llvm.sroa.promotion import Promotion, slot_of
from irlens.passes.llvm.sroa.speculation import Choice, Speculation, resolve
from irlens.passes.llvm.sroa.splitting import split
from irlens.passes.registry import Note, Rewrite
from irlens.passes.rewriter import Rewriter

MAX_ROUNDS = 100
"""Each level of allocas that hold each other's addresses takes one."""


def allocas_of(function: Function) -> list[Op]:
    return [op for block in function.blocks() for op in block.ops if op.form.spec.name == "alloca"]


def refusal_of(function: Function) -> str | None:
    """Why a function must not be rewritten."""
    if function.has_errors:
        return f"@{function.symbol} has an error"
    if any(op.form.spec.is_opaque for block in function.blocks() for op in block.ops):
        return f"@{function.symbol} uses a definition that has an error"
    return None


def scalarize(
    module: LLVMModule,
    functions: Iterable[Function],
    may_split: bool,
    chosen: Callable[[Function], list[Op]] = allocas_of,
    left: list[Note] | None = None,
) -> Rewrite:
    """`left` gets a note for each alloca of which something stays in memory."""
    rewriter, notes = Rewriter(module), []
    debug = DebugInfo(module, rewriter)
    for function in functions:
        allocas = chosen(function)
        if not allocas:
            continue
        header = module.own_spans(function)[0]
        if refusal := refusal_of(function):
            notes.append(Note(header, f"{refusal}, and is left as it is"))
            continue
        context, origins = Context(module, rewriter, debug, function), {op: op for op in allocas}
        if not _run_to_fixpoint(context, origins, may_split):
            notes.append(
                Note(header, f"stopped after {MAX_ROUNDS} rounds; another run may remove more allocas")
            )
        elif left is not None:
            left += _reasons(context, origins)
    return Rewrite(rewriter.finish(), notes)


def _reasons(context: Context, origins: dict[Op, Op]) -> Iterator[Note]:
    rewriter = context.rewriter
    rewriter.settle()
    speculation = Speculation(context.module, rewriter.users)
    parts = {origin: op for op, origin in reversed(origins.items()) if not rewriter.is_erased(op)}
    for origin in sorted(parts, key=lambda op: op.start):
        obstacle = judge(parts[origin], context.module, rewriter.users, speculation).obstacle
        reason = obstacle.reason if obstacle else "it is not only loaded and stored whole, which takes sroa"
        place = (
            f", at line {context.module.line(obstacle.op)}"
            if obstacle and obstacle.op.start != NOWHERE
            else ""
        )
        what = "a part of " * (parts[origin] is not origin) + origin.results[0].name
        yield Note(origin.span, f"{what} stays in memory: {reason}{place}")


def promote(module: LLVMModule, rewriter: Rewriter, function: Function, allocas: list[Op]) -> None:
    """For another pass, which has kept values in allocas of its own. The rewriter must be settled."""
    _run_to_fixpoint(
        Context(module, rewriter, DebugInfo(module, rewriter), function),
        {op: op for op in allocas},
        may_split=False,
    )
    rewriter.settle()


def _run_to_fixpoint(context: Context, origins: dict[Op, Op], may_split: bool) -> bool:
    """`origins` has the allocas to work on. It gains their parts, each with the alloca that it is part of."""
    rewriter, allocas = context.rewriter, list(origins)
    for _ in range(MAX_ROUNDS):
        slots = [slot for op in allocas if (slot := slot_of(op, context.layout, rewriter.users))]
        changed = bool(slots)
        if slots:
            Promotion(slots, context).run()
            context.sweep()
        elif may_split:
            choosing: list[Op] = []
            for alloca in list(allocas):
                parts = _split(alloca, context, choosing)
                changed |= parts is not None
                allocas += parts or ()
                origins |= dict.fromkeys(parts or (), origins[alloca])
            changed |= bool(choosing) and _resolve_choices(choosing, context)
        allocas = [op for op in allocas if not rewriter.is_erased(op)]
        if not (changed and allocas):
            return True
    return False


def _split(alloca: Op, context: Context, choosing: list[Op]) -> list[Op] | None:
    """The new allocas, or None if nothing changed. One that a choice of addresses stops joins `choosing`."""
    parts: list[Op] | None = None
    while not slot_of(alloca, context.layout, context.rewriter.users):
        uses = AllocaSlices(alloca, context.layout, context.rewriter.users)
        if uses.obstacle:
            choosing += [alloca] * (uses.obstacle.op.name in CHOOSING)
            break
        if not normalise(uses, context):
            partitions = partitions_of(uses)
            if not is_worth_splitting(partitions):
                break
            if not presplit(uses, partitions, context):
                parts = split(uses, partitions, context)
                context.sweep()
                break
        parts = []
        context.sweep()
    return parts


def _resolve_choices(allocas: list[Op], context: Context) -> bool:
    """All at once, so that a block is walked once however many there are. Gives whether there were any."""
    context.rewriter.settle()
    speculation = Speculation(context.module, context.rewriter.users)
    choices: dict[Op, Choice] = {}
    for alloca in allocas:
        uses = AllocaSlices(alloca, context.layout, context.rewriter.users, speculation)
        if not uses.obstacle and is_worth_splitting(partitions_of(uses)):
            choices |= uses.choices
    resolve(choices.values(), context)
    context.sweep()
    return bool(choices)

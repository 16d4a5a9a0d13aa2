"""Running the steps over a module's functions, until no alloca is left that they can improve."""

from collections.abc import Callable, Iterable

from irlens.ir.core import Function, Op
from irlens.llvm.module import LLVMModule
from irlens.passes.llvm.sroa.alloca_slices import SELF_COPY, AllocaSlices
from irlens.passes.llvm.sroa.debug_info import DebugInfo
from irlens.passes.llvm.sroa.normalise import normalise, presplit
from irlens.passes.llvm.sroa.partitions import Partition, partitions_of
from irlens.passes.llvm.sroa.promotion import Promotion, slot_of
from irlens.passes.llvm.sroa.session import Session
from irlens.passes.llvm.sroa.speculation import choice_at, resolve
from irlens.passes.llvm.sroa.splitting import split
from irlens.passes.registry import Note, Rewrite
from irlens.passes.rewriter import Rewriter

MAX_ROUNDS = 100
"""Each level of allocas that hold each other's addresses takes one."""


def allocas_of(function: Function) -> list[Op]:
    return [op for block in function.blocks() for op in block.ops if op.form.spec.name == "alloca"]


def fault_in(function: Function) -> str | None:
    """Why a function must not be rewritten."""
    if function.has_errors:
        return f"@{function.symbol} has an error"
    if any(op.form.spec.is_opaque for block in function.blocks() for op in block.ops):
        return f"@{function.symbol} uses a definition that has an error"
    return None


def is_worth_splitting(partitions: list[Partition]) -> bool:
    # Once the two ends of a copy are in different allocas, it can be split like any other.
    parts_a_copy = sum(partition.pin == SELF_COPY for partition in partitions) > 1
    return not partitions or parts_a_copy or any(partition.type for partition in partitions)


def scalarize(
    module: LLVMModule,
    functions: Iterable[Function],
    may_split: bool,
    chosen: Callable[[Function], list[Op]] = allocas_of,
) -> Rewrite:
    rewriter, notes = Rewriter(module), []
    debug = DebugInfo(module, rewriter)
    for function in functions:
        allocas = chosen(function)
        if not allocas:
            continue
        header = module.own_spans(function)[0]
        if fault := fault_in(function):
            notes.append(Note(header, f"{fault}, and is left as it is"))
        elif not _run_to_fixpoint(Session(module, rewriter, debug, function), allocas, may_split):
            notes.append(
                Note(header, f"stopped after {MAX_ROUNDS} rounds; another run may remove more allocas")
            )
    return Rewrite(rewriter.finish(), notes)


def promote(module: LLVMModule, rewriter: Rewriter, function: Function, allocas: list[Op]) -> None:
    """For another pass, which has kept values in allocas of its own. The rewriter must be settled."""
    _run_to_fixpoint(
        Session(module, rewriter, DebugInfo(module, rewriter), function), allocas, may_split=False
    )
    rewriter.settle()


def _run_to_fixpoint(session: Session, allocas: list[Op], may_split: bool) -> bool:
    rewriter = session.rewriter
    for _ in range(MAX_ROUNDS):
        slots = [slot for op in allocas if (slot := slot_of(op, session.layout, rewriter.users))]
        changed = bool(slots)
        if slots:
            Promotion(slots, session).run()
            session.sweep()
        elif may_split:
            for alloca in list(allocas):
                parts = _split(alloca, session)
                changed |= parts is not None
                allocas += parts or ()
        allocas = [op for op in allocas if not rewriter.is_erased(op)]
        if not (changed and allocas):
            return True
    return False


def _split(alloca: Op, session: Session) -> list[Op] | None:
    """The new allocas, or None if nothing changed."""
    parts: list[Op] | None = None
    while not slot_of(alloca, session.layout, session.rewriter.users):
        survey = AllocaSlices(alloca, session.view)
        if survey.obstacle:
            break
        if survey.choices:
            if not is_worth_splitting(partitions_of(survey)):
                break
            for op in reversed(survey.choices):
                # Resolving one may change the operands of the next, or move it.
                is_left = not session.rewriter.is_erased(op)
                if choice := is_left and choice_at(op, session.view):
                    resolve(choice, session)
                    session.sweep()
        elif not normalise(survey, session):
            partitions = partitions_of(survey)
            if not is_worth_splitting(partitions):
                break
            if not presplit(survey, partitions, session):
                parts = split(survey, partitions, session)
                session.sweep()
                break
        parts = []
        session.sweep()
    return parts

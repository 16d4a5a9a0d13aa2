"""A nest as C-like loops, and whether a loop's iterations are independent."""

import re
from collections.abc import Iterator

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop
from irlens.ir.module import Module
from irlens.poly.analysis.dependences import Dependences
from irlens.poly.budget import limited
from irlens.poly.construction.scalar_accesses import Scalars
from irlens.poly.model import Statement
from irlens.poly.printing.reports import assumption_text
from irlens.poly.scop import Scop
from irlens.poly.transforms.isl_ast import ast_of
from irlens.poly.transforms.schedules import Order, original_order, statements_of


class Listing(NamedTuple):
    text: str
    """A statement is `L` and the line of its first op that matters, called with the old loops' iterations."""
    carried: dict[Loop, str | None]
    """For each loop, a dependence between its iterations in words, or None if they are independent."""
    assumptions: list[str]


def listing_of(scop: Scop, module: Module) -> Listing:
    """Raises `NotModelledError` when isl's budget is spent."""
    with limited(scop.operations):
        order = original_order(scop, with_merges=False) or original_order(scop)
        text = loops_text(order, scop.assumed_context, scop, scop.scalars, module)
        loops = dict.fromkeys(loop for statement in scop.statements for loop in statement.loops)
        dependences = Dependences(scop)
        found = {loop: dependences.carried_by(loop) for loop in loops}
        carried = {
            loop: d.describe(module.line) if d else _early_exit(loop, scop, module)
            for loop, d in found.items()
        }
        assumptions = dict.fromkeys(assumption_text(assumption, scop) for assumption in scop.assumptions)
        return Listing(text, carried, list(assumptions))


def loops_text(order: Order, context: isl.Set, scop: Scop, scalars: Scalars, module: Module) -> str:
    """Use it under an isl budget."""
    names = {s.name: f"L{_line(s, scalars, module)}" for s in statements_of(order)}
    text = ast_of(order, context).to_C_str() if order else ""
    text = re.sub(r"\b(S\d+)(?=\()", lambda name: names[name[1]], text).rstrip()
    return "".join(_legend(text, scop)) + text


def _early_exit(loop: Loop, scop: Scop, module: Module) -> str | None:
    """Whether an iteration runs at all then depends on those before it."""
    ops = (op for node in loop.nodes for op in node.ops if scop.function.semantics.may_not_return(op))
    return next((f"the {op.name} at line {module.line(op)} may not return" for op in ops), None)


def _legend(text: str, scop: Scop) -> Iterator[str]:
    """For the parameters that the text mentions and that are not simply named after a value."""
    mentioned = set(re.findall(r"\w+", text))
    for parameter in scop.parameters:
        if parameter.name in mentioned and parameter.name != parameter.label[1:]:
            yield f"// {parameter.name} is {parameter.label}\n"


def _line(statement: Statement, scalars: Scalars, module: Module) -> int:
    ops = scalars.ops(statement) or statement.nodes[0].block.ops
    return module.line(ops[0] if ops else statement.nodes[0].block.region.op)

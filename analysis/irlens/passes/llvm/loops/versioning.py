r"""Replacing a loop nest by what a plan says, with the original as the fallback of a run-time check.

predecessors -> start -> new nest -> join -> exit
                   \---> old nest ---/
"""

from collections.abc import Callable
from functools import reduce
from itertools import count

import islpy as isl

from irlens import scev
from irlens.flow.dominators import dominators
from irlens.flow.loops import Loop
from irlens.ir.core import Block, Op, Value
from irlens.llvm.module import LLVMModule
from irlens.llvm.types import IntType
from irlens.passes.expander import Expander
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import restate_phi, stem
from irlens.passes.llvm.loops.expressions import TRUE, ExpressionBuilder, Number
from irlens.passes.llvm.loops.node_builder import ControlBuilder, choose, may_idle
from irlens.passes.llvm.loops.plan import Plan
from irlens.passes.llvm.loops.runtime_checks import build_check
from irlens.passes.llvm.loops.statements import StatementBuilder, Variables
from irlens.passes.llvm.sroa.driver import promote
from irlens.passes.rewriter import Rewriter, at_end
from irlens.poly import ArrayKind, Parameter
from irlens.poly.transforms.schedules import ast_of, last_iterations, statements_of
from irlens.syntax.text import Edit


def rewrite_nest(module: LLVMModule, plan: Plan) -> list[Edit]:
    return _Nest(module, plan).rewrite()


class _Nest:
    def __init__(self, module: LLVMModule, plan: Plan) -> None:
        self._module, self._plan, self._scop = module, plan, plan.scop
        function, loop = self._scop.region
        assert loop is not None
        self._loop: Loop = loop
        self._inside = {node.block for node in loop.nodes}
        self._evolution = function.analysis(scev.scalar_evolution)
        self._rewriter = Rewriter(module)
        blocks, self._name = function.regions[0].blocks, stem(loop.header.block) or "nest"
        previous = blocks[min(map(blocks.index, self._inside)) - 1]
        self._code = IRBuilder(self._rewriter, at_end(previous))
        self._code.start_block(f"{self._name}.start")
        above = function.analysis(dominators).parent[loop.header]
        self._expander = Expander(self._rewriter, self._evolution, "llvm", above, above.ops[-1])
        self._expressions = ExpressionBuilder(self._code)
        self._frozen: dict[scev.Unknown, scev.Expr] = {}

    def rewrite(self) -> list[Edit]:
        code, header = self._code, self._loop.header.block
        start, initial = code.block, self._enter()
        variables = Variables(code, self._scop)
        for merged, value in initial.items():
            variables.store(code.point, ArrayKind.PHI, merged, value)
        self._bind_parameters()
        check = build_check(self._plan, code, self._expressions)
        deciding, is_versioned = code.block, check is not TRUE
        if is_versioned:
            code.branch(deciding, check, code.start_block(f"{self._name}.new"), header)
        with code.conditionally():
            self._generate(variables)
        results = {v: variables.load(code.point, ArrayKind.VALUE, v) for v in self._scop.scalars.escaping}
        self._leave(results, is_versioned)
        for source in dict.fromkeys(
            p.block for p in self._loop.header.predecessors if p not in self._loop.nodes
        ):
            self._rewriter.replace_label(source.ops[-1], header, start)
        if is_versioned:
            for phi in self._phis(header):
                self._collapse(
                    phi, lambda block: block not in self._inside, initial[phi.results[0]], deciding
                )
        else:
            self._erase_original()
        self._rewriter.settle()
        allocas = [pointer.owner for pointer in variables.allocas.values() if isinstance(pointer.owner, Op)]
        promote(self._module, self._rewriter, self._scop.function, allocas)
        self._skip_empty_blocks()
        return self._rewriter.finish()

    def _phis(self, block: Block) -> list[Op]:
        """With the counter that the expander may have given to a loop around the nest."""
        return [op for op in self._rewriter.ops_of(block) if op.name == "phi"]

    def _skip_empty_blocks(self) -> None:
        """Removes the new blocks that only jump to one without phis."""
        for block in self._code.new_blocks:
            jump, *others = self._rewriter.ops_of(block)
            if others or jump.operands or len(jump.labels) != 1 or jump.labels[0] is block:
                continue
            if not self._phis(target := jump.labels[0]):
                for user in self._rewriter.users(block):
                    self._rewriter.replace_label(user, block, target)
                self._rewriter.erase_block(block)

    def _enter(self) -> dict[Value, Value]:
        """The value that each phi of the header starts with."""
        initial = {}
        for phi in self._phis(self._loop.header.block):
            incoming = [
                pair for pair in zip(phi.operands, phi.labels, strict=True) if pair[1] not in self._inside
            ]
            initial[phi.results[0]] = self._code.merged(f"{stem(phi.results[0])}.first".lstrip("."), incoming)
        return initial

    def _bind_parameters(self) -> None:
        """The new code may branch on a parameter that the old one never came to, so poison is frozen."""
        point = self._code.point
        for parameter in self._scop.parameters:
            assert parameter.expr is not None
            for unknown in sorted(parameter.expr.unknowns, key=lambda unknown: unknown.order):
                if unknown.may_be_poison and unknown not in self._frozen:
                    self._frozen[unknown] = self._evolution.unknown(self._expander.frozen(unknown, point))
            value = self._expander.expand(
                scev.substitute(parameter.expr, self._frozen), point, parameter.name
            )
            if not isinstance(value.type, IntType):
                text = f"ptrtoint {value.type} %? to i{parameter.expr.domain.bits}"
                value = self._code.emit(text, f"{parameter.name}.int", value)
            self._expressions.names[parameter.name] = Number(value, parameter.low, parameter.high)

    def _generate(self, variables: Variables) -> None:
        scop, order, expressions = self._scop, self._plan.order, self._expressions
        context = scop.assumed_context
        domains = [statement.domain.params() for statement in statements_of(order)]
        busy = (
            reduce(isl.Set.union, domains, isl.Set.empty(context.get_space())).intersect(context).coalesce()
        )
        if busy.is_empty():
            return
        statements = StatementBuilder(
            self._code, scop, self._expander, self._frozen, variables, self._plan.mapping, expressions
        )
        control = ControlBuilder(self._code, expressions, statements.run)
        self._narrow_ranges(context)
        # Knowing that there is something to do keeps bounds such as `n - 1` within their types.
        has_work = expressions.condition(isl.AstBuild.from_context(context).expr_from_set(busy))
        self._narrow_ranges(busy)
        choose(self._code, has_work, self._name, lambda: control.build(self._ast(busy)))

    def _ast(self, context: isl.Set) -> isl.AstNode:
        """Where a count has several forms, isl may loop to the end of the type, and test each iteration."""
        ast = ast_of(self._plan.order, context)
        if not may_idle(ast):
            return ast
        build, limits = isl.AstBuild.from_context(context), {}
        names = (name for number in count() if (name := f"last{number}") not in self._expressions.names)
        for loop, last in last_iterations(self._scop).items():
            name = limits[loop] = next(names)
            self._expressions.names[name] = self._expressions.number(build.expr_from_pw_aff(last))
        return ast_of(self._plan.order, context, limits) if limits else ast

    def _narrow_ranges(self, known: isl.Set) -> None:
        for parameter in self._scop.parameters:
            number = self._expressions.names[parameter.name]
            self._expressions.names[parameter.name] = Number(number.value, *_range_in(known, parameter))

    def _leave(self, results: dict[Value, Value], is_versioned: bool) -> None:
        code, exits = self._code, self._loop.exits
        target = exits[0][1].block
        outside = {
            value: [op for op in self._rewriter.users(value) if op.block not in self._inside]
            for value in results
        }
        if is_versioned:
            last = code.block
            code.continue_in(f"{self._name}.join")
            sources = [source.block for source, _ in exits]
            for source in dict.fromkeys(sources):
                self._rewriter.replace_label(source.ops[-1], target, code.block)
            for old, new in results.items():
                results[old] = code.merged(stem(old), [(new, last), *((old, source) for source in sources)])
        code.jump(code.block, target)
        for phi in self._phis(target):
            value = next(
                v for v, block in zip(phi.operands, phi.labels, strict=True) if block in self._inside
            )
            self._collapse(phi, self._inside.__contains__, value, code.block)
        for old, users in outside.items():
            for op in users:
                for position in [n for n, operand in enumerate(op.operands) if operand is old]:
                    self._rewriter.set_operand(op, position, results[old])

    def _collapse(self, phi: Op, is_replaced: Callable[[Block], bool], value: Value, source: Block) -> None:
        """Replaces some of a phi's incoming edges by one."""
        kept = [pair for pair in zip(phi.operands, phi.labels, strict=True) if not is_replaced(pair[1])]
        restate_phi(self._rewriter, phi, [(value, source), *kept])

    def _erase_original(self) -> None:
        for node in self._loop.nodes:
            self._rewriter.erase_block(node.block)


def _range_in(known: isl.Set, parameter: Parameter) -> tuple[int, int]:
    position = known.find_dim_by_name(isl.dim_type.param, parameter.name)
    if position < 0:
        return parameter.low, parameter.high
    points = known.from_params().move_dims(isl.dim_type.set, 0, isl.dim_type.param, position, 1)
    low, high = points.dim_min_val(0), points.dim_max_val(0)
    return (
        max(parameter.low, int(str(low))) if low.is_int() else parameter.low,
        min(parameter.high, int(str(high))) if high.is_int() else parameter.high,
    )

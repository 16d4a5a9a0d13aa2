r"""Loop versioning: a nest is replaced as a plan says, with the original as the fallback of a run-time check.

predecessors -> start -> new nest -> join -> exit
                   \---> old nest ---/
"""

from contextlib import nullcontext
from functools import reduce
from itertools import count

import islpy as isl

from irlens import scev
from irlens.adt.named_tuple import NamedTuple
from irlens.flow.dominators import dominators
from irlens.flow.loops import Loop
from irlens.ir.core import Block, Function, Op, Value
from irlens.ir.flow import Node
from irlens.llvm.constants import integer, zero
from irlens.llvm.module import LLVMModule
from irlens.llvm.types import I32, IntType
from irlens.passes.expander import Expander, ExpansionError
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import restate_phi, stem
from irlens.passes.llvm.loops.alias_scopes import AliasScopes, NewMetadata
from irlens.passes.llvm.loops.block_generator import BlockGenerator, ScalarSlots
from irlens.passes.llvm.loops.expr_builder import TRUE, ExpressionBuilder, Number
from irlens.passes.llvm.loops.node_builder import NodeBuilder, choose, may_idle
from irlens.passes.llvm.loops.plan import FALLBACK, Plan
from irlens.passes.llvm.loops.runtime_checks import build_check
from irlens.passes.llvm.sroa.driver import promote
from irlens.passes.rewriter import Rewriter, at_end
from irlens.poly import ArrayKind, NotModelledError, Parameter
from irlens.poly.budget import limited
from irlens.poly.transforms.isl_ast import ast_of, last_iterations
from irlens.poly.transforms.schedules import statements_of
from irlens.syntax.text import Edit


class NestRewriter:
    """Rebuilds nests of one function from one analysis of it, each before those that may run earlier."""

    def __init__(self, module: LLVMModule, function: Function, metadata: NewMetadata) -> None:
        self._module, self._function, self._metadata = module, function, metadata
        self._rewriter = Rewriter(module)
        self._rank = {node: rank for rank, node in enumerate(function.flow.reverse_postorder)}
        self._nests: list[_Nest] = []

    def can_take(self, plan: Plan) -> bool:
        """Whether the nests that are done have left this plan true."""
        if not self._nests:
            return True
        last, loop = self._nests[-1].loop, plan.scop.region.loop
        assert loop is not None
        ranks = [self._rank[target] for _, target in last.exits]
        if not self._rank[loop.header] < self._rank[last.header] < min(ranks):
            return False
        # New code may use a value of this nest that nothing used before.
        inside, known = {node.block for node in loop.nodes}, set(plan.scalars.escaping)
        values = (
            v for block in inside for op in self._rewriter.ops_of(block) for v in op.results if v not in known
        )
        return not any(self._rewriter.has_user(value, lambda op: op.block not in inside) for value in values)

    def add(self, plan: Plan) -> None:
        """Raises `NotModelledError`, after which the function's IR is of no use."""
        try:
            with limited(plan.scop.operations):
                self._nests.append(_Nest(self._rewriter, plan, self._metadata))
                self._nests[-1].rewrite()
        except ExpansionError as error:
            raise NotModelledError(f"a value cannot be computed anew: {error}") from None

    def finish(self) -> list[Edit]:
        if not self._nests:
            return []
        rewriter = self._rewriter
        rewriter.settle()
        slots = (pointer.owner for nest in self._nests for pointer in nest.slots.allocas.values())
        promote(self._module, rewriter, self._function, [op for op in slots if isinstance(op, Op)])
        for block in (block for nest in self._nests for block in nest.code.new_blocks):
            jump, *others = rewriter.ops_of(block)
            is_empty = not others and not jump.operands and len(jump.labels) == 1
            if is_empty and (target := jump.labels[0]) is not block and not _phis(rewriter, target):
                for user in rewriter.users(block):
                    rewriter.replace_label(user, block, target)
                rewriter.erase_block(block)
        return rewriter.finish()


class _Exit(NamedTuple):
    """Edges out of a nest that the code after it cannot tell apart."""

    target: Block
    values: tuple[Value, ...]
    """What they give to the target's phis."""


class _Nest:
    def __init__(self, rewriter: Rewriter, plan: Plan, metadata: NewMetadata) -> None:
        self._rewriter, self._plan, self._scop = rewriter, plan, plan.scop
        function, loop = self._scop.region
        assert loop is not None
        self.loop: Loop = loop
        self._inside = {node.block for node in loop.nodes}
        self._evolution = function.analysis(scev.scalar_evolution)
        blocks, self._name = function.regions[0].blocks, stem(loop.header.block) or "nest"
        self.code = IRBuilder(rewriter, at_end(blocks[min(map(blocks.index, self._inside)) - 1]))
        self._start = self.code.start_block(f"{self._name}.start")
        self._initial = self._enter()
        self.slots = ScalarSlots(self.code, plan.scalars)
        above = function.analysis(dominators).parent[loop.header]
        self._expander = Expander(rewriter, self._evolution, "llvm", above, above.ops[-1])
        # Counters as wide as addresses need no casts.
        least_bits = 2 if plan.tuned_for is None else self.code.layout.index_bits(0)
        self._expressions = ExpressionBuilder(self.code, least_bits=least_bits)
        self._scopes = AliasScopes(plan, self.code, metadata)
        self._frozen: dict[scev.Unknown, scev.Expr] = {}

    def rewrite(self) -> None:
        code, header = self.code, self.loop.header.block
        for merged, value in self._initial.items():
            self.slots.store(code.point, ArrayKind.PHI, merged, value)
        self._bind_parameters()
        check = build_check(self._plan, code, self._expressions)
        deciding, is_versioned = code.block, check is not TRUE
        for source in dict.fromkeys(p for p in self.loop.header.predecessors if p not in self.loop.nodes):
            self._rewriter.replace_label(source.block.ops[-1], header, self._start)
        if is_versioned:
            text = f"br i1 %?, label %?, label %?, !{FALLBACK} !{{}}"
            self._rewriter.insert(
                at_end(deciding), text, check, code.start_block(f"{self._name}.new"), header
            )
        exits = self._exits()
        with code.conditionally():
            taken = self._exit_taken(exits)
            self._generate()
        self._leave(exits, taken, is_versioned)
        if is_versioned:
            for phi in _phis(self._rewriter, header):
                kept = [
                    pair for pair in zip(phi.operands, phi.labels, strict=True) if pair[1] in self._inside
                ]
                restate_phi(self._rewriter, phi, [(self._initial[phi.results[0]], deciding), *kept])
        else:
            for node in self.loop.nodes:
                self._rewriter.erase_block(node.block)

    def _enter(self) -> dict[Value, Value]:
        """The value that each phi of the header starts with."""
        initial = {}
        for phi in _phis(self._rewriter, self.loop.header.block):
            incoming = [
                pair for pair in zip(phi.operands, phi.labels, strict=True) if pair[1] not in self._inside
            ]
            initial[phi.results[0]] = self.code.merged(f"{stem(phi.results[0])}.first".lstrip("."), incoming)
        return initial

    def _bind_parameters(self) -> None:
        """The new code may branch on a parameter that the old one never came to, so poison is frozen."""
        point = self.code.point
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
                value = self.code.emit(text, f"{parameter.name}.int", value)
            self._expressions.names[parameter.name] = Number(value, parameter.low, parameter.high)

    def _generate(self) -> None:
        order, context, expressions = self._plan.order, self._plan.context, self._expressions
        domains = [statement.domain.params() for statement in statements_of(order)]
        busy = (
            reduce(isl.Set.union, domains, isl.Set.empty(context.get_space())).intersect(context).coalesce()
        )
        if busy.is_empty():
            return
        blocks = BlockGenerator(
            self._plan, self.code, self._expander, self._frozen, self.slots, expressions, self._scopes
        )
        is_tuned = self._plan.tuned_for is not None
        control = NodeBuilder(
            self.code, expressions, blocks.run, self._scopes.around if is_tuned else nullcontext
        )
        self._narrow_ranges(context)
        # Knowing that there is something to do keeps bounds such as `n - 1` within their types.
        has_work = expressions.condition(isl.AstBuild.from_context(context).expr_from_set(busy))
        self._narrow_ranges(busy)
        choose(self.code, has_work, self._name, lambda: control.build(self._ast(busy)))

    def _ast(self, context: isl.Set) -> isl.AstNode:
        """Where a count has several forms, isl may loop to the end of the type, and test each iteration."""
        annotate = None if self._plan.tuned_for is None else self._scopes.annotate
        ast = ast_of(self._plan.order, context, None, annotate)
        if not may_idle(ast):
            return ast
        build, limits = isl.AstBuild.from_context(context), {}
        names = (name for number in count() if (name := f"last{number}") not in self._expressions.names)
        for loop, last in last_iterations(self._scop).items():
            name = limits[loop] = next(names)
            self._expressions.names[name] = self._expressions.number(build.expr_from_pw_aff(last))
        return ast_of(self._plan.order, context, limits, annotate) if limits else ast

    def _narrow_ranges(self, known: isl.Set) -> None:
        for parameter in self._scop.parameters:
            number = self._expressions.names[parameter.name]
            self._expressions.names[parameter.name] = Number(number.value, *_range_in(known, parameter))

    def _exits(self) -> dict[_Exit, list[tuple[Node, Node]]]:
        """The target is read from the branch, since a nest that starts there may have been rebuilt."""
        exits: dict[_Exit, list[tuple[Node, Node]]] = {}
        for source, node in self.loop.exits:
            target = next(block for block in source.block.ops[-1].labels if block not in self._inside)
            phis = _phis(self._rewriter, target)
            values = tuple(phi.operands[list(phi.labels).index(source.block)] for phi in phis)
            exits.setdefault(_Exit(target, values), []).append((source, node))
        return exits

    def _exit_taken(self, exits: dict[_Exit, list[tuple[Node, Node]]]) -> Value:
        """Its number, which depends on the parameters alone."""
        taken: Value = integer(I32, 0)
        for number, edges in list(enumerate(exits.values()))[1:]:
            sources = ((self._scop.statement_at(source), target) for source, target in edges)
            when = reduce(
                isl.Set.union, (self._scop.edge_domain(s, target).params() for s, target in sources if s)
            )
            is_taken = self._expressions.condition(
                isl.AstBuild.from_context(self._plan.context).expr_from_set(when.coalesce())
            )
            taken = self.code.emit(
                "select i1 %?, i32 %?, i32 %?", "exit", is_taken, integer(I32, number), taken
            )
        return taken

    def _leave(self, exits: dict[_Exit, list[tuple[Node, Node]]], taken: Value, is_versioned: bool) -> None:
        code, rewriter = self.code, self._rewriter
        results = {v: self.slots.load(code.point, ArrayKind.VALUE, v) for v in self._plan.scalars.escaping}
        outside = {
            value: [op for op in rewriter.users(value) if op.block not in self._inside] for value in results
        }
        if is_versioned:
            last, flow = code.block, self._scop.function.flow
            dominates = self._scop.function.analysis(dominators).dominates
            code.continue_in(f"{self._name}.join")
            numbers = [(s, number) for number, edges in enumerate(exits.values()) for s, _ in edges]
            for exit, edges in exits.items():
                for source, _ in edges:
                    rewriter.replace_label(source.block.ops[-1], exit.target, code.block)
            if len(exits) > 1:
                taken = code.merged(
                    "exit", [(taken, last), *((integer(I32, n), s.block) for s, n in numbers)]
                )
            for old, new in results.items():
                home = flow.defining_node(old)
                olds = ((old if home and dominates(home, s) else zero(old.type), s.block) for s, _ in numbers)
                results[old] = code.merged(stem(old), [(new, last), *olds])
        deciding, sources = code.block, {}
        for exit in exits:
            sources[exit] = code.start_block(f"{self._name}.exit") if len(exits) > 1 else deciding
            code.jump(sources[exit], exit.target)
        if len(exits) > 1:
            cases = " ".join(f"i32 {number}, label %?" for number in range(1, len(exits)))
            rewriter.insert(
                at_end(deciding), f"switch i32 %?, label %? [ {cases} ]", taken, *sources.values()
            )
        for target in dict.fromkeys(exit.target for exit in exits):
            for index, phi in enumerate(_phis(rewriter, target)):
                kept = [
                    pair for pair in zip(phi.operands, phi.labels, strict=True) if pair[1] not in self._inside
                ]
                new_edges = [(exit.values[index], sources[exit]) for exit in exits if exit.target is target]
                restate_phi(rewriter, phi, [*new_edges, *kept])
        for old, users in outside.items():
            for op in users:
                for position in [n for n, operand in enumerate(op.operands) if operand is old]:
                    rewriter.set_operand(op, position, results[old])


def _phis(rewriter: Rewriter, block: Block) -> list[Op]:
    """With the counter that the expander may have given to a loop around the nest."""
    return [op for op in rewriter.ops_of(block) if op.name == "phi"]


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

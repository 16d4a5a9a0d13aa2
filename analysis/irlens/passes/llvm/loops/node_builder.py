"""Code generation for the loops and branches of isl's AST, as in Polly's IslNodeBuilder."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial

import islpy as isl

from irlens.ir.core import Value
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import insert_phi
from irlens.passes.llvm.loops.expr_builder import TRUE, ExpressionBuilder, Number, arguments_of


class NodeBuilder:
    """`run_statement` is given a statement's name and the iteration of each of its old loops.

    Each loop is emitted within `around_loop`, which is entered in its preheader.
    """

    def __init__(
        self,
        code: IRBuilder,
        expressions: ExpressionBuilder,
        run_statement: Callable[[str, list[Number]], None],
        around_loop: Callable[[isl.AstNode], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self._code = code
        self._expressions = expressions
        self._run_statement = run_statement
        self._around_loop = around_loop

    def build(self, node: isl.AstNode) -> None:
        kind = _kind(node)
        if kind == "block":
            for child in _children(node):
                self.build(child)
        elif kind == "for":
            self._loop(node)
        elif kind == "if":
            condition = self._expressions.condition(node.if_get_cond())
            otherwise = partial(self.build, node.if_get_else_node()) if node.if_has_else_node() else None
            choose(self._code, condition, "if", partial(self.build, node.if_get_then_node()), otherwise)
        else:
            name, *iterations = arguments_of(node.user_get_expr())
            self._run_statement(
                name.id_get_id().get_name(), [self._expressions.number(i) for i in iterations]
            )

    def _loop(self, node: isl.AstNode) -> None:
        expressions, name = self._expressions, node.for_get_iterator().id_get_id().get_name()
        first = expressions.number(node.for_get_init())
        if node.for_is_degenerate():
            expressions.names[name] = first
            self.build(node.for_get_body())
            return
        test = node.for_get_cond()
        relation = "lt" if isl.ast_expr_op_type(test.op_get_type()) == isl.ast_expr_op_type.lt else "le"
        bound = expressions.number(test.op_get_arg(1))
        runs = expressions.compare(relation, first, bound, f"{name}.runs")
        if runs.high:
            choose(self._code, runs.value, name, lambda: self._iterations(node, name, first, relation, bound))

    def _iterations(self, node: isl.AstNode, name: str, first: Number, relation: str, bound: Number) -> None:
        """Runs at least once, so both ends lie between the least start and the greatest bound."""
        code, expressions = self._code, self._expressions
        step, last = int(str(node.for_get_inc().int_get_val())), bound.high - (relation == "lt")
        # Testing the counter before it steps keeps it within a bound that may be the type's greatest.
        tests_counter = step == 1 and relation == "le"
        type = expressions.type_for(first.low, max(step, bound.high, last + step * (not tests_counter)))
        start, end = expressions.resized(first, type), expressions.resized(bound, type)
        with self._around_loop(node):
            entering, counter = code.block, Value(name, type, None)
            header = code.continue_in(f"{name}.loop")
            expressions.names[name] = Number(counter, first.low, last)
            self.build(node.for_get_body())
        following = code.emit(f"add nsw {type} %?, {step}", f"{name}.next", counter)
        tested, predicate = (counter, "slt") if tests_counter else (following, f"s{relation}")
        more = code.emit(f"icmp {predicate} {type} %?, %?", f"{name}.more", tested, end)
        latch = code.block
        code.branch(latch, more, header, code.start_block(f"{name}.done"))
        insert_phi(code.rewriter, header, counter, [(start, entering), (following, latch)])


def _kind(node: isl.AstNode) -> str:
    return isl.ast_node_type(node.get_type()).name.rstrip("_")


def _children(node: isl.AstNode) -> list[isl.AstNode]:
    match _kind(node):
        case "block":
            children = node.block_get_children()
            return [children.get_at(index) for index in range(len(children))]
        case "for":
            return [node.for_get_body()]
        case "if":
            return [node.if_get_then_node(), *([node.if_get_else_node()] if node.if_has_else_node() else [])]
    return []


def is_innermost(node: isl.AstNode) -> bool:
    """Whether no loop lies within the node."""
    return all(
        is_innermost(child) and (_kind(child) != "for" or child.for_is_degenerate())
        for child in _children(node)
    )


def may_idle(node: isl.AstNode) -> bool:
    """Whether some loop holds nothing that is sure to run in each iteration."""
    return (_kind(node) == "for" and not _runs(node.for_get_body())) or any(map(may_idle, _children(node)))


def _runs(node: isl.AstNode) -> bool:
    if _kind(node) == "if":
        return node.if_has_else_node() and all(map(_runs, _children(node)))
    return _kind(node) == "user" or any(map(_runs, _children(node)))


def choose(
    code: IRBuilder,
    condition: Value,
    name: str,
    then: Callable[[], None],
    otherwise: Callable[[], None] | None = None,
) -> None:
    """An `if` whose sides the two functions emit."""
    if condition is TRUE:
        then()
        return
    deciding, starts, ends = code.block, [], []
    for side, emit in (("then", then), ("else", otherwise)):
        if emit:
            starts.append(code.start_block(f"{name}.{side}"))
            with code.conditionally():
                emit()
            ends.append(code.block)
    after = code.start_block(f"{name}.end")
    code.branch(deciding, condition, starts[0], starts[1] if otherwise else after)
    for end in ends:
        code.jump(end, after)

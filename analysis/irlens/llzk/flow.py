"""The flow view of an LLZK function: `scf` regions spelled out as nodes and edges."""

from collections.abc import Sequence
from itertools import repeat

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import UNKNOWN, Block, Function, Op, Region, Type, Value
from irlens.ir.flow import Branch, FlowGraph, Merge, Node
from irlens.llzk.attributes import OtherAttribute
from irlens.llzk.form import LlzkForm, form_of
from irlens.llzk.ops.table import OPS
from irlens.llzk.region_branch import BRANCHES, control_operands, edges_of, forwarded, successors
from irlens.llzk.types import I1, IntegerType


class _Exit(NamedTuple):
    """Where control leaves a region, and with which terminator. `scf.yield` may have been left out."""

    node: Node
    terminator: Op | None


def build_flow(function: Function) -> FlowGraph:
    builder = _Builder()
    if function.regions:
        region = function.regions[0]
        builder.region(region, builder.graph.add_node("entry", region.blocks[0]))
    return builder.graph


class _Builder:
    def __init__(self) -> None:
        self.graph = FlowGraph()
        self._structured = {
            "scf.for": self._for,
            "scf.while": self._while,
            **dict.fromkeys(BRANCHES, self._branches),
            **dict.fromkeys(("bool.forall", "bool.exists"), self._quantifier),
        }

    def region(self, region: Region, entry: Node) -> list[_Exit]:
        nodes = {block: self._node(block.name, block, block.arguments) for block in region.blocks[1:]}
        exits = []
        for block in region.blocks:
            node = nodes.get(block, entry)
            for op in block.ops:
                if op.regions and form_of(op).is_sound and op.name in self._structured:
                    node = self._structured[op.name](op, node)
                else:
                    node.ops.append(op)
            last = block.ops[-1] if block.ops and block.ops[-1].form.spec.is_terminator else None
            if last and last.labels and all(label in nodes for label in last.labels):
                self._branch(last, node, nodes)
            elif not last or last.name != "function.return":
                exits.append(_Exit(node, last))
        return exits

    def _branch(self, op: Op, node: Node, nodes: dict[Block, Node]) -> None:
        edges = list(successors(op))
        if len(edges) > 1 and op.name == "cf.switch":
            edges.append(edges.pop(0))  # The default is written first.
            node.branch = _switch_branch(op, len(edges))
        elif len(edges) > 1:
            node.branch = Branch(op, op.operands[0] if form_of(op).is_sound else None)
        for target, values in edges:
            self._jump(node, nodes[target], values)

    def _node(self, name: str, block: Block, merged: Sequence[Value] = ()) -> Node:
        node = self.graph.add_node(name, block)
        node.merges = [Merge(value, []) for value in merged]
        return node

    def _jump(self, source: Node, target: Node, values: Sequence[Value] = ()) -> None:
        self.graph.add_edge(source, target)
        for index, merge in enumerate(target.merges):
            fits = index < len(values) and values[index].type is merge.value.type
            merge.incoming.append(values[index] if fits else Value("", merge.value.type, None))

    def _enter(self, name: str, source: Node, region: Region) -> list[_Exit]:
        entry = self._node(name, region.blocks[0])
        self._jump(source, entry)
        return self.region(region, entry)

    def _branches(self, op: Op, node: Node) -> Node:
        sources = list(edges_of(op)[0].sources)
        if op.name == "scf.index_switch" and form_of(op).is_generic:  # which puts the default first
            sources.append(sources.pop(0))
        if len(sources) > 1:
            node.branch = (
                Branch(op, op.operands[0]) if op.name == "scf.if" else _switch_branch(op, len(sources))
            )
        names = ("then", "else") if op.name == "scf.if" else repeat("case" if op.operands else "region")
        exits = []
        for name, source in zip(names, sources, strict=False):
            exits += self._enter(name, node, source) if isinstance(source, Region) else [_Exit(node, None)]
        join = self._node(f"after {op.name}", op.block, op.results)
        for exit in exits:
            self._jump(exit.node, join, forwarded(exit.terminator))
        return join

    def _header(self, op: Op, node: Node, initial: Sequence[Value]) -> Node:
        block = op.regions[0].blocks[0]
        header = self._node("loop", block, block.arguments)
        header.loop_op = op
        self._jump(node, header, initial)
        return header

    def _leave(self, op: Op, node: Node, values: Sequence[Value]) -> Node:
        after = self._node(f"after {op.name}", op.block, op.results)
        self._jump(node, after, values)
        return after

    def _for(self, op: Op, node: Node) -> Node:
        lower, upper, step = control_operands(op)
        header = self._header(op, node, [lower, *forwarded(op)])
        counter, *carried = header.block.arguments or [Value("", UNKNOWN, None)]
        predicate, flags = ("ult", _NUW) if "unsignedCmp" in op.attributes else ("slt", _NSW)
        test = _implied(op, header, "arith.cmpi", [counter, upper], I1, predicate=predicate)
        header.branch = Branch(op, test)
        for exit in self._enter("body", header, op.regions[0]):
            following = _implied(
                op, exit.node, "arith.addi", [counter, step], counter.type, overflowFlags=flags
            )
            self._jump(exit.node, header, [following, *forwarded(exit.terminator)])
        return self._leave(op, header, carried)

    def _while(self, op: Op, node: Node) -> Node:
        header = self._header(op, node, forwarded(op))
        tests = self.region(op.regions[0], header)
        test, ending = tests[0] if tests else _Exit(header, None)
        is_sound = ending is not None and ending.name == "scf.condition" and form_of(ending).is_sound
        values = forwarded(ending if is_sound else None)
        test.branch = Branch(op, control_operands(ending)[0] if ending and is_sound else Value("", I1, None))
        block = op.regions[1].blocks[0]
        body = self._node("body", block, block.arguments)
        self._jump(test, body, values)
        for exit in self.region(op.regions[1], body):
            self._jump(exit.node, header, forwarded(exit.terminator))
        return self._leave(op, test, values)

    def _quantifier(self, op: Op, node: Node) -> Node:
        """A loop of unknown length over unknown elements. The op itself follows it, and gives the result."""
        header = self._header(op, node, ())
        header.branch = Branch(op, None)
        for exit in self._enter("body", header, op.regions[0]):
            self._jump(exit.node, header)
        after = self._node(f"after {op.name}", op.block)
        self._jump(header, after)
        after.ops.append(op)
        return after


_NSW, _NUW = (OtherAttribute("#arith.overflow", (flag,)) for flag in ("nsw", "nuw"))


def _switch_branch(op: Op, successors: int) -> Branch:
    if not form_of(op).is_sound:
        return Branch(op, None)
    type = op.form.operand_types[0]
    modulus = 1 << (type.bits if isinstance(type, IntegerType) else 64)
    cases = tuple(case % modulus for case in op.attributes["cases"] if isinstance(case, int))
    return Branch(op, op.operands[0] if len(cases) == successors - 1 else None, cases)


def _implied(
    loop: Op, node: Node, name: str, operands: list[Value], type: Type, **attributes: object
) -> Value:
    """The result of an op that a loop runs without its being written."""
    form = LlzkForm(OPS[name])
    form.operand_types, form.result_types = [operand.type for operand in operands], [type]
    form.attributes = attributes
    op = Op(form, operands, loop.block, loop.start, loop.end)
    op.results = [Value("", type, op)]
    node.ops.append(op)
    return op.results[0]

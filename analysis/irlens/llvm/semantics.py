"""What LLVM's instructions mean to the analyses. docs/llvm.md lists the attributes of their forms."""

from collections.abc import Sequence

from irlens.ir.core import Block, Function, Op, Type, Value
from irlens.ir.flow import Branch, FlowGraph, Merge, Node
from irlens.ir.memory import Demand, Effect, Origin, Place
from irlens.ir.semantics import Computation, Domain, DomainKind, Operator, Semantics
from irlens.llvm import attribute_facts
from irlens.llvm.addresses import element_place, part_name, place_of
from irlens.llvm.constants import Global, IntConstant, Null
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.demanded_bytes import bit_field_of, demand_of
from irlens.llvm.effects import effects_of
from irlens.llvm.instructions.parser import InstructionSpec
from irlens.llvm.limits import MAX_ANALYSED_INTEGER_WIDTH
from irlens.llvm.types import ArrayType, IntType, PointerType

_EXACTNESS = frozenset({"exact", "disjoint", "nneg"})
_INTRINSIC_OPERATORS = {
    "umin": Operator.UMIN,
    "umax": Operator.UMAX,
    "smin": Operator.SMIN,
    "smax": Operator.SMAX,
    "abs": Operator.ABS,
}


def is_debug(op: Op) -> bool:
    """A debug record, or a call of `llvm.dbg.*`. What it mentions is not thereby used."""
    return bool(op.form.attributes.get("is_debug"))


class LLVMSemantics(Semantics):
    def __init__(self, layout: DataLayout) -> None:
        self.layout = layout
        self._domains: dict[Type, Domain | None] = {}

    def flow(self, function: Function) -> FlowGraph:
        graph = FlowGraph()
        nodes = {block: graph.add_node(block.name, block) for block in function.blocks()}
        for block, node in nodes.items():
            if block.ops and block.ops[-1].form.spec.is_terminator:
                _add_edges(block.ops[-1], node, nodes)
        for block, node in nodes.items():
            node.ops = [op for op in block.ops if op.form.spec.name != "phi"]
            if len(node.ops) < len(block.ops):
                node.merges = [_merge(op, node) for op in block.ops if op.form.spec.name == "phi"]
        return graph

    def domain(self, type: Type) -> Domain | None:
        if type not in self._domains:
            self._domains[type] = self._domain_of(type)
        return self._domains[type]

    def _domain_of(self, type: Type) -> Domain | None:
        if isinstance(type, IntType):
            return None if _is_too_wide(type) else Domain.integer(type.bits)
        if isinstance(type, PointerType):
            bits = self.layout.index_bits(type.address_space)
            return Domain(DomainKind.POINTER, bits, 1 << bits)
        return None

    def constant(self, value: Value) -> int | None:
        if isinstance(value, IntConstant):
            return value.value
        if isinstance(value, Null) and isinstance(value.type, PointerType):
            return None if value.type.address_space in self.layout.non_integral_spaces else 0
        return None

    def computation(self, op: Op) -> Computation | None:
        spec, facts = op.form.spec, op.form.attributes
        if not op.results or not isinstance(spec, InstructionSpec) or "has_unknown_word" in facts:
            return None
        type = op.results[0].type
        if spec.operator is Operator.SELECT:
            return (
                Computation(spec.operator, op.operands)
                if isinstance(op.form.operand_types[0], IntType)
                else None
            )
        if spec.name == "bitcast":
            source = op.form.operand_types[0]
            is_copy = source is type or (isinstance(source, PointerType) and isinstance(type, PointerType))
            return Computation(Operator.COPY, op.operands) if is_copy else None
        if not isinstance(type, IntType) or spec.name == "load":
            return None
        if _is_too_wide(type) or any(map(_is_too_wide, op.form.operand_types)):
            return None
        if spec.operator:
            flags = facts["flags"]
            return Computation(
                spec.operator, op.operands, "nsw" in flags, "nuw" in flags, bool(flags & _EXACTNESS)
            )
        if spec.name == "extractvalue":
            return _checked_arithmetic(op)
        if spec.name == "icmp":
            return Computation(Operator[facts["predicate"].upper()], op.operands)
        return _intrinsic_computation(op) if facts.get("intrinsic") else None

    def address(self, op: Op) -> Place | None:
        name, facts = op.form.spec.name, op.form.attributes
        if name == "getelementptr" and isinstance(op.results[0].type, PointerType):
            return element_place(facts["source_type"], op.operands, facts["flags"], self.layout)
        if name == "bitcast" and all(
            isinstance(t, PointerType) for t in (op.results[0].type, *op.form.operand_types)
        ):
            return self.place(op.operands[0])
        return None

    def place(self, pointer: Value) -> Place:
        """A pointer as a place. That of a constant `getelementptr` has the global as its base."""
        return place_of(pointer, self.layout)

    def effects(self, op: Op) -> Sequence[Effect]:
        form = op.form
        if form.effects is None:
            form.effects = effects_of(form)
        return form.effects(op, self.layout)

    def origin(self, value: Value) -> Origin | None:
        if isinstance(value, Global) and value.kind in ("variable", "constant"):
            is_exact = isinstance(value.value_type, ArrayType) and not value.is_interposable
            size = self.layout.size(value.value_type) if is_exact else None
            return Origin(False, value.value_type, size or None)
        is_pointer = isinstance(value.type, PointerType)
        return (
            Origin(True)
            if is_pointer and {"noalias", "byval"} & attribute_facts.attributes_of(value).keys()
            else None
        )

    def assumption(self, op: Op) -> Value | None:
        is_checked = op.form.attributes.get("intrinsic") in ("assume", "experimental.guard")
        return op.operands[1] if is_checked and op.operands[1:] else None

    def declared_range(self, value: Value) -> tuple[int, int] | None:
        return attribute_facts.declared_range(value)

    def may_be_poison(self, value: Value) -> bool:
        return attribute_facts.may_be_poison(value)

    def may_not_return(self, op: Op) -> bool:
        return attribute_facts.may_not_return(op)

    def must_terminate(self, nodes: Sequence[Node], latches: Sequence[Node]) -> bool:
        return attribute_facts.must_terminate(nodes, latches)

    def bit_field(self, access: Op) -> int | None:
        return bit_field_of(access)

    def demand(self, load: Op, object_type: Type, offset: int) -> Demand:
        return demand_of(load, object_type, offset, self.layout)

    def part_name(self, type: Type, offset: int, size: int) -> str:
        return part_name(type, offset, size, self.layout)


def _is_too_wide(type: Type) -> bool:
    return isinstance(type, IntType) and type.bits > MAX_ANALYSED_INTEGER_WIDTH


def _intrinsic_computation(op: Op) -> Computation | None:
    operator = _INTRINSIC_OPERATORS.get(op.form.attributes["intrinsic"].partition(".")[0])
    if operator is None or len(op.operands) != 3:
        return None
    if operator is Operator.ABS:
        return Computation(operator, op.operands[1:2], no_signed_wrap=op.operands[2].name == "true")
    return Computation(operator, op.operands[1:])


def _checked_arithmetic(op: Op) -> Computation | None:
    """The result, or the overflow bit, that is taken from a call such as `llvm.sadd.with.overflow`."""
    call = op.operands[0].owner if op.operands else None
    if not isinstance(call, Op) or len(call.operands) != 3:
        return None
    name, checked, _ = (call.attributes.get("intrinsic") or "").upper().partition(".WITH.OVERFLOW.")
    if not checked or f"{name}_WRAPS" not in Operator.__members__:
        return None
    return Computation(
        Operator[f"{name}_WRAPS" if op.attributes["indices"][0] else name[1:]], call.operands[1:]
    )


def _add_edges(terminator: Op, node: Node, nodes: dict[Block, Node]) -> None:
    name, labels = terminator.form.spec.name, terminator.labels
    for block in [*labels[1:], labels[0]] if name == "switch" else labels:
        if block in nodes:
            FlowGraph.add_edge(node, nodes[block])
    if len(node.successors) < 2:
        return
    if name not in ("br", "switch") or len(node.successors) < len(labels):
        node.branch = Branch(terminator, None, ())
    else:
        node.branch = Branch(
            terminator, terminator.operands[0], terminator.form.attributes.get("cases", (1,))
        )


def _merge(phi: Op, node: Node) -> Merge:
    result, listed = phi.results[0], dict(zip(phi.labels, phi.operands, strict=True))
    return Merge(result, [listed.get(p.block) or Value("", result.type, None) for p in node.predecessors])

"""IRBuilder: inserts LLVM instructions at a point, and folds what it can."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from irlens.flow.loops import Loop
from irlens.ir.core import Block, Op, Type, Value
from irlens.ir.semantics import Domain, Operator
from irlens.llvm.attribute_facts import may_be_poison
from irlens.llvm.constants import FloatConstant, IntConstant, Poison, Undef, integer, zero
from irlens.llvm.module import LLVMModule
from irlens.llvm.types import I8, IntType, PointerType, pointer_to
from irlens.passes.builder import Builder
from irlens.passes.llvm.edits import insert_phi
from irlens.passes.rewriter import Point, Rewriter, at_end, before

_PREDICATES = {Operator.UMIN: "ult", Operator.UMAX: "ugt", Operator.SMIN: "slt", Operator.SMAX: "sgt"}
_LOCATION = re.compile(r",\s*!dbg\s+![0-9]+")


class IRBuilder(Builder):
    """New ops get the source location of `origin`. With a `stem`, a name is the suffix that it gets."""

    def __init__(
        self, rewriter: Rewriter, point: Point, origin: Op | None = None, stem: str | None = None
    ) -> None:
        super().__init__(rewriter, point)
        assert isinstance(rewriter.module, LLVMModule)
        self.layout = rewriter.module.layout
        self.new_blocks: list[Block] = []
        self._origin = origin
        self._stem = stem
        self._computed: dict[tuple[str, tuple[Value, ...]], Value] = {}

    @cached_property
    def _location(self) -> str:
        found = self._origin and _LOCATION.search(self.rewriter.template(self._origin)[0])
        return found[0] if found else ""

    def emit(self, text: str, name: str, *operands: Value) -> Value:
        if self._stem is not None:
            name = self._stem and f"{self._stem}.{name}".rstrip(".")
        return super().emit(text + self._location, name, *operands)

    def emit_statement(self, text: str, *operands: Value | Block) -> None:
        self.rewriter.insert(self.point, text + self._location, *operands)

    def compute(self, text: str, name: str, *operands: Value) -> Value:
        """Like `emit`, for an op without effects, which is reused where it has run already."""
        key = (text, operands)
        if key not in self._computed:
            self._computed[key] = self.emit(text, name, *operands)
        return self._computed[key]

    @contextmanager
    def conditionally(self) -> Iterator[None]:
        """Around code that may be skipped, and so has nothing for later code to reuse."""
        outer = dict(self._computed)
        yield
        self._computed = outer

    def constant(self, number: int, domain: Domain) -> Value:
        return integer(IntType(domain.bits), number)

    def arithmetic(self, operator: Operator, operands: Sequence[Value], name: str) -> Value:
        left, right = operands
        if operator in _PREDICATES:
            # Not an intrinsic, which would need a declaration.
            test = self.emit(f"icmp {_PREDICATES[operator]} {left.type} %?, %?", f"{name}.test", *operands)
            return self.emit(f"select i1 %?, {left.type} %?, {left.type} %?", name, test, *operands)
        if isinstance(left.type, PointerType):
            raw = self.pointer_to(I8, left)
            return self.emit(f"getelementptr i8, {raw.type} %?, {right.type} %?", name, raw, right)
        return self.emit(f"{operator.name.lower()} {left.type} %?, %?", name, left, right)

    def convert(self, operator: Operator, value: Value, domain: Domain, name: str) -> Value:
        return self.emit(
            f"{operator.name.lower().replace('_', '')} {value.type} %? to i{domain.bits}", name, value
        )

    def adapt(self, value: Value, type: Type | None) -> Value:
        return self.cast("bitcast", value, type or value.type)

    def frozen(self, value: Value) -> Value:
        if isinstance(value, Undef | Poison):
            return zero(value.type)
        if isinstance(value, FloatConstant) or not may_be_poison(value):
            return value
        name = f"{value.name}.frozen" if self._stem is None else "frozen"
        return self.emit(f"freeze {value.type} %?", name, value)

    def cast(self, opcode: str, value: Value, type: Type) -> Value:
        """`opcode` must not be `sext`."""
        if value.type is type:
            return value
        if isinstance(value, IntConstant) and isinstance(type, IntType):
            return integer(type, value.value)
        if isinstance(value, IntConstant) and not value.value and opcode in ("bitcast", "inttoptr"):
            return zero(type)
        if isinstance(value, Undef) and opcode != "zext":
            return Undef(type)
        return self.emit(f"{opcode} {value.type} %? to {type}", "ext" if opcode == "zext" else "cast", value)

    def pointer_to(self, pointee: Type, pointer: Value) -> Value:
        """Before LLVM 15, a pointer's type says what it points to."""
        type = pointer.type
        assert isinstance(type, PointerType)
        return self.cast(
            "bitcast", pointer, pointer_to(pointee, type.address_space, type.pointee is not None)
        )

    def address(self, base: Value, offset: int, pointee: Type = I8, is_in_bounds: bool = True) -> Value:
        if offset:
            assert isinstance(base.type, PointerType)
            index, base = (
                f"i{self.layout.index_bits(base.type.address_space)} {offset}",
                self.pointer_to(I8, base),
            )
            base = self.emit(
                f"getelementptr {'inbounds ' * is_in_bounds}i8, {base.type} %?, {index}", "at", base
            )
        return self.pointer_to(pointee, base)

    def load(
        self, type: Type, base: Value, offset: int, alignment: int, name: str = "", is_in_bounds: bool = True
    ) -> Value:
        pointer = self.address(base, offset, type, is_in_bounds)
        return self.emit(f"load {type}, {pointer.type} %?, align {alignment}", name, pointer)

    def store(self, value: Value, base: Value, offset: int, alignment: int) -> None:
        pointer = self.address(base, offset, value.type)
        self.emit_statement(f"store {value.type} %?, {pointer.type} %?, align {alignment}", value, pointer)

    @property
    def block(self) -> Block:
        return self.point.block

    def start_block(self, name: str) -> Block:
        """Goes on in a new block. A branch to it is added afterwards, through its `source`."""
        self.point = at_end(self.rewriter.new_block(self.block, name))
        self.new_blocks.append(self.block)
        return self.block

    def continue_in(self, name: str) -> Block:
        """Starts a block that the current one jumps to."""
        self.jump(self.block, self.start_block(name))
        return self.block

    def jump(self, source: Block, target: Block) -> None:
        self.rewriter.insert(at_end(source), "br label %?" + self._location, target)

    def branch(self, source: Block, condition: Value, if_true: Block, if_false: Block) -> None:
        self.rewriter.insert(
            at_end(source), "br i1 %?, label %?, label %?" + self._location, condition, if_true, if_false
        )

    def merged(self, name: str, incoming: list[tuple[Value, Block]]) -> Value:
        """A phi in the current block, unless all the values are the same."""
        first = incoming[0][0]
        if all(value is first for value, _ in incoming):
            return first
        return insert_phi(self.rewriter, self.block, Value(name, first.type, None), incoming)

    def counter(self, loop: Loop, domain: Domain) -> Value:
        type, header = IntType(domain.bits), loop.header
        phi, start = Value("iteration", type, None), integer(type, 0)
        # A latch may belong to an inner nest that is being erased, so the step is in the header.
        step = IRBuilder(self.rewriter, before(header.ops[header.ops[0].name.endswith("pad")]))
        following = step.arithmetic(Operator.ADD, [phi, integer(type, 1)], "iteration.next")
        incoming = [(following if p in loop.latches else start, p.block) for p in header.predecessors]
        return insert_phi(self.rewriter, header.block, phi, incoming)


BUILDER = IRBuilder

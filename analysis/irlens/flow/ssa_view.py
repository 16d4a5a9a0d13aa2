"""The SSA view: a function as it would be after `mem2reg`, for analyses. Neither text nor IR is changed.

    view = function.analysis(ssa_view)
    view.function.analysis(scalar_evolution).of(view.value(value))

`view.function` is a copy with the same spans. In it, loads of allocas, fields and pod records that nothing
else can reach are replaced by the values stored, with merges where paths meet. It is not for passes.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeVar

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.alias_analysis import AliasAnalysis
from irlens.flow.dominators import dominators
from irlens.flow.loops import Loop, loops
from irlens.flow.ssa import SSAConstruction, VariableAccess
from irlens.ir.core import Block, Constant, Function, Op, Region, Type, Value
from irlens.ir.flow import Merge, Node
from irlens.ir.memory import Allocate, Capture, Clobber, Copy, Effect, Fill, Load, Place, Reset, Store
from irlens.ir.semantics import DomainKind

T = TypeVar("T", Value, Op, Block)


class _Cells(NamedTuple):
    offset: int
    size: int
    type: Type | None
    """Of the value that a load or store moves."""


class _Object:
    def __init__(self, allocation: Allocate) -> None:
        self.allocation = allocation
        self.variables: dict[_Cells, Value] = {}
        """What is loaded from it."""
        self.accesses: list[tuple[Op, Effect, _Cells | None]] = []
        """Without cells, it is of the whole object."""
        self.is_promotable = True
        self.is_slot = True
        """It is only loaded and stored directly, so that the view needs none of its ops."""

    @cached_property
    def _ordered(self) -> tuple[list[_Cells], int]:
        return sorted(self.variables, key=lambda cells: cells.offset), max(c.size for c in self.variables)

    def overlapping(self, cells: _Cells | None) -> list[_Cells]:
        if cells is None or not self.variables:
            return list(self.variables)
        ordered, widest = self._ordered
        first, last = (
            bisect_left(ordered, offset, key=lambda each: each.offset)
            for offset in (cells.offset - widest + 1, cells.offset + cells.size)
        )
        return [each for each in ordered[first:last] if each.offset + each.size > cells.offset]


class _Promotion:
    """Finds the promotable variables of a function, and puts them in SSA form."""

    def __init__(self, function: Function) -> None:
        self._semantics = function.semantics
        self._aliases = function.analysis(AliasAnalysis)
        self._objects: dict[Value, _Object] = {}
        self._by_op: dict[Op, list[VariableAccess]] = {}
        self._initial: dict[Value, Value] = {}
        self.opaque: set[Value] = set()
        """What a variable holds after a write that is no store of its own. Each belongs to that op."""
        self.slot_ops: set[Op] = set()
        nodes = () if function.has_errors else function.flow.reverse_postorder
        for op in (op for node in nodes for op in node.ops):
            for effect in self._semantics.effects(op):
                self._note(op, effect)
        for found in self._objects.values():
            if found.is_promotable:
                self._add_accesses(found)
        self.ssa: SSAConstruction | None = None
        if self._initial:
            accesses = {node: [a for op in node.ops for a in self._by_op.get(op, ())] for node in nodes}
            self.ssa = SSAConstruction(
                function.analysis(dominators), accesses, self._initial, opaque=self.opaque
            )

    def _note(self, op: Op, effect: Effect) -> None:
        if isinstance(effect, Allocate):
            self._objects[effect.value] = _Object(effect)
        if not self._objects or isinstance(effect, Clobber):
            return
        if isinstance(effect, Load | Store):
            self._touch(op, effect, effect.place, isinstance(effect, Store), effect.value.type)
            if isinstance(effect, Store):
                self._pin(effect.value, True)
        elif isinstance(effect, Copy):
            self._pin(effect.source.base, False)
            self._touch(op, effect, effect.target, True, None)
        elif isinstance(effect, Fill):
            self._touch(op, effect, effect.place, True, None)
        elif isinstance(effect, Allocate | Reset) and effect.value in self._objects:
            self._objects[effect.value].accesses.append((op, effect, None))
        elif isinstance(effect, Reset):
            self._touch(op, effect, Place(effect.value), True, None)
        else:
            self._pin(effect.value, isinstance(effect, Capture) and (effect.may_write or effect.may_keep))

    def _pin(self, pointer: Value, may_change: bool) -> None:
        """Something uses the memory that is no access to a variable."""
        domain = self._semantics.domain(pointer.type)
        if domain is None or domain.kind is DomainKind.POINTER:
            for found in filter(None, map(self._objects.get, self._aliases.underlying_objects(pointer))):
                found.is_slot = False
                found.is_promotable &= not may_change

    def _touch(
        self,
        op: Op,
        effect: Load | Store | Copy | Fill | Reset,
        place: Place,
        is_write: bool,
        type: Type | None,
    ) -> None:
        found, offset = self._located(place)
        size = 1 if isinstance(effect, Reset) else effect.size
        is_simple = not isinstance(effect, Load | Store) or effect.is_simple
        whole = found and found.allocation.size
        if not (
            found
            and is_simple
            and isinstance(size, int)
            and isinstance(whole, int)
            and 0 <= offset <= whole - size
        ):
            self._pin(place.base, is_write or not is_simple)
            return
        cells = _Cells(offset, size, type)
        found.accesses.append((op, effect, None if isinstance(effect, Reset) else cells))
        found.is_slot &= isinstance(effect, Reset) or (
            place == (found.allocation.value, (), True) and bool(type)
        )
        if isinstance(effect, Load) and cells not in found.variables:
            allocation = found.allocation
            name = allocation.value.name + self._semantics.part_name(allocation.type, offset, size)
            found.variables[cells] = Value(name, effect.value.type, None)

    def _located(self, place: Place) -> tuple[_Object | None, int]:
        base, steps, _ = place if place.base in self._objects else self._aliases.resolve(place)
        if (
            self._semantics.domain(base.type) is None
        ):  # Unlike a pointer, an aggregate names its object's start.
            base, *others = self._aliases.underlying_objects(base)
            if others:
                return None, 0
        offset = 0
        for subscript, stride, _, _ in steps:
            if not isinstance(subscript, int) or stride is None:
                return None, 0
            offset += subscript * stride
        return self._objects.get(base), offset

    def _add_accesses(self, found: _Object) -> None:
        is_slot = found.is_slot and len({cells for _, _, cells in found.accesses if cells}) <= 1
        for variable in found.variables.values():
            self._initial[variable] = Constant("undef", variable.type, None)
        for op, effect, cells in found.accesses:
            accesses = self._by_op.setdefault(op, [])
            if is_slot and self._semantics.parts(found.allocation.type) is None:
                self.slot_ops.add(op)
            if isinstance(effect, Load) and cells:
                accesses.append(VariableAccess(found.variables[cells], effect.value, True))
                continue
            for each in found.overlapping(cells):
                variable = found.variables[each]
                if isinstance(effect, Store) and each == cells:
                    value = effect.value
                elif op in self.slot_ops:
                    value = self._initial[variable]
                else:
                    self.opaque.add(value := Value(variable.name, variable.type, op))
                accesses.append(VariableAccess(variable, value))


class _Copy(Function):
    """Takes from the original whatever it lacks, above all its place, which edits may move."""

    __slots__ = ("_original",)

    def __init__(self, original: Function) -> None:
        self._original = original
        self._analyses = {}
        self.semantics = original.semantics

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)


class SSAView:
    """Where nothing is promotable, `function` is the original, and each method gives its argument."""

    def __init__(self, function: Function, keeps_slots: bool) -> None:
        promotion = function.analysis(_Promotion)
        self.function = function
        self._ssa = ssa = promotion.ssa
        self._copies: dict[Any, Any] = {}
        self._dropped: set[Op] = set()
        if ssa is None or not ssa.loads:
            return
        self._dropped |= set() if keeps_slots else promotion.slot_ops
        self.function = self._copies[function] = _Copy(function)
        ops = list(function.walk())
        for op in (function, *ops):
            self._copy_regions(op)
        phis = ssa.phis_behind(ssa.loads)
        # Only a loop's own variable goes by its name, or two values of it would read alike in one expression.
        headers = {loop.header for loop in function.analysis(loops).loops}
        first_load = {ssa.resolved(load): load for load in reversed(ssa.loads)}
        for phi in phis:
            named = phi if phi.node in headers else first_load.get(phi, phi)
            self._copies[phi] = Value(named.name, phi.type, None)
        self._copies |= {v: Value(v.name, v.type, self._copies[v.owner]) for v in promotion.opaque}
        for op in ops:
            self._copies[op].operands = [self.value(operand) for operand in op.operands]
            if op.labels:
                self._copies[op].labels = [self.copy_of(label) for label in op.labels]
        nodes = self.function.flow.nodes
        for node, candidates in ssa.phis.items():
            for phi in filter(phis.__contains__, candidates):
                incoming = [self.value(phi.incoming.get(source, phi)) for source in node.predecessors]
                nodes[node.index].merges.append(Merge(self._copies[phi], incoming))

    def value(self, value: Value) -> Value:
        """For a load that is promoted, the value that it gives."""
        return self.copy_of(self._ssa.resolved(value) if self._ssa else value)

    def op(self, op: Op) -> Op | None:
        """None for a promoted alloca, and for its loads and stores."""
        return None if op in self._dropped else self.copy_of(op)

    def copy_of(self, item: T) -> T:
        copy: T = self._copies.get(item, item)
        return copy

    def node(self, node: Node) -> Node:
        return self.function.flow.nodes[node.index]

    def loop(self, loop: Loop) -> Loop:
        return self.function.analysis(loops).loop_of[self.node(loop.header)]

    def _copy_regions(self, op: Op) -> None:
        copies, regions = self._copies, []
        for old_region in op.regions:
            regions.append(region := Region(copies[op], old_region.start, old_region.end))
            for old in old_region.blocks:
                region.blocks.append(block := Block(old.name, region, old.start, old.end))
                copies[old] = block
                block.arguments = self._copy_values(old.arguments, block)
                for inner in old.ops:
                    copy = copies[inner] = Op(inner.form, [], block, inner.start, inner.end)
                    copy.results = self._copy_values(inner.results, copy)
                    if inner not in self._dropped:
                        block.ops.append(copy)
        copies[op].regions = regions

    def _copy_values(self, values: Sequence[Value], owner: Op | Block) -> list[Value]:
        copies = [Value(value.name, value.type, owner) for value in values]
        self._copies.update(zip(values, copies, strict=True))
        return copies


def ssa_view(function: Function) -> SSAView:
    """Ask through `function.analysis(ssa_view)`."""
    return SSAView(function, keeps_slots=False)


def _view_with_slots(function: Function) -> SSAView:
    return SSAView(function, keeps_slots=True)


def in_ssa_view(op: Op) -> Op:
    """The op in the SSA view. A promoted load or store is given in a second view, which keeps those."""
    function = op.block.function
    return function.analysis(ssa_view).op(op) or function.analysis(_view_with_slots).op(op) or op

"""Alloca slices: the bytes that each use of an alloca reaches. Finding them changes nothing."""

from itertools import islice

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Op, Value
from irlens.llvm.addresses import allocated_type
from irlens.llvm.constants import IntConstant, Poison, Undef
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.effects import is_memory_intrinsic
from irlens.llvm.semantics import is_debug
from irlens.llvm.types import IntType, LLVMType
from irlens.passes.llvm.sroa.pointers import (
    Users,
    accessed_type,
    constant_offset,
    intrinsic_of,
    is_aggregate,
    leaves,
    options_of,
    source_pointer,
    wrapped,
)
from irlens.passes.llvm.sroa.speculation import Choice, Speculation

MAX_LEAVES = 1024
"""In an aggregate that is loaded or stored whole. A larger one stays in memory."""

CHOOSING = ("phi", "select", "getelementptr")
"""The ops that may give one of several addresses."""
SELF_COPY = "it is copied onto itself"
_VOLATILE = "an access is volatile"


class Slice(NamedTuple):
    """The bytes that one operand of one op reaches. They may lie partly outside the alloca."""

    begin: int
    end: int
    op: Op
    position: int
    is_write: bool
    type: LLVMType | None = None
    """None for `memcpy`, `memmove` and `memset`."""
    is_splittable: bool = False
    pin: str = ""
    """Why these bytes must stay in memory."""


class Obstacle(NamedTuple):
    op: Op
    reason: str
    """Completes "stays in memory: ..."."""


class AllocaSlices:
    """With an `obstacle`, the rest is incomplete. Without `speculation`, any choice of address is one."""

    def __init__(
        self, alloca: Op, layout: DataLayout, users: Users, speculation: Speculation | None = None
    ) -> None:
        self.alloca = alloca
        self.layout = layout
        self.type: LLVMType = allocated_type(alloca) or alloca.attributes["allocated_type"]
        self.size = self.layout.size(self.type) or 0
        self.slices: list[Slice] = []
        self.markers: list[tuple[Op, int]] = []
        """Lifetime markers and assumptions, which only describe the memory, each with its offset."""
        self.choices: dict[Op, Choice] = {}
        """The ops that give one of several addresses. `slices` already counts the accesses through them."""
        self.derived: list[Op] = []
        """The ops that compute pointers into the alloca, each after the one that it uses."""
        self._speculation = speculation
        self._users = users
        self._true_choices: set[Op] = set()
        self.obstacle: Obstacle | None = self._find_slices()

    def _find_slices(self) -> Obstacle | None:
        if not self.layout.is_known:
            return Obstacle(
                self.alloca, "the target's data layout is not known, and so neither are its offsets"
            )
        if allocated_type(self.alloca) is None or self.layout.size(self.type) is None:
            return Obstacle(self.alloca, "its size is not a constant")
        # A phi or select is taken to give one fixed address until one of its options shows otherwise.
        while True:
            offsets = self._offsets()
            differing = {op for op in self.derived if not self._has_one_address(op, offsets)}
            if not differing:
                break
            self._true_choices |= differing
        for pointer, offset in offsets.items():
            for op in dict.fromkeys(self._users(pointer)):
                is_derived = op.results and op.results[0] in offsets
                if not is_derived and (reason := self._use(op, pointer, offset)):
                    return Obstacle(op, reason)
        for piece in self.slices:
            if piece.pin == _VOLATILE and (piece.begin < 0 or piece.end > self.size):
                return Obstacle(piece.op, "a volatile access reaches outside it")
        self._mark_self_copies()
        return None

    def _mark_self_copies(self) -> None:
        ends: dict[Op, list[int]] = {}
        for index, piece in enumerate(self.slices):
            if piece.type is None and piece.pin != _VOLATILE:
                ends.setdefault(piece.op, []).append(index)
        for indices in (indices for indices in ends.values() if len(indices) == 2):
            both = [self.slices[index] for index in indices]
            is_outside = any(piece.end <= 0 or piece.begin >= self.size for piece in both)
            for index, piece in zip(indices, both, strict=True):
                if is_outside or both[0].begin == both[1].begin:  # It does nothing, or cannot run.
                    self.slices[index] = piece._replace(end=piece.begin, pin=SELF_COPY)
                else:
                    self.slices[index] = piece._replace(is_splittable=False, pin=piece.pin or SELF_COPY)

    def _offsets(self) -> dict[Value, int]:
        """The pointers that lie at a fixed offset in the alloca."""
        offsets, pending = {self.alloca.results[0]: 0}, [self.alloca.results[0]]
        self.derived = []
        while pending:
            pointer = pending.pop()
            for op in self._users(pointer):
                if source_pointer(op) is pointer:
                    # Outside the object, an address may mean anything in another address space.
                    is_lost = op.name == "addrspacecast" and not 0 <= offsets[pointer] <= self.size
                    step = None if is_lost else constant_offset(op, self.layout)
                else:
                    step = 0 if pointer in options_of(op) and op not in self._true_choices else None
                if step is not None and op.results[0] not in offsets:
                    offsets[op.results[0]] = wrapped(offsets[pointer] + step, pointer, self.layout)
                    self.derived.append(op)
                    pending.append(op.results[0])
        return offsets

    def _use(self, op: Op, pointer: Value, offset: int) -> str | None:
        name, intrinsic = op.name, intrinsic_of(op)
        if name == "store" and op.operands[0] is pointer:
            return "its address is stored"
        if name in ("load", "store"):
            return self._access(op, offset)
        if is_debug(op) or (name == "select" and pointer not in options_of(op)):
            return None
        if is_marker(op):
            self.markers.append((op, offset))
            return None
        if is_memory_intrinsic(intrinsic):
            for position in (1, 2):
                if op.operands[position] is pointer:
                    self._bulk(op, position, offset)
            return None
        if name in CHOOSING:
            return self._choice(op, pointer, offset)
        if name in ("call", "invoke", "callbr"):
            return f"its address is passed to {op.attributes['callee'] or 'a function'}"
        return f"its address is used by {name}"

    def _access(self, op: Op, offset: int) -> str | None:
        is_write, type = op.name == "store", accessed_type(op)
        size = self.layout.store_size(type)
        if size is None:
            return f"it is accessed as {type}, which has no fixed size"
        whole = Slice(offset, offset + size, op, int(is_write), is_write, type)
        if op.attributes["is_volatile"]:
            self.slices.append(whole._replace(pin=_VOLATILE))
        elif not is_aggregate(type):
            is_plain = op.attributes["is_simple"] and isinstance(type, IntType) and type.bits == 8 * size
            is_wide = offset <= 0 and whole.end >= self.size
            is_splittable = is_plain and (is_wide or bool(self.copied_by(op)))
            self.slices.append(whole._replace(is_splittable=is_splittable))
        elif len(parts := list(islice(leaves(type, self.layout, 0, size), MAX_LEAVES + 1))) > MAX_LEAVES:
            return f"it is accessed as an aggregate of more than {MAX_LEAVES} parts"
        else:
            self.slices += [self._part(whole, offset + leaf.offset, leaf.type) for leaf in parts]
            if not parts:
                self.slices.append(whole._replace(end=offset))
        return None

    def _part(self, whole: Slice, begin: int, type: LLVMType) -> Slice:
        return whole._replace(begin=begin, end=begin + (self.layout.store_size(type) or 0), type=type)

    def copied_by(self, access: Op) -> Op | None:
        """The load that `access` is or stores the result of, if that result is only ever stored."""
        load = access.operands[0].owner if access.name == "store" else access
        if not (isinstance(load, Op) and load.name == "load" and load.attributes["is_simple"]):
            return None
        stores = [user for user in self._users(load.results[0]) if not is_debug(user)]
        return (
            load if stores and all(s.name == "store" and s.attributes["is_simple"] for s in stores) else None
        )

    def _bulk(self, op: Op, position: int, offset: int) -> None:
        length, is_volatile = op.operands[3], op.operands[-1].name != "false"
        end = offset + length.value if isinstance(length, IntConstant) else max(offset + 1, self.size)
        pin = "" if isinstance(length, IntConstant) else "a length is not a constant"
        pin = _VOLATILE if is_volatile else pin
        self.slices.append(Slice(offset, end, op, position, position == 1, None, not pin, pin))

    def _choice(self, op: Op, pointer: Value, offset: int) -> str | None:
        choice = self._speculation.choice_at(op) if self._speculation else None
        if choice is None:
            if op.name == "getelementptr":
                return "it is indexed by a value that is not a constant"
            return f"a {op.name} chooses its address, and what uses that cannot be rewritten"
        self.choices[op] = choice
        for arm in choice.arms:
            for access, distance, _ in choice.accesses if arm.pointer is pointer else ():
                whole = Slice(0, 0, access, 0, access.name == "store")
                begin = wrapped(offset + arm.offset + distance, pointer, self.layout)
                self.slices.append(self._part(whole, begin, accessed_type(access)))
        return None

    def _has_one_address(self, op: Op, offsets: dict[Value, int]) -> bool:
        """An undefined option may be taken for the same address, unless the alloca can run again."""
        own, block = offsets[op.results[0]], self.alloca.block
        runs_once = block is block.region.blocks[0]
        return all(
            offsets.get(option) == own or (runs_once and isinstance(option, Undef | Poison))
            for option in options_of(op)
        )


def is_marker(op: Op) -> bool:
    return intrinsic_of(op).startswith(("lifetime.", "assume", "fake.use"))

"""The memory effects of instructions (LLVM's mod/ref information)."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Constant, Op, Value
from irlens.ir.form import Form
from irlens.ir.memory import Allocate, Capture, Clobber, Copy, Effect, Fill, Load, Reset, Store
from irlens.llvm.addresses import allocated_type, place_of
from irlens.llvm.constants import Expression, Global, IntConstant
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.parser.attributes import Attributes
from irlens.llvm.types import LLVMType, PointerType

_BULK_INTRINSIC = re.compile(r"(memcpy|memmove|memset)(\.inline)?(\.p[0-9].*)?")
_RELAXED = (None, "unordered", "monotonic")
_NO_PROVENANCE = frozenset({"none", "address", "address_is_null", "ret", ":", ","})
_INACCESSIBLE_LOCATIONS = ("inaccessiblemem", "target_mem")
# The order of such calls matters whatever they say of memory.
_ORDERED_CALLS = frozenset({"convergent", "noduplicate", "strictfp"})
_SIDE_EFFECT = Clobber(is_inaccessible_only=True)

Effects = Sequence[Effect]
_Rule = Callable[[Op, DataLayout], Effects]
_NONE, _READ, _WRITE = range(3)


class _MemoryEffects(NamedTuple):
    """The most that a callee does to each kind of memory."""

    arguments: int
    inaccessible: int
    other: int


def effects_of(form: Form) -> _Rule:
    """What makes the effects of the form's ops. All that the form settles is decided here, once."""
    spec = form.spec
    if is_not_understood(form):
        return lambda op, _: [*map(Capture, op.operands), Clobber()]
    if spec.name in ("call", "invoke", "callbr"):
        return _call(form)
    if spec.name in ("load", "store"):
        return _access(form)
    if spec.name in _BY_NAME:
        return _BY_NAME[spec.name]
    if spec.name[0] == "#" or (spec.name in _POINTER_ARITHMETIC and _is_followed(form)):
        return _none
    if spec.is_pure or spec.name in _PLAIN_TERMINATORS:
        return lambda op, layout: _exposed(op.operands, layout)
    return lambda op, layout: [*_exposed(op.operands, layout), Clobber()]


def is_not_understood(form: Form) -> bool:
    """It is broken, or has a flag or an attribute that may mean anything."""
    return form.spec.is_opaque or "has_unknown_word" in form.attributes


def _exposed(
    values: Iterable[Value], layout: DataLayout, may_write: bool = True, may_keep: bool = True
) -> list[Effect]:
    return [
        Capture(place_of(value, layout).base, may_write, may_keep) for value in values if _may_point(value)
    ]


def _may_point(value: Value) -> bool:
    if isinstance(value.type, LLVMType) and not value.type.has_pointer:
        return False
    return not isinstance(value, Constant) or type(value) in (Global, Expression)


def _none(op: Op, layout: DataLayout) -> Effects:
    return ()


def _is_followed(form: Form) -> bool:
    """Analyses follow one pointer to another, but not into a vector."""
    return isinstance(form.result_types[0], PointerType) and (
        form.spec.name != "bitcast" or isinstance(form.operand_types[0], PointerType)
    )


def _alloca(op: Op, layout: DataLayout) -> Effects:
    if type := allocated_type(op):
        return (Allocate(op.results[0], type, layout.size(type)),)
    element = op.form.attributes["allocated_type"]
    return (Allocate(op.results[0], element, op.operands[0] if layout.size(element) == 1 else None),)


def _access(form: Form) -> _Rule:
    size, is_simple = form.attributes["size"], form.attributes["is_simple"]

    def load(op: Op, layout: DataLayout) -> Effects:
        return (Load(place_of(op.operands[0], layout), size, op.results[0], is_simple),)

    def store(op: Op, layout: DataLayout) -> Effects:
        return (Store(place_of(op.operands[1], layout), size, op.operands[0], is_simple),)

    if form.attributes["ordering"] in _RELAXED:
        return load if form.result_types else store
    if form.result_types:
        return lambda op, layout: (*load(op, layout), Clobber())
    return lambda op, layout: (Clobber(), *store(op, layout))


def _exchange(op: Op, layout: DataLayout) -> Effects:
    pointer, *values = op.operands
    return [*_exposed([pointer], layout, may_keep=False), *_exposed(values, layout), Clobber()]


def _call(form: Form) -> _Rule:
    facts = form.attributes
    attributes, intrinsic = facts["function_attributes"], facts["intrinsic"]
    is_ordered = not _ORDERED_CALLS.isdisjoint(attributes) or "sideeffect" in facts["flags"]
    if is_pure_intrinsic(form):
        return (lambda *_: (_SIDE_EFFECT,)) if is_ordered else _none
    access = _accesses(attributes)
    passed = list(_passed(facts["argument_attributes"], access))
    if facts["bundles"] or "returns_twice" in attributes:
        first_in_bundle = 1 + len(facts["argument_attributes"])
        passed += [(at, True, True) for at in range(first_in_bundle, len(form.operand_types))]
        clobbers = [Clobber()]
    else:
        other = max(access.other, _NONE if "nounwind" in attributes else _READ)
        inaccessible = _WRITE if is_ordered else access.inaccessible
        clobbers = [Clobber(other == _WRITE)] if other else []
        if inaccessible > other:
            clobbers.append(Clobber(inaccessible == _WRITE, is_inaccessible_only=True))

    def effects(op: Op, layout: DataLayout) -> Effects:
        if intrinsic and (known := _intrinsic(intrinsic, op.operands[1:], layout)) is not None:
            return (*known, _SIDE_EFFECT) if is_ordered else known
        captures = [
            Capture(place_of(op.operands[at], layout).base, may_write, may_keep)
            for at, may_write, may_keep in passed
            if _may_point(op.operands[at])
        ]
        return [*captures, *clobbers]

    return effects


def _passed(arguments: Sequence[Attributes], access: _MemoryEffects) -> Iterator[tuple[int, bool, bool]]:
    """The operands through which a callee may reach memory, and whether it may write there and keep them."""
    for position, promised in enumerate(arguments, 1):
        is_copied = "byval" in promised
        is_touched = is_copied or (access.arguments and "readnone" not in promised)
        may_write = access.arguments == _WRITE and not {"byval", "readnone", "readonly"} & promised.keys()
        may_write |= "inalloca" in promised or "preallocated" in promised
        may_keep = not is_copied and _may_capture(promised)
        if is_touched or may_keep or may_write:
            yield position, may_write, may_keep


def _intrinsic(name: str, arguments: list[Value], layout: DataLayout) -> Effects | None:
    if name.startswith("lifetime.") and arguments:
        return (Reset(arguments[-1]),) if _may_point(arguments[-1]) else ()
    if (bulk := _BULK_INTRINSIC.fullmatch(name)) and len(arguments) >= 4:
        target, source, length = arguments[:3]
        size = length.value if isinstance(length, IntConstant) else length
        place = place_of(target, layout)
        effect = (
            Fill(place, size, source) if bulk[1] == "memset" else Copy(place, place_of(source, layout), size)
        )
        return (effect,) if arguments[-1].name == "false" else (effect, Clobber())
    if name.startswith("invariant.") and arguments:
        # No store to the object may cross the marker.
        return _exposed(arguments[-1:], layout, may_write=False, may_keep=False)
    return (_SIDE_EFFECT,) if name.partition(".")[0] in ("sideeffect", "stacksave") else None


def is_pure_intrinsic(call: Form) -> bool:
    spec = call.attributes["intrinsic_spec"]
    return bool(spec and spec.is_pure)


def is_memory_intrinsic(name: str) -> bool:
    return name.startswith("lifetime.") or bool(_BULK_INTRINSIC.fullmatch(name))


def writes_memory(attributes: Attributes) -> bool:
    """Whether a function with these attributes may write any memory at all."""
    return _WRITE in _accesses(attributes)


def _may_capture(attributes: Attributes) -> bool:
    captures = attributes.get("captures", True)
    if "returned" in attributes:
        return True
    return "nocapture" not in attributes and (captures is True or not _NO_PROVENANCE.issuperset(captures))


def _accesses(attributes: Attributes) -> _MemoryEffects:
    memory = attributes.get("memory")
    if isinstance(memory, tuple):
        parts = [part.rpartition(":") for part in "".join(memory).split(",")]
        kinds = {location: {"none": _NONE, "read": _READ}.get(kind, _WRITE) for location, _, kind in parts}
        default = kinds.pop("", _NONE)
        arguments = kinds.pop("argmem", default)
        hidden = [kinds.pop(where) for where in list(kinds) if where.startswith(_INACCESSIBLE_LOCATIONS)]
        return _MemoryEffects(arguments, max([default, *hidden]), max([default, *kinds.values()]))
    kind = _NONE if "readnone" in attributes else _READ if "readonly" in attributes else _WRITE
    if "argmemonly" in attributes:
        return _MemoryEffects(kind, _NONE, _NONE)
    if "inaccessiblememonly" in attributes:
        return _MemoryEffects(_NONE, kind, _NONE)
    return _MemoryEffects(kind, kind, _NONE if "inaccessiblemem_or_argmemonly" in attributes else kind)


_PLAIN_TERMINATORS = frozenset({"ret", "resume", "indirectbr", "unreachable"})
_POINTER_ARITHMETIC = frozenset({"getelementptr", "bitcast", "select"})
_BY_NAME: dict[str, _Rule] = {
    "alloca": _alloca,
    **dict.fromkeys(("cmpxchg", "atomicrmw", "va_arg"), _exchange),
    **dict.fromkeys(("br", "switch", "icmp", "phi"), _none),
    **dict.fromkeys(("add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr"), _none),
    **dict.fromkeys(("zext", "sext", "trunc", "fadd", "fsub", "fmul"), _none),
}

"""Tells a load that uses a value from one that only carries bytes, which may well be unwritten.

Compilers copy a small struct, or pass it in registers, by loading it as whatever types cover it. They update
a bit-field by loading its neighbours too, and optimisers move loads above the tests that guard them.
"""

from irlens.ir.core import Function, Op, Type, Value, users
from irlens.ir.memory import Demand
from irlens.llvm.addresses import is_variable, part_at
from irlens.llvm.constants import IntConstant
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.types import ArrayType, ByteType, IntType, PointerType, StructType, VectorType

_CARRIERS = frozenset(
    {
        "store",
        "ret",
        "phi",
        "select",
        "freeze",
        "insertvalue",
        "insertelement",
        "shufflevector",
        "call",
        "invoke",
    }
)
_CONVERSIONS = frozenset({"bitcast", "zext", "trunc", "inttoptr", "ptrtoint", "lshr", "shl", "or"})
_ARITHMETIC = frozenset({"add", "sub", "mul", "sdiv", "udiv", "srem", "urem", "sitofp", "uitofp"})
_MAX_CHAIN_LENGTH = 6


def demand_of(load: Op, object_type: Type, offset: int, layout: DataLayout) -> Demand:
    value = load.results[0]
    used_by = _users(value)
    is_whole = value.type is object_type and not isinstance(object_type, VectorType)
    if isinstance(value.type, StructType | ArrayType | ByteType) or (
        not is_whole and _is_partial_update(load)
    ):
        return Demand.NOTHING
    if load.attributes["is_volatile"]:  # as after `longjmp`, along an edge that the function does not show
        return Demand.NOTHING
    if not used_by and _is_from_clang(load.block.function):  # `(void)x;`, which says that `x` is not needed
        return Demand.NOTHING
    if used_by and all(_is_speculative(user, value) for user in used_by):
        return Demand.NOTHING
    if _is_declared_member(load, object_type, offset, layout):
        return Demand.SOME if isinstance(value.type, VectorType) else Demand.ALL
    if _is_source_level(load) or (
        isinstance(value.type, IntType) and any(user.name in _ARITHMETIC for user in used_by)
    ):
        return Demand.ALL
    return Demand.SOME if _is_really_used(load) else Demand.NOTHING


def bit_field_of(access: Op) -> int | None:
    """By the shifts and masks that clang writes. An optimiser rearranges them."""
    name = access.form.spec.name
    mask = _stored_bits(access) if name == "store" else _used_bits(access) if name == "load" else None
    return mask if mask and access.block.function.analysis(_is_unoptimised) else None


def _stored_bits(store: Op) -> int | None:
    merged = store.operands[0].owner
    cleared = merged.operands[0].owner if isinstance(merged, Op) and merged.name == "or" else None
    if not (isinstance(cleared, Op) and cleared.name == "and"):
        return None
    load, kept = cleared.operands[0].owner, cleared.operands[1]
    is_update = isinstance(load, Op) and load.name == "load" and _is_partial_update(load)
    return ~kept.value if is_update and isinstance(kept, IntConstant) else None


def _used_bits(load: Op) -> int | None:
    value = load.results[0]
    if not isinstance(value.type, IntType) or _is_partial_update(load):
        return None
    whole = mask = (1 << value.type.bits) - 1
    shift = 0
    for _ in range(_MAX_CHAIN_LENGTH):
        used_by = _users(value)
        if len(used_by) != 1 or used_by[0].name not in ("shl", "lshr", "ashr", "and"):
            break
        name, amount, value = used_by[0].name, used_by[0].operands[1], used_by[0].results[0]
        if not isinstance(amount, IntConstant) or (name != "and" and amount.value >= whole.bit_length()):
            break
        shift += {"and": 0, "shl": -amount.value}.get(name, amount.value)
        kept = amount.value if name == "and" else whole
        mask &= kept << shift if shift >= 0 else kept >> -shift
    return None if mask == whole else mask


def _users(value: Value) -> list[Op]:
    assert isinstance(value.owner, Op)
    found = value.owner.block.function.analysis(users).get(value, [])
    return [user for user in found if not user.attributes.get("is_debug")]


def _is_speculative(user: Op, value: Value, depth: int = _MAX_CHAIN_LENGTH) -> bool:
    """Whether all that the user computes from the value may be thrown away by a `select`, or is frozen."""
    if user.name == "freeze" or (user.name == "select" and user.operands[0] is not value):
        return True
    later = (
        _users(user.results[0])
        if depth and user.form.spec.is_pure and user.name != "load" and user.results
        else []
    )
    return (
        bool(later)
        and len(later) < _MAX_CHAIN_LENGTH
        and all(_is_speculative(each, user.results[0], depth - 1) for each in later)
    )


def _is_partial_update(load: Op) -> bool:
    """Whether the value is masked, merged with new bits or lanes, and stored back where it came from."""
    value, is_masked = load.results[0], False
    for _ in range(_MAX_CHAIN_LENGTH):
        used_by = _users(value)
        if len(used_by) != 1:
            return False
        user = used_by[0]
        if user.name == "store":
            return is_masked and user.operands[:2] == [value, load.operands[0]]
        if user.name not in ("and", "or", "insertelement", "shufflevector"):
            return False
        value, is_masked = user.results[0], is_masked or user.name != "or"
    return False


def _is_declared_member(load: Op, object_type: Type, offset: int, layout: DataLayout) -> bool:
    """Whether the load names a scalar variable, a field or an element, by its declared type."""
    loaded, address = load.results[0].type, load.operands[0].owner
    if not isinstance(object_type, StructType | ArrayType):
        return loaded is object_type and not _is_scalar_image(load)
    size = layout.store_size(loaded)
    if size is None or size == layout.store_size(object_type) or not isinstance(address, Op):
        return False
    enclosing: list[Type] = [object_type]
    while part := part_at(enclosing[-1], offset, size, layout):
        _, type, offset = part
        enclosing.append(type)
    if enclosing[-1] is not loaded or address.name == "bitcast":
        return False
    if address.name == "getelementptr" and address.attributes["source_type"] not in enclosing:
        return False
    return not _is_register_image(object_type, address)


def _is_source_level(load: Op) -> bool:
    """Whether the load is one that the source program has, as unoptimised code shows.

    Such code keeps each variable in an alloca of its own type. It loads a struct as an integer only to pass
    it on or to return it, and then never through a variable nor into one.
    """
    value, address = load.results[0], load.operands[0].owner
    if isinstance(value.type, VectorType):
        return False
    used_by = _users(value)
    if all(user.name in ("call", "invoke") and not _needs_defined(user, value) for user in used_by):
        return False
    for _ in range(_MAX_CHAIN_LENGTH):
        if isinstance(address, Op) and address.name in ("getelementptr", "bitcast"):
            address = address.operands[0].owner
    if isinstance(address, Op) and address.name == "load" and load.block.function.analysis(_is_unoptimised):
        return True
    is_element = isinstance(load.operands[0].owner, Op) and load.operands[0].owner.name == "getelementptr"
    stores = (user for user in used_by if user.name == "store" and user.operands[0] is value)
    return any(is_variable(store.operands[1], value.type) for store in stores) or (
        is_element
        and isinstance(address, Op)
        and address.name == "alloca"
        and is_variable(address.results[0], value.type)
    )


def _is_unoptimised(function: Function) -> bool:
    """Whether it keeps a scalar in an alloca that is only loaded and stored, or is marked so."""
    if "optnone" in function.attributes.get("function_attributes", ()):
        return True
    for op in function.regions[0].blocks[0].ops:
        if op.name == "alloca" and isinstance(op.attributes["allocated_type"], IntType | PointerType):
            pointer = op.results[0]
            uses = [user for user in _users(pointer) if not user.attributes.get("intrinsic")]
            if uses and all(user.name in ("load", "store") and user.operands[-1] is pointer for user in uses):
                return True
    return False


def _is_from_clang(function: Function) -> bool:
    """By an attribute that clang gives every function, and that nobody writes by hand."""
    return '"stack-protector-buffer-size"' in function.attributes.get("function_attributes", ())


def _is_scalar_image(load: Op) -> bool:
    """Whether the scalar is a temporary that is filled through other types, only to be passed on."""
    address = load.operands[0]
    if not isinstance(address.owner, Op) or _is_really_used(load, counts_calls=False):
        return False
    casts = [user.results[0] for user in _users(address) if user.name == "bitcast"]
    return any(
        _is_bulk(user) or (user.name == "store" and user.form.operand_types[0] is not load.results[0].type)
        for pointer in (address, *casts)
        for user in _users(pointer)
    )


def _is_bulk(op: Op) -> bool:
    return str(op.attributes.get("intrinsic", "")).startswith("mem")


def _is_register_image(object_type: Type, address: Op) -> bool:
    """clang copies a struct to a temporary that has the types of the registers which are to hold it."""
    if not isinstance(object_type, StructType) or object_type.name:
        return False
    base = address.operands[0] if address.name == "getelementptr" else address.results[0]
    others = _users(base) if isinstance(base.owner, Op) else []
    return any(user.name == "bitcast" or _is_bulk(user) for user in others)


def _is_really_used(load: Op, counts_calls: bool = True) -> bool:
    """Whether something in the load's own block, or a `noundef` parameter, needs the bits."""
    pending = [(load.results[0], 0)]
    while pending:
        value, depth = pending.pop()
        for user in _users(value):
            if user.block is not load.block:
                continue
            if user.name in _CONVERSIONS and depth < _MAX_CHAIN_LENGTH:
                pending.append((user.results[0], depth + 1))
            elif user.name not in _CARRIERS or (counts_calls and _needs_defined(user, value)):
                return True
    return False


def _needs_defined(user: Op, value: Value) -> bool:
    arguments = zip(user.operands[1:], user.attributes.get("argument_attributes", ()), strict=False)
    return any(argument is value and "noundef" in attributes for argument, attributes in arguments)

"""The verifier of attributes: against each other, and against the types that they are on."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from irlens.llvm.parser.attributes import Attributes
from irlens.llvm.symbol_table import SymbolTable
from irlens.llvm.tables.attributes import ATTRIBUTES, LINKAGES, VISIBILITIES
from irlens.llvm.type_rules import is_made_of_floats
from irlens.llvm.types import VOID, FunctionType, IntType, LLVMType, PointerType, scalar_of
from irlens.llvm.verifier.violation import ViolationError, require, violation_of

_ACCESSES = ("readnone", "readonly", "writeonly")
_PASSED_IN_MEMORY = ("byval", "byref", "inalloca", "preallocated", "sret")
_EXCLUSIVE_ON_VALUES = (
    (*_PASSED_IN_MEMORY, "nest"),
    ("byval", "byref", "inalloca", "preallocated", "nest", "inreg"),
    ("signext", "zeroext", "noext"),
    _ACCESSES,
    ("inalloca", "readonly"),
    ("sret", "returned"),
    ("writable", "readnone"),
    ("writable", "readonly"),
    tuple(LINKAGES),
    tuple(VISIBILITIES),
    ("dso_local", "dso_preemptable", "dllimport"),
    ("dllimport", "dllexport"),
)
_EXCLUSIVE_ON_FUNCTIONS = (
    ("noinline", "alwaysinline"),
    ("optnone", "optdebug"),
    *((kind, size) for kind in ("optnone", "optdebug") for size in ("optsize", "minsize")),
    ("sanitize_realtime", "sanitize_realtime_blocking"),
    ("unnamed_addr", "local_unnamed_addr"),
    ('"aarch64_pstate_sm_enabled"', '"aarch64_pstate_sm_compatible"'),
)
_ONCE_PER_FUNCTION = ("nest", "returned", "sret", "swiftself", "swiftasync", "swifterror")
_BOOLEAN = ("", "true", "false")
_STRING_VALUES = {
    '"frame-pointer"': ("all", "non-leaf", "non-leaf-no-reserve", "reserved", "none"),
    '"sign-return-address"': ("none", "non-leaf", "all"),
    '"sign-return-address-key"': ("a_key", "b_key"),
    **{f'"no-{name}-fp-math"': _BOOLEAN for name in ("infs", "nans", "signed-zeros")},
    **{f'"{name}"': _BOOLEAN for name in ("less-precise-fpmad", "no-jump-tables", "no-inline-line-tables")},
    **{f'"{name}"': _BOOLEAN for name in ("profile-sample-accurate", "use-sample-profile")},
}
_NUMERIC_STRINGS = ('"patchable-function-entry"', '"patchable-function-prefix"', '"warn-stack-size"')


def check_value_attributes(attributes: Attributes, type: LLVMType) -> None:
    """Those of a parameter, an argument or a result."""
    for name, argument in attributes.items():
        spec = ATTRIBUTES.get(name)
        is_other_range = name == "range" and argument[0] is not scalar_of(type)
        if spec and (
            not _suits(spec.applies_to, type) or is_other_range or (name, type) == ("noundef", VOID)
        ):
            raise ViolationError(f"the attribute `{name}` does not apply to {type}", name, "type-mismatch")
        if name in _PASSED_IN_MEMORY and not argument.is_sized:
            raise ViolationError(f"`{name}` needs a type that has a size", name, "type-mismatch")
        if name.startswith("dereferenceable") and spec and not int(argument[0]):
            raise ViolationError(f"`{name}` needs more than 0 bytes", name)
        if name == "initializes":
            bounds = [int(token) for token in argument if token[-1].isdigit()]
            require(all(a < b for a, b in pairwise(bounds)), "the ranges must rise, with gaps", name)
        if name == "nofpclass" and argument[0].isdigit():
            require(0 < int(argument[0]) < 1024, "a mask of classes is from 1 to 1023", name)
    if len(attributes) > 1:
        check_exclusive(attributes)
        require(
            "immarg" not in attributes or attributes.keys() <= {"immarg", "range"}, "`immarg` stands alone"
        )


def _suits(applies_to: str, type: LLVMType) -> bool:
    if applies_to in ("pointer", "pointers"):
        return isinstance(type if applies_to == "pointer" else scalar_of(type), PointerType)
    if applies_to == "integers":
        return isinstance(scalar_of(type), IntType)
    return not applies_to or is_made_of_floats(type)


def check_exclusive(attributes: Attributes, groups: Iterable[Sequence[str]] = _EXCLUSIVE_ON_VALUES) -> None:
    for group in groups:
        if len(attributes.keys() & group) > 1:
            both = [name for name in attributes if name in group]
            raise ViolationError(f"`{both[0]}` and `{both[1]}` exclude each other", both[1])


def check_parameter_list(parameters: Sequence[Attributes], type: FunctionType) -> None:
    """What involves more than one parameter, or a parameter and the result."""
    seen = set()
    for position, attributes in enumerate(parameters):
        for name in attributes.keys() & _ONCE_PER_FUNCTION:
            require(name not in seen, f"only one parameter can be `{name}`", name)
            seen.add(name)
        if "sret" in attributes:
            require(position < 2, "`sret` is for the first or second parameter", "sret")
        if "inalloca" in attributes:
            require(position == len(parameters) - 1, "`inalloca` is for the last parameter", "inalloca")
        if "returned" in attributes and position < len(type.parameters):
            own, result = type.parameters[position], type.result
            fits = own.opaque is result.opaque or scalar_of(own) is not own
            require(fits, f"a `returned` parameter must have the result's type, {result}", "returned")


def check_function_attributes(attributes: Attributes) -> None:
    """What holds of a group too, whichever function has it."""
    check_exclusive(attributes, _EXCLUSIVE_ON_FUNCTIONS)
    for name in attributes.keys() & _STRING_VALUES.keys():
        value, allowed = "" if attributes[name] is True else attributes[name], _STRING_VALUES[name]
        if value not in allowed:
            raise ViolationError(f"{name} is one of {', '.join(filter(None, allowed))}", name)
    for name in attributes.keys() & _NUMERIC_STRINGS:
        require(str(attributes[name]).isdecimal(), f"{name} takes a number without a sign", name)
    if "allockind" in attributes:
        _check_allocation_kind(set(attributes["allockind"][0][1:-1].split(",")))
    if "vscale_range" in attributes:
        low, high = (int(token) for token in (attributes["vscale_range"][0], attributes["vscale_range"][-1]))
        require(
            low and (low <= high or not high), "the least `vscale` is from 1 to the greatest", "vscale_range"
        )
    if len(indices := attributes.get("allocsize", ())) > 1:
        require(int(indices[0]) != int(indices[-1]), "`allocsize` names one parameter twice", "allocsize")
    if "alignstack" in attributes:
        written = attributes["alignstack"]
        alignment = written if isinstance(written, int) else int(written[0])
        require(alignment and not alignment & (alignment - 1), "an alignment is a power of two", "alignstack")


def has_invalid_group(tokens: Sequence[str], symbols: SymbolTable) -> bool:
    """Such a group has its own report, which stands for all who use it."""
    groups = (symbols.attribute_group(token) for token in tokens if token[:1] == "#")
    return any(violation_of(check_function_attributes, group) for group in groups)


def _check_allocation_kind(kinds: set[str]) -> None:
    is_single = len(kinds & {"alloc", "realloc", "free"}) == 1
    require(is_single, "`allockind` needs exactly one of alloc, realloc and free", "allockind")
    require("free" not in kinds or len(kinds) == 1, "`free` takes no modifiers", "allockind")
    require(
        not {"zeroed", "uninitialized"} <= kinds, "memory cannot be zeroed and uninitialized", "allockind"
    )


def check_against_type(attributes: Attributes, type: FunctionType) -> None:
    """The attributes of a function or call against its parameters, and those that need another."""
    require("optnone" not in attributes or "noinline" in attributes, "`optnone` needs `noinline`", "optnone")
    for index in map(int, attributes.get("allocsize", ())[::2]):
        is_integer = index < len(type.parameters) and isinstance(type.parameters[index], IntType)
        require(is_integer, f"`allocsize` needs an integer as parameter {index}", "allocsize")

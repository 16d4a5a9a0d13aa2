"""Verifies the types and attributes of definitions."""

from collections.abc import Iterable
from math import prod
from typing import Any

from irlens.ir.core import UNKNOWN, Type
from irlens.llzk.attributes import AffineMap, FeltConstant, SymbolRef, Typed, quote
from irlens.llzk.form import LlzkForm
from irlens.llzk.ops.spec import CONSTANT
from irlens.llzk.types import (
    I1,
    INDEX,
    STRING,
    ArrayType,
    FeltType,
    PodType,
    StructType,
    TypeVariable,
    inner_types,
    is_valid,
    parameters_in,
)
from irlens.llzk.verifier.local.common import Check, Describe
from irlens.llzk.verifier.violations import Violation, Violations, invalid, mismatch

_ARGUMENT_NAME, _RESULT_NAME = "function.arg_name", "function.res_name"


def _invalid_types(types: Iterable[Type], describe: Describe) -> Violations:
    return (mismatch(f"{describe(type)} is not an LLZK type") for type in types if not is_valid(type))


def _is_concrete(type: Type) -> bool:
    has_variable = any(isinstance(inner, TypeVariable) for inner in inner_types([type]))
    return not has_variable and not any(isinstance(p, SymbolRef | AffineMap) for p in parameters_in([type]))


def _module(form: LlzkForm, describe: Describe) -> Violations:
    for key in form.attributes:
        if "." not in key and key not in ("sym_name", "sym_visibility"):
            yield invalid(f"the module's attribute {quote(key)} needs a dialect's prefix")
    main = form.attributes.get("llzk.main")
    if main is not None and not isinstance(main, StructType):
        yield invalid("`llzk.main` must be a struct type")
    if main is not None and not _is_concrete(main):
        yield invalid("the arguments of `llzk.main` must be constants or concrete types")


def _function(form: LlzkForm, describe: Describe) -> Violations:
    attributes, signature = form.attributes, form.attributes["function_type"]
    is_contract = form.spec.name == "verif.contract"
    yield from _invalid_types(signature.parts(), describe)
    if sum(form.braces) > 1:
        yield invalid(f"{form.spec.name} has one region at most")
    if attributes.get("sym_visibility", "public") not in ("public", "private", "nested"):
        yield invalid('`sym_visibility` is "public", "private" or "nested"')
    if is_contract and signature.results:
        yield invalid("a contract has no results")
    for key, owner in ((_ARGUMENT_NAME, "an argument"), (_RESULT_NAME, "a result")):
        if key in attributes:
            yield invalid(f"`{key}` belongs on {owner}, not on the function")
    # A contract's last arguments stand for its target's results.
    misplaced = "" if is_contract else _RESULT_NAME
    yield from _verify_attribute(attributes["arg_attrs"], len(signature.inputs), "argument", misplaced)
    yield from _verify_attribute(attributes["res_attrs"], len(signature.results), "result", _ARGUMENT_NAME)


def _verify_attribute(dictionaries: Any, count: int, noun: str, misplaced: str) -> Violations:
    is_list = isinstance(dictionaries, tuple) and len(dictionaries) == count
    if not (is_list and all(isinstance(entry, dict) for entry in dictionaries)):
        yield invalid(f"each {noun} needs one dictionary of attributes")
    names = set()
    for key, value in (entry for dictionary in dictionaries for entry in dictionary.items()):
        if "." not in key:
            yield invalid(f"the {noun}'s attribute {quote(key)} needs a dialect's prefix")
        if key == misplaced:
            yield invalid(f"`{key}` does not belong on a function's {noun}")
        if key in (_ARGUMENT_NAME, _RESULT_NAME) and value is not UNKNOWN:
            if not (isinstance(value, str) and value):
                yield invalid(f"`{key}` must be a string that is not empty, and has no type")
            if (key, value) in names:
                yield Violation("redefined-name", f"two {noun}s have the name {quote(value)}")
            names.add((key, value))


def _member(form: LlzkForm, describe: Describe) -> Violations:
    type = form.attributes["type"]
    yield from _invalid_types([type], describe)
    for leaf in leaf_types(type) if "signal" in form.attributes or "column" in form.attributes else ():
        if "signal" in form.attributes and not isinstance(leaf, FeltType):
            yield mismatch(f"a signal is made only of felts, and cannot hold {describe(leaf)}")
        if "column" in form.attributes and leaf in (I1, INDEX, STRING):
            yield mismatch(f"a column cannot hold {describe(leaf)}")


def leaf_types(type: Type) -> list[Type]:
    inner = inner_types([type], skipped=StructType)
    return [leaf for leaf in inner if not isinstance(leaf, ArrayType | PodType)]


def _verify_global_type(type: Type, describe: Describe) -> Violations:
    yield from _invalid_types([type], describe)
    if not _is_concrete(type):
        yield mismatch("a global's type cannot hold a type variable, a symbol or an affine map")


def _global_access(form: LlzkForm, describe: Describe) -> Violations:
    return _verify_global_type((*form.operand_types, *form.result_types)[0], describe)


def _global(form: LlzkForm, describe: Describe) -> Violations:
    type, value = form.attributes["type"], form.attributes.get("initial_value")
    yield from _verify_global_type(type, describe)
    if value is None:
        if "constant" in form.attributes:
            yield invalid("a `const` global needs an initial value")
    elif not isinstance(type, ArrayType):
        if not _initializes(value, type):
            yield mismatch(f"this initial value does not fit {describe(type)}")
    elif not isinstance(value, tuple) or (type.shape is not None and len(value) != prod(type.shape)):
        yield mismatch(f"the initial value must be a flat list with every element of {describe(type)}")
    else:
        for position, item in enumerate(value):
            field = (
                item.type.field
                if isinstance(item, FeltConstant) and isinstance(item.type, FeltType)
                else None
            )
            if not _initializes(item, type.element) or (field and item.type is not type.element):
                yield mismatch(
                    f"element {position} of the initial value does not fit {describe(type.element)}"
                )


def _initializes(written: object, type: Type) -> bool:
    if written is UNKNOWN or isinstance(written, FeltConstant):
        return written is UNKNOWN or isinstance(type, FeltType)
    value = written.value if isinstance(written, Typed) else written
    if isinstance(value, int):
        fits_index = type is INDEX and value.bit_length() <= 64
        return value in (0, 1) if type is I1 else fits_index or isinstance(type, FeltType)
    return isinstance(value, str) and type is STRING


def _parameter(form: LlzkForm, describe: Describe) -> Violations:
    type = form.attributes.get("type_opt", INDEX)
    if not (isinstance(type, Type) and CONSTANT.admits(type)):
        yield mismatch(f"a parameter's type must be {CONSTANT.description}")


CHECKS: dict[str, Check] = {
    "builtin.module": _module,
    "function.def": _function,
    "verif.contract": _function,
    "struct.member": _member,
    "global.def": _global,
    "global.read": _global_access,
    "global.write": _global_access,
    "poly.param": _parameter,
}

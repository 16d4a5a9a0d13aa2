"""Verifies ops on arrays and pods, and constraints."""

from collections.abc import Iterator
from itertools import islice
from math import prod

from irlens.ir.core import Type
from irlens.llzk.attributes import AffineMap, SymbolRef, Typed, spell_symbol
from irlens.llzk.form import LlzkForm
from irlens.llzk.types import NONE, STRING, ArrayType, PodType, StructType, inner_types
from irlens.llzk.unification import Unifier, unify
from irlens.llzk.verifier.local.common import Check, Describe, verify_map_operand
from irlens.llzk.verifier.violations import Violation, Violations, counted, invalid, mismatch


def _array(type: Type) -> ArrayType:
    assert isinstance(type, ArrayType)
    return type


def _new_array(form: LlzkForm, describe: Describe) -> Violations:
    array, elements = _array(form.result_types[0]), form.operand_types[: form.value_count]
    if elements and array.shape is None:
        yield invalid(f"elements can be given only if every dimension is a number, unlike {describe(array)}")
    if elements and len(elements) != prod(array.shape or ()):
        yield invalid(f"{describe(array)} takes all its elements or none, not {len(elements)}")
    for element in elements:
        if element is not array.element:
            yield mismatch(f"an element of {describe(array)} cannot be {describe(element)}")
    yield from verify_map_operand(form, array.dimensions, "the array's type")


def _element_access(form: LlzkForm, describe: Describe) -> Violations:
    array, *indices, element = (*form.operand_types, *form.result_types)
    array = _array(array)
    if len(indices) != len(array.dimensions):
        wanted = counted(len(array.dimensions), "index", "indices")
        yield invalid(f"an element of {describe(array)} takes {wanted}, not {len(indices)}")
    if array.element is NONE:
        yield invalid("an array of `none` has only a shape, and no elements")
    if not unify(array.element, element):
        yield mismatch(f"the array's elements are {describe(array.element)}, not {describe(element)}")


def _subarray_access(form: LlzkForm, describe: Describe) -> Violations:
    array, *indices, subarray = (*form.operand_types, *form.result_types)
    array = _array(array)
    if len(indices) >= len(array.dimensions):
        rank = counted(len(array.dimensions), "dimension")
        yield invalid(f"a subarray takes fewer indices than the array's {rank}, not {len(indices)}")
    selected = _array(array.indexed(len(indices)))
    if not _is_same_subarray(selected, _array(subarray)):
        yield mismatch(f"these indices select {describe(selected)}, not {describe(subarray)}")


def _is_same_subarray(one: ArrayType, other: ArrayType) -> bool:
    return Unifier().all_parameters(one.dimensions, other.dimensions) and unify(one.element, other.element)


def _verify_record(pod: Type, name: object, value: Type, describe: Describe) -> Violations:
    assert isinstance(pod, PodType)
    record = spell_symbol(name := str(name))
    if name not in pod.record_types:
        yield Violation(
            "undefined-name", f"{describe(pod)} has no record {record}", (name,), pod.record_types
        )
    if value is not pod.record_types[name]:
        yield mismatch(
            f"the record {record} has type {describe(pod.record_types[name])}, not {describe(value)}"
        )


def _record_access(form: LlzkForm, describe: Describe) -> Violations:
    pod, value = (*form.operand_types, *form.result_types)
    return _verify_record(pod, form.attributes["record_name"], value, describe)


def _new_pod(form: LlzkForm, describe: Describe) -> Violations:
    names, pod = form.attributes["initializedRecords"], form.result_types[0]
    if len(names) != form.value_count:
        yield invalid(f"pod.new names {counted(len(names), 'record')}, but has {form.value_count} values")
    seen = set()
    for name, value in zip(map(str, names), form.operand_types, strict=False):
        if name in seen:
            yield Violation("redefined-name", f"the record {spell_symbol(name)} is given twice")
        seen.add(name)
        yield from _verify_record(pod, name, value, describe)
    # There may be exponentially many, and a message needs no exact count of far too many.
    maps = islice(_maps_of_records(pod, set()), len(form.map_groups) + 1000)
    yield from verify_map_operand(form, maps, "the pod's type")


def _maps_of_records(type: Type, without: set[Type]) -> Iterator[AffineMap]:
    """Depth first. `without` collects the pods that have none."""
    if isinstance(type, ArrayType | StructType):
        places = type.dimensions if isinstance(type, ArrayType) else type.parameters or ()
        yield from (place for place in places if isinstance(place, AffineMap))
    elif isinstance(type, PodType) and type not in without:
        found = None
        for found in (affine for part in type.parts() for affine in _maps_of_records(part, without)):
            yield found
        if found is None:
            without.add(type)


def _read_member(form: LlzkForm, describe: Describe) -> Violations:
    offset = form.attributes.get("tableOffset")
    is_number = isinstance(offset, Typed) and isinstance(offset.value, int)
    if not (offset is None or is_number or isinstance(offset, SymbolRef | AffineMap)):
        yield invalid("`tableOffset` must be an index, a symbol or an affine map")
    yield from verify_map_operand(form, [offset], "`tableOffset`")


def _constrainable(form: LlzkForm, describe: Describe) -> Violations:
    for type in inner_types(form.operand_types):
        if isinstance(type, StructType) or type is STRING:
            yield mismatch(f"a constraint cannot hold a struct or a string, such as {describe(type)}")


def _containment(form: LlzkForm, describe: Describe) -> Violations:
    yield from _constrainable(form, describe)
    array, sought = _array(form.operand_types[0]), form.operand_types[1]
    if isinstance(sought, ArrayType):
        trailing = ArrayType(array.dimensions[-len(sought.dimensions) :], array.element)
        if not _is_same_subarray(trailing, sought):
            yield mismatch(f"{describe(sought)} is no subarray of {describe(array)}")
    elif not unify(array.element, sought):
        yield mismatch(f"the array's elements are {describe(array.element)}, not {describe(sought)}")


CHECKS: dict[str, Check] = {
    "array.new": _new_array,
    "array.read": _element_access,
    "array.write": _element_access,
    "array.extract": _subarray_access,
    "array.insert": _subarray_access,
    "pod.new": _new_pod,
    "pod.read": _record_access,
    "pod.write": _record_access,
    "struct.readm": _read_member,
    "constrain.eq": _constrainable,
    "constrain.in": _containment,
}

"""Verifies a form's operands, results, regions and attributes against its table entry."""

from collections.abc import Sequence

from irlens.ir.core import UNKNOWN, Type
from irlens.llzk.form import LlzkForm
from irlens.llzk.ops.spec import Slot
from irlens.llzk.types import spell
from irlens.llzk.verifier.violations import Violations, counted, invalid, mismatch

_LABELS = {"cf.br": 1, "cf.cond_br": 2}


def by_slot(slots: Sequence[Slot], count: int) -> list[Slot] | None:
    """The slot of each of `count` operands or results, or None if that many cannot be."""
    spare = count - sum(not slot.is_many for slot in slots)
    if spare < 0 or (spare and not any(slot.is_many for slot in slots)):
        return None
    return [slot for slot in slots for _ in range(spare if slot.is_many else 1)]


def verify_invariants(form: LlzkForm) -> Violations:
    spec = form.spec
    yield from _verify_slot(spec.name, "operand", spec.operands, form.operand_types[: form.value_count])
    yield from _verify_slot(spec.name, "result", spec.results, form.result_types)
    for key, kind in spec.required.items():
        value = form.attributes.get(key)
        if value is None or not (isinstance(value, kind) or value is UNKNOWN):
            yield invalid(f"{spec.name} needs a fitting `{key}` attribute")
    regions = sum(form.braces)
    if spec.regions is not None and regions != spec.regions:
        yield invalid(f"{spec.name} has {counted(spec.regions, 'region')}, not {regions}")
    labels = len(form.attributes["cases"]) + 1 if spec.name == "cf.switch" else _LABELS.get(spec.name, 0)
    if len(form.label_operands) != labels:
        yield invalid(f"{spec.name} names {counted(labels, 'block')}, not {len(form.label_operands)}")


def _verify_slot(name: str, noun: str, slots: Sequence[Slot], types: Sequence[Type]) -> Violations:
    assigned = by_slot(slots, len(types))
    if assigned is None:
        least = sum(not slot.is_many for slot in slots)
        bound = "at least " if least < len(slots) else ""
        yield invalid(f"{name} has {bound}{counted(least, noun)}, not {len(types)}")
        return
    for slot, type in zip(assigned, types, strict=True):
        if type is not UNKNOWN and not slot.kind.admits(type):
            wanted = slot.kind.description
            yield mismatch(
                f"the {noun} `{slot.name}` of {name} must be {wanted}, not {spell(type, most=80)}",
            )

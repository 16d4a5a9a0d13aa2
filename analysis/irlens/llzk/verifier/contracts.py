"""Verifies a contract against its target, and an invariant against its loop."""

from itertools import combinations
from typing import Any

from irlens.ir.core import Op, Type
from irlens.llzk.attributes import SymbolRef, quote, spell_symbol
from irlens.llzk.form import LlzkForm
from irlens.llzk.types import spell_all
from irlens.llzk.unification import Unifier
from irlens.llzk.verifier.context import Context, seen_from_outside
from irlens.llzk.verifier.lookups import Definition, labelled_loops
from irlens.llzk.verifier.violations import Violation, Violations, invalid, mismatch

_Arguments = list[tuple[Type, dict[str, Any]]]


def verify_contract(op: Op, context: Context) -> Violations:
    reference, inputs = op.attributes["target"], op.attributes["function_type"].inputs
    target = yield from context.find(reference, "struct.def", "function.def")
    if target is None:
        return
    if target.is_in_struct:
        yield invalid(f"a contract is for a whole struct, such as {SymbolRef(reference.path[:-1])}")
    if context.site.template.path != target.template.path:
        yield invalid(
            f"a contract in {SymbolRef(context.site.template.path)} needs a target in that template"
        )
    yield from context.unresolved(inputs)
    wanted, unifier = _arguments_for(target), Unifier()
    if wanted is None:
        return
    types = [seen_from_outside(type, target) for type, _ in wanted]
    yield from context.verify_list(f"a contract for {reference}", "argument", types, inputs, unifier)
    for name, values in unifier.left.items():
        if not all(Unifier().parameters(*pair) for pair in combinations(values, 2)):
            yield mismatch(f"the arguments do not agree on what {spell_symbol(name)} is")
    for number, ((_, theirs), ours) in enumerate(zip(wanted, op.attributes["arg_attrs"], strict=True), 1):
        if theirs != ours:
            yield invalid(f"argument {number} must have the same attributes as in {reference}")


def _arguments_for(target: Definition) -> _Arguments | None:
    """The types and attributes that a contract for it must have. None if it is broken."""
    is_struct = target.kind == "struct.def"
    form = (target.members.get("constrain") or target.members.get("product")) if is_struct else target.form
    if not (form and form.is_sound and form.spec.name == "function.def"):
        return None
    signature = form.attributes["function_type"]
    inputs = list(zip(signature.inputs, form.attributes["arg_attrs"], strict=True))
    if is_struct:
        return [*((type, {}) for type in signature.results), *inputs]
    return [*inputs, *zip(signature.results, form.attributes["res_attrs"], strict=True)]


def verify_invariant(form: LlzkForm, context: Context) -> Violations:
    loops = context.ask(labelled_loops) if context.site.kind == "verif.contract" else None
    if loops is None:
        return
    name, given = form.attributes["loop_name"], form.attributes.get("loop_arg_types", ())
    matches = [types for label, types in loops if label == name]
    if not matches:
        message = f"no loop in the target has `loop_label = {quote(name)}`"
        yield Violation("undefined-name", message, (name,), (label for label, _ in loops))
    if len(matches) > 1:
        yield invalid(f"{len(matches)} loops in the target have the label {quote(name)}", (name,))
    if matches[0] != given:
        yield mismatch(f"an invariant for this loop takes {spell_all(matches[0], context.describe)}")

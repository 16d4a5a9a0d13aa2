"""Verifies ops that need a permission, or that name a member, a global or a parameter."""

from collections.abc import Callable

from irlens.ir.core import UNKNOWN
from irlens.llzk.attributes import SymbolRef, spell_symbol
from irlens.llzk.form import LlzkForm, form_of
from irlens.llzk.ops.spec import PERMISSIONS, Needs
from irlens.llzk.types import StructType, TypeVariable
from irlens.llzk.unification import unify
from irlens.llzk.verifier.context import Context, seen_from_outside
from irlens.llzk.verifier.lookups import FORCED_PERMISSIONS, has_broken_text, permissions
from irlens.llzk.verifier.violations import Violation, Violations, invalid, mismatch

Check = Callable[[LlzkForm, Context], Violations]

_WORK = {Needs.WITNESS: "builds the witness", Needs.CONSTRAINT: "emits constraints"}


def verify_permission(needs: Needs, what: str, context: Context) -> Violations:
    if needs in context.permitted:
        return
    site, function = context.site, form_of(context.anchor)
    is_function = site.kind == "function.def"
    granted = permissions(function, site.is_in_struct) if is_function else Needs.NON_NATIVE
    name = function.attributes.get("sym_name")
    if is_function and _may_be_meant_for_a_struct(name, context):
        granted |= Needs.WITNESS | Needs.CONSTRAINT
    if needs in granted:
        context.permitted.add(needs)
    for need in needs & ~granted:
        if not is_function:
            yield invalid(f"{what} {_WORK[need]}, so it belongs in a function with `{PERMISSIONS[need]}`")
        elif need in _WORK and site.is_in_struct:
            yield invalid(f"{what} {_WORK[need]}, which a struct's @{name} may not do")
        else:
            owner = SymbolRef((*(site.struct or site.template.path), str(name)))
            yield Violation(
                "invalid-op",
                f"for this, {owner} needs the attribute `{PERMISSIONS[need]}`",
                cause=f"{need} of {owner}",
            )


def _may_be_meant_for_a_struct(function_name: object, context: Context) -> bool:
    """It is misnamed, or its struct is broken. Either has been reported."""
    if context.site.is_in_struct:
        return function_name not in FORCED_PERMISSIONS
    return function_name in FORCED_PERMISSIONS and context.ask(has_broken_text)


def _own_struct(form: LlzkForm, context: Context) -> Violations:
    if not context.site.is_in_struct:
        if _may_be_meant_for_a_struct(context.anchor.attributes.get("sym_name"), context):
            return
        yield invalid(f"{form.spec.name} belongs in a function of the struct itself")
    component = (*form.operand_types, *form.result_types)[0]
    yield from context.verify_self_type(component, f"the type in {form.spec.name}")


def _member_access(form: LlzkForm, context: Context) -> Violations:
    is_read, name = bool(form.result_types), form.attributes["member_name"]
    if not is_read:
        yield from _own_struct(form, context)
    component, value = form.operand_types[0], (form.result_types or form.operand_types)[-1]
    assert isinstance(component, StructType)
    struct = yield from context.find(component.symbol, "struct.def")
    member = struct.members.get(name) if struct else None
    if struct and (member is None or member.intended.is_function) and not context.ask(has_broken_text):
        names = (other for other, defined in struct.members.items() if not defined.intended.is_function)
        yield Violation(
            "undefined-name", f"{component.symbol} has no member {spell_symbol(name)}", (name,), names
        )
    if not (struct and member and member.is_sound and member.spec.name == "struct.member"):
        return
    declared = seen_from_outside(member.attributes["type"], struct)
    if not unify(declared, value):
        types = f"{context.describe(declared)}, not {context.describe(value)}"
        yield mismatch(f"the member {spell_symbol(name)} has type {types}")
    if "llzk.pub" not in member.attributes and component.symbol.path != context.site.struct:
        message = (
            f"{spell_symbol(name)} has no `llzk.pub`, so only {component.symbol} and its contracts read it"
        )
        yield invalid(message, (name,))
    if "tableOffset" in form.attributes and "column" not in member.attributes:
        yield invalid(f"{spell_symbol(name)} is no `column`, so it cannot be read at a `tableOffset`")


def _global_access(form: LlzkForm, context: Context) -> Violations:
    reference, value = form.attributes["name_ref"], (*form.operand_types, *form.result_types)[0]
    found = yield from context.find(reference, "global.def")
    if found is None:
        return
    declared = seen_from_outside(found.form.attributes["type"], found)
    if not unify(declared, value):
        yield mismatch(f"{reference} has type {context.describe(declared)}, not {context.describe(value)}")
    is_constant = "constant" in found.form.attributes
    if is_constant and form.operand_types:
        yield invalid(f"{reference} is `const`, so it cannot be written", reference.path)
    if "constant" in form.attributes and not is_constant:
        yield invalid(f"{reference} is read as `const`, but is not defined so", reference.path)


def _read_constant(form: LlzkForm, context: Context) -> Violations:
    name, written = form.attributes["const_name"], form.result_types[0]
    declared = yield from context.constant_type(name)
    if isinstance(declared, TypeVariable) and name in context.site.template.parameters:
        yield invalid(f"{spell_symbol(name)} stands for a type, and has no value", (name,))
    if declared is not None and declared not in (UNKNOWN, written):
        types = f"{context.describe(declared)}, not {context.describe(written)}"
        yield mismatch(f"{spell_symbol(name)} has type {types}")


def _return(form: LlzkForm, context: Context) -> Violations:
    if context.site.kind == "function.def":
        results = context.anchor.attributes["function_type"].results
        yield from context.verify_list("the function", "result", results, form.operand_types)


CHECKS: dict[str, Check] = {
    "struct.new": _own_struct,
    "struct.readm": _member_access,
    "struct.writem": _member_access,
    "global.read": _global_access,
    "global.write": _global_access,
    "poly.read_const": _read_constant,
    "function.return": _return,
}

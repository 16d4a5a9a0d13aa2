"""Verifies `function.call`, and `verif.include`, which is checked like one."""

from collections.abc import Generator

from irlens.ir.core import UNKNOWN, Type
from irlens.llzk.attributes import DYNAMIC, FeltConstant, Parameter, SymbolRef, spell_symbol
from irlens.llzk.form import LlzkForm
from irlens.llzk.ops.spec import Needs
from irlens.llzk.types import FELT, FeltType, StructType, TypeVariable, inner_types, parameters_in
from irlens.llzk.unification import Bindings, Unifier, unify, variable_name
from irlens.llzk.verifier.context import Context, seen_from_outside
from irlens.llzk.verifier.local.common import verify_map_operand
from irlens.llzk.verifier.lookups import FORCED_PERMISSIONS, Definition, permissions
from irlens.llzk.verifier.uses import Check, verify_permission
from irlens.llzk.verifier.violations import Violation, Violations, counted, invalid, mismatch


def _call(form: LlzkForm, context: Context) -> Violations:
    reference = form.attributes["callee"]
    is_call = form.spec.name == "function.call"
    if is_call and len(reference.path) == 2 and reference.path[0] in context.site.template.parameters:
        yield from _call_through_parameter(form, context)
        return
    callee = yield from context.find(reference, "function.def" if is_call else "verif.contract")
    if callee is None:
        return
    if is_call:
        yield from _verify_permission(permissions(callee.form, callee.is_in_struct), form, context)
    signature, unifier = callee.form.attributes["function_type"], Unifier()
    for noun, declared, given in (
        ("argument", signature.inputs, form.operand_types[: form.value_count]),
        ("result", signature.results, form.result_types),
    ):
        wanted = [seen_from_outside(type, callee) for type in declared]
        yield from context.verify_list(str(reference), noun, wanted, given, unifier)
    yield from _verify_map(form, callee.is_in_struct)
    yield from _verify_template(form, callee, unifier.left, context)


def _verify_permission(needs: Needs, form: LlzkForm, context: Context) -> Violations:
    if context.site.kind == "function.def":
        yield from verify_permission(needs, str(form.attributes["callee"]), context)


def _verify_map(form: LlzkForm, is_in_struct: bool) -> Violations:
    if is_in_struct and form.result_types and isinstance(made := form.result_types[0], StructType):
        yield from verify_map_operand(form, made.parameters or (), "the result's type")
    elif form.map_groups:
        yield invalid("only a call of a struct's @compute or @product takes map operands")


def _call_through_parameter(form: LlzkForm, context: Context) -> Violations:
    reference = form.attributes["callee"]
    struct, name = TypeVariable(reference.path[0]), reference.path[1]
    if name not in FORCED_PERMISSIONS:
        message = "through a parameter, only @compute, @constrain and @product can be called"
        yield Violation("undefined-name", message, reference.path, FORCED_PERMISSIONS)
    yield from _verify_permission(FORCED_PERMISSIONS[name], form, context)
    if name != "constrain" and list(form.result_types) != [struct]:
        yield mismatch(f"{reference} has one result, of type {struct}")
    if name == "constrain" and (form.result_types or list(form.operand_types[:1]) != [struct]):
        yield mismatch(f"{reference} takes {struct} first, and has no result")
    if form.attributes.get("templateParams"):
        yield invalid(_NO_ARGUMENTS)
    yield from _verify_map(form, False)


_NO_ARGUMENTS = "only a free function or a contract in a template takes arguments in `<[...]>`"


def _verify_template(form: LlzkForm, callee: Definition, inferred: Bindings, context: Context) -> Violations:
    template, arguments = callee.template, form.attributes.get("templateParams") or ()
    if callee.is_in_struct or not template.path or not isinstance(arguments, tuple):
        if arguments:
            yield invalid(_NO_ARGUMENTS)
    elif not arguments:
        types = callee.form.attributes["function_type"].parts()
        mentioned = {variable_name(part) for part in (*inner_types(types), *parameters_in(types))}
        for name in template.parameters:
            if name not in mentioned:
                yield invalid(f"the signature does not fix {spell_symbol(name)}, so the call needs `<[...]>`")
    elif len(arguments) != len(template.parameters):
        wanted = counted(len(template.parameters), "parameter")
        yield invalid(f"{SymbolRef(template.path)} has {wanted}, but is given {len(arguments)}")
    else:
        for name, argument in zip(template.parameters, arguments, strict=True):
            yield from _verify_argument(name, template.types[name], argument, context)
            for other in inferred.get(name, ()):
                if DYNAMIC not in (argument, other) and not Unifier().parameters(argument, other):
                    given, implied = _describe(argument, context), _describe(other, context)
                    yield mismatch(
                        f"{spell_symbol(name)} is given as {given}, but the types make it {implied}"
                    )


def _verify_argument(name: str, declared: Type | None, argument: Parameter, context: Context) -> Violations:
    takes_type = isinstance(declared, TypeVariable)
    if declared is UNKNOWN or argument is UNKNOWN:
        return
    if argument is DYNAMIC:
        fits = takes_type
    elif declared is None:
        fits = True
    elif isinstance(argument, SymbolRef):
        own = yield from _symbol_type(argument, context)
        fits = own is None or unify(own, declared) or (declared is FELT and isinstance(own, FeltType))
    elif takes_type:
        fits = isinstance(argument, Type)
    else:
        fits = isinstance(argument, int | FeltConstant if isinstance(declared, FeltType) else int)
    if not fits:
        wanted = "a type" if takes_type else context.describe(declared) if declared else "a definite argument"
        yield mismatch(f"{spell_symbol(name)} takes {wanted}, not {_describe(argument, context)}")


def _symbol_type(reference: SymbolRef, context: Context) -> Generator[Violation, None, Type | None]:
    """Of a template argument that names a parameter, an expression or a constant global."""
    types = context.site.template.types
    if (name := variable_name(reference) or "") in types:
        return types[name]
    found = yield from context.find_global(reference)
    if found and "constant" not in found.form.attributes:
        yield invalid(f"{reference} is not `const`, so it is no template argument", reference.path)
    return found.form.attributes["type"] if found else None


def _describe(argument: Parameter, context: Context) -> str:
    return context.describe(argument) if isinstance(argument, Type) else str(argument)


CHECKS: dict[str, Check] = {"function.call": _call, "verif.include": _call}

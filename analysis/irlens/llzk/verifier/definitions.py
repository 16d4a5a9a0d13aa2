"""Verifies modules, templates, structs, members, globals and the heads of functions."""

from collections.abc import Callable

from irlens.ir.core import UNKNOWN, Op, Type
from irlens.llzk.attributes import AffineMap, SymbolRef, spell_symbol
from irlens.llzk.form import LlzkForm, form_of
from irlens.llzk.types import ArrayType, FeltType, StructType, inner_types, parameters_in
from irlens.llzk.unification import variable_name
from irlens.llzk.verifier.context import Context
from irlens.llzk.verifier.local.declarations import leaf_types
from irlens.llzk.verifier.lookups import FORCED_PERMISSIONS, has_broken_text, is_defined_at_root
from irlens.llzk.verifier.uses import Check
from irlens.llzk.verifier.violations import Violation, Violations, invalid, mismatch

HeadCheck = Callable[[Op, Context], Violations]
"""Its context is the inside of the op."""


def _module(op: Op, context: Context) -> Violations:
    if main := op.attributes.get("llzk.main"):
        yield from context.unresolved([main])


def _template(op: Op, context: Context) -> Violations:
    pattern, wanted = op.attributes.get("poly.name_pattern"), len(context.site.template.parameters) + 1
    is_list = isinstance(pattern, tuple) and all(isinstance(piece, str) for piece in pattern)
    if pattern is not None and not (is_list and len(pattern) == wanted):
        yield invalid(f"`poly.name_pattern` must list one string more than there are parameters, so {wanted}")


def _struct(op: Op, context: Context) -> Violations:
    inside = [
        inner for block in op.blocks() for inner in block.ops if inner.form.spec.name != "struct.member"
    ]
    functions = {inner.attributes.get("sym_name"): inner for inner in inside}
    is_sound = all(inner.name == "function.def" for inner in inside) and not context.ask(has_broken_text)
    if not (is_sound and functions.keys() <= FORCED_PERMISSIONS.keys() and len(functions) == len(inside)):
        return  # What does not belong here may have been meant as what is missing.
    if not functions:
        yield invalid("a struct needs @compute and @constrain, or @product")
    if ("compute" in functions) != ("constrain" in functions):
        present, absent = ("compute", "constrain") if "compute" in functions else ("constrain", "compute")
        yield invalid(f"this struct has @{present}, so it also needs @{absent}")
    original = {name for name, function in functions.items() if "llzk.derived" not in function.attributes}
    if ("compute" in original) != ("constrain" in original):
        yield invalid("@compute and @constrain are `llzk.derived` together, or not at all")
    if not original:
        yield invalid("not every function of a struct can be `llzk.derived`")


def _function(op: Op, context: Context) -> Violations:
    name, signature = op.attributes["sym_name"], op.attributes["function_type"]
    if context.site.is_in_struct and name not in FORCED_PERMISSIONS:
        message = "a struct's function must be @compute, @constrain or @product"
        yield Violation("invalid-op", message, (name,), FORCED_PERMISSIONS)
    if not op.regions and op.attributes.get("sym_visibility", "public") == "public":
        yield invalid("a function without a body must be `private`")
    yield from context.unresolved(signature.parts())
    if context.site.is_in_struct:
        yield from _struct_function(name, signature.inputs, signature.results, context)


def _struct_function(
    name: str, inputs: tuple[Type, ...], results: tuple[Type, ...], context: Context
) -> Violations:
    if name != "constrain":
        if len(results) != 1:
            yield mismatch(f"@{name} has one result, the struct itself")
        yield from context.verify_self_type(results[0], f"the result of @{name}")
    else:
        if results or not inputs:
            yield mismatch("@constrain takes the struct itself first, and has no result")
        yield from context.verify_self_type(inputs[0], "the first argument of @constrain")
        inputs = inputs[1:]
    if any(isinstance(parameter, AffineMap) for parameter in parameters_in(inputs)):
        yield mismatch(f"the argument types of @{name} cannot hold an affine map")
    for type in inputs if context.site.is_in_main else ():
        yield from _verify_main_signal(type, "an argument", context)
    if name == "constrain":
        struct = yield from context.find(SymbolRef(context.site.struct or ()), "struct.def")
        compute = struct.members.get("compute") if struct else None
        if compute and compute.is_sound and compute.spec.name == "function.def":
            wanted = compute.attributes["function_type"].inputs
            for fault in context.verify_list("@compute", "argument", wanted, inputs):
                yield mismatch(f"after the struct, @constrain takes what @compute does: {fault.message}")


def _verify_main_signal(type: Type, role: str, context: Context) -> Violations:
    leaf = type.element if isinstance(type, ArrayType) else type
    if not isinstance(leaf, FeltType) and leaf is not UNKNOWN:
        yield mismatch(
            f"{role} of the main struct is a felt or an array of felts, not {context.describe(type)}"
        )


def _member(form: LlzkForm, context: Context) -> Violations:
    type = form.attributes["type"]
    yield from context.unresolved([type])
    if isinstance(type, StructType) and type.symbol.path == context.site.struct:
        yield invalid("a member cannot have the type of its own struct")
    if context.site.is_in_main and "llzk.pub" in form.attributes:
        yield from _verify_main_signal(type, "a public member", context)
    for leaf in leaf_types(type) if "column" in form.attributes else ():
        struct = (
            (yield from context.find(leaf.symbol, "struct.def")) if isinstance(leaf, StructType) else None
        )
        if struct and not any("column" in m.attributes or not m.is_sound for m in struct.members.values()):
            yield mismatch(f"a column cannot hold {context.describe(leaf)}, which has no column itself")


def _verify_name_clash(form: LlzkForm, context: Context) -> Violations:
    name = form.attributes["sym_name"]
    if context.ask(is_defined_at_root, name):
        yield Violation(
            "redefined-name", f"{spell_symbol(name)} is already defined in the root module", (name,)
        )


def _expression(op: Op, context: Context) -> Violations:
    template = context.site.template
    if not template.path:
        return  # It is out of place.
    yield from _verify_name_clash(form_of(op), context)
    for form in dict.fromkeys(inner.form for inner in op.walk()):
        types = (*form.operand_types, *form.result_types)
        named = map(variable_name, (*inner_types(types), *parameters_in(types)))
        for name in (form.attributes.get("const_name"), *named):
            if isinstance(name, str) and name in template.types and name not in template.parameters:
                yield invalid(
                    f"an expression can use only parameters, and {spell_symbol(name)} is an expression"
                )


CHECKS: dict[str, Check] = {
    "struct.member": _member,
    "global.def": lambda form, context: context.unresolved([form.attributes["type"]]),
    "poly.param": _verify_name_clash,
}
HEAD_CHECKS: dict[str, HeadCheck] = {
    "builtin.module": _module,
    "poly.template": _template,
    "poly.expr": _expression,
    "struct.def": _struct,
    "function.def": _function,
}

"""Verifies arithmetic, casts, affine maps and the heads of structured ops."""

from irlens.llzk.form import LlzkForm
from irlens.llzk.ops.spec import FLOAT, INTEGER, Agreement
from irlens.llzk.ops.table import FELT_COMPARISONS
from irlens.llzk.types import INDEX, IntegerType, NamedType, ShapedType, scalar_of, shaped_like, spell_all
from irlens.llzk.unification import unify
from irlens.llzk.verifier.local.common import Check, Describe, verify_group
from irlens.llzk.verifier.violations import Violations, counted, invalid, mismatch


def agreement(form: LlzkForm, describe: Describe) -> Violations:
    spec = form.spec
    slots = zip(spec.operands + spec.results, (*form.operand_types, *form.result_types), strict=False)
    (first, wanted), *others = ((slot.name, type) for slot, type in slots if slot.name in spec.agreeing)
    for name, type in others:
        if not (type is wanted or (spec.agreement is Agreement.UNIFY and unify(wanted, type))):
            yield mismatch(
                f"`{first}` and `{name}` of {spec.name} must {spec.agreement.value},"
                f" but are {describe(wanted)} and {describe(type)}"
            )


def _constant(form: LlzkForm, describe: Describe) -> Violations:
    value, type = form.attributes["value"], form.result_types[0]
    if INTEGER.admits(type) and isinstance(value, int):
        bits = type.bits if isinstance(type, IntegerType) else 64
        # An index is signed. Other integers may be written either way.
        if (~value if value < 0 else value).bit_length() > bits - (value < 0 or type is INDEX):
            yield invalid(f"this number does not fit {describe(type)}")
    elif not (
        isinstance(type, ShapedType)
        or (isinstance(type, NamedType) and "<" in type.text)
        or FLOAT.admits(type)
    ):
        yield mismatch(
            f"arith.constant gives an integer, an index or a float, and this is no {describe(type)}"
        )


def _same_shape(form: LlzkForm, describe: Describe) -> Violations:
    source, target = form.operand_types[0], form.result_types[0]
    if shaped_like(source, INDEX) is not shaped_like(target, INDEX):
        yield mismatch(f"{form.spec.name} keeps the shape, unlike {describe(source)} to {describe(target)}")


def _resize(form: LlzkForm, describe: Describe) -> Violations:
    yield from _same_shape(form, describe)
    source, target = form.operand_types[0], form.result_types[0]
    widens = form.spec.name != "arith.trunci"
    narrow, wide = map(scalar_of, (source, target) if widens else (target, source))
    if not (isinstance(narrow, IntegerType) and isinstance(wide, IntegerType) and narrow.bits < wide.bits):
        change = f"{describe(source)} to {describe(target)}"
        yield mismatch(
            f"{form.spec.name} makes an integer {'wider' if widens else 'narrower'}, unlike {change}"
        )


def _index_cast(form: LlzkForm, describe: Describe) -> Violations:
    yield from _same_shape(form, describe)
    if (scalar_of(form.operand_types[0]) is INDEX) == (scalar_of(form.result_types[0]) is INDEX):
        yield mismatch(f"{form.spec.name} converts between index and an integer type")


def _select(form: LlzkForm, describe: Describe) -> Violations:
    if isinstance(form.operand_types[0], ShapedType):
        yield from _same_shape(form, describe)


def _comparison(form: LlzkForm, describe: Describe) -> Violations:
    if form.attributes["predicate"] not in FELT_COMPARISONS:
        yield invalid(f"the predicate of bool.cmp is one of {', '.join(FELT_COMPARISONS)}")


def _apply_map(form: LlzkForm, describe: Describe) -> Violations:
    affine, dimensions = form.attributes["map"], form.attributes["numDims"]
    yield from verify_group(affine, dimensions, len(form.operand_types) - dimensions)
    if len(affine.results) != 1:
        yield invalid(f"the affine map must have exactly one result, not {len(affine.results)}")


def _if(form: LlzkForm, describe: Describe) -> Violations:
    if (regions := sum(form.braces)) not in (1, 2):
        yield invalid(f"scf.if has one or two regions, not {regions}")


def _for(form: LlzkForm, describe: Describe) -> Violations:
    if list(initial := form.operand_types[3:]) != list(form.result_types):
        carried, results = spell_all(initial, describe), spell_all(form.result_types, describe)
        yield mismatch(f"the loop carries {carried}, but its results are {results}")


def _switch(form: LlzkForm, describe: Describe) -> Violations:
    cases = form.attributes["cases"]
    if sum(form.braces) != len(cases) + 1:
        yield invalid(
            f"scf.index_switch needs a region for its default and its {counted(len(cases), 'case')}"
        )
    if len(set(map(str, cases))) < len(cases):
        yield invalid("a case is given twice")


CHECKS: dict[str, Check] = {
    "arith.constant": _constant,
    "arith.extsi": _resize,
    "arith.extui": _resize,
    "arith.trunci": _resize,
    "arith.index_cast": _index_cast,
    "arith.index_castui": _index_cast,
    "arith.select": _select,
    "bool.cmp": _comparison,
    "poly.applymap": _apply_map,
    "scf.if": _if,
    "scf.for": _for,
    "scf.index_switch": _switch,
}

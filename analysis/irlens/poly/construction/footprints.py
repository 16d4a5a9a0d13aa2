"""Access relations under construction: the elements of one array that each access touches."""

from collections.abc import Callable, Sequence

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.poly.construction.affinator import Affinator, Obligation
from irlens.poly.construction.parameters import Parameters
from irlens.poly.construction.scev_translation import ScevTranslator
from irlens.poly.model import Array, Statement


class BuildContext(NamedTuple):
    translator: ScevTranslator
    parameters: Parameters
    affine: Affinator
    may_assume: Callable[[Obligation], bool]
    """Whether an obligation is met, or is fair to assume."""


class Footprint(NamedTuple):
    relation: isl.Map
    """From all the points of the statement's space, which has no name yet."""
    is_exact: bool = True
    reason: str = ""
    """Why a subscript is not modelled."""
    obligations: Sequence[Obligation] = ()


def anywhere(statement: Statement, array: Array) -> isl.Map:
    """From each point to every element."""
    points = isl.Set.universe(isl.Space.set_alloc(isl.DEFAULT_CONTEXT, 0, len(statement.loops)))
    elements = isl.Set.universe(isl.Space.set_alloc(isl.DEFAULT_CONTEXT, 0, array.rank))
    return isl.Map.from_domain_and_range(
        points, elements if array.elements is None else array.elements.reset_tuple_id()
    )


def as_relation(subscripts: Sequence[isl.PwAff | None], statement: Statement) -> isl.Map:
    """None stands for any subscript."""
    relation = isl.Map.universe(isl.Space.alloc(isl.DEFAULT_CONTEXT, 0, len(statement.loops), 0))
    for subscript in subscripts:
        if subscript is None:
            relation = relation.add_dims(isl.dim_type.out, 1)
        else:
            relation = relation.flat_range_product(isl.Map.from_pw_aff(subscript))
    return relation


def points_of(statement: Statement) -> isl.Set:
    """Its domain without the name."""
    return statement.domain.reset_tuple_id()

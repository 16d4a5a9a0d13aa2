"""Array dataflow analysis (Feautrier's): the write that each read sees, computed by isl."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import TYPE_CHECKING

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.poly.model import Access

if TYPE_CHECKING:
    from irlens.poly.scop import Scop

_IN, _OUT = isl.dim_type.in_, isl.dim_type.out


class Source(NamedTuple):
    write: Access | None
    """None for what memory held before the region."""
    relation: isl.Map
    """`[reading instance -> element] -> writing instance`, or `-> Entry[]`."""
    is_certain: bool
    """Otherwise it is one of several writes that the read may see."""

    @property
    def instances(self) -> isl.Map:
        """`relation` without the elements."""
        return self.relation.domain_factor_domain().coalesce()


def find_sources(
    scop: Scop, read: Access, killing: Sequence[Access], others: Sequence[Access], is_backwards: bool = False
) -> list[Source]:
    """A write of `killing` hides those before it, and one of `others` does not."""
    elements = read.relation.range()
    killing, others = (
        [w for w in ws if not w.relation.range().is_disjoint(elements)] for ws in (killing, others)
    )
    if not (killing or others):
        return [] if elements.is_empty() else [Source(None, _to_entry(read.relation), True)]
    writes = {write.name: write for write in (*killing, *others)}
    times = [
        scop.time(access).set_tuple_name(_IN, name) for name, access in (*writes.items(), ("Read", read))
    ]
    flow = (
        isl.UnionAccessInfo.from_sink(united([read.relation.set_tuple_name(_IN, "Read")]))
        .set_must_source(united(write.relation.set_tuple_name(_IN, write.name) for write in killing))
        .set_may_source(united(write.relation.set_tuple_name(_IN, write.name) for write in others))
        .set_schedule_map(united(map(isl.Map.neg, times) if is_backwards else times))
        .compute_flow()
    )
    certain = flow.get_full_must_dependence().reverse().union(_all_to_entry(flow.get_must_no_source()))
    possible = flow.get_full_may_dependence().reverse().union(_all_to_entry(flow.get_may_no_source()))
    sources = []
    for found, is_certain in ((certain, True), (possible.subtract(certain), False)):
        for relation in maps_of(found):
            write = writes.get(relation.get_tuple_name(_OUT) or "")
            relation = relation.curry().set_tuple_name(_IN, read.statement.name).uncurry().coalesce()
            relation = relation.set_tuple_name(_OUT, write.statement.name) if write else relation
            sources.append(Source(write, relation, is_certain))
    return sorted(sources, key=lambda source: order_of(source.write))


def find_followers(
    scop: Scop, write: Access, killing: Sequence[Access], others: Sequence[Access]
) -> dict[Access | None, isl.Map]:
    """The accesses to what a write has written, up to the next of `killing`: its sources, if time ran back.

    Each has `[its instance -> element] -> writing instance`, and None that of `Exit[]` where none follows.
    """
    found: dict[Access | None, isl.Map] = {}
    for follower, relation, _ in find_sources(scop, write, killing, others, is_backwards=True):
        relation = relation if follower else relation.set_tuple_name(_OUT, "Exit")
        pairs = relation.domain().unwrap()
        turned = relation.range_product(pairs.range_map()).reverse().apply_range(pairs.domain_map())
        found[follower] = found.get(follower, turned).union(turned).coalesce()
    return found


def order_of(access: Access | None) -> tuple[tuple[int, ...], int]:
    """By the place in the schedule, with `Entry` first."""
    return (access.statement.places, access.position) if access else ((), 0)


def united(maps: Iterable[isl.Map | isl.UnionMap]) -> isl.UnionMap:
    return reduce(
        isl.UnionMap.union, (isl.UnionMap.from_map(m) if isinstance(m, isl.Map) else m for m in maps), _NONE
    )


def maps_of(union: isl.UnionMap) -> list[isl.Map]:
    """Those that are not empty, in an order that is the same in every run."""
    found: list[isl.Map] = []
    union.foreach_map(found.append)
    return sorted((m for m in found if not m.is_empty()), key=lambda m: str(m.get_space()))


def to_point(domain: isl.Set, name: str) -> isl.Map:
    return isl.Map.from_domain(domain).set_tuple_name(_OUT, name)


def _to_entry(accessed: isl.Map) -> isl.Map:
    return to_point(accessed.wrap(), "Entry")


def _all_to_entry(accessed: isl.UnionMap) -> isl.UnionMap:
    return united(map(_to_entry, maps_of(accessed)))


_NONE = isl.UnionMap("{}")

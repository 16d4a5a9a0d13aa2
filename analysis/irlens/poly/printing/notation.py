"""isl's notation as users read it: accesses named by their lines, and constants after variables."""

import re
from collections.abc import Iterable

import islpy as isl

from irlens.ir.module import Module
from irlens.poly.analysis.array_dataflow import Source, maps_of, united
from irlens.poly.model import Access

_IN, _OUT = isl.dim_type.in_, isl.dim_type.out
_TERM = r"\d*[A-Za-z_][\w']*"
_LEADING_CONSTANT = re.compile(
    rf"(?<![-+*] )(?<![\w/*-])(-?\d+) \+ ({_TERM}(?: [-+] {_TERM})*)(?! [-+*]|[\w'(*])"
)
_AT_MOST = re.compile(rf"<= ({_TERM}(?: [-+] {_TERM})*) - (\d+)(?= and| or|;| }}|\))")
_DIMENSION = re.compile(r"(?<![A-Za-z_])(\d*)([A-Za-z_]\w*'*)")
_COUNTERS = "ijklmopqrstu"


def text_of(item: isl.Set | isl.Map | isl.UnionMap | isl.PwAff) -> str:
    """It parses back to the same."""
    return _AT_MOST.sub(_below, _LEADING_CONSTANT.sub(_constant_last, str(item.drop_unused_params())))


def _below(match: re.Match[str]) -> str:
    """`i < n - 1` is how a loop is written, where isl has `i <= n - 2`."""
    return f"< {match[1]} - {int(match[2]) - 1}".removesuffix(" - 0")


def _constant_last(match: re.Match[str]) -> str:
    return f"{match[2]} {'-' if match[1][0] == '-' else '+'} {match[1].lstrip('-')}"


def relation_text(relations: Iterable[isl.Map]) -> str:
    """Their union, with the dimensions of domains named i, j, k and those of ranges i', j', k'."""
    union = united(map(_unnamed, relations)).coalesce().drop_unused_params()
    taken = {name for part in maps_of(union) for name in part.get_var_names(isl.dim_type.param)}
    letters = [letter for letter in _COUNTERS if letter not in taken]

    def rename(match: re.Match[str]) -> str:
        default = re.fullmatch(r"([io])(\d+)'*", match[2])
        if default is None or match[2] in taken or int(default[2]) >= len(letters):
            return match[0]
        return match[1] + letters[int(default[2])] + "'" * (default[1] == "o")

    return _DIMENSION.sub(rename, text_of(union))


def set_text(points: isl.Set) -> str:
    return relation_text([isl.Map.from_domain(points)]).replace(" -> []", "")


def _unnamed(relation: isl.Map) -> isl.Map:
    """isl keeps the names of dimensions through most operations, and then writes `[i = 0]` for `[0]`."""
    space = relation.get_space()
    before, after = (
        isl.Map.identity(_blank(side).map_from_set()) for side in (space.domain(), space.range())
    )
    return before.apply_range(relation).apply_range(after)


def _blank(space: isl.Space) -> isl.Space:
    if space.is_wrapping():
        pair = space.unwrap()
        return _blank(pair.domain()).map_from_domain_and_range(_blank(pair.range())).wrap()
    blank = isl.Space.set_alloc(isl.DEFAULT_CONTEXT, 0, space.dim(isl.dim_type.set))
    name = space.get_tuple_name(isl.dim_type.set)
    return blank.set_tuple_name(isl.dim_type.set, name) if name else blank


def line_name(access: Access | None, module: Module) -> str:
    return f"L{module.line(access.op)}" if access and access.op else "Exit" if access else "Entry"


def between(relation: isl.Map, start: Access | None, end: Access | None, module: Module) -> isl.Map:
    """A relation between instances, with its tuples named by the lines of the accesses."""
    return relation.set_tuple_name(_IN, line_name(start, module)).set_tuple_name(_OUT, line_name(end, module))


def sources_text(read: Access, sources: Iterable[Source], module: Module) -> str:
    """As `[n] -> { L11[i] -> L12[i - 1] : 0 < i < n - 1; L11[0] -> Entry[] }`."""
    text = relation_text(between(source.instances, read, source.write, module) for source in sources)
    parameters, _, body = text.removesuffix(" }").partition("{ ")
    pieces = sorted(body.split("; "), key=lambda piece: "-> Entry[]" in piece)
    return f"{parameters}{{ {'; '.join(pieces)} }}"

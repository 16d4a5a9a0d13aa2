"""Sets and relations as plain text, in the names of the program's own values."""

import re
from collections.abc import Sequence

import islpy as isl

from irlens.flow.loops import Loop
from irlens.ir.core import Type
from irlens.poly.model import Access, Array
from irlens.poly.printing.notation import text_of
from irlens.poly.scop import Scop
from irlens.scev.pretty import iteration_names, plain_number

_IN, _OUT, _SET, _PARAM = isl.dim_type.in_, isl.dim_type.out, isl.dim_type.set, isl.dim_type.param
_TOKEN = re.compile(r"(\d*)([A-Za-z_][\w']*)|<=|>=|\*")
_LONG_NUMBER = re.compile(r"(?<![\w%@.])-?[0-9]{10,}")
_ABOVE = re.compile(r"(?:^|(?<=and )|(?<=or )|(?<=\())(-?\d+) < ")
_TRUTH = re.compile(r"(?:^|(?<=and )|(?<=or )|(?<=\())(\w+) (= [01]|> 0|<= 0)(?= and| or|\)|$)")
_PARITY = re.compile(r"(?<![-+*] )\(([A-Za-z_][\w']*)( [-+] 1)?\) mod 2 = 0")
_SIGNS = {"<=": "≤", ">=": "≥", "*": "·"}
_SUBSCRIPTS = "xyzuvw"
ANY = "…"


class PrettyPrinter:
    """Speaks of the iterations of some loops through their induction variables."""

    def __init__(self, scop: Scop, loops: Sequence[Loop] = (), is_assumed: bool = True) -> None:
        """With `is_assumed`, what follows from the SCoP's assumptions goes without saying."""
        self._scop = scop
        self._context = scop.assumed_context if is_assumed else scop.context
        self._labels = {parameter.name: parameter.label for parameter in scop.parameters}
        self.loops = loops
        numbered = iteration_names(self.loops)
        self.names = [scop.inductions[o][0].name if o in scop.inductions else numbered[o] for o in self.loops]
        self.to_variables = _to_variables(scop, self.loops)
        """From the counters to the values of `names`."""

    def condition(self, instances: isl.Set, given: isl.Set | None = None) -> str:
        """What tells some instances from the others in `given`. Empty if nothing does."""
        wanted, known = (
            self._variables(each) for each in (instances, _everything(instances) if given is None else given)
        )
        return self._constraints(wanted, known, self.names)

    def parameters(self, values: isl.Set, given: isl.Set) -> str:
        return self._constraints(isl.Set.from_params(values), isl.Set.from_params(given), ())

    def coordinates(self, relation: isl.Map, as_spans: bool = False) -> list[str]:
        """Each dimension of the range as an expression, or else as a span if asked, or else `ANY`."""
        relation = self.to_variables.reverse().apply_range(relation.reset_tuple_id(_IN))
        count = relation.dim(_OUT)
        alone = (
            relation.project_out(_OUT, i + 1, count - i - 1).project_out(_OUT, 0, i) for i in range(count)
        )
        return [self._span(each) if as_spans else self._function(each) for each in alone]

    def element(self, access: Access, relation: isl.Map) -> str:
        """As `%A[%i - 1]` or `%s[8…11]`, for a part of the access's relation."""
        as_spans = access.is_exact and bool(access.array.strides)
        return element_name(self._scop, access.array, self.coordinates(relation, as_spans))

    def elements(self, array: Array, elements: isl.Set) -> tuple[str, str]:
        """As `%A[x]` and `0 ≤ x < %n`."""
        fixed = self.coordinates(isl.Map.from_range(elements))
        letters = iter([*_SUBSCRIPTS, *(f"x{index}" for index in range(array.rank))])
        names = [next(letters) if text == ANY else text for text in fixed]
        name = element_name(self._scop, array, names)
        free = [each for each, text in zip(names, fixed, strict=True) if text == ANY and f"[{each}]" in name]
        for index in reversed(range(array.rank)):
            elements = elements if names[index] in free else elements.project_out(_SET, index, 1)
        return name, self._constraints(elements, _everything(elements), free)

    def _variables(self, instances: isl.Set) -> isl.Set:
        return instances.reset_tuple_id().apply(self.to_variables)

    def _constraints(self, wanted: isl.Set, known: isl.Set, names: Sequence[str]) -> str:
        known = known.intersect_params(self._context)
        if wanted.is_disjoint(known):
            return "never"
        if known.is_subset(wanted):
            return ""
        needed = _as_parameters(wanted.gist(known).coalesce(), wanted.dim(_SET)).params()
        text = text_of(needed).partition("{  : ")[2].removesuffix(" }")
        text = _TRUTH.sub(self._truth, text)
        return self._spelled(_ABOVE.sub(lambda match: f"{int(match[1]) + 1} <= ", text), names)

    def _truth(self, match: re.Match[str]) -> str:
        is_boolean = any(p.name == match[1] and (p.low, p.high) == (0, 1) for p in self._scop.parameters)
        return (
            f"{match[1]} is {'true' if match[2] in ('= 1', '> 0') else 'false'}" if is_boolean else match[0]
        )

    def _span(self, relation: isl.Map) -> str:
        if (only := self._function(relation)) != ANY or not _is_bounded(relation):
            return only
        ends = [self._function(end) for end in (relation.lexmin(), relation.lexmax())]
        return ANY if ANY in ends else ANY.join(ends)

    def _function(self, relation: isl.Map) -> str:
        hull = isl.Map.from_basic_map(relation.intersect_params(self._context).affine_hull())
        candidates = (each for each in (hull, relation) if not each.is_empty() and each.is_single_valued())
        for candidate in candidates:
            function = candidate.as_pw_multi_aff().get_pw_aff(0).coalesce()
            if function.n_piece() == 1:
                total = isl.PwAff.from_aff(function.get_pieces()[0][1])
                for index in range(len(self.names)):
                    total = total.set_dim_id(_IN, index, isl.Id(_placeholder(index)))
                return self._spelled(text_of(total).rpartition("[(")[2].rpartition(")]")[0], self.names)
        return ANY

    def _spelled(self, text: str, names: Sequence[str]) -> str:
        labels = self._labels | {_placeholder(index): name for index, name in enumerate(names)}

        def spell(match: re.Match[str]) -> str:
            return _SIGNS.get(match[0]) or f"{match[1]}{'·' * bool(match[1])}{labels.get(match[2], match[2])}"

        text = _PARITY.sub(lambda match: f"{match[1]} is {'odd' if match[2] else 'even'}", text)
        text = re.sub(r"\(([\w']+)\)(?= mod|/)", r"\1", text)
        return _LONG_NUMBER.sub(lambda match: plain_number(int(match[0])), _TOKEN.sub(spell, text))


def element_name(scop: Scop, array: Array, coordinates: Sequence[str]) -> str:
    """As `%A[2][%j]` or `%slots[%i].count`."""
    if array.strides or array.type is None:
        return array.label + "".join(f"[{coordinate}]" for coordinate in coordinates)
    name, parts_of = array.label, scop.function.semantics.parts
    type: Type = array.type
    for coordinate in coordinates:
        parts = [
            (s, t) for s, t in parts_of(type) or () if s.record is None or str(s.subscript) == coordinate
        ]
        if not parts:
            break
        step, type = parts[-1]  # Records without leaves share their place with the next.
        name += f"[{coordinate}]" if step.record is None else f".{step.record}"
    while name.endswith(f"[{ANY}]"):
        name = name.removesuffix(f"[{ANY}]")
    return name


def _to_variables(scop: Scop, loops: Sequence[Loop]) -> isl.Map:
    counters = isl.Map.identity(isl.Space.alloc(isl.DEFAULT_CONTEXT, 0, len(loops), len(loops)))
    relation = counters.project_out(_OUT, 0, len(loops))
    for depth, loop in enumerate(loops, 1):
        if loop in scop.inductions:
            variable = isl.Map.from_pw_aff(scop.inductions[loop][1]).add_dims(_IN, len(loops) - depth)
        else:
            variable = counters.project_out(_OUT, depth, len(loops) - depth).project_out(_OUT, 0, depth - 1)
        relation = relation.flat_range_product(variable)
    return relation


def _is_bounded(relation: isl.Map) -> bool:
    """Whether each point has finitely many images."""
    return _as_parameters(relation.wrap().flatten(), relation.dim(_IN)).is_bounded()


def _everything(like: isl.Set) -> isl.Set:
    return isl.Set.universe(like.get_space())


def _as_parameters(points: isl.Set, count: int) -> isl.Set:
    """isl writes an equality on a dimension into the tuple, and one on a parameter among the constraints."""
    for index in range(count):
        points = points.set_dim_name(_SET, index, _placeholder(index))
    return points.move_dims(_PARAM, points.dim(_PARAM), _SET, 0, count)


def _placeholder(index: int) -> str:
    return f"_d{index}'"

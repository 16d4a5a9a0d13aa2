"""Conversion of polynomials to isl's piecewise affine functions, as in Polly's SCEVAffinator."""

from collections.abc import Callable, Hashable
from enum import IntEnum
from functools import reduce

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop
from irlens.ir.core import Op
from irlens.ir.flow import Node
from irlens.poly.construction.polynomials import (
    Atom,
    Condition,
    Counter,
    MinMax,
    NotAffineError,
    Param,
    Phi,
    PhiNotAffineError,
    Poly,
    Quotient,
    RangeCheck,
    Select,
    Test,
    Wrapped,
)
from irlens.poly.model import Array, AssumptionKind, Parameter

Loops = tuple[Loop, ...]

LARGE_MODULUS = 1 << 16
"""From here on, wrapping is far-fetched, and isl can take minutes over a number that wraps many times."""
_MAX_PIECES = 32


class Wrapping(IntEnum):
    """How a `Wrapped` is modelled. Each is tried when the one before it needs too strong an assumption."""

    NEVER = 0
    ONCE = 1
    FREELY = 2


class Obligation(NamedTuple):
    """The model is right only if no iteration in `broken` is reached."""

    kind: AssumptionKind
    op: Op
    claim: str
    broken: isl.Set
    reached: isl.Set
    culprit: Wrapped | Loop | None = None
    arrays: tuple[Array, ...] = ()


class Affinator:
    """Converts for a point inside `loops`. Raises `NotAffineError`."""

    def __init__(self, wrapping: dict[Wrapped, Wrapping]) -> None:
        self.parameters: dict[Parameter, None] = {}
        """Those that were converted."""
        self.last_iterations: dict[Loop, tuple[Loops, isl.Set]] = {}
        """For each loop that has ended: the loops around it, and its header's domain."""
        self.arrivals: dict[Node, tuple[Loops, dict[Node | None, isl.Set]]] = {}
        """For each node that has been reached: its loops, and where it is entered from each predecessor."""
        self._wrapping = wrapping
        self._known: dict[Hashable, tuple[isl.PwAff, dict[Wrapped, isl.Set]]] = {}

    def value(self, poly: Poly, loops: Loops, wraps: dict[Wrapped, isl.Set]) -> isl.PwAff:
        """Adds to `wraps` where each wrapping that is not modelled would happen."""
        if not poly.is_affine:
            raise NotAffineError("a product of two numbers that are not constant is part of it")
        names, summands, pieces = [], [str(poly.terms.get((), 0))], []
        for monomial, scale in poly.terms.items():
            match monomial:
                case (Param(parameter=parameter),):
                    self.parameters[parameter] = None
                    names.append(parameter.name)
                    summands.append(f"{scale}*{parameter.name}")
                case (Counter(loop=loop),) if loop in loops:
                    summands.append(f"{scale}*_k{loops.index(loop)}'")
                case (atom,):
                    pieces.append(self._atom(atom, loops, wraps).scale_val(integer(scale)))
        counters = ",".join(f"_k{index}'" for index in range(len(loops)))
        linear = isl.PwAff(f"[{','.join(names)}] -> {{ [{counters}] -> [({' + '.join(summands)})] }}")
        return _few_pieces(reduce(isl.PwAff.add, pieces, linear))

    def name_of(self, symbol: Poly) -> str:
        (atom,) = symbol.atoms()
        assert isinstance(atom, Param)
        self.parameters[atom.parameter] = None
        return atom.parameter.name

    def wraps(self, atom: Atom) -> bool:
        """Whether it is modelled as wrapping."""
        return atom in self._wrapping or _is_low_bits(atom)

    def holds(self, condition: Condition, loops: Loops, wraps: dict[Wrapped, isl.Set]) -> isl.Set:
        parts = [self.holds(part, loops, wraps) for part in condition.parts]
        match condition.test:
            case Test.NOT_NEGATIVE:
                return self.value(condition.poly, loops, wraps).nonneg_set()
            case Test.ZERO:
                return self.value(condition.poly, loops, wraps).zero_set()
            case Test.NOT:
                return parts[0].complement()
        return reduce(isl.Set.intersect if condition.test is Test.ALL else isl.Set.union, parts).coalesce()

    def _atom(self, atom: Atom, loops: Loops, wraps: dict[Wrapped, isl.Set]) -> isl.PwAff:
        if (atom, loops) not in self._known:
            own: dict[Wrapped, isl.Set] = {}
            self._known[atom, loops] = _few_pieces(self._convert(atom, loops, own)), own
        found, own = self._known[atom, loops]
        wraps.update(own)
        return found

    def _convert(self, atom: Atom, loops: Loops, wraps: dict[Wrapped, isl.Set]) -> isl.PwAff:
        if isinstance(atom, Phi):
            return self._phi(atom, loops, wraps)
        operands = [self.value(operand, loops, wraps) for operand in atom.operands]
        match atom:
            case Counter():
                return self._last_iteration(atom.loop, loops)
            case Wrapped():
                return self._wrapped(atom, operands[0], wraps)
            case RangeCheck():
                return self.value(Poly.of(0), loops, wraps)
            case Quotient(is_truncated=True):
                return operands[0].tdiv_q(self.value(Poly.of(atom.divisor), loops, wraps))
            case Quotient():
                return operands[0].scale_down_val(integer(atom.divisor)).floor()
            case MinMax():
                choose: Callable[..., isl.PwAff] = isl.PwAff.max if atom.is_max else isl.PwAff.min
                return reduce(choose, operands)
            case Select():
                return self.holds(atom.condition, loops, wraps).indicator_function().cond(*operands)
        return operands[0]

    def _phi(self, phi: Phi, loops: Loops, wraps: dict[Wrapped, isl.Set]) -> isl.PwAff:
        around, arrivals = self.arrivals.get(phi.node, ((), {}))
        if loops[: len(around)] != around or arrivals.keys() != set(phi.node.predecessors):
            raise PhiNotAffineError(phi.value)
        reached = reduce(isl.Set.union, arrivals.values()).coalesce()
        result: isl.PwAff | None = None
        for source, operand in dict(zip(phi.node.predecessors, phi.operands, strict=True)).items():
            taken = arrivals[source].gist(reached).add_dims(isl.dim_type.set, len(loops) - len(around))
            own: dict[Wrapped, isl.Set] = {}
            piece = self.value(operand, loops, own).intersect_domain(taken)
            result = piece if result is None else piece.union_add(result.subtract_domain(taken))
            for atom, broken in own.items():
                wraps[atom] = broken.intersect(taken).union(wraps.get(atom, broken.intersect(taken)))
        assert result is not None
        return result.coalesce()

    def _last_iteration(self, loop: Loop, loops: Loops) -> isl.PwAff:
        around, header = self.last_iterations.get(loop, ((), None))
        if header is None or loops[: len(around)] != around:
            raise NotAffineError("it depends on the last iteration of a loop that is not counted")
        by_outer = isl.Map.from_range(header).move_dims(isl.dim_type.in_, 0, isl.dim_type.out, 0, len(around))
        last = by_outer.lexmax_pw_multi_aff().get_pw_aff(0)
        return last.add_dims(isl.dim_type.in_, len(loops) - len(around))

    def _wrapped(self, atom: Wrapped, exact: isl.PwAff, wraps: dict[Wrapped, isl.Set]) -> isl.PwAff:
        wrapping = Wrapping.FREELY if _is_low_bits(atom) else self._wrapping.get(atom, Wrapping.NEVER)
        if wrapping is Wrapping.NEVER:
            wraps[atom] = outside(exact, atom.low, atom.high)
            return exact
        if atom.modulus is None or (wrapping is Wrapping.FREELY and atom.modulus >= LARGE_MODULUS):
            raise NotAffineError(f"{atom.label} may wrap")
        if wrapping is Wrapping.FREELY:
            return shifted(shifted(exact, -atom.low).mod_val(integer(atom.modulus)), atom.low)
        wraps[atom] = outside(exact, atom.low - atom.modulus, atom.high + atom.modulus)
        below, above = shifted(exact.neg(), atom.low).pos_set(), shifted(exact, -atom.high).pos_set()
        wrapped = shifted(exact, atom.modulus).intersect_domain(below)
        wrapped = wrapped.union_add(shifted(exact, -atom.modulus).intersect_domain(above))
        return wrapped.union_add(exact.subtract_domain(below.union(above)))


def _is_low_bits(atom: Atom) -> bool:
    """As the `n & 3` of a remainder loop, which is meant to wrap."""
    return isinstance(atom, Wrapped) and atom.modulus in (2, 4, 8)


def simplified(points: isl.Set) -> isl.Set:
    """The same set. Its cases for each remainder often add up to one without any."""
    points = points.coalesce()
    if points.n_basic_set() > 1 and (hull := points.remove_divs().coalesce()).is_subset(points):
        return hull
    return points


def integer(number: int) -> isl.Val:
    """islpy takes only machine words as they are."""
    return isl.Val(str(number))


def shifted(function: isl.PwAff, offset: int) -> isl.PwAff:
    return function.add_constant_val(integer(offset))


def outside(function: isl.PwAff, low: int, high: int) -> isl.Set:
    return shifted(function.neg(), low).pos_set().union(shifted(function, -high).pos_set())


def _few_pieces(function: isl.PwAff) -> isl.PwAff:
    if function.n_piece() > _MAX_PIECES:
        raise NotAffineError(f"an expression has more than {_MAX_PIECES} cases")
    return function


def parameter_box(bounds: dict[Parameter, tuple[int, int]]) -> isl.Set:
    """The set in which each parameter is within its bounds."""
    constraints = " and ".join(f"{low} <= {p.name} <= {high}" for p, (low, high) in bounds.items())
    return isl.Set(f"[{','.join(p.name for p in bounds)}] -> {{ : {constraints} }}")

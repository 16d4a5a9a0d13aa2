"""SCoP parameters: which expressions can be one, and their names in isl."""

import re
import textwrap

from irlens import scev
from irlens.flow.loops import loops
from irlens.ir.core import Value
from irlens.ir.flow import Node
from irlens.ir.semantics import Domain, DomainKind
from irlens.poly.construction.polynomials import NotAffineError, Param, Poly
from irlens.poly.model import Parameter, Region
from irlens.scev.intervals import room

MAX_PARAMETERS = 24
_MAX_LABEL_LENGTH = 60
_ISL_KEYWORD = re.compile(
    "and|x?or|not|implies|mod|min|max|(floor|ceil)d?|exists|true|false|inf(ini)?ty|nan|rat"
)


def is_signed_by_nature(domain: Domain) -> bool:
    return domain.kind is not DomainKind.FIELD and domain.bits > 1


class Parameters:
    def __init__(self, region: Region) -> None:
        self._region = region
        self._loop_of = region.function.analysis(loops).loop_of
        self._known: dict[object, Poly] = {}
        self._names: set[str] = set()

    def is_fixed(self, expr: scev.Expr) -> bool:
        """Whether it has one value for all of a run of the region."""
        if expr is scev.COULD_NOT_COMPUTE:
            return False
        nodes = [unknown.node for unknown in expr.unknowns] + [loop.header for loop in expr.loops]
        return not any(map(self.repeats, nodes))

    def is_available(self, value: Value) -> bool:
        return not self.repeats(self._region.function.flow.defining_node(value))

    def repeats(self, node: Node | None) -> bool:
        """Whether a node is in a loop of the region."""
        return node in (self._region.loop.nodes if self._region.loop else self._loop_of)

    def of(self, expr: scev.Expr, value: Value | None) -> Poly:
        """`value` is one that the expression stands for, and lends its name."""
        value = expr.value if isinstance(expr, scev.Unknown) and self.is_fixed(expr) else value
        symbol = expr.symbol if isinstance(expr, scev.Unknown) else ""
        key = symbol or (expr if self.is_fixed(expr) else value)
        if key not in self._known:
            is_signed = is_signed_by_nature(expr.domain)
            low, high = scev.range_of(expr).read(is_signed)
            if expr.domain.modulus is None:
                low, high = 0, min(high, room(expr.domain, False).high)
            address = expr.operand if isinstance(expr, scev.PtrToInt) else None
            named = address.value if isinstance(address, scev.Unknown) else value
            name = symbol or (named.name if named else "")
            label = name or textwrap.shorten(scev.notation(expr), _MAX_LABEL_LENGTH, placeholder=" …")
            is_free = bool(symbol) or value in self._region.function.arguments
            self._add(key, Parameter(self._name(name), label, expr, value, low, high, is_signed, is_free))
        return self._known[key]

    def of_extent(self, symbol: str) -> Poly:
        if symbol not in self._known:
            low, high = room(Domain.integer(64), True)
            self._add(symbol, Parameter(self._name(symbol), symbol, None, None, low, high, True, True))
        return self._known[symbol]

    def _add(self, key: object, parameter: Parameter) -> None:
        if len(self._known) >= MAX_PARAMETERS:
            raise NotAffineError(f"{parameter.label} would be one more than {MAX_PARAMETERS} parameters")
        self._known[key] = Poly.of(Param(parameter))

    def _name(self, label: str) -> str:
        """isl prints any name, but reads back only identifiers."""
        stem = re.sub(r"[^A-Za-z0-9_]", "_", label[1:] if label[:1] in "%@" else label) or "p"
        if stem[0].isdigit() or _ISL_KEYWORD.fullmatch(stem.lower()):
            stem = f"_{stem}"
        name, attempt = stem, 1
        while name in self._names:
            attempt += 1
            name = f"{stem}_{attempt}"
        self._names.add(name)
        return name

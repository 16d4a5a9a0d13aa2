"""Polyhedral models of loops (SCoPs), and what each array element holds at every instant (zones).

    scop = scop_of(function)                  # or scop_of(function, loop), for a nest on its own
    for statement in scop.statements:
        statement.domain                      # [n] -> { S2[i] : 0 <= i < n }
        scop.schedule(statement)              # or scop.tree
        statement.accesses                    # to memory, each with its op and relation
        scop.scalars.accesses[statement]      # values and phis that pass between statements
    scop.parameters, scop.context, scop.assumptions, scop.obstacles

    scop.zones.sources(read)                  # also known_content, lifetimes, reaching_definitions
    scop.zones.values.incoming(phi)           # value instances

Importing this package does not import isl; calling it does. docs/zones.md has the details.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from irlens.poly.detection.scop_detection import require_isl, scop_at, scop_of, scops
    from irlens.poly.model import (
        Access,
        AccessKind,
        Array,
        ArrayKind,
        Assumption,
        AssumptionKind,
        Band,
        NotModelledError,
        Obstacle,
        Parameter,
        Region,
        Statement,
        Stride,
    )

else:

    def __getattr__(name):
        """Every check imports `prefilter`, and most need nothing else from here."""
        if name not in __all__:
            raise AttributeError(name)
        return getattr(
            import_module(f"irlens.poly.{'detection.scop_detection' if name.islower() else 'model'}"), name
        )


__all__ = [
    "Access",
    "AccessKind",
    "Array",
    "ArrayKind",
    "Assumption",
    "AssumptionKind",
    "Band",
    "NotModelledError",
    "Obstacle",
    "Parameter",
    "Region",
    "Statement",
    "Stride",
    "require_isl",
    "scop_at",
    "scop_of",
    "scops",
]

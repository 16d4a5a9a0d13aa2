"""Polyhedral models of loops (SCoPs), and what each array element holds at every instant (zones).

    scop = scop_of(function)                  # or scop_of(function, loop), for a nest on its own
    for statement in scop.statements:
        statement.domain                      # [n] -> { S2[i] : 0 <= i < n }
        scop.schedule(statement)              # or scop.tree, scop.schedule_tree()
        statement.accesses                    # to memory, each with its op and relation
        scop.scalars.accesses[statement]      # values and phis that pass between statements
    scop.parameters, scop.context, scop.assumptions, scop.obstacles

    scop.zones.sources(read)                  # also known_content, lifetimes, reaching_definitions
    scop.zones.values.incoming(phi)           # value instances

Importing this package does not import isl; calling it does. docs/zones.md has the details.
"""

from irlens.poly.finding import require_isl, scop_at, scop_of, scops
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

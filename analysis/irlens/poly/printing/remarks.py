"""Optimization remarks: what the schedule optimizer did to a nest, and why, in a line or two."""

from math import prod

from irlens.poly.analysis.dependence_graph import DependenceGraph
from irlens.poly.model import Statement
from irlens.poly.transforms.cost_model import Cost, coefficients
from irlens.poly.transforms.schedule_optimizer import Schedule
from irlens.poly.transforms.schedules import Dimension, function_of


def schedule_remark(schedule: Schedule, before: Cost, graph: DependenceGraph) -> str:
    """Completes "the loop ...". It describes the band that does the most work."""
    after, (choice, main) = schedule.cost, schedule.heaviest
    names = {dimension: _name(dimension, main) for dimension in choice.dimensions}
    steps = [f"now runs in the order ({', '.join(names.values())})"]
    if choice.tiles:
        sizes = (str(choice.tiles.get(dimension, "all")) for dimension in choice.dimensions)
        steps.append(f"in tiles of {' by '.join(sizes)}")
    if choice.jams:
        jams = " and ".join(f"{factor} iterations of {names[d]}" for d, factor in choice.jams.items())
        steps.append(f"with {jams} unrolled and jammed")
    if len(schedule.order) > 1:
        steps.append(f"split into {len(schedule.order)} nests")
    moved = [
        access.value.name
        for s in graph.scop.statements
        for access in graph.scalars.reloads(s)
        if access.value
    ]
    if phis := [name for name in dict.fromkeys(moved) if name in _phi_names(graph)]:
        steps.append(f"with {', '.join(phis)} kept in memory")
    gains = {
        "fewer cache misses": before.memory - after.memory > before.cycles / 10,
        "an innermost loop that can be vectorised": after.vectorised - before.vectorised > 0.3,
        "more independent work and fewer loads in each iteration": prod(choice.jams.values()) > 1,
    }
    why = ", ".join(reason for reason, holds in gains.items() if holds) or "cheaper innermost loops"
    return (
        f"{', '.join(steps)}; expected to be {before.cycles / after.cycles:.1f} times as fast, through {why}"
    )


def _phi_names(graph: DependenceGraph) -> set[str]:
    return {merge.value.name for node in graph.scop.region.nodes for merge in node.merges}


def _name(dimension: Dimension, statement: Statement) -> str:
    """As a sum of the old loops, each named by its header."""
    scaled = zip(coefficients(function_of(dimension, statement)), statement.loops, strict=True)
    terms = [f"{f'{scale}·' * (scale != 1)}{loop.header.name}" for scale, loop in scaled if scale]
    return " + ".join(terms).replace("+ -1·", "- ").replace("+ -", "- ") or "0"

"""The region-branch interface, after MLIR's: which values a sound `scf` op passes where."""

from collections.abc import Iterator, Sequence
from itertools import islice

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Block, Op, Region, Value
from irlens.llzk.form import form_of

BRANCHES = ("scf.if", "scf.execute_region", "scf.index_switch")
LOOPS = ("scf.for", "scf.while")
_CONTROL_OPERANDS = {"scf.for": 3, "scf.if": 1, "scf.index_switch": 1, "scf.condition": 1}

BranchPoint = Op | Region
"""One of an op's regions, or the op itself, which sends its operands and receives its results."""


class Edges(NamedTuple):
    """Control goes from each source to each target, with one list of values."""

    sources: Sequence[BranchPoint]
    targets: Sequence[BranchPoint]
    terminator: str = "scf.yield"


def edges_of(op: Op) -> list[Edges]:
    regions = op.regions
    if op.name == "scf.for":
        return [Edges((op, regions[0]), (regions[0], op))]
    if op.name == "scf.while":
        return [Edges((op, regions[1]), regions[:1]), Edges(regions[:1], (regions[1], op), "scf.condition")]
    if op.name == "scf.if" and len(regions) == 1:
        return [Edges((regions[0], op), (op,))]
    return [Edges(regions, (op,))] if op.name in BRANCHES else []


def control_operands(op: Op) -> list[Value]:
    """The condition, index or bounds of an `scf` op or terminator."""
    return op.operands[: _CONTROL_OPERANDS.get(op.name, 0)]


def terminator_of(region: Region) -> Op | None:
    """None where it is left out."""
    return next((op for op in region.blocks[-1].ops[-1:] if op.form.spec.is_terminator), None)


def forwarded(source: BranchPoint | None) -> list[Value]:
    """What an op, a terminator or a region's terminator passes on."""
    op = terminator_of(source) if isinstance(source, Region) else source
    return op.operands[_CONTROL_OPERANDS.get(op.name, 0) :] if op else []


def inputs(target: BranchPoint) -> Sequence[Value]:
    """The results or arguments that receive what is passed on. A loop's counter is none of them."""
    return (
        target.results
        if isinstance(target, Op)
        else target.blocks[0].arguments[target.op.name == "scf.for" :]
    )


def successors(branch: Op) -> Iterator[tuple[Block, list[Value]]]:
    """The targets of a `cf` branch, each with the values that it is given."""
    counts = form_of(branch).label_operands
    passed = iter(branch.operands[len(branch.operands) - sum(counts) :])
    return ((label, list(islice(passed, count))) for label, count in zip(branch.labels, counts, strict=False))


def slots(op: Op) -> Iterator[tuple[tuple[Value, ...], tuple[Value, ...]]]:
    """For each position in each list, the values that receive, and those that are sent."""
    for sources, targets, _ in edges_of(op):
        received, sent = zip(*map(inputs, targets), strict=True), zip(*map(forwarded, sources), strict=True)
        yield from zip(received, sent, strict=True)

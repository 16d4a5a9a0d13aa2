"""The options and limits of a run."""

from irlens.adt.named_tuple import NamedTuple
from irlens.llzk.attributes import Field

MAX_CALL_DEPTH = 1000
MAX_VALUE_DEPTH = 200
MAX_LEAVES = 10_000_000
"""In one array or pod."""


class Options(NamedTuple):
    aggregates: str = "copy"
    """`copy` or `alias`: what a pod or array does on entering or leaving a container or a function."""
    uninit: str = "zero"
    """An unwritten leaf is `zero` or `random`, or makes the run `fail` once it is used or output."""
    seed: int = 0
    field: Field | None = None
    """That of a plain `!felt.type`. Without one, a result that depends on the prime stops the run."""
    most_steps: int = 5_000_000
    """A step is an op or a block, or a few leaves that are made or copied."""

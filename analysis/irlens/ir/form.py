"""Forms: what ops that differ only in the names they mention have in common.

Generated IR repeats a few shapes of op thousands of times. An op's own text (its regions written `{...}`) is
split at its *holes*, the names of values and blocks. What remains is read and verified once, into a `Form`,
and lowering an op only binds names to that form's holes. Navigation and the rewriter use the same holes to
find and replace names, and passes write new ops as text with `%?` in the holes.
"""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, ClassVar, dataclass_transform

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Block, Constant, Op, Type, Value

if TYPE_CHECKING:
    from dataclasses import KW_ONLY

REGION = "{...}"


@dataclass_transform(eq_default=False)
class _Entry:
    """Takes its fields as a dataclass does. Importing `dataclasses` would be a tenth of a small check."""

    _POSITIONAL: ClassVar[tuple[str, ...]] = ("name", "summary")

    def __init__(self, *values: object, **named: object) -> None:
        vars(self).update(zip(self._POSITIONAL[: len(values)], values, strict=True), **named)
        self.__post_init__()

    def __post_init__(self) -> None:
        pass


class OpSpec(_Entry):
    """The part of an op table entry that both languages have. Each extends it."""

    name: str
    summary: str
    """What the op does, in a sentence or two of Markdown."""
    _: "KW_ONLY"
    snippet: str = ""
    """How it is written after its name, with each part to fill in as `${part}`."""
    is_terminator: bool = False
    is_pure: bool = False
    """It can be deleted if its results are unused."""
    is_opaque: bool = False
    """It is broken or of an unknown dialect, and may do anything to its operands."""


class Role(Enum):
    RESULT = auto()
    RESULT_GROUP = auto()  # one name for the results from this position on
    OPERAND = auto()
    ARGUMENT = auto()  # of the first block of the op's first region
    LABEL = auto()
    OTHER = auto()  # nothing local, such as a location or a type's name


_OPERAND, _RESULT = Role.OPERAND, Role.RESULT  # An enum's members are slow to look up.


class Hole(NamedTuple):
    role: Role
    position: int = 0

    def content(self, op: Op) -> Value | Block | None:
        """What `op` has in this hole."""
        role, position = self
        if role is _OPERAND:
            return op.operands[position]
        if role is _RESULT or role is Role.RESULT_GROUP:
            return op.results[position]
        if role is Role.LABEL:
            return op.labels[position]
        return op.regions[0].blocks[0].arguments[position] if role is Role.ARGUMENT and op.regions else None


class Form:
    """Shared between ops and between versions of a file, so never changed once it is read."""

    effects: "Callable[[Op, Any], Sequence[Any]] | None" = None
    """Where the language's semantics keeps how the effects of such ops are made, once it has been asked."""

    def __init__(self, spec: OpSpec) -> None:
        self.spec = spec
        self.holes: Sequence[Hole] = ()
        """One for each hole that `Spelling.split` finds, in order."""
        self.operand_types: Sequence[Type] = ()
        self.constants: Mapping[int, Constant] = {}
        """The operands that are part of the form, and have no hole, by position."""
        self.result_types: Sequence[Type] = ()
        self.argument_types: Sequence[Type] = ()
        self.attributes: Mapping[str, Any] = {}

"""Forms of LLZK ops: what ops that differ only in their values' names share."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Op
from irlens.ir.findings import Finding
from irlens.ir.form import Form
from irlens.llzk.attributes import Field
from irlens.llzk.ops.spec import LlzkSpec
from irlens.llzk.types import PodType


class NameRole(Enum):
    """What a symbol or string names, if it is no reference that the symbol tables resolve."""

    DEFINITION = auto()
    FIELD = auto()  # the member or record that the op reads, writes or initialises
    FILE = auto()


Names = Sequence[NameRole | PodType | None]
"""One for each token that `lexer.names_in` finds. A record's declaration has the pod type that lists it."""


class MapGroup(NamedTuple):
    """How many operands one affine map is given."""

    dimensions: int
    symbols: int


class LlzkForm(Form):
    """Custom and generic spellings give the same form. Attributes have the names of the generic one, with:

    - `sym_name`, `member_name`, `record_name`, `const_name`, `predicate`, `overflow` as plain strings;
    - the `value` of a constant as a plain number or string, and `cases` as plain numbers;
    - `arg_attrs` and `res_attrs` as one dictionary per argument or result;
    - `map_groups` in place of the sizes of map operands.
    """

    spec: LlzkSpec

    def __init__(self, spec: LlzkSpec) -> None:
        super().__init__(spec)
        self.intended: LlzkSpec = spec
        """For a broken op, whose `spec` is opaque: the op that its name stands for."""
        self.is_generic = False
        self.is_sound = True
        """It has the operands, results, regions and attributes of its table entry, each of its kind."""
        self.map_groups: Sequence[MapGroup] = ()
        """Their operands come last."""
        self.label_operands: Sequence[int] = ()
        """How many operands each target of a branch is given. They come last."""
        self.braces: list[bool] = []
        """For each `{...}`, whether it is a region; the grammar takes an empty dictionary for one."""
        self.fields: Sequence[Field] = ()
        """Those that the op declares."""
        self.names: Names = ()
        self.problems: list[Finding] = []
        """Their offsets count characters of the template that was read."""
        self.has_stray_result = False
        """Its text holds the `=` of an op, with no result's name before that."""
        self.is_plain = False
        """Its holes are at most one result, the operands and a location, and there is nothing to report."""

    @cached_property
    def likeness(self) -> tuple[object, ...]:
        """Of a member: all that its verification looks at."""
        return self.attributes.get("type"), *self.attributes

    @property
    def value_count(self) -> int:
        """The number of operands that are not map operands."""
        return len(self.operand_types) - sum(map(sum, self.map_groups))


def form_of(op: Op) -> LlzkForm:
    form = op.form
    assert isinstance(form, LlzkForm)
    return form

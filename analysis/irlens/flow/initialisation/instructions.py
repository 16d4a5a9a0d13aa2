"""What the symbolic executor runs: effects on memory, and these."""

from __future__ import annotations

from collections.abc import Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.initialisation.local_effects import LocalEffect
from irlens.flow.initialisation.summaries import Summary
from irlens.flow.sharing.accesses import PathAccess
from irlens.flow.sharing.aliased_writes import AliasedWrite
from irlens.ir.calls import Call, Exit, Extract, Return
from irlens.ir.core import Function, Value
from irlens.ir.form import Form
from irlens.ir.memory import Place, Store
from irlens.ir.semantics import Computation, Domain


class Compute(NamedTuple):
    result: Value
    computation: Computation
    source: Domain | None
    domain: Domain | None


class Address(NamedTuple):
    result: Value
    place: Place


class Havoc(NamedTuple):
    """A number that comes from outside, or from an op whose meaning is not known."""

    result: Value
    domain: Domain
    operands: list[Value]
    source: int
    origin: Form | None
    """The form of a call, which calls of one function share."""
    location: object = None
    """For a load: `LocalEffects.location_of` its place."""


class Assume(NamedTuple):
    condition: Value


class Check(NamedTuple):
    """Notes whether the effect that comes next reads unwritten cells or leaves its object."""

    effect: LocalEffect


class StoreBits(NamedTuple):
    """A store to a bit-field, which leaves the other bits as they are."""

    store: Store
    mask: int


class Enter(NamedTuple):
    """Executes a callee."""

    call: Call
    callee: Function | None
    """None for a call through a pointer."""
    summary: Summary
    result: Value | None
    """If it is needed."""


class TrackAliases(NamedTuple):
    """Keeps up with what copying leaves stale."""

    accesses: list[PathAccess]
    aliased_writes: Sequence[AliasedWrite]


class Dump(NamedTuple):
    """Notes the state of an object."""

    value: Value


Instruction = (
    Compute
    | Address
    | Havoc
    | Assume
    | Check
    | StoreBits
    | Enter
    | TrackAliases
    | Dump
    | Return
    | Extract
    | Exit
    | LocalEffect
)

"""The `pod-to-scalar` pass; `scalarize` does the work."""

from irlens.passes.llzk.scalarize.actions import Actions
from irlens.passes.llzk.scalarize.driver import run
from irlens.passes.llzk.scalarize.layouts import PodLayout
from irlens.passes.registry import Pass

_ACTIONS = Actions(PodLayout)

PASS = Pass(
    "pod-to-scalar",
    "Replaces pods by their leaves, and arrays of pods by parallel arrays.",
    ("llzk",),
    lambda document, options: run(document, options, PodLayout()),
    _ACTIONS.at,
    _ACTIONS.lens,
)

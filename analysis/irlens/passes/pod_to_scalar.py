"""`pod-to-scalar`: see `irlens.passes.scalarize`."""

from irlens.passes.registry import Pass
from irlens.passes.scalarize.actions import Actions
from irlens.passes.scalarize.driver import run
from irlens.passes.scalarize.layouts import PodLayout

_ACTIONS = Actions(PodLayout)

PASS = Pass(
    "pod-to-scalar",
    "Replaces pods by their leaves, and arrays of pods by parallel arrays.",
    ("llzk",),
    lambda document, options: run(document, options, PodLayout()),
    _ACTIONS.at,
    _ACTIONS.lens,
)

"""The `array-to-scalar` pass; `scalarize` does the work."""

from irlens.passes.llzk.scalarize.actions import Actions
from irlens.passes.llzk.scalarize.driver import run
from irlens.passes.llzk.scalarize.layouts import ArrayLayout
from irlens.passes.registry import Pass

_ACTIONS = Actions(ArrayLayout)

PASS = Pass(
    "array-to-scalar",
    "Replaces arrays of static shape with constant indices by their elements.",
    ("llzk",),
    lambda document, options: run(document, options, ArrayLayout()),
    _ACTIONS.at,
    _ACTIONS.lens,
)

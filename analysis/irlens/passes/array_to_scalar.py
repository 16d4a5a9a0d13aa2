"""`array-to-scalar`: see `irlens.passes.scalarize`."""

from irlens.passes.registry import Pass
from irlens.passes.scalarize.actions import Actions
from irlens.passes.scalarize.driver import run
from irlens.passes.scalarize.layouts import ArrayLayout

_ACTIONS = Actions(ArrayLayout)

PASS = Pass(
    "array-to-scalar",
    "Replaces arrays of static shape with constant indices by their elements.",
    ("llzk",),
    lambda document, options: run(document, options, ArrayLayout()),
    _ACTIONS.at,
    _ACTIONS.lens,
)

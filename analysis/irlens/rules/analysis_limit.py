"""An analysis stopped short, so some faults may go unreported.

It never guesses: about what it did not follow, it stays silent. The message says which limit was met. Those
that depend on the machine's speed can be raised in the settings, under `[budgets]`.

```llzk
!Table = !array.type<1000000 x index>
module attributes {llzk.lang} {
  function.def @table() -> !Table {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %size = arith.constant 1000000 : index
    %table = array.new : !Table
    scf.for %i = %c0 to %size step %c1 {
      array.write %table[%i] = %i : !Table, index
    }
    function.return %table : !Table
  }
}
```
"""

from collections.abc import Iterator

from irlens.ir.core import Function
from irlens.ir.findings import Finding
from irlens.rules.registry import Rule, Severity
from irlens.rules.unwritten import analysed, findings, head
from irlens.workspace.document import Document


def _check(function: Function, document: Document) -> Iterator[Finding]:
    for loop, reason in analysed(function, document).limits:
        if loop:
            message = (
                f"unwritten reads may be missed: this loop was not followed to its end, because {reason}"
            )
            yield Finding("analysis-limit", head(loop), message)
        else:
            signature = document.module.own_spans(function)[0].shifted(-function.start)
            message = (
                f"unwritten reads may be missed: this function was not analysed to its end, because {reason}"
            )
            yield Finding("analysis-limit", signature, message)
    yield from findings("analysis-limit", function, document)


RULE = Rule("analysis-limit", Severity.HINT, __doc__, _check)

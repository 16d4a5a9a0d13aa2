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

from functools import partial

from irlens.memory_checker import findings
from irlens.rules.registry import Rule, Severity

_CODE = "analysis-limit"
RULE = Rule(_CODE, Severity.HINT, __doc__, partial(findings, _CODE))

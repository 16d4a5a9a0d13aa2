"""An op belongs to a dialect that irlens does not model.

Such an op is opaque: its results are defined, it may do anything to its operands, and nothing inside it is an
error. The analyses stay silent about whatever it could have written.

```llzk
module attributes {llzk.lang} {
  function.def @probe(%x: !felt.type) {
    "trace.value"(%x) : (!felt.type) -> ()
    function.return
  }
}
```
"""

from irlens.rules.registry import Rule, Severity

RULE = Rule("unknown-dialect", Severity.HINT, __doc__)

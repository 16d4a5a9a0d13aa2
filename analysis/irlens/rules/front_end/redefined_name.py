"""A name is defined twice in one scope.

In SSA form a value has one definition. A related location shows the first.

```llzk
module attributes {llzk.lang} {
  function.def @fourth(%x: !felt.type) -> !felt.type {
    %power = felt.mul %x, %x : !felt.type, !felt.type
    %power = felt.mul %x, %x : !felt.type, !felt.type
    function.return %power : !felt.type
  }
}
```
"""

from irlens.rules.registry import Rule, Severity

RULE = Rule("redefined-name", Severity.ERROR, __doc__)

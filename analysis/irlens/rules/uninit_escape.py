"""A pod or array with an unwritten leaf is stored in a member, passed, returned or constrained.

Whoever gets it takes every leaf for written, so this is the last place at which the gap can be seen.

```llzk
!Pair = !pod.type<[@low: !felt.type, @high: !felt.type]>
module attributes {llzk.lang} {
  function.def @split(%x: !felt.type) -> !Pair {
    %pair = pod.new {@low = %x} : !Pair
    function.return %pair : !Pair
  }
}
```

If the leaf is meant to be arbitrary, write a scalar `llzk.nondet` to it.
"""

from functools import partial

from irlens.memory_checker import findings
from irlens.rules.registry import Rule, Severity

RULE = Rule("uninit-escape", Severity.WARNING, __doc__, partial(findings, "uninit-escape"))

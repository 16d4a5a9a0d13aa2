"""A leaf, or bytes on the stack or the heap, are read on a path that has not written them.

The message names the path, by the branches that go round the write or by arguments that lead there.

```llzk
!Acc = !pod.type<[@sum: !felt.type]>
module attributes {llzk.lang} {
  function.def @total(%x: !felt.type, %use: i1) -> !felt.type {
    %acc = pod.new : !Acc
    scf.if %use {
      pod.write %acc[@sum] = %x : !Acc, !felt.type
    }
    %sum = pod.read %acc[@sum] : !Acc, !felt.type
    function.return %sum : !felt.type
  }
}
```

A write and a read under the same condition are fine, and so is a countdown that reaches zero. A function's
arguments are taken to have any value, unless it is `internal` and its callers show otherwise. Where two
conditions may be related in a way that irlens cannot see, it stays silent.
"""

from functools import partial

from irlens.memory_checker import findings
from irlens.rules.registry import Rule, Severity

RULE = Rule("maybe-uninit-read", Severity.WARNING, __doc__, partial(findings, "maybe-uninit-read"))

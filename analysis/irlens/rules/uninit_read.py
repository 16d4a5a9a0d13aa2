"""A leaf, or bytes on the stack or the heap, are read before anything is written to them.

Whenever the op runs, it reads an unwritten value: in a loop, in at least one iteration. In LLZK that value
is arbitrary, so the witness is wrong or a constraint binds nothing. In LLVM IR it is `undef`.

```llzk
!Point = !pod.type<[@x: !felt.type, @y: !felt.type]>
module attributes {llzk.lang} {
  function.def @height(%x: !felt.type) -> !felt.type {
    %point = pod.new {@x = %x} : !Point
    %y = pod.read %point[@y] : !Point, !felt.type
    function.return %y : !felt.type
  }
}
```

Taking an array or a nested pod out of its container reads nothing. Nor does copying a C struct that has
unset fields, passing one in registers, or updating a bit-field.

If the value is meant to be arbitrary, the fix says so with `llzk.nondet`. It is opt-in, since it would hide
a forgotten write.
"""

from functools import partial

from irlens.memory_checker import findings
from irlens.rules.registry import Rule, Severity

RULE = Rule("uninit-read", Severity.WARNING, __doc__, partial(findings, "uninit-read"))

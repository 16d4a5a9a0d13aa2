"""An access lies outside its array, whatever the parameters are.

In LLZK that stops execution, and in LLVM IR it is undefined. The message gives an example.

```llzk
!Row = !array.type<4 x !felt.type>
module attributes {llzk.lang} {
  function.def @fill(%row: !Row, %x: !felt.type) -> !Row {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    scf.for %i = %c0 to %c5 step %c1 {
      array.write %row[%i] = %x : !Row, !felt.type
    }
    function.return %row : !Row
  }
}
```

That an argument could be too large is no evidence: `%row[%i]` for `%i` below some `%n` is fine, and so is
code that runs only for a large `%n`, as an unrolled loop does. A loop up to and including `@N` over an array
of `@N` elements is reported. So is a test that lets one too many in, as `k <= 10` before `a[k]`
of ten elements. In LLVM IR the objects are allocas, global arrays and memory from the heap. Only leaving the
whole object counts, not leaving one of its rows.
"""

from functools import partial

from irlens.memory_checker import findings
from irlens.rules.registry import Rule, Severity

RULE = Rule("out-of-bounds", Severity.WARNING, __doc__, partial(findings, "out-of-bounds"))

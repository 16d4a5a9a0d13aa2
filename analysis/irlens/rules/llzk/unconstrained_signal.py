"""No constraint mentions an input or a private member.

That is harmless if nothing relies on the value, but often marks a forgotten constraint. Here a proof says
nothing about `%b`:

```llzk
!F = !felt.type<"bn128">
module attributes {llzk.lang} {
  struct.def @BothBits {
    function.def @compute(%a: !F, %b: !F) -> !struct.type<@BothBits> {
      %self = struct.new : <@BothBits>
      function.return %self : !struct.type<@BothBits>
    }
    function.def @constrain(%self: !struct.type<@BothBits>, %a: !F, %b: !F) {
      %square = felt.mul %a, %a : !F, !F
      constrain.eq %square, %a : !F, !F
      function.return
    }
  }
}
```

A value that is passed to a subcomponent's `@constrain` counts as mentioned. A public member in no constraint
is `under-constrained`.
"""

from functools import partial

from irlens.constraints.llzk import constraint_findings
from irlens.rules.registry import Rule, Severity

_CODE = "unconstrained-signal"
RULE = Rule(_CODE, Severity.HINT, __doc__, check_document=partial(constraint_findings, _CODE))

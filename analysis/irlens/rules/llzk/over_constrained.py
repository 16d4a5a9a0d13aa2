"""A constraint rejects the witness that `@compute` gives, although another witness satisfies all constraints.

An honest prover then fails, because the two functions disagree. Here one adds and the other subtracts:

```llzk
!F = !felt.type<"bn128">
module attributes {llzk.lang} {
  struct.def @Sum {
    struct.member @out : !F {llzk.pub}
    function.def @compute(%a: !F, %b: !F) -> !struct.type<@Sum> {
      %self = struct.new : <@Sum>
      %sum = felt.add %a, %b : !F, !F
      struct.writem %self[@out] = %sum : <@Sum>, !F
      function.return %self : !struct.type<@Sum>
    }
    function.def @constrain(%self: !struct.type<@Sum>, %a: !F, %b: !F) {
      %out = struct.readm %self[@out] : <@Sum>, !F
      %difference = felt.sub %a, %b : !F, !F
      constrain.eq %out, %difference : !F, !F
      function.return
    }
  }
}
```

The rule also reports constraints that are proved to accept no input at all. A struct that refuses only some
inputs, as a range check does, is correct.
"""

from functools import partial

from irlens.constraints.llzk import constraint_findings
from irlens.rules.registry import Rule, Severity

_CODE = "over-constrained"
RULE = Rule(_CODE, Severity.WARNING, __doc__, check_document=partial(constraint_findings, _CODE))

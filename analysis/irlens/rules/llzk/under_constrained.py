"""A struct's constraints accept two witnesses with the same inputs and different public members.

A dishonest prover can then choose the output. Here `@quotient` is free when `%a` and `%b` are zero:

```llzk
!F = !felt.type<"bn128">
module attributes {llzk.lang} {
  struct.def @Divide {
    struct.member @quotient : !F {llzk.pub}
    function.def @compute(%a: !F, %b: !F) -> !struct.type<@Divide> {
      %self = struct.new : <@Divide>
      %quotient = felt.div %a, %b : !F, !F
      struct.writem %self[@quotient] = %quotient : <@Divide>, !F
      function.return %self : !struct.type<@Divide>
    }
    function.def @constrain(%self: !struct.type<@Divide>, %a: !F, %b: !F) {
      %quotient = struct.readm %self[@quotient] : <@Divide>, !F
      %product = felt.mul %quotient, %b : !F, !F
      constrain.eq %product, %a : !F, !F
      function.return
    }
  }
}
```

The message gives the inputs, the two values and the cause. irlens has evaluated `@constrain` on both
witnesses, and `irlens show constraints` prints them. The finding is on the innermost struct at fault, and is
only a hint if every struct that uses that one is proved determined.
"""

from collections.abc import Iterator

from irlens.constraints.llzk import constraint_findings
from irlens.ir.findings import Finding
from irlens.rules.registry import Rule, Severity
from irlens.workspace.document import Document


def _check(document: Document) -> Iterator[Finding]:
    yield from constraint_findings("under-constrained", document)
    yield from constraint_findings("analysis-limit", document)


RULE = Rule("under-constrained", Severity.WARNING, __doc__, check_document=_check)

"""A member is written again before its first value is read.

A member is one signal of the witness, so the first value is lost. Often a write was meant for another one.

```llzk
module attributes {llzk.lang} {
  struct.def @Pair {
    struct.member @out : !felt.type {llzk.pub}
    function.def @product(%x: !felt.type, %y: !felt.type) -> !struct.type<@Pair> {
      %self = struct.new : <@Pair>
      struct.writem %self[@out] = %x : <@Pair>, !felt.type
      struct.writem %self[@out] = %y : <@Pair>, !felt.type
      function.return %self : !struct.type<@Pair>
    }
  }
}
```

Writes in separate branches are not reported, nor is one write in a loop, nor reading a member, changing the
copy and writing that back.
"""

from collections.abc import Iterator

from irlens.ir.core import Function
from irlens.ir.findings import Finding
from irlens.rules.registry import Rule, Severity
from irlens.workspace.document import Document


def _check(function: Function, document: Document) -> Iterator[Finding]:
    from irlens.llzk.member_writes import overwritten_members

    yield from overwritten_members(function)


RULE = Rule("overwritten-member", Severity.WARNING, __doc__, _check)

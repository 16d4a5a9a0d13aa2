"""A struct's `@compute` or `@product` never writes one of its members.

The member's value in the witness is then arbitrary.

```llzk
module attributes {llzk.lang} {
  struct.def @Square {
    struct.member @in : !felt.type
    struct.member @out : !felt.type {llzk.pub}
    function.def @product(%x: !felt.type) -> !struct.type<@Square> {
      %self = struct.new : <@Square>
      struct.writem %self[@in] = %x : <@Square>, !felt.type
      function.return %self : !struct.type<@Square>
    }
  }
}
```

A function that writes no member at all is a stub, such as Halo2's front end emits, and gets one finding. A
member that is written on only some paths gets none, nor does one with nothing to write, such as an empty pod.
"""

from collections.abc import Iterator

from irlens.ir.findings import Finding
from irlens.rules.registry import Rule, Severity
from irlens.workspace.document import Document


def _check(document: Document) -> Iterator[Finding]:
    from irlens.llzk.member_writes import unwritten_members

    yield from unwritten_members(document.module)


RULE = Rule("unwritten-member", Severity.WARNING, __doc__, check_document=_check)

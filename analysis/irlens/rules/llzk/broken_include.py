"""An included file is missing, has errors, or leads to a cycle of includes.

`llzk-opt` opens a file only to look a name up in it, so this may verify, and then fail when includes are
inlined. A file is sought beside the one that includes it, and then in the include folders.

```llzk
module attributes {llzk.lang} {
  include.from "no/such/file.llzk" as @lib
}
```
"""

from collections.abc import Iterator

from irlens.ir.findings import Finding
from irlens.rules.registry import Rule, Severity
from irlens.workspace.document import Document


def _check(document: Document) -> Iterator[Finding]:
    if b"include" in document.source.data:
        from irlens.llzk.verifier.includes import broken_includes

        yield from broken_includes(document)


RULE = Rule("broken-include", Severity.WARNING, __doc__, check_document=_check)

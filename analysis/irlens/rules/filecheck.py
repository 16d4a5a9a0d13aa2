"""A FileCheck line of a lit test checks nothing, or cannot match.

FileCheck passes over a line whose prefix or directive is misspelt, whose colon is missing, or whose prefix no
RUN line names, and the test still passes. The rule reports those lines. It also reports a variable that is
not defined, and a `-NEXT`, `-SAME` or `-EMPTY` with no match before it. irlens never runs a RUN line.

```llvm
; RUN: opt -passes=instcombine -S < %s | FileCheck %s

define i32 @same(i32 %x) {
; CHECK-LABEL: @same(
; CHECK-NXET:    ret i32 %x
  %sum = add i32 %x, 0
  ret i32 %sum
}
```

The fixes are opt-in, since a line that begins to check something may fail.
"""

from irlens.ir.findings import Finding
from irlens.rules.registry import Rule, Severity
from irlens.workspace.document import Document


def _check(document: Document) -> list[Finding]:
    if b"RUN:" not in document.source.data:
        return []
    # Imported late, since few files are lit tests.
    from irlens.lit.check_file import CheckFile
    from irlens.lit.verifier import mistakes

    return mistakes(CheckFile(document.source.data), document.module.spelling.comment_prefix)


RULE = Rule("filecheck", Severity.WARNING, __doc__, check_document=_check)

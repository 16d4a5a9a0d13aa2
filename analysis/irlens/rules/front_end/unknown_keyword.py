"""A word of LLVM IR is not one that irlens knows.

This covers attributes, flags, linkages, intrinsics, kinds of metadata, and the nodes, fields and enumerators
of debug information. If a known word is spelt almost the same, this is a warning that names it, with a fix.
Otherwise it is only a hint, since a newer LLVM may have added the word. An instruction that has such a word
is taken to do anything, so passes leave it alone.

```llvm
declare void @use(i32 noundfe)
```
"""

from irlens.rules.registry import Rule, Severity

RULE = Rule("unknown-keyword", Severity.WARNING, __doc__)

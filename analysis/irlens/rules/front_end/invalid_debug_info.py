"""A node of LLVM's debug information is malformed.

LLVM's tools do not reject such a module: they warn, and drop all of its debug information. The finding is
`invalid-op` instead where other named metadata holds the node, since then it cannot be dropped.

```llvm
!0 = !DISubrange(count: 4, upperBound: 3)
```
"""

from irlens.rules.registry import Rule, Severity

RULE = Rule("invalid-debug-info", Severity.WARNING, __doc__)

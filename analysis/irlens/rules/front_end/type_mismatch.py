"""A value's type is not the one that its use calls for.

Neither language converts by itself. Here `%x` needs a `sext` or `zext` first:

```llvm
define i64 @widen(i32 %x) {
  %sum = add i64 %x, 1
  ret i64 %sum
}
```
"""

from irlens.rules.registry import Rule, Severity

RULE = Rule("type-mismatch", Severity.ERROR, __doc__)

"""A name is used that is not defined, or is not in scope there.

This covers values, blocks, symbols, aliases, named types and included files.

```llvm
define i32 @next(i32 %count) {
  %sum = add i32 %cuont, 1
  ret i32 %sum
}
```

Where a defined name is spelled much the same, the fix changes to it. That is a guess, so it is applied only
with `--unsafe-fixes`. If an included file is not found, name its folder with `-I` or in `include-folders`.
"""

from irlens.rules.registry import Rule, Severity

RULE = Rule("undefined-name", Severity.ERROR, __doc__)

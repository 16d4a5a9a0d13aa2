"""An op breaks a rule of its language.

The text parses, but `opt -passes=verify` or `llzk-opt` would reject it; the message names the rule. Here a
phi lacks a value for one of its block's predecessors:

```llvm
define i32 @choose(i1 %which) {
entry:
  br i1 %which, label %other, label %join
other:
  br label %join
join:
  %chosen = phi i32 [ 1, %entry ]
  ret i32 %chosen
}
```
"""

from irlens.rules.registry import Rule, Severity

RULE = Rule("invalid-op", Severity.ERROR, __doc__)

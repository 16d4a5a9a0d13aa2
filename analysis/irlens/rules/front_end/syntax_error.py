"""The text does not parse.

The message says what was expected. Reading resumes at the next op, so the rest of the file is still checked.

```llvm
define i32 @twice(i32 %x) {
  %sum = add i32 %x %x
  ret i32 %sum
}
```

If the line has what pasting leaves behind, such as a no-break space or a colour code, the message says so and
the fix takes it out. It never changes what is between quotes. Where it would change a name, or it is unclear
where a string ends, it takes `--unsafe-fixes`.

A file that is something else gets one such error, which says what it is: binary data, or bitcode that no
installed program could read. So does a section of a pass dump that is cut off.
"""

from irlens.rules.registry import Rule, Severity

RULE = Rule("syntax-error", Severity.ERROR, __doc__)

"""A load gives a value that is at hand already.

Each time it runs, its element holds what an earlier op stored or loaded, and that value is still in scope.

```llvm
define i64 @twice(ptr %a, i64 %x) {
  store i64 %x, ptr %a
  %again = load i64, ptr %a
  ret i64 %again
}
```

The pass `forward-loads`, which is also a code action, removes such loads.
"""

from collections.abc import Iterable
from functools import partial

from irlens.ir.core import Function, Op
from irlens.ir.findings import Finding, Related
from irlens.rules.registry import Rule, Severity
from irlens.workspace.document import Document


def _check(function: Function, document: Document) -> Iterable[Finding]:
    from irlens.memory_checker.polyhedral import decided_findings
    from irlens.poly.detection.prefilter import repeated_loads

    decide = partial(_decide, document.settings.budgets.isl_operations)
    return decided_findings(function.analysis(repeated_loads), decide, "redundant loads", document.module)


def _decide(operations: int, op: Op) -> Finding | None:
    from irlens.poly.transforms.load_forwarding import known_value

    value = known_value(op, operations)
    if value is None:
        return None
    notes = (
        (Related(value.owner.head_span, f"{value.name} is defined here"),)
        if isinstance(value.owner, Op)
        else ()
    )
    return Finding("redundant-load", op.local_span, f"this load always gives {value.name}", notes)


RULE = Rule("redundant-load", Severity.HINT, __doc__, _check, is_default=False)

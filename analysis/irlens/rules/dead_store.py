"""Nothing ever reads what a store writes.

In every iteration, and for all parameters, it is overwritten first or its object's life ends.

```llvm
define void @clear(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 1, ptr %at
  store i64 0, ptr %at
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
```

Arguments and globals count as read after the function, and by every call that can reach them. In a circuit a
dead store often marks a value that was meant to be constrained.
"""

from collections.abc import Iterable
from functools import partial

from irlens.ir.core import Function, Op
from irlens.ir.findings import Finding, Related
from irlens.ir.memory import Store
from irlens.rules.registry import Rule, Severity
from irlens.workspace.document import Document


def _check(function: Function, document: Document) -> Iterable[Finding]:
    from irlens.memory_checker.polyhedral import decided_findings

    ops = (op for node in function.flow.reverse_postorder for op in node.ops if not op.results)
    stores = [op for op in ops if any(isinstance(effect, Store) for effect in function.semantics.effects(op))]
    return decided_findings(
        stores, partial(_decide, document.settings.budgets.isl_operations), "dead stores", document.module
    )


def _decide(operations: int, op: Op) -> Finding | None:
    from irlens.poly import scop_at
    from irlens.poly.analysis.bad_accesses import dead_store

    function = op.block.function
    scop = scop_at(function, function.flow.node_of[op], operations, may_assume=False)
    later = dead_store(scop, op)
    if later is None:
        return None
    notes = tuple(Related(write.op.local_span, "overwritten here") for write in later if write.op)
    message = f"what this stores in {scop.accesses_of(op)[0].array.label} is never read"
    return Finding("dead-store", op.local_span, message, notes)


RULE = Rule("dead-store", Severity.HINT, __doc__, _check, is_default=False)

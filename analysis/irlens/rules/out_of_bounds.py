"""An access lies outside its array, whatever the parameters are.

In LLZK that stops execution, and in LLVM IR it is undefined. The message gives an example.

```llzk
!Row = !array.type<4 x !felt.type>
module attributes {llzk.lang} {
  function.def @fill(%row: !Row, %x: !felt.type) -> !Row {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    scf.for %i = %c0 to %c5 step %c1 {
      array.write %row[%i] = %x : !Row, !felt.type
    }
    function.return %row : !Row
  }
}
```

That an argument could be too large is no evidence: `%row[%i]` for `%i` below some `%n` is fine, and so is
code that runs only for a large `%n`, as an unrolled loop does. A loop up to and including `@N` over an array
of `@N` elements is reported. In LLVM IR the objects are allocas and global arrays, and only leaving the whole
object counts, not leaving one of its rows.
"""

from collections.abc import Iterable
from functools import partial

from irlens.ir.core import Function, Op
from irlens.ir.findings import Finding
from irlens.rules.exact import decided, witness_notes
from irlens.rules.registry import Rule, Severity
from irlens.workspace.document import Document


def _check(function: Function, document: Document) -> Iterable[Finding]:
    from irlens.poly.detection.prefilter import may_be_out_of_bounds

    decide = partial(_decide, document.settings.budgets.isl_operations)
    return decided(may_be_out_of_bounds(function), decide, "accesses out of bounds")


def _decide(operations: int, op: Op) -> Finding | None:
    from irlens.poly import scop_at
    from irlens.poly.analysis.faults import out_of_bounds

    function = op.block.function
    witness = out_of_bounds(scop_at(function, function.flow.node_of[op], operations), op)
    if witness is None:
        return None
    array, action = witness.access.array, "written" if witness.access.is_write else "read"
    message = (
        f"{witness.prefix}{witness.element_name} is {action}{witness.when}, but lies outside {array.label}"
    )
    return Finding(
        "out-of-bounds",
        op.local_span,
        f"{message}, which is {array.type}",
        witness_notes(witness, "created here"),
    )


RULE = Rule("out-of-bounds", Severity.WARNING, __doc__, _check)

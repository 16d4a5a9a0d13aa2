"""A write changes only a copy of a pod or array, and the original is used afterwards.

An aggregate is copied when it enters or leaves a container. LLZK's own interpreter shares it instead, so code
like this works there, and computes something else once its pods are turned into scalars:

```llzk
!Slot = !pod.type<[@count: index]>
!Slots = !array.type<2 x !Slot>
module attributes {llzk.lang} {
  function.def @reset(%slots: !Slots) -> !Slots {
    %c0 = arith.constant 0 : index
    %slot = array.read %slots[%c0] : !Slots, !Slot
    pod.write %slot[@count] = %c0 : !Slot, index
    function.return %slots : !Slots
  }
}
```

Some versions of circom write this for arrays of components: they store the decremented `@count` back only
once it is zero.

The fix stores the changed aggregate back, after which both readings agree. It is opt-in, since it changes
what a program that relies on the copy computes.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from irlens.flow.call_graph import call_graph
from irlens.flow.initialisation import initialisation
from irlens.ir.core import Function
from irlens.ir.findings import Finding, Fix, Related
from irlens.ir.memory import Place
from irlens.rules.registry import Rule, Severity
from irlens.workspace.document import Document

if TYPE_CHECKING:
    from irlens.flow.initialisation.results import LostWrite


def _check(function: Function, document: Document) -> Iterator[Finding]:
    graph = call_graph(document)
    for lost in initialisation(function, document.settings.budgets.init_steps, graph).lost_writes:
        from irlens.memory_checker.messages import Renderer

        words = Renderer(function, graph)
        written, stale = _spelled(lost.aliased.write.place), _spelled(lost.aliased.place)
        message = (
            f"this write to {written} does not reach {stale}, which is used later{words.when(lost.scenario)}"
        )
        related = [
            *(
                Related(link.op.head_span, f"{link.move.part.name} is copied here")
                for link in lost.aliased.links
            ),
            *words.decision_notes(lost.scenario, "nothing is stored back"),
            Related(lost.use.head_span, "this sees the old value, or the new one if aggregates are shared"),
        ]
        yield Finding("lost-write", lost.op.local_span, message, tuple(related), _fixes(lost, document))


def _spelled(place: Place) -> str:
    steps = (
        f".{record}" if record else f"[{subscript if isinstance(subscript, int) else subscript.name or '…'}]"
        for subscript, _, _, record in place.steps
    )
    return place.base.name + "".join(steps)


def _fixes(lost: LostWrite, document: Document) -> tuple[Fix, ...]:
    from irlens.passes.llzk.write_backs import write_back

    edit = write_back(document.module, lost.op, lost.aliased, set())
    title = f"Store {lost.aliased.write.place.base.name} back in {lost.aliased.place.base.name}"
    return (Fix(title, (edit.shifted(-lost.op.block.function.start),)),) if edit else ()


RULE = Rule("lost-write", Severity.WARNING, __doc__, _check)

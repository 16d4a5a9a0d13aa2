"""One LLVM loop, from the few things in which tests differ."""

from irlens.scev import scalar_evolution
from support.fixtures import document_of


def counted_loop(test, start="0", step="add {t} %i, 1", t="i32", body="", guard=None, after="", promise=""):
    """The loop goes on while `icmp {test}` holds, after `%next = {step}`. `{t}` stands for the type."""
    entry = f"%in = icmp {guard}\n  br i1 %in, label %loop, label %skip" if guard else "br label %loop"
    text = f"""
define void @f(ptr %p, {t} %n, {t} %s) {promise} {{
entry:
  {entry}
loop:
  %i = phi {t} [ {start}, %entry ], [ %next, %loop ]
  %next = {step}
  {body}
  %go = icmp {test}
  br i1 %go, label %loop, label %done
done:
  {after}
  br label %skip
skip:
  ret void
}}
"""
    return text.replace("{t}", t)


class Studied:
    """The evolution of a text's last function, with its values and loops by name."""

    def __init__(self, text, language="llvm"):
        self.document = document_of(text, language)
        assert not self.document.module.findings
        self.function = function = self.document.module.functions[-1]
        self.evolution = function.analysis(scalar_evolution)
        values = [
            *function.arguments,
            *function.flow.merges,
            *(v for op in function.walk() for v in op.results),
        ]
        self.values = {value.name: value for value in values}
        self.loops = {
            self.document.module.node_name(loop.header): loop for loop in self.evolution.forest.loops
        }

    def __getitem__(self, name):
        return self.evolution.of(self.values[name])

    def count(self, name="%loop"):
        return self.evolution.count(self.loops[name])


def bare(expr):
    """The notation without wrap flags."""
    return expr and str(expr).replace("<nuw>", "").replace("<nsw>", "").replace("<nw>", "")

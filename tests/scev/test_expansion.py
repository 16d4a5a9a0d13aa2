"""The expander, and the action that rests on it."""

from difflib import ndiff
from random import Random
from subprocess import run

import pytest

from irlens.passes.closed_form import PASS
from irlens.passes.expander import Expander
from irlens.passes.registry import DeclinedError
from irlens.passes.rewriter import Rewriter, before
from irlens.passes.runner import run_verified
from irlens.scev import add, multiply, recurrence
from irlens.syntax.text import apply_edits
from support.counted_loops import Studied, counted_loop
from support.fixtures import with_cursor
from support.programs import program
from support.random_loops import random_llvm

FELT_LOOP = """
!F = !felt.type<"bn254">
module attributes {llzk.lang} {
  function.def @f(%n: !F) -> !F attributes {function.allow_non_native_field_ops} {
    %zero = felt.const 0 : !F
    %one = felt.const 1 : !F
    %r = scf.while (%i = %zero) : (!F) -> !F {
      %end = felt.shl %one, %n : !F, !F
      %go = bool.cmp lt(%i, %end) : !F, !F
      scf.condition(%go) %i : !F
    } do {
    ^bb0(%j: !F):
      %next = felt.add %j, %one : !F, !F
      scf.yield %next : !F
    }
    function.return <|>%r : !F
  }
}
"""


def added(old, new):
    return [line[2:].strip() for line in ndiff(old.splitlines(), new.splitlines()) if line.startswith("+")]


def closed_form(text, language="llvm"):
    document, offset = with_cursor(text, language)
    (action,) = PASS.actions(document, offset)
    assert (action.title, action.disabled_reason) == ("Replace with closed form", None)
    changed = run_verified(document, action.rewrite).document
    return added(document.source.data.decode(), changed.source.data.decode())


def expanded(text, build, op_name, values=lambda studied: {}):
    """What is added for an expression ahead of the op that defines a name."""
    studied = Studied(text)
    op, rewriter = studied.values[op_name].owner, Rewriter(studied.document.module)
    node = studied.evolution.graph.node_of[op]
    expander = Expander(rewriter, studied.evolution, "llvm", node, op, values(studied))
    expander.expand(build(studied), before(op), "it")
    data = studied.document.source.data
    changed = apply_edits(data, rewriter.finish()).decode()
    Studied(changed)
    return added(data.decode(), changed)


def test_a_phi_after_the_loop_is_replaced():
    after = "%last = phi i32 [ %next, %loop ]\n  store i32 <|>%last, ptr %p"
    text = counted_loop("ne i32 %next, %n", body="%unused = mul i32 %i, 3", after=after)
    assert closed_form(text) == ["store i32 %n, ptr %p"]


def test_an_address_is_stepped_in_bytes():
    body = "<|>%at = getelementptr i32, ptr %p, i64 %next"
    assert closed_form(counted_loop("ne i64 %next, %n", t="i64", body=body, after="store i8 0, ptr %at")) == [
        "%product = mul i64 %n, 4",
        "%at.closed = getelementptr i8, ptr %p, i64 %product",
        "store i8 0, ptr %at.closed",
    ]


def test_a_step_that_may_be_poison_is_frozen():
    body = "<|>%x = mul i32 %i, %s"
    lines = closed_form(counted_loop("ne i32 %i, %n", body=body, after="store i32 %x, ptr %p"))
    assert lines[:2] == ["%s.frozen = freeze i32 %s", "%x.closed = mul i32 %s.frozen, %n"]


def test_the_action_says_why_it_cannot_act():
    text = counted_loop("eq ptr %p, null", body="<|>%x = mul i32 %i, 2", after="store i32 %x, ptr %p")
    (action,) = PASS.actions(*with_cursor(text, "llvm"))
    assert action.disabled_reason == "it is not known how often the loop runs"


def test_nothing_is_offered_for_a_value_that_stays_in_its_loop():
    text = counted_loop("ne i32 %next, %n", body="<|>%x = mul i32 %i, 2\nstore i32 %x, ptr %p")
    assert not list(PASS.actions(*with_cursor(text, "llvm")))


def test_a_bound_from_inside_a_structured_loop_is_computed_again():
    assert closed_form(FELT_LOOP, "llzk") == [
        "%end_1 = felt.shl %one, %n : !F, !F",
        "function.return %end_1 : !F",
    ]


def test_a_conversion_that_might_stop_execution_is_declined():
    text = """
        module attributes {llzk.lang} {
          function.def @f(%n: !felt.type, %zero: !felt.type, %c: index) -> index {
            %one = felt.const 1
            %r:2 = scf.while (%i = %zero, %k = %c) : (!felt.type, index) -> (!felt.type, index) {
              %go = bool.cmp lt(%i, %n)
              scf.condition(%go) %i, %k : !felt.type, index
            } do {
            ^bb0(%j: !felt.type, %l: index):
              %next = felt.add %j, %one
              %more = arith.addi %l, %c : index
              scf.yield %next, %more : !felt.type, index
            }
            function.return <|>%r#1 : index
          }
        }
    """
    with pytest.raises(DeclinedError, match="might not fit"):
        closed_form(text, "llzk")


def test_values_that_dominate_are_reused_unless_they_may_be_poison():
    def build(studied):
        return multiply(studied["%sum"], studied["%sum"])

    plain, flagged = (
        counted_loop("ne i32 %i, %n", body=f"%sum = {a} i32 %n, %s") for a in ("add", "add nsw")
    )
    assert expanded(plain, build, "%go") == ["%it = mul i32 %sum, %sum"]
    assert expanded(flagged, build, "%go") == ["%sum.1 = add i32 %n, %s", "%it = mul i32 %sum.1, %sum.1"]


def test_unknowns_are_mapped_to_values():
    text = counted_loop("ne i32 %i, %n", body="%sum = add i32 %n, %s")
    lines = expanded(text, lambda s: add(s["%n"], s["%s"]), "%go", lambda s: {s.values["%n"]: s.values["%i"]})
    assert lines == ["%it = add i32 %i, %s"]


def test_a_recurrence_is_computed_from_a_counter_that_is_there_or_new():
    def build(studied):
        return recurrence([studied["%n"], studied["%s"]], studied.loops["%loop"])

    counting = counted_loop("ne i32 %i, %n", start="5")
    assert expanded(counting, build, "%go") == [
        "%difference = sub i32 %i, 5",
        "%product = mul i32 %s, %difference",
        "%it = add i32 %product, %n",
    ]
    lines = expanded(counted_loop("ne i32 %i, %n", step="mul i32 %i, %n", start="1"), build, "%go")
    assert lines[0] == "%iteration = phi i32 [ 0, %entry ], [ %iteration.next, %loop ]"


def test_llvm_accepts_what_is_emitted():
    texts = []
    for seed in range(40):
        document, _ = with_cursor("<|>" + random_llvm(Random(seed)).replace("@f(", f"@f{seed}("), "llvm")
        (function,) = document.module.functions
        actions = [
            a
            for op in function.walk()
            for a in PASS.actions(document, op.span.start)
            if not a.disabled_reason
        ]
        texts += [run_verified(document, action.rewrite).document.source.data for action in actions[:1]]
    assert len(texts) > 10
    done = run(
        [program("opt-22"), "-passes=verify", "-disable-output"], input=b"".join(texts), capture_output=True
    )
    assert done.returncode == 0, done.stderr

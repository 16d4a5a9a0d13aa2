"""`regenerate-loops`, `interchange-loops`, `tile-loops` and `delicm`, on kernels written in C."""

import re

import islpy as isl
import pytest

from irlens.ide.cursor import Cursor
from irlens.ide.hover import hover
from irlens.passes.edit_composition import Rounds
from irlens.passes.llvm.loops.node_builder import may_idle
from irlens.passes.registry import find_pass
from irlens.passes.runner import run_verified
from irlens.poly import Statement
from irlens.poly.transforms.isl_ast import ast_of
from irlens.poly.transforms.schedules import Level
from support.c_kernels import DRIVER, WITH_LIFETIMES, compiled, output, rewritten
from support.fixtures import with_cursor

PRODUCT = """
void f(long n, unsigned long *C, unsigned long *A, unsigned long *B) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      unsigned long sum = 0;
      for (long k = 0; k < n; k++) sum += A[i * n + k] * B[k * n + j];
      C[i * n + j] = sum;
    }
}
int main() {
  report(0);
  f(7, memory, memory + 100, memory + 200); report(0);
  f(7, memory, memory + 9, memory); report(0);
}
"""


def test_a_reduction_in_a_register_can_be_interchanged_after_delicm():
    text = compiled(DRIVER + PRODUCT)
    document, offset = with_cursor(text.replace("for.cond1:", "for.cond1<|>:"), "llvm")
    (refused,) = find_pass("interchange-loops").actions(document, offset)
    assert re.fullmatch(r"%sum\S* carries a value from one iteration to the next", refused.disabled_reason)
    document, offset = with_cursor(rewritten(text, "delicm")[0].replace("c1.loop:", "c1.loop<|>:"), "llvm")
    (offered,) = find_pass("interchange-loops").actions(document, offset)
    assert offered.disabled_reason is None
    assert output(run_verified(document, offered.rewrite).document.source.data.decode()) == output(text)


SKEWED = """
define void @f(ptr noalias %A, i32 noundef %n) {
entry:
  br label %rows ; untouched
ro<|>ws:
  %i = phi i64 [ 1, %entry ], [ %i.next, %row.end ]
  %above = add nsw i64 %i, -1
  br label %columns
columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %columns ]
  %j.next = add nsw i64 %j, 1
  %from = getelementptr inbounds [9 x i8], ptr %A, i64 %above, i64 %j.next
  %to = getelementptr inbounds [9 x i8], ptr %A, i64 %i, i64 %j
  %v = load i8, ptr %from
  store i8 %v, ptr %to
  %more = icmp slt i64 %j.next, 8
  br i1 %more, label %columns, label %row.end
row.end:
  %i.next = add nsw i64 %i, 1
  %again = icmp slt i64 %i.next, 8
  br i1 %again, label %rows, label %done
done:
  ret void ; so is this
}
"""


@pytest.mark.parametrize("name", ["interchange-loops", "tile-loops"])
def test_a_refusal_names_the_dependence(name):
    reason = "the write at line 14 must come before the read at line 13, in %A (distance 1, -1)"
    text = SKEWED.replace("8\n  br i1", "99\n  br i1").replace("[9 x", "[100 x")
    (action,) = find_pass(name).actions(*with_cursor(text, "llvm"))
    assert action.disabled_reason == reason
    assert rewritten(text.replace("<|>", ""), name) == (
        text.replace("<|>", "")[1:],
        [f"the loop %rows is left as it is: {reason}"],
    )


def test_without_assumptions_there_is_no_check_and_nothing_of_the_old_nest():
    after, notes = rewritten(SKEWED.replace("<|>", ""), "regenerate-loops")
    assert not notes and "%i" not in after and "%j" not in after and after.count("= phi") == 2
    assert "br label %rows.start ; untouched\n" in after and after.endswith(
        "done:\n  ret void ; so is this\n}\n"
    )


def test_arrays_that_may_overlap_get_a_check_and_keep_the_old_nest():
    after = rewritten(
        compiled("void f(long n, char *A, char *B) { for (long i = 0; i < n; i++) A[i] = B[i]; }"),
        "tile-loops",
    )[0]
    assert "icmp ule ptr" in after and "label %for.cond.new, label %for.cond, !irlens.fallback" in after


def test_hover_on_a_loop_lists_the_nest_and_what_it_carries():
    outer = hover(Cursor(*with_cursor(SKEWED, "llvm")))
    assert "for (int c1 = 0; c1 <= 7; c1 += 1)\n    L13(c0, c1);" in outer
    assert "depend on each other: the write at line 14" in outer
    inner = hover(Cursor(*with_cursor(SKEWED.replace("<|>", "").replace("columns:", "colu<|>mns:"), "llvm")))
    assert "Its iterations are independent" in inner


def test_an_array_that_each_iteration_creates_carries_nothing():
    text = """
    module attributes {llzk.lang} {
      function.def @f(%x: !felt.type, %n: index) {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        scf.f<|>or %i = %c0 to %n step %c1 {
          %own = array.new : !array.type<1 x !felt.type>
          array.write %own[%c0] = %x : !array.type<1 x !felt.type>, !felt.type
        }
        function.return
      }
    }
    """
    assert "Its iterations are independent" in hover(Cursor(*with_cursor(text, "llzk")))


def test_a_function_with_an_error_is_left_alone_and_the_others_are_not():
    good = SKEWED.replace("<|>", "")
    bad = good.replace("@f", "@g").replace("store i8 %v", "store i8 %missing")
    after, notes = rewritten(good + bad, "regenerate-loops", function=None)
    assert after.endswith(bad) and "%c1 = phi" in after
    assert notes == ["@g is left as it is: it has errors"]


def test_a_count_with_several_forms_does_not_become_a_loop_to_the_end_of_the_type():
    loop, anything = object(), isl.Set("[n] -> { : }")
    first = isl.Set("[n] -> { A[i] : i = 0 or 0 < i <= n % 65536 - 2 }")
    second = isl.Set(
        "[n] -> { B[i] : (i = 0 and n % 65536 <= 1) or exists a, b :"
        " i >= 0 and n - 65535 <= 65536a <= n - i - 2 and i - n - 65534 <= 65536b < -n }"
    )
    order = [Level(loop, [Statement(d.get_tuple_name(), [], (loop,), d, ()) for d in (first, second)])]
    assert may_idle(loose := ast_of(order, anything)) and "c0 <= 65533;" in loose.to_C_str()
    assert "c0 <= min(65533, last);" in ast_of(order, anything, {loop: "last"}).to_C_str()


def test_limits_on_the_counts_change_no_result(monkeypatch):
    monkeypatch.setattr("irlens.passes.llvm.loops.versioning.may_idle", lambda ast: True)
    source = """
    unsigned long f(long n) {
      unsigned long s = 1, i = 0;
      do s = 3 * s + memory[i]; while ((long)++i < n);
      return s;
    }
    int main() { for (long n = -2; n < 5; n++) report(f(n)); }"""
    text = compiled(DRIVER + source)
    after = rewritten(text, "regenerate-loops")[0]
    assert "= select" in after and output(after) == output(text)


def nest(body, parameters="long n, double A[500][500], double B[500][500], double C[500][500]"):
    loop = "#define FOR(i) for (long i = 0; i < n; i++)\n"
    return compiled(f"{loop}void f({parameters}) {{ {body} }}", WITH_LIFETIMES)


def test_a_forwarded_operand_no_longer_forbids_an_interchange():
    text = nest("FOR(i) { double t = 2 * A[i][0]; FOR(j) B[j][i] = t; }")
    assert (
        "carries a value from one part of the nest to another" in rewritten(text, "interchange-loops")[1][0]
    )
    forwarded, notes = rewritten(text, "forward-operands")
    swapped, later_notes = rewritten(forwarded, "interchange-loops")
    assert notes == later_notes == [] and swapped != forwarded


def test_a_load_is_not_forwarded_past_a_write_to_its_element():
    text = nest("FOR(i) { double t = A[i][0]; FOR(j) A[i][j] += t; }")
    after, notes = rewritten(text, "forward-operands")
    assert after == text and "can be neither recomputed nor reloaded where it is used" in notes[0]


def test_the_optimizer_turns_a_product_to_walk_rows():
    after, (note,) = rewritten(
        nest("FOR(i) FOR(j) { double s = 0; FOR(k) s += A[i][k] * B[k][j]; C[i][j] = s; }"), "optimize-loops"
    )
    assert re.search(r"%for.cond1\), in tiles of .* unrolled and jammed, .*%s kept in memory; expected", note)
    assert "!alias.scope" in after


def test_the_optimizer_leaves_a_nest_that_is_as_good_as_it_gets():
    text = nest("FOR(i) FOR(j) C[i][j] = A[i][j] + B[i][j];")
    after, (note,) = rewritten(text, "optimize-loops")
    assert after == text and "expects no gain" in note


def test_an_interchange_that_is_expected_to_lose_says_so():
    text = nest("FOR(i) FOR(j) C[i][j] = A[i][j] + B[i][j];")
    (action,) = find_pass("interchange-loops").actions(
        *with_cursor(text.replace("for.cond:", "for<|>.cond:"), "llvm")
    )
    assert "times slower" in action.title and action.disabled_reason is None
    assert "times slower" in rewritten(text, "interchange-loops")[1][0]


def test_a_second_pass_leaves_the_fallback_alone():
    once = rewritten(nest("FOR(i) FOR(j) C[0][i] += A[j][i];"), "interchange-loops")[0]
    twice = rewritten(once, "regenerate-loops")[0]
    assert twice != once and twice.count("fadd") == once.count("fadd") + 1


def test_the_true_reason_for_an_inner_loop_that_is_not_affine():
    text = nest("FOR(i) for (long j = 0; A[i][j] > 0; j++) B[i][j] = 0;")
    assert "a loop in it is not affine" in rewritten(text, "interchange-loops")[1][0]


def test_a_block_whose_address_is_taken_costs_only_its_nest():
    good = SKEWED.replace("<|>", "")
    text = "@label = global ptr blockaddress(@g, %columns)\n" + good + good.replace("@f", "@g")
    after, notes = rewritten(text, "regenerate-loops", function=None)
    assert "%c1 = phi" in after and notes[0].endswith("a blockaddress names %columns")


def test_optnone_is_noted():
    text = SKEWED.replace("<|>", "").replace(") {", ") noinline optnone {")
    assert "@f is optnone" in rewritten(text, "regenerate-loops")[1][0]


def test_a_nest_may_leave_to_several_blocks():
    source = """
    unsigned long f(long n, long m) {
      long i = 0;
      for (; i < n; i++) { if (i == m) goto found; memory[i] += i; }
      return 1;
      found: return 100 + i;
    }
    int main() { for (long n = 0; n < 4; n++) for (long m = -1; m < 4; m++) report(f(n, m)); }"""
    text = compiled(DRIVER + source)
    after, notes = rewritten(text, "regenerate-loops")
    assert not notes and "switch i32" in after and output(after) == output(text)


def test_nests_that_follow_each_other_are_rebuilt_from_one_analysis(monkeypatch):
    loop = "for (; i < n + %d; i++) memory[i] += s++;"
    loops = "".join(loop % n for n in range(4))
    source = f"""unsigned long f(long n) {{ long i = 0, s = 0; {loops} return s; }}
    int main() {{ for (long n = -2; n < 3; n++) report(f(n)); }}"""
    text, rounds = compiled(DRIVER + source), []
    monkeypatch.setattr(Rounds, "add", lambda self, edits, add=Rounds.add: rounds.append(add(self, edits)))
    after, notes = rewritten(text, "regenerate-loops")
    assert not notes and len(rounds) == 1 and output(after) == output(text)

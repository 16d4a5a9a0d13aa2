"""`regenerate-loops`, `interchange-loops`, `tile-loops` and `delicm`, on kernels written in C."""

import random
import re
import subprocess

import islpy as isl
import pytest

from irlens.ide.cursor import Cursor
from irlens.ide.hover import hover
from irlens.passes.llvm.loops.node_builder import may_idle
from irlens.passes.registry import Options, find_pass
from irlens.passes.runner import run_pass, run_verified
from irlens.poly import Statement
from irlens.poly.transforms.isl_ast import ast_of
from irlens.poly.transforms.schedules import Level
from support.fixtures import document_of, with_cursor
from support.programs import program

DRIVER = """
int printf(const char *, ...);
unsigned long memory[3000];
void report(unsigned long result) {
  for (int i = 0; i < 3000; i++) { result = result * 1099511628211 + memory[i]; memory[i] = i * i; }
  printf("%lx\\n", result);
}
"""


def compiled(source):
    flags = "-S -emit-llvm -w -fno-discard-value-names -Xclang -disable-O0-optnone -x c - -o -"
    text = subprocess.run(
        [program("clang-22"), *flags.split()], input=source, capture_output=True, text=True, check=True
    ).stdout
    return rewritten(text, "sroa", function=None)[0]


def rewritten(text, name, function="f"):
    outcome = run_pass(document_of(text, "llvm"), find_pass(name), Options(function, tile_size=3))
    return outcome.document.source.data.decode(), [note.message for note in outcome.rewrite.notes]


def output(text):
    return subprocess.run(
        [program("lli-22"), "-O0"], input=text, capture_output=True, text=True, check=True, timeout=60
    ).stdout


class RandomNest:
    """Counters start at `lo`, which may be near a limit of its type. Subscripts count from there."""

    def __init__(self, chance):
        self.chance, self.counters = chance, []

    def subscript(self):
        terms = [
            f"{self.chance.choice([1, 1, 1, 2, -1, 9])} * ({c} - lo)"
            for c in self.counters
            if self.chance.random() < 0.6
        ]
        return " + ".join([*terms, str(self.chance.randrange(3))])

    def element(self):
        return f"{self.chance.choice('AAB')}[{self.subscript()}]"

    def statement(self):
        plain = f"{self.element()} = 3 * {self.element()} + {self.counters[-1]};"
        return self.chance.choice(
            [
                *[plain] * 5,
                f"if ({self.counters[-1]} - lo < 2) {plain}",
                f"if ({self.element()} % 3) {plain} else s++;",
                f"s += {self.element()};",
                f"{{ unsigned long t = 1; for (long k = 0; k < 3; k++) t = 5 * t + B[k + 40];"
                f" {self.element()} = t; }}",
            ]
        )

    def loop(self, depth):
        counter, step = f"i{len(self.counters)}", self.chance.choice([1, 1, 1, 2])
        end = self.chance.choice(["hi", "hi", "hi - 1", *self.counters])
        self.counters.append(counter)
        body = [self.loop(depth - 1)] if depth else [self.statement()]
        if self.chance.random() < 0.25:
            body.insert(self.chance.randrange(2), self.statement())
        self.counters.pop()
        return f"for (T {counter} = lo; {counter} < {end}; {counter} += {step}) {{ {' '.join(body)} }}"


def random_program(seed, count):
    chance, kernels, calls = random.Random(seed), [], []
    for index in range(count):
        type, limit = chance.choice([("long", 2**63), ("int", 2**31)])
        nest = RandomNest(chance).loop(chance.randint(1, 2)).replace("T ", f"{type} ")
        signature = f"unsigned long f{index}({type} lo, {type} hi, unsigned long *A, unsigned long *B)"
        kernels.append(f"{signature} {{ unsigned long s = 0; {nest} return s; }}")
        for low, high in ((0, 0), (0, 1), (-2, 5), (limit - 9, limit - 2), (1 - limit, 6 - limit)):
            calls += [
                f"report(f{index}({low}L, {high}L, memory + 500, memory + {at}));" for at in (2000, 503)
            ]
    return compiled(f"{DRIVER}{''.join(kernels)} int main() {{ {''.join(calls)} }}")


@pytest.mark.parametrize("seed", range(2))
def test_rewritten_nests_compute_the_same(seed):
    text = random_program(seed, 8)
    wanted = output(text)
    for name in ("regenerate-loops", "interchange-loops", "tile-loops", "delicm"):
        after = rewritten(text, name, function=None)[0]
        assert name == "delicm" or "%c1 = phi" in after
        assert output(after) == wanted, name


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

"""A count is right or absent."""

from itertools import product
from random import Random

import pytest

from irlens.scev import Interval, Unknown, substitute
from irlens.scev.congruences import first_hit
from support.counted_loops import Studied, bare, counted_loop

LESS = "slt {t} %next, %n"


@pytest.mark.parametrize(
    ("loop", "count"),
    [
        (counted_loop(LESS), "(-1 + (1 smax %n))"),
        (counted_loop(LESS, guard="sgt i32 %n, 0"), "(-1 + %n)"),
        (counted_loop("ne i32 %next, %n"), "(-1 + %n)"),
        (counted_loop("ugt i32 %next, 0", start="%n", step="add i32 %i, -1"), "(-1 + %n)"),
        (
            counted_loop("sgt i32 %i, %s", start="%n", step="add i32 %i, -1", guard="sge i32 %n, %s"),
            "((-1 * %s) + %n)",
        ),
        (counted_loop("ne i8 %next, 1", step="add i8 %i, 3", t="i8"), "-86"),
        (counted_loop("ult i128 %next, 1267650600228229401496703205376", t="i128"), str(2**100 - 1)),
        (counted_loop("ne i1 %next, false", step="add i1 %i, true", t="i1"), "true"),
        (counted_loop("ult i32 %next, 1000", start="1", step="mul i32 %i, 3"), "6"),
        (counted_loop("ult i32 %i, %n", step="add nuw i32 %i, 4"), "((3 + %n) /u 4)"),
        (counted_loop("ult i32 %i, %n", step="add i32 %i, 4", promise="mustprogress"), "((3 + %n) /u 4)"),
        # The stride may jump over the bound, may be zero, or never meets it.
        (counted_loop("ult i32 %i, %n", step="add i32 %i, 4"), None),
        (counted_loop(LESS, step="add nsw i32 %i, %s"), None),
        (counted_loop("ne i32 %next, 7", step="add i32 %i, 2"), None),
        (counted_loop("ule i32 %next, %n"), None),
        (counted_loop("ne i32 %next, 46", step="add nsw i32 %i, 3"), None),
    ],
)
def test_exact_count(loop, count):
    assert bare(Studied(loop).count().exact) == count


def test_a_count_that_rests_on_no_wrap_names_the_assumption():
    count = Studied(counted_loop("ult i8 %i, %n", step="add i8 %i, 4", t="i8")).count()
    assert (count.exact, count.most, bare(count.assumed)) == (None, None, "((3 + %n) /u 4)")
    assert [(each.operator.name, str(each.left), each.right.value) for each in count.assumptions] == [
        ("ULE", "%n", 252)
    ]


def test_several_exits_give_a_bound():
    count = Studied("""
        define void @f(ptr %p) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %found = load i1, ptr %p
          br i1 %found, label %done, label %latch
        latch:
          %next = add i32 %i, 1
          %go = icmp ult i32 %next, 8
          br i1 %go, label %loop, label %done
        done:
          ret void
        }
    """).count()
    assert (count.exact, str(count.bound), count.most) == (None, "7", 7)


def test_a_test_that_does_not_end_the_loop_alone_says_nothing_of_wrapping():
    body = """%wide = zext i8 %i to i32
      %limit = zext i8 %n to i32
      %small = icmp ult i32 %wide, %limit
      %other = load i1, ptr %p
      %either = or i1 %small, %other"""
    text = counted_loop("eq i8 %i, 0", t="i8", body=body).replace("br i1 %go", "br i1 %either")
    assert str(Studied(text)["%wide"]) == "(zext i8 {0,+,1}<%loop> to i32)"


def test_checked_arithmetic_ends_a_loop_when_it_overflows():
    body = """%pair = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %i, i8 1)
      %next = extractvalue { i8, i1 } %pair, 0
      %over = extractvalue { i8, i1 } %pair, 1"""
    text = counted_loop("eq i8 %i, 0", start="%n", step="STEP", t="i8").replace("%next = STEP", body)
    text = text.replace("br i1 %go, label %loop, label %done", "br i1 %over, label %done, label %loop")
    declaration = "declare { i8, i1 } @llvm.sadd.with.overflow.i8(i8, i8)"
    assert bare(Studied(declaration + text).count().exact) == "(127 + (-1 * %n))"


def test_irreducible_flow_gives_unknowns():
    studied = Studied("""
        define void @f(i1 %c) {
        entry:
          br i1 %c, label %a, label %b
        a:
          %i = phi i32 [ 0, %entry ], [ %j.next, %b ]
          %i.next = add i32 %i, 1
          br label %b
        b:
          %j = phi i32 [ 0, %entry ], [ %i.next, %a ]
          %j.next = add i32 %j, 1
          br label %a
        }
    """)
    assert not studied.loops
    assert isinstance(studied["%i"], Unknown) and isinstance(studied["%j"], Unknown)


def test_llzk_loops_count_in_template_parameters():
    studied = Studied(
        """
        module attributes {llzk.lang} {
          poly.template @T {
            poly.param @N : index
            function.def @f(%bound: !felt.type) -> index {
              %c0 = arith.constant 0 : index
              %c1 = arith.constant 1 : index
              %n = poly.read_const @N : index
              %total = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0) -> (index) {
                %m = poly.read_const @N : index
                %inner = scf.for %j = %i to %m step %c1 iter_args(%b = %a) -> (index) {
                  %more = arith.addi %b, %c1 : index
                  scf.yield %more : index
                }
                scf.yield %inner : index
              }
              %one = felt.const 1
              %last = scf.while (%x = %one) : (!felt.type) -> !felt.type {
                %go = bool.cmp lt(%x, %bound)
                scf.condition(%go) %x : !felt.type
              } do {
              ^bb0(%y: !felt.type):
                %next = felt.add %y, %one
                scf.yield %next : !felt.type
              }
              function.return %total : index
            }
          }
        }
        """,
        "llzk",
    )
    assert {name: bare(studied.count(name).exact) for name in studied.loops} == {
        "%loop.8": "(0 smax @N)",
        "%loop.10": "{@N,+,-1}<loop>",
        "%loop.17": "(-1 + (1 umax %bound))",
    }
    assert (bare(studied["%a"]), bare(studied["%last"])) == ("{0,+,@N,+,-1}<loop>", "(1 umax %bound)")


def test_first_hit_equals_brute_force():
    random = Random(1)
    for _ in range(3000):
        modulus = random.choice([2, 16, 64, 97, 256])
        start, step, low = (random.randrange(modulus) for _ in range(3))
        width = random.choice([0, 1, random.randrange(modulus)])
        hits = (k for k in range(modulus) if (start + k * step - low) % modulus <= width)
        assert first_hit([start, step], modulus, Interval(low, low + width)) == next(hits, None)


@pytest.mark.parametrize("predicate", ["ult", "slt"])
@pytest.mark.parametrize(("up", "down"), [(1, 1), (2, 1), (1, 3), (2, 2)])
@pytest.mark.parametrize("first", ["%a", "3"])
def test_counters_that_move_towards_each_other(predicate, up, down, first):
    studied = Studied(f"""
        define void @f(i4 %a, i4 %b) {{
        entry:
          br label %loop
        loop:
          %low = phi i4 [ {first}, %entry ], [ %higher, %loop ]
          %high = phi i4 [ %b, %entry ], [ %lower, %loop ]
          %higher = add i4 %low, {up}
          %lower = sub i4 %high, {down}
          %go = icmp {predicate} i4 %low, %high
          br i1 %go, label %loop, label %done
        done:
          ret void
        }}
    """)
    count, least = studied.count().exact, -8 if predicate == "slt" else 0
    assert (count is not None) == (up == 1 and (down == 1 or first == "3"))
    for a, b in product([3] if first == "3" else range(16), range(16)) if count else ():
        steps = (k for k in range(16) if (a + k * up - least) % 16 >= (b - k * down - least) % 16)
        inputs = {studied["%a"]: count.constant(a), studied["%b"]: count.constant(b)}
        assert substitute(count, inputs).value == next(steps)

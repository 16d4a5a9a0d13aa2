"""Canonical forms, extensions, the rewriters and the limits."""

from math import comb
from random import Random

import pytest

from irlens.ir.semantics import Domain
from irlens.scev import (
    COULD_NOT_COMPUTE,
    Unknown,
    Visitor,
    add,
    apply,
    multiply,
    recurrence,
    substitute,
    subtract,
)
from irlens.scev.parser import Names, NotationError, read_expression
from irlens.scev.pretty import plain
from support.counted_loops import Studied, bare, counted_loop

ENDLESS = "eq ptr %p, null"


def studied_value(body, **options):
    return Studied(counted_loop(options.pop("test", ENDLESS), body=body, **options))["%x"]


@pytest.mark.parametrize(
    ("body", "notation", "words"),
    [
        ("%x = mul i32 %i, %i", "{0,+,1,+,2}<%loop>", "k + k·(k - 1)"),
        ("%y = shl i32 %i, 2\n%x = sub i32 %n, %y", "{%n,+,-4}<%loop>", "%n - 4·k"),
        ("%y = add i32 %n, %s\n%x = sub i32 %y, %n", "%s", "%s"),
        ("%x = and i32 %i, 7", "(zext i3 {0,+,1}<%loop> to i32)", "k mod 8"),
        ("%x = urem i32 %i, 3", "((-3 * ({0,+,1}<%loop> /u 3)) + {0,+,1}<%loop>)", "k mod 3"),
        ("%c = icmp slt i32 %n, %s\n%x = select i1 %c, i32 %s, i32 %n", "(%n smax %s)", "max(%n, %s)"),
        ("%x = ptrtoint ptr %p to i64", "(ptrtoint ptr %p to i64)", "%p"),
        ("%x = trunc i32 %next to i8", "{1,+,1}<%loop>", "1 + k"),
    ],
)
def test_forms(body, notation, words):
    found = studied_value(body)
    assert (bare(found), plain(found)) == (notation, words)


def test_an_extension_moves_inside_only_where_nothing_wraps():
    body = "%x = sext i32 %i to i64"
    assert bare(studied_value(body)) == "(sext i32 {0,+,1}<%loop> to i64)"
    assert bare(studied_value(body, step="add nsw i32 %i, 1")) == "{0,+,1}<%loop>"
    assert bare(studied_value(body, test="slt i32 %i, %n")) == "{0,+,1}<%loop>"


def test_a_flag_whose_poison_is_harmless_is_not_passed_on():
    body = "%flagged = add nsw i32 %n, %s\n%same = add i32 %n, %s\n%x = sext i32 %same to i64"
    assert str(studied_value(body)) == "(sext i32 (%n + %s) to i64)"


def test_equal_expressions_are_one_object():
    studied = Studied(counted_loop(ENDLESS))
    i, n, s = studied["%i"], studied["%n"], studied["%s"]
    assert add(n, add(i, s)) is add(add(s, n), i)
    assert subtract(multiply(n, s), multiply(s, n)) is n.constant(0)
    assert Visitor().rewrite(add(i, n)) is add(i, n)


def test_the_parameter_rewriter_drops_flags_and_takes_varying_values():
    studied = Studied(counted_loop(ENDLESS, start="%n", step="add nsw i32 %i, %s"))
    i, n, s = (studied.values[name] for name in ("%i", "%n", "%s"))
    assert str(substitute(studied["%i"], {n: studied["%s"]})) == "{%s,+,%s}<%loop>"
    k = recurrence([studied["%n"].constant(0), studied["%n"].constant(1)], studied.loops["%loop"])
    assert bare(substitute(studied.evolution.of(i), {s: k})) == "{%n,+,1,+,2}<%loop>"


def test_apply_is_exact_under_wrapping_for_any_degree():
    random = Random(5)
    for bits in (1, 3, 8, 32):
        studied = Studied(counted_loop(ENDLESS, t=f"i{bits}"))
        n, loop = studied["%n"], studied.loops["%loop"]
        for degree in range(1, 9):
            numbers = [random.randrange(1 << bits) for _ in range(degree + 1)]
            closed = apply(recurrence([n.constant(number) for number in numbers], loop), {loop: n})
            for k in (0, 1, random.randrange(1 << bits), (1 << bits) - 1):
                wanted = sum(number * comb(k, i) for i, number in enumerate(numbers))
                assert substitute(closed, {n: n.constant(k)}) is n.constant(wanted)


def test_what_grows_too_large_becomes_unknown():
    chain = "\n".join(f"%v{i} = udiv i32 %v{i - 1}, %v{i - 2}" for i in range(2, 1200))
    studied = Studied(counted_loop(ENDLESS, body=f"%v0 = add i32 %i, %n\n%v1 = add i32 %i, %s\n{chain}"))
    assert studied["%v1199"].size <= 1000
    limited = [value for value in studied.values.values() if studied.evolution.is_too_large(value)]
    assert limited and all(isinstance(studied[value.name], Unknown) for value in limited)
    assert substitute(studied["%v12"], {studied.values["%n"]: studied["%v12"]}) is COULD_NOT_COMPUTE


def read(text):
    studied = Studied(counted_loop(ENDLESS))
    names = Names(studied.__getitem__, studied.loops.__getitem__)
    return read_expression(text, studied.evolution.pool, names, Domain.integer(64))


@pytest.mark.parametrize(
    "text",
    [
        "(7 + %n)",
        "((-1 * %s) + (%n /u 3))",
        "{%p,+,(sext i32 %n to i64)}<%loop>",
        "(0 smax %n smax %s)",
        "-5",
    ],
)
def test_notation_reads_back(text):
    assert bare(read(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(1 + %n", "expected `\\)`, found the end"),
        ("1 + 2 * %n", "need parentheses"),
        ("%p + %n", "mixes i32 and ptr"),
        ("2 * %p", "use ptrtoint"),
        ("(zext i8 %n to i64)", "is i32, not i8"),
        ("(" * 5000, "too large"),
    ],
)
def test_bad_notation_is_explained(text, message):
    with pytest.raises(NotationError, match=message):
        read(text)

"""What is proved and what is refuted over large fields, where nothing can be enumerated."""

import sys

import pytest

import irlens
from irlens.constraints.llzk.circuit import circuit_of
from irlens.llzk.types import BUILTIN_FIELDS
from irlens.rules.check import errors_in
from support.circuits import IS_ZERO, circuit, decoder, struct, to_bits, weighted_sum
from support.fixtures import document_of


def main_of(*structs, field="bn128"):
    document = document_of(circuit(*structs, field=field), "llzk")
    assert not errors_in(document)
    return circuit_of(document).mains[0]


def only_constraints(signature, constraints):
    return struct("Main", signature, "", constraints)


BIT = "{0} * ({0} - 1) == 0".format
# 5 is no square in bn128's field, and 4 is one.
EDWARDS = "p == a * d; q == b * c; t == p * q; x * (1 + {0} * t) == p + q".format

DETERMINED = {
    "a polynomial": ("a b -> x", "x == a * b + 1"),
    "a linear system": ("a b -> x y z", "x + y + z == a; x + 2 * y + 3 * z == b; x + 4 * y + 9 * z == 0"),
    "a sum of what is free": ("a -> s | x y", "x + y == a; s == 2 * x + 2 * y"),
    "a square of a root": ("a -> s | r", "r * r == a; s == r * r * r * r"),
    "a fifth root": ("a -> r", "r ** 5 == a"),
    "a divisor with an inverse": ("a b -> q | i", "q * b == a; i * b == 1"),
    "a divisor without a root": ("a b -> q", "q * (b * b - 5) == a"),
    "a quotient that is never 0/0": ("a b c d -> x | p q t", EDWARDS(5)),
    "a selector": ("s a b -> x", "s * (x - a) == 0; (1 - s) * (x - b) == 0"),
    "one of three selectors": ("r s t a -> x", "r + s + t == 1; r * x == a; s * x == a; t * x == 0"),
    "bits through partial sums": (
        "a -> x y z | s",
        f"{BIT('x')}; {BIT('y')}; {BIT('z')}; s == x + 2 * y; s + 4 * z == a",
    ),
    "limbs under comparisons": ("a -> x y", "(x < 1000) == 1; (y >= 50) == 0; x + 1000 * y == a"),
    "limbs in tables": ("a -> x y", "x in (0, 1, 2); y in (0, 1, 2, 3, 4, 5, 6, 7, 8, 9); x + 3 * y == a"),
    "a lookup of a function": ("a b -> x", "(a, b, x) in ((0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0))"),
    "a branch on a signal": ("a -> x", "if a == 0:\n x == 7\nelse:\n x * a == 1"),
    "a nondet that is pinned": ("a -> x", "h = nondet(); 2 * h == a; x == h * h"),
}
UNDER_CONSTRAINED = {
    "no constraint": ("a -> x", ""),
    "a square root": ("a -> r", "r * r == a"),
    "a cube root": ("a -> r", "r ** 3 == a"),
    "0/0": ("a b -> q", "q * (b - 12345) == a - 99999"),
    "0/0 at the root of a quadratic": ("a b -> q | s", "s == a * a; q * b == s - 3 * a - 700 * 703"),
    "0/0 of a product": ("a b c -> q", "q * (a - 1234) * (b * b - 5) == c"),
    "0/0 on a curve": ("a b c d -> x | p q t", EDWARDS(4)),
    "a singular system": ("a b m -> u v", "u + 7777 * v == a; u + m * v == b"),
    "a dependent linear system": (
        "a b -> x y z",
        "x + y + z == a; x + 2 * y + 3 * z == b; y + 2 * z == b - a",
    ),
    "limbs that overlap": ("a -> x y", "(x <= 1000) == 1; (y < 50) == 1; x + 1000 * y == a"),
    "a lookup of a relation": ("a -> x", "(a, x) in ((5, 0), (6, 1), (6, 2))"),
    "one branch": ("a -> x", "if a != 4321:\n x == 7"),
    "a nondet": ("a -> x", "h = nondet(); x == h * a"),
}


@pytest.mark.parametrize("name", DETERMINED)
def test_determined(name):
    assert main_of(only_constraints(*DETERMINED[name])).verdict == "determined"


@pytest.mark.parametrize("name", UNDER_CONSTRAINED)
def test_under_constrained(name):
    main = main_of(only_constraints(*UNDER_CONSTRAINED[name]))
    assert main.verdict == "under-constrained"
    if "nondet" not in name:
        found, document = main.counterexample, main.circuit.document
        first, second = (
            irlens.run(document, found.inputs, constraints=True, witness=w) for w in found.witnesses
        )
        assert first != second


@pytest.mark.parametrize(
    ("field", "width", "verdict"),
    [
        ("bn128", 253, "determined"),
        ("bn128", 254, "under-constrained"),
        ("babybear", 30, "determined"),
        ("babybear", 31, "under-constrained"),
        ("babybear", 40, "under-constrained"),
        (None, 30, "determined"),
        (None, 64, "unknown"),
    ],
)
def test_a_bit_sum_is_unique_unless_it_wraps(field, width, verdict):
    assert main_of(to_bits(width), field=field).verdict == verdict


def test_a_subcomponent_is_proved_once_and_not_inlined():
    calls = "\n".join(f"z{k} = IsZero({f'z{k - 1}.out' if k else 'a'})" for k in range(20))
    main = main_of(IS_ZERO, struct("Main", "a -> x", calls + "\nx = z19.out", calls + "\nx == z19.out"))
    assert main.verdict == "determined"
    assert len({id(call.system) for call in main.system.calls}) == 1
    assert "flat_equations" not in vars(main)


@pytest.mark.parametrize(("forced", "verdict"), [("d.found == 1", "determined"), ("", "under-constrained")])
def test_the_caller_may_pin_down_a_subcomponent(forced, verdict):
    user = struct("Main", "a -> x", "d = Decoder(a); x = d.h2", f"d = Decoder(a); x == d.h2; {forced}")
    assert main_of(decoder(5), user).verdict == verdict


def compared_with(limit, width=32):
    """Adds a term for each pair of bits, so that one bit of the sum says whether they exceed the limit."""
    pairs, terms = width // 2, []
    for k in range(pairs):
        high, low, theirs = f"n.b{2 * k + 1}", f"n.b{2 * k}", limit >> 2 * k & 3
        for ours in set(range(4)) - {theirs}:
            is_ours = f"({high if ours & 2 else f'(1 - {high})'} * {low if ours & 1 else f'(1 - {low})'})"
            terms.append(((2 << pairs) - (1 << k) if ours > theirs else 1 << k, is_ours))
    both = f"n = Bits(a); s = Sum({weighted_sum(terms)})\n"
    main = struct("Main", "a -> x", both + "x = n.b0", both + f"x == n.b0; s.b{pairs} == 0")
    return to_bits(width), to_bits(pairs + 6, "Sum"), main


@pytest.mark.parametrize(("excess", "is_proved"), [(-1, True), (-1000, True), (0, False), (5, False)])
def test_bits_that_are_compared_with_the_prime_do_not_wrap(excess, is_proved):
    main = main_of(*compared_with(BUILTIN_FIELDS["babybear"].prime + excess), field="babybear")
    assert main.is_determined == is_proved


@pytest.mark.parametrize(
    ("field", "margin", "verdict"),
    [("bn128", 1, "determined"), ("bn128", 0, "under-constrained"), ("babybear", 1, "not determined")],
)
def test_division_needs_a_smaller_remainder_and_room_in_the_field(field, margin, verdict):
    checks = f"u = Bits(q); v = Bits(r); w = Bits(b - r - {margin}); a == q * b + r"
    main = main_of(to_bits(16), only_constraints("a b -> q r", checks), field=field)
    assert main.is_determined == (verdict == "determined")
    assert main.verdict == verdict or field == "babybear"


def test_a_modulus_that_is_not_prime_gives_no_verdict():
    main = main_of(only_constraints("a -> x", "3 * x == a"), field=15)
    assert (main.verdict, main.doubt.reason) == ("unknown", "the field's modulus is not prime")


def test_without_python_flint_what_needs_it_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "flint", None)
    assert main_of(IS_ZERO).verdict == main_of(to_bits(8)).verdict == "determined"
    main = main_of(only_constraints("a -> r", "r * r == 4"))
    assert main.verdict == "unknown"
    assert [
        found.code for found in irlens.check(main.circuit.document) if "python-flint" in found.message
    ] == ["analysis-limit"]

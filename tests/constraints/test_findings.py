"""The three rules: where they report, and what they say."""

from pathlib import Path

import pytest

from irlens.rules.check import check, errors_in
from irlens.workspace.settings import Budgets, Settings
from support.circuits import IS_ZERO, circuit, decoder, struct, to_bits
from support.fixtures import document_of

EXAMPLES = Path(__file__).parents[2] / "examples"
SQUARES = """
!F = !felt.type<"babybear">
!A = !array.type<@N x !F>
!S = !struct.type<@T::@Squares<[@N]>>
module attributes {llzk.lang} {
  poly.template @T {
    poly.param @N : index
    struct.def @Squares {
      struct.member @out : !A {llzk.pub}
      function.def @compute(%in: !A {function.arg_name = "in"}) -> !S {
        %self = struct.new : !S
        struct.writem %self[@out] = %in : !S, !A
        function.return %self : !S
      }
      function.def @constrain(%self: !S, %in: !A) {
        %out = struct.readm %self[@out] : !S, !A
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %n = poly.read_const @N : index
        %last = arith.subi %n, %c1 : index
        scf.for %i = %c0 to %last step %c1 {
          %ours = array.read %out[%i] : !A, !F
          %theirs = array.read %in[%i] : !A, !F
          constrain.eq %ours, %theirs : !F, !F
        }
        function.return
      }
    }
  }
}
"""


def reported(text, code, settings=None):
    """The line's text, the message and whether it is a hint, for each finding of a rule."""
    document = document_of(text, "llzk", settings)
    assert not errors_in(document)
    lines, findings = document.source.lines, check(document)
    assert not [found for found in findings if found.code == "internal-error"]
    return [
        (lines.line_bytes(lines.line_of(found.span.start)).decode().strip(), found.message, found.is_hint)
        for found in findings
        if found.code == code
    ]


def line_of(text, piece):
    return text.lstrip("\n").partition(piece)[0].count("\n") + 1


@pytest.mark.parametrize(
    ("signature", "compute", "constrain", "cause"),
    [
        ("a -> x", "", "", "x is in no constraint"),
        ("a -> x", "x = a", "", "x is in no constraint: it is assigned at line 6 but never constrained"),
        ("a -> x | m", "m = a; x = m + 1", "x == m + 1", "m is assigned at line 7 but never constrained"),
        ("a b -> x", "x = a / b", "x * (b - 5) == a", "x is free when b = 5, since the constraint at line"),
        ("a -> x", "", "x * x == a", "allows x more than one value"),
    ],
)
def test_the_cause_is_named(signature, compute, constrain, cause):
    ((line, message, is_hint),) = reported(
        circuit(struct("S", signature, compute, constrain)), "under-constrained"
    )
    assert line.startswith("struct.member @x")
    assert message.startswith("x can be ")
    assert " for a = " in message
    assert cause in message
    assert not is_hint


def test_a_sum_that_wraps_and_one_with_an_unbounded_term():
    assert (
        "can wrap around the prime"
        in reported(circuit(to_bits(31), field="babybear"), "under-constrained")[0][1]
    )
    assert (
        "nothing bounds b5 in the sum"
        in reported(circuit(to_bits(8, unchecked=[5])), "under-constrained")[0][1]
    )


def test_a_template_without_a_user_is_analysed_at_parameters_that_the_finding_names():
    ((_, message, _),) = reported(SQUARES, "under-constrained")
    assert message.startswith("in @Squares with N = 3, out[2] can be")
    assert message.endswith(f"the loop at line {line_of(SQUARES, 'scf.for')} stops one short of out[2]")
    assert not reported(SQUARES.replace("to %last", "to %n"), "under-constrained")


def test_a_template_is_analysed_at_the_parameters_of_its_use():
    text = SQUARES.replace("{llzk.lang}", "{llzk.lang, llzk.main = !struct.type<@T::@Squares<[7]>>}")
    assert "with N = 7, out[6]" in reported(text, "under-constrained")[0][1]


def test_a_subcomponent_whose_constrain_is_never_called():
    text = circuit(IS_ZERO, struct("Main", "a -> x", "z = IsZero(a); x = z.out", "x == z.out"))
    assert reported(text, "under-constrained")[0][1].endswith("the @constrain of z is never called")


@pytest.mark.parametrize("is_forced", [False, True])
def test_only_the_innermost_struct_is_reported_and_as_a_hint_if_its_users_are_determined(is_forced):
    middle = struct(
        "Middle",
        "a -> x ok",
        "d = Decoder(a); x = d.h1; ok = d.found",
        "d = Decoder(a); x == d.h1; ok == d.found",
    )
    main = struct(
        "Main", "a -> y", "m = Middle(a); y = m.x", "m = Middle(a); y == m.x" + "; m.ok == 1" * is_forced
    )
    ((line, _, is_hint),) = reported(circuit(decoder(3), middle, main), "under-constrained")
    assert line.startswith("struct.member @h")
    assert is_hint == is_forced


def test_over_constrained_names_the_constraint_and_the_assignment():
    text = circuit(struct("S", "a b -> x", "x = a + b", "x == a * b"))
    ((line, message, _),) = reported(text, "over-constrained")
    assert line.startswith("constrain.eq")
    assigned = f"line {line_of(text, 'struct.writem')} assigns x = 5, but the constraints accept 6"
    assert message == f"this constraint rejects the computed witness for a = 2, b = 3: {assigned}"


def test_over_constrained_in_a_subcomponent_is_reported_once():
    wrong = IS_ZERO._replace(compute="i = inv(x); out = 1 + x * i")
    main = struct("Main", "a -> x", "z = IsZero(a); x = z.out", "z = IsZero(a); x == z.out")
    assert len(reported(circuit(wrong, main), "over-constrained")) == 1


@pytest.mark.parametrize(
    ("compute", "constrain"),
    [
        ("x = a", "x == a; x == a + 1"),
        ("x = a", "x == a; x * x == 5"),
        ("n = Bits(300); x = a", "n = Bits(300); x == a"),
    ],
)
def test_constraints_that_accept_no_input(compute, constrain):
    text = circuit(to_bits(8), struct("S", "a -> x", compute, constrain))
    ((_, message, _),) = reported(text, "over-constrained")
    assert message.startswith("the constraints of @S accept no input")


@pytest.mark.parametrize(
    ("compute", "constrain"),
    [
        ("x = a", "x == a; x * (x - 77777) == 0"),
        ("x = a", "x == a; (x > 99999999999) == 1"),
        ("x = 1 / a", "x * a == 1"),
        ("x = a * a", "h = nondet(); h == a; x == h * h"),
        ("x = m", "x == a; m == a"),
    ],
    ids=["two inputs", "large inputs", "no zero", "a nondet", "an unwritten read"],
)
def test_refusing_some_inputs_is_not_over_constrained(compute, constrain):
    assert not reported(circuit(struct("S", "a -> x | m", compute, constrain)), "over-constrained")


def test_inputs_and_private_members_in_no_constraint():
    text = circuit(IS_ZERO, struct("S", "a b c -> x | m", "", "z = IsZero(c); x == a"))
    messages = [message for _, message, _ in reported(text, "unconstrained-signal")]
    assert messages == ["member m is in no constraint", "input b is in no constraint"]


def test_a_small_budget_gives_a_hint_and_no_verdict():
    text, settings = circuit(to_bits(64, unchecked=[1])), Settings(budgets=Budgets(constraint_steps=300))
    assert not reported(text, "under-constrained", settings)
    assert "more than 300 steps" in reported(text, "analysis-limit", settings)[0][1]


def test_a_long_struct_without_a_witness_is_left_to_a_larger_budget():
    text = circuit(to_bits(8, unchecked=[1])._replace(compute=""))
    settings = Settings(budgets=Budgets(constraint_steps=50_000))
    assert reported(text, "under-constrained")
    assert not reported(text, "under-constrained", settings)
    assert "too long for the budget" in reported(text, "analysis-limit", settings)[0][1]


def test_only_the_example_that_shows_it_has_a_constraint_finding():
    texts = {path.name: path.read_text(encoding="utf-8") for path in EXAMPLES.glob("*.llzk")}
    codes = ("under-constrained", "over-constrained", "unconstrained-signal")
    assert [name for name, text in texts.items() for code in codes if reported(text, code)] == [
        "is_zero.llzk"
    ]
    assert not reported(texts["is_zero.llzk"].replace("// constrain.eq", "constrain.eq"), "under-constrained")

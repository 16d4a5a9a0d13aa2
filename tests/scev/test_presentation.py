"""Hovers, inlay hints and `irlens show scev`."""

import pytest

from irlens.ide.hints import inlay_hints
from irlens.ide.hover import hover
from irlens.syntax.text import Edit, Span, apply_edits
from support.commands import irlens
from support.counted_loops import counted_loop
from support.fixtures import document_of
from support.ide import at, cursor_in

FILL = counted_loop(
    "slt i64 %next, %n", "1", "add nsw i64 %i, 1", "i64", body="%at = getelementptr i64, ptr %p, i64 %i"
)
SUMS = """\
module attributes {llzk.lang} {
  function.def @f(%n: index) -> !felt.type<"bn254"> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = felt.const 0 : !felt.type<"bn254">
    %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> (!felt.type<"bn254">) {
      scf.for %j = %c0 to %i step %c1 {
        %x = arith.addi %i, %j : index
      }
      %f = cast.tofelt %i : index, !felt.type<"bn254">
      %more = felt.add %sum, %f : !felt.type<"bn254">, !felt.type<"bn254">
      scf.yield %more : !felt.type<"bn254">
    }
    function.return %r : !felt.type<"bn254">
  }
}
"""


def hover_at(text, marked):
    return hover(cursor_in(at(text, marked), "llzk" if text.startswith("module") else "llvm"))


def test_hover_on_a_value():
    assert hover_at(FILL, "<|>%i = phi").count("""\
`%i` is `1 + k` in iteration k of `%loop`, counting from 0

- range: 1 to 2^63 - 2
- on exit: `max(1, %n - 1)`
- the loop runs `max(1, %n - 1)` times

`{1,+,1}<nuw><nsw><%loop>`""")


@pytest.mark.parametrize(
    ("text", "marked", "sentence"),
    [
        (FILL, "<|>%at", "`%at` is `%p + 8 + 8·k` in iteration k"),
        (FILL, "\nlo<|>op:", "Loop `%loop` runs `max(1, %n - 1)` times"),
        (FILL, "b<|>r i1", "Backedge-taken count: `(-2 + (2 smax %n))<nsw>`"),
        (counted_loop("ule i8 %i, %n", t="i8"), "b<|>r i1", "runs `%n + 2` times, if `%n ≤ 254`"),
        (counted_loop("eq ptr %p, null"), "b<|>r i1", "how often it runs is not known"),
        (counted_loop("eq ptr %p, null", t="i8"), "<|>%i =", "- may wrap at 2^8"),
        (SUMS, "<|>%sum", "`%sum` is `k₁·(k₁ - 1)/2` in iteration k₁ of `%loop.6`"),
        (SUMS, "<|>%x", "`%x` is `k₁ + k₂` in iteration k₁ of `%loop.6` and in iteration k₂ of `%loop.7`"),
        (SUMS, "scf.<|>for %j", "Loop `%loop.7` runs `k₁` times, in iteration k₁ of `%loop.6`"),
        (SUMS, "return <|>%r", "`%r` is `max(0, %n)·(max(0, %n) - 1)/2` after the loop"),
    ],
)
def test_hover_sentences(text, marked, sentence):
    assert sentence in hover_at(text, marked)


def test_a_value_that_owes_nothing_to_a_loop_gets_no_section():
    assert "iteration" not in hover_at(SUMS, "<|>%c1") and "after the loop" not in hover_at(SUMS, "<|>%c1")


def hinted(text, language, **chosen):
    document = document_of(text, language)
    kinds = {name.replace("_", "-"): is_on for name, is_on in chosen.items()}
    hints = inlay_hints(document, Span(0, len(document.source.data)), kinds)
    return apply_edits(
        document.source.data, [Edit(h.offset, h.offset, f" {h.label}") for h in hints]
    ).decode()


def test_inlay_hints_each_turn_off():
    assert "loop: runs max(1, %n - 1) times\n  %i ⟨1 + k⟩ = phi" in hinted(FILL, "llvm")
    assert "loop:\n  %i ⟨1 + k⟩ = phi" in hinted(FILL, "llvm", trip_counts=False)
    assert "times\n  %i = phi" in hinted(FILL, "llvm", induction_variables=False)
    assert "scf.for %j ⟨k₂⟩ = %c0 to %i step %c1 { runs k₁ times\n" in hinted(SUMS, "llzk")


def show(text, *options):
    language = "llzk" if text.startswith("module") else "llvm"
    return irlens("show", "scev", "-", "--language", language, *options, stdin=text.encode())


def test_show_as_json_names_llzk_loops_by_line():
    (function,) = show(SUMS, "--format", "json").json["functions"]
    assert function["loops"] == {"%loop.6": "(0 smax %n)", "%loop.7": "{0,+,1}<nuw><nsw><%loop.6>"}
    assert function["exit_values"]["%i"] == "(0 smax %n)"


def test_show_applies_iterations_and_then_values():
    def x(*options):
        return show(SUMS, "--format", "json", *options).json["functions"][0]["values"]["%x"]

    assert x("--at", "%loop.6=(7 + %n)") == "{(7 + %n),+,1}<%loop.7>"
    assert x("--at", "%loop.6=(7 + %n)", "--at", "%loop.7=%n") == "(7 + (2 * %n))"
    assert x("--let", "%n=3", "--at", "%loop.6=(7 + %n)", "--at", "%loop.7=%n") == "13"


def test_show_as_text():
    assert show(FILL).text.splitlines()[:5] == [
        "@f",
        "  loop %loop: runs max(1, %n - 1) times; backedges: (-2 + (2 smax %n))<nsw>",
        "  %i = {1,+,1}<nuw><nsw><%loop>",
        "      range: 1 to 2^63 - 2",
        "      on exit: (-1 + (2 smax %n))<nsw>",
    ]


@pytest.mark.parametrize(
    ("option", "argument", "message"),
    [
        ("--at", "%lop=1", "there is no loop %lop; did you mean `%loop`?"),
        ("--at", "%loop", "takes a name, `=` and an expression"),
        ("--at", "%loop=%m", "@f has no value %m"),
        ("--let", "%next=1", "%next is no unknown"),
        ("--let", "%p=%n", "%p is ptr, not i64"),
    ],
)
def test_a_wrong_call_is_explained(option, argument, message):
    call = show(FILL, option, argument)
    assert call.status == 2 and message in call.stderr

"""What a hover says of reads, writes, arrays and phis."""

import re
from textwrap import dedent

import pytest

from irlens.ide.cursor import Cursor
from irlens.ide.hover import zones
from support.fixtures import with_cursor
from support.ide import at
from support.small_loops import circom_template, llvm_loop, llzk_function

SHIFT = "%old = load i64, ptr %back\nstore i64 %old, ptr %at"
CIRCOM = circom_template(
    "%old = array.read %A[%back] : !Row, !F\narray.write %A[%i] = %old : !Row, !F",
    before="array.write %A[%c0] = %x : !Row, !F",
)


def told(text, marked):
    """Links are checked to lead to their line, and left out."""
    cursor = Cursor(*with_cursor(at(text, marked), "llzk" if "llzk.lang" in text else "llvm"))
    assert not cursor.module.findings
    markdown = zones.describe(cursor)
    return markdown and re.sub(r"\[line (\d+)\]\(file:\S+#L\1\)", r"line \1", markdown)


def check(text, marked, wanted):
    assert told(text, marked) == dedent(wanted).strip()


def test_a_read_in_words_and_then_in_isl():
    wanted = """
        `%old` reads `%A[%i - 1]`, for `1 ≤ %i < %n`

        - first iteration: what `%A[0]` held on entry
        - later iterations: `%old`, stored at line 13 one iteration earlier

        Address `{%A,+,8}<nw><%loop>` = `%A + 8·k` in iteration k; the loop runs `%n - 1` times

        `[n] -> { L12[i] -> L13[i - 1] : 0 < i < n - 1; L12[0] -> Entry[] : n >= 2 }`
    """
    check(llvm_loop(SHIFT), "%<|>old =", wanted)


def test_a_read_in_circoms_loop():
    wanted = """
        `%old` reads `%A[%tested - 1]`, for `1 ≤ %tested < @N`

        - first iteration: `%x`, stored at line 12
        - later iterations: `%old`, stored at line 23 one iteration earlier

        The loop runs `max(0, @N - 1)` times

        Assuming: @N is not negative.

        `[N] -> { L22[0] -> L12[] : N >= 2; L22[i] -> L23[i - 1] : 0 < i < N - 1 }`
    """
    check(CIRCOM, "%<|>old =", wanted)


def test_a_write_tells_who_reads_it_and_how_long_it_stays():
    text = llvm_loop(f"{SHIFT}\nstore i64 0, ptr %back")
    assert told(text, "st<|>ore i64 %old").split("\n\n")[:2] == [
        "This writes `%old` to `%A[%i]`, for `1 ≤ %i < %n`",
        "- when `%i < %n - 1`: read at line 12 one iteration later\n"
        "- when `%i < %n - 1`: stays until line 14 overwrites it one iteration later\n"
        "- when `%i = %n - 1`: stays to the end of the function",
    ]


def test_a_write_that_nothing_reads():
    assert "Nothing reads it." in told(llvm_loop("store i64 0, ptr %at\nstore i64 1, ptr %at"), "st<|>ore")


def test_an_array_tells_what_its_elements_hold():
    wanted = """
        At the end of the function, the elements of `%A` that it writes hold

        - `%A[0]`: `%x`, stored at line 12
        - `%A[x]` for `1 ≤ x < @N`: `%old`, stored at line 23

        Assuming: @N is not negative.
    """
    check(CIRCOM, "%<|>A = llzk", wanted)


def test_nothing_is_said_of_an_array_that_only_unknown_code_writes():
    assert told(llvm_loop("%old = load i64, ptr %at\ncall void @take(ptr %A)"), "noalias %<|>A") is None


def test_a_phi_by_iteration():
    body = """
        %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %x) -> (!F) {
          %more = felt.mul %so_far, %so_far : !F, !F
          scf.yield %more : !F
        }
    """
    wanted = """
        `%so_far` takes

        - first iteration: `%x`
        - later iterations: `%more`, as it was one iteration earlier
    """
    check(llzk_function(body), "(%<|>so_far", wanted)


def test_a_record_is_an_element():
    text = llzk_function("pod.write %p[@b] = %x : !Pair, !F\n%b = pod.read %p[@b] : !Pair, !F", "%p: !Pair")
    check(text, "%<|>b =", "`%b` reads `%p.b`: `%x`, stored at line 9\n\n`{ L10[] -> L9[] }`")


def test_a_source_that_moves_in_two_loops():
    body = """
        scf.for %i = %c1 to %c8 step %c1 {
          scf.for %j = %c1 to %c8 step %c1 {
            %up = arith.subi %i, %c1 : index
            %left = arith.subi %j, %c1 : index
            %old = array.read %M[%up, %left] : !array.type<8,8 x !F>, !F
            array.write %M[%i, %j] = %old : !array.type<8,8 x !F>, !F
          }
        }
    """
    markdown = told(llzk_function(body, "%M: !array.type<8,8 x !F>"), "%<|>old =")
    assert "stored at line 14 one iteration of `%i` earlier, when `%j` was `%j - 1`" in markdown


def test_accesses_of_mixed_width_show_their_bytes():
    text = llvm_loop("store i64 %x, ptr %at\n%low = load i8, ptr %at")
    assert told(text, "st<|>ore").startswith("This writes `%x` to `%A[%i][0…7]`")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (f"{SHIFT}\ncall void @unknown()", "line 14 may write it: what it does is not known"),
        (
            "%j = load i64, ptr %at\n%some = getelementptr i64, ptr %A, i64 %j\n"
            "%old = load i64, ptr %some\nstore i64 %old, ptr %at",
            "it is not known which element it reads: %j is read from memory in a loop",
        ),
    ],
)
def test_what_cannot_be_modelled_is_named_and_does_not_lose_the_loop(body, reason):
    markdown = told(llvm_loop(body, arguments="ptr %A"), "%<|>old =")
    assert ", for `1 ≤ %i < %n`" in markdown
    assert f"This is not exact, because {reason}." in markdown
    assert "Entry[]" not in markdown


def test_an_assumption_is_shown_with_what_rests_on_it():
    text = llvm_loop(f"{SHIFT}\nstore i64 0, ptr %B", arguments="ptr %A, ptr %B")
    assert "Assuming: %A and %B do not overlap." in told(text, "%<|>old =")

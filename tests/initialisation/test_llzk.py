"""A line that ends in `// CODE` gets that finding, and no other line gets any."""

import re

import pytest

from irlens.ide.cursor import Cursor
from irlens.ide.hover.initialisation import describe
from irlens.passes.llzk.write_backs import write_backs
from irlens.passes.registry import DeclinedError
from irlens.rules.check import check
from irlens.rules.fixing import fix_all
from irlens.workspace.settings import Budgets, Settings
from support.circom import component_array
from support.fixtures import document_of, findings_of, with_cursor


def module(body, others=""):
    return f"""
!P = !pod.type<[@x: index, @y: index]>
!A = !array.type<3 x !P>
!V = !array.type<3 x index>
module attributes {{llzk.lang}} {{
function.def private @take(!P)
{others}
function.def @f(%n: index, %c: i1, %d: i1) {{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c2 = arith.constant 2 : index
%c3 = arith.constant 3 : index
%p = pod.new : !P
{body.strip()}
function.return
}}
}}"""


def checked(body):
    document = document_of(module(body), "llzk")
    lines = document.source.data.decode().split("\n")
    marked = [
        (i, found[1]) for i, line in enumerate(lines, 1) if (found := re.search(r"// ([a-z-]+)$", line))
    ]
    assert findings_of(document) == marked
    return check(document)


def notes(finding):
    return [note.message for note in finding.related]


def codes(text, settings=None):
    return [finding.code for finding in check(document_of(text, "llzk", settings))]


def test_a_record_that_is_never_written():
    (finding,) = checked("""
        pod.write %p[@x] = %n : !P, index
        %y = pod.read %p[@y] : !P, index // uninit-read
    """)
    assert finding.message == "record @y of %p is read but never written"
    assert notes(finding) == ["created here without @y"]


def test_the_message_names_the_branch_and_an_argument_that_takes_it():
    (finding,) = checked("""
        %big = arith.cmpi sge, %n, %c0 : index
        scf.if %big { pod.write %p[@x] = %n : !P, index }
        %x = pod.read %p[@x] : !P, index // maybe-uninit-read
    """)
    assert finding.message == "record @x of %p is read but not written when %big is false (as for %n = -1)"
    assert notes(finding)[1] == "the write is skipped when %big is false"


def test_a_loop_that_stops_one_short():
    (finding,) = checked("""
        %v = array.new : !V
        scf.for %i = %c0 to %c2 step %c1 { array.write %v[%i] = %n : !V, index }
        scf.for %i = %c0 to %c3 step %c1 {
          %e = array.read %v[%i] : !V, index // uninit-read
        }
    """)
    assert finding.message == "%v[2] is read but never written"
    assert notes(finding)[1:] == [
        "this loop writes other elements, in its 2 iterations",
        "it happens in iteration 2 of this loop, counting from 0",
    ]
    assert finding.fixes == ()


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(
            """
            %below = arith.cmpi slt, %n, %c3 : index
            %above = arith.cmpi sge, %n, %c3 : index
            scf.if %above { } else { pod.write %p[@x] = %n : !P, index }
            %both = arith.andi %below, %c : i1
            scf.if %both { %x = pod.read %p[@x] : !P, index }
            """,
            id="conditions that imply each other",
        ),
        pytest.param(
            """
            bool.assert %c
            scf.if %c { pod.write %p[@x] = %n : !P, index }
            %x = pod.read %p[@x] : !P, index
            """,
            id="an asserted condition",
        ),
        pytest.param(
            """
            %q = pod.new : !P
            %either = arith.select %c, %p, %q : !P
            pod.write %either[@x] = %n : !P, index
            scf.if %c { %x = pod.read %p[@x] : !P, index }
            %y = pod.read %q[@y] : !P, index // uninit-read
            """,
            id="a choice of pods",
        ),
        pytest.param(
            """
            scf.for %i = %c0 to %n step %c1 {
              %later = arith.cmpi sgt, %i, %c0 : index
              scf.if %later { %x = pod.read %p[@x] : !P, index }
              scf.if %later {
                %y = pod.read %p[@y] : !P, index // uninit-read
              }
              pod.write %p[@x] = %i : !P, index
            }
            """,
            id="a value from the iteration before",
        ),
        pytest.param(
            """
            pod.write %p[@x] = %n : !P, index
            function.call @take(%p) : (!P) -> () // uninit-escape
            scf.if %c { pod.write %p[@y] = %n : !P, index }
            function.call @take(%p) : (!P) -> () // uninit-escape
            scf.if %c { function.call @take(%p) : (!P) -> () }
            """,
            id="escapes",
        ),
        pytest.param(
            """
            "other.fill"(%p) : (!P) -> () // unknown-dialect
            %x = pod.read %p[@x] : !P, index
            """,
            id="an opaque op",
        ),
        pytest.param(
            """
            pod.write %pp[@x] = %n : !P, index // undefined-name
            %x = pod.read %p[@x] : !P, index
            """,
            id="a misspelt write",
        ),
        pytest.param(
            """
            %big = array.new : !array.type<1000000,1000000 x index>
            array.write %big[%c1, %c2] = %n : !array.type<1000000,1000000 x index>, index
            %a = array.read %big[%c1, %c2] : !array.type<1000000,1000000 x index>, index
            %b = array.read %big[%c2, %c1] : !array.type<1000000,1000000 x index>, index // uninit-read
            """,
            id="a million million leaves",
        ),
        pytest.param(
            """
            %v = array.new : !V
            %holder = pod.new {@v = %v} : !pod.type<[@v: !V]>
            array.write %v[%c0] = %n : !V, index // lost-write
            %again = pod.read %holder[@v] : !pod.type<[@v: !V]>, !V
            %e = array.read %again[%c0] : !V, index
            """,
            id="a write after the array was stored",
        ),
    ],
)
def test_findings(body):
    checked(body)


@pytest.mark.parametrize(("components", "inputs"), [(2, 1), (3, 4), ("@N", 2), (2, "@N"), ("@N", "@N")])
def test_a_circom_countdown_is_fine(components, inputs):
    assert codes(component_array(components, inputs)) == []


@pytest.mark.parametrize(
    ("components", "inputs", "assigned", "example"),
    [(2, 3, 2, ""), ("@N", 3, 2, " for @N = 2"), (2, "@N", 1, " for @N = 2")],
)
def test_a_countdown_that_is_one_short(components, inputs, assigned, example):
    (finding,) = check(document_of(component_array(components, inputs, assigned=assigned), "llzk"))
    assert finding.code == "uninit-read"
    assert finding.message == f"the subcomponent in %slots[0].comp never runs: its count ends at 1{example}"
    assert notes(finding)[1] == "it would run here, once all its inputs are assigned"
    assert finding.fixes == ()


@pytest.mark.parametrize(("components", "inputs"), [(2, 2), ("@N", 2), (2, "@N")])
def test_a_count_that_is_stored_back_only_at_zero_is_lost_until_fixed(components, inputs):
    text = component_array(components, inputs, stores_back=False)
    assert codes(text) == ["lost-write"]
    fixed = fix_all(document_of(text, "llzk"), unsafe=True)
    assert fixed.remaining == []
    assert [edit.text.strip() for edit in fixed.edits] == ["array.write %slots[%i2] = %slot : !Slots, !Slot"]


def test_a_count_of_one_is_never_lost():
    assert codes(component_array(2, 1, stores_back=False)) == []


def test_the_fix_makes_a_read_arbitrary():
    fixed = fix_all(document_of(module("%y = pod.read %p[@y] : !P, index"), "llzk"), unsafe=True)
    assert b"%y = llzk.nondet : index\n" in fixed.document.source.data
    assert fixed.remaining == []


def test_write_backs_to_an_array_that_was_built_from_its_elements():
    body = """
        %a = array.new %p, %p, %p : !A
        pod.write %p[@x] = %n : !P, index // stays
        %e = array.read %a[%n] : !A, !P
    """
    document = document_of(module(body), "llzk")
    edits = write_backs(document)
    assert {document.source.data[: edit.start].endswith(b"// stays") for edit in edits} == {True}
    assert len(set(re.findall(r"array.write %a\[(%\w+)\] = %p", "".join(edit.text for edit in edits)))) == 3


def test_no_write_back_reaches_a_caller():
    callee = """function.def @set(%q: !P, %v: index) {
        pod.write %q[@x] = %v : !P, index
        function.return
    }"""
    call = "function.call @set(%p, %n) : (!P, index) -> ()"
    assert write_backs(document_of(module(call, callee), "llzk")) == []
    with pytest.raises(DeclinedError, match="@set changes %p"):
        write_backs(document_of(module(call + "\n%x = pod.read %p[@x] : !P, index", callee), "llzk"))


def test_a_small_budget_gives_a_hint_and_no_guess():
    assert set(codes(component_array(8, 8), Settings(budgets=Budgets(init_steps=500)))) == {"analysis-limit"}


def test_hover_shows_each_record():
    body = """
        %q = pod.new {@a = %c2, @b = %n} : !pod.type<[@a: index, @b: index, @p: !P]>
        scf.if %c { pod.write %p[@x] = %n : !P, index }
        pod.write %<|>q[@p] = %p : !pod.type<[@a: index, @b: index, @p: !P]>, !P
    """
    assert describe(Cursor(*with_cursor(module(body), "llzk"))).split("\n")[2:] == [
        "- `%q.a`: written, holds 2",
        "- `%q.b`: written",
        "- `%q.p.x`: written on some paths or in some iterations",
        "- `%q.p.y`: not written",
    ]


def test_hover_shows_a_long_array_in_runs_and_admits_what_it_does_not_know():
    body = """
        %v = array.new : !array.type<100 x index>
        array.write %v[%c0] = %n : !array.type<100 x index>, index
        %w = scf.for %i = %c0 to %n step %c1 iter_args(%u = %v) -> !array.type<100 x index> {
          array.write %u[%i] = %n : !array.type<100 x index>, index
          scf.yield %u : !array.type<100 x index>
        }
    """
    before = describe(Cursor(*with_cursor(module(body.replace("= %v)", "= %<|>v)")), "llzk")))
    assert before.endswith("- `%v[0]`: written\n- `%v[1]` to `%v[99]`: not written")
    assert describe(Cursor(*with_cursor(module(body.replace("%w", "%<|>w")), "llzk"))).endswith(
        "may be written"
    )


def test_one_iteration_too_many_is_one_finding():
    text = component_array(2, 2).replace("lt(%j, %assigned_f)", "le(%j, %assigned_f)")
    assert codes(text) == ["out-of-bounds"]


def test_a_subcomponent_that_never_runs_is_named_by_its_member():
    text = """
!Sub = !struct.type<@Sub>
!Top = !struct.type<@Top>
!Slot = !pod.type<[@count: index, @comp: !Sub]>
module attributes {llzk.lang} {
  struct.def @Sub {
    function.def private @compute() -> !Sub
    function.def private @constrain(!Sub)
  }
  struct.def @Top {
    struct.member @lt : !Sub
    function.def @compute() -> !Top {
      %self = struct.new : !Top
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c64 = arith.constant 64 : index
      %slot = pod.new {@count = %c64} : !Slot
      %was = pod.read %slot[@count] : !Slot, index
      %left = arith.subi %was, %c1 : index
      pod.write %slot[@count] = %left : !Slot, index
      %done = arith.cmpi eq, %left, %c0 : index
      scf.if %done {
        %sub = function.call @Sub::@compute() : () -> !Sub
        pod.write %slot[@comp] = %sub : !Slot, !Sub
      }
      %used = pod.read %slot[@comp] : !Slot, !Sub
      %kept = pod.read %slot[@comp] : !Slot, !Sub
      struct.writem %self[@lt] = %kept : !Top, !Sub
      function.return %self : !Top
    }
    function.def private @constrain(!Top)
  }
}"""
    found = [each for each in check(document_of(text, "llzk")) if each.code == "uninit-read"]
    assert [(each.message, each.fixes) for each in found] == [("@lt never runs: its count ends at 63", ())]

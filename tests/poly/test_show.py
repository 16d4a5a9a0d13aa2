"""`irlens show scops` and `irlens show zones`, and what is left when isl is not there or gives up."""

from textwrap import dedent
from xml.etree import ElementTree

import islpy as isl
import pytest

from irlens.ide.cursor import Cursor
from irlens.ide.hover import hover
from irlens.poly.detection import scop_detection
from irlens.workspace.workspace import Workspace
from support.commands import found_by, irlens, write
from support.small_loops import circom_template, llvm_loop, llzk_function

SHIFT = "%old = load i64, ptr %back\nstore i64 %old, ptr %at"
PAST_THE_END = (
    llvm_loop(
        "store i64 %x, ptr %at\n%old = load i64, ptr %at",
        "%A = getelementptr inbounds i64, ptr @G, i64 0",
        end=9,
        arguments="ptr %B",
    )
    + "@G = global [8 x i64] zeroinitializer\n"
)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shown(topic, text, *options):
    call = irlens("show", topic, write("a.llzk" if "llzk.lang" in text else "a.ll", text), *options)
    assert call.status == 0, call.stderr
    return call


def reported(topic, text):
    return shown(topic, text, "--format", "json").json["functions"][0]


def test_scops_as_text():
    assert shown("scops", llvm_loop(SHIFT)).text == dedent("""\
        @f
          the function
            n is %n
            A0 is %A, with strides 8
            S1 (%loop)
              domain     [n] -> { S1[i] : 0 <= i < n - 1 }
              schedule   { S1[i] -> [1, i, 0] }
              read       { S1[i] -> A0[i] }  (line 12)
              must-write { S1[i] -> A0[i + 1] }  (line 13)
        """)


def test_scops_list_assumptions_and_obstacles():
    body = "%j = load i64, ptr %at\n%some = getelementptr i64, ptr %B, i64 %j\nstore i64 0, ptr %some"
    (scop,) = reported("scops", llvm_loop(body, arguments="ptr %A, ptr %B"))["scops"]
    assert scop["assumptions"] == [{"line": 14, "claim": "%A and %B do not overlap", "holds": None}]
    assert scop["obstacles"] == [{"line": 14, "reason": "%j is read from memory in a loop"}]
    assert [access["kind"] for access in scop["statements"][0]["accesses"]] == ["read", "may-write"]


def test_zones_as_text():
    assert shown("zones", llvm_loop(SHIFT)).text == dedent("""\
        @f
          line 12 reads [n] -> { L12[i] -> L13[i - 1] : 0 < i < n - 1; L12[0] -> Entry[] : n >= 2 }
          known content in the function
            where A0 is %A, V0 is %old
            at    [n] -> { L12[i] -> [A0[i] -> V0[i]] : 0 <= i < n - 1 }
            after [n] -> { L13[i] -> [A0[i + 1] -> V0[i]] : 0 <= i < n - 1 }
              until [n] -> { L13[i] -> Exit[] : 0 <= i < n - 1 }
        """)


def test_a_source_can_be_read_back_by_isl():
    text = circom_template("%old = array.read %A[%back] : !Row, !F\narray.write %A[%i] = %old : !Row, !F")
    (read,) = reported("zones", text)["reads"]
    wanted = "[N] -> { L22[0] -> L11[] : N > 1; L22[i] -> L23[i - 1] : 1 <= i <= N - 2 }"
    assert isl.UnionMap(read["source"]).is_equal(isl.UnionMap(wanted))


def test_a_read_without_a_source_has_a_reason():
    assert reported("zones", llvm_loop(f"{SHIFT}\ncall void @take(ptr %A)"))["reads"] == [
        {"line": 12, "source": None, "reason": "line 14 may write it: what it does is not known"}
    ]


def test_a_short_counter_is_assumed_not_to_wrap():
    text = """
        define void @f(ptr %A, i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i16 [ 0, %entry ], [ %next, %loop ]
          %at = getelementptr inbounds i8, ptr %A, i16 %i
          %old = load i8, ptr %at
          %next = add i16 %i, 3
          %wide = sext i16 %next to i32
          %more = icmp slt i32 %wide, %n
          br i1 %more, label %loop, label %done
        done:
          ret void
        }
    """
    (read,) = reported("zones", text)["reads"]
    assert read["assumptions"] == ["%next does not wrap (%n ≤ 32766)"]


def test_rows_that_fit_only_tiny_loops_are_not_assumed():
    body = """
        %pair = getelementptr inbounds [2 x i64], ptr %A, i64 %i
        %old = load i64, ptr %pair
        store i64 %x, ptr %at
    """
    (read,) = reported("zones", llvm_loop(body))["reads"]
    assert (read["source"], read["assumptions"]) == ("[n] -> { L13[i] -> Entry[] : 0 <= i < n - 1 }", [])


def test_a_cycle_with_two_entries_is_named():
    text = """
        define void @f(i1 %c, ptr %p) {
          br i1 %c, label %a, label %b
        a:
          %v = load i8, ptr %p
          br label %b
        b:
          br label %a
        }
    """
    assert reported("zones", text)["reads"][0]["reason"].endswith("a cycle has several entries")


@pytest.mark.parametrize(
    "text",
    [
        llvm_loop(SHIFT),
        llzk_function("scf.for %i = %c1 to %n step %c1 {\narray.write %A[%i] = %x : !Row, !F\n}"),
    ],
)
def test_the_picture_follows_the_parameters(text):
    def boxes(n):
        picture = ElementTree.fromstring(shown("zones", text, "--format", "svg", "--set", f"n={n}").text)
        return len(picture.findall(".//{*}rect"))

    assert 0 < boxes(2) < boxes(5)


def test_an_unknown_parameter_is_a_wrong_call():
    call = irlens("show", "zones", write("a.ll", llvm_loop(SHIFT)), "--format", "svg", "--set", "m=2")
    assert (call.status, call.stderr) == (2, "irlens: there is no parameter `m`, only: n\n")


def hovered(path, name):
    document = Workspace().open(path.absolute(), path.read_text(), "llvm")
    return hover(Cursor(document, document.source.data.index(name) + 1))


def test_a_spent_budget_is_told_everywhere():
    path = write("a.ll", PAST_THE_END)
    assert found_by(path) == [("a.ll", 12, "out-of-bounds")]
    write("irlens.toml", "[budgets]\nisl-operations = 20\n")
    reason = "isl needs more than 20 operations (the setting budgets.isl-operations)"
    assert found_by(path) == [("a.ll", 12, "analysis-limit")]
    assert reported("zones", PAST_THE_END)["reads"] == [{"line": 13, "source": None, "reason": reason}]
    assert f"No zones are known here, because {reason}." in hovered(path, b"%old")
    call = irlens("opt", "-p", "forward-loads", path)
    assert (call.status, call.text) == (0, PAST_THE_END)
    assert reason in call.stderr


def test_without_islpy_everything_else_goes_on(monkeypatch):
    monkeypatch.setattr(scop_detection, "_has_isl", lambda: False)
    path = write("a.ll", PAST_THE_END)
    assert found_by(path) == [("a.ll", 12, "analysis-limit")]
    assert "No zones are known here, because islpy is not installed." in hovered(path, b"%old")
    assert "in iteration k" in hovered(path, b"%i =")
    for topic in ("scops", "zones"):
        call = irlens("show", topic, path)
        assert (call.status, call.stderr) == (1, "irlens: analysis-limit: islpy is not installed\n")
    assert "islpy is not installed" in irlens("opt", "-p", "forward-loads", path).stderr

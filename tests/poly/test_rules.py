"""The rules that ask the polyhedral model."""

import pytest

from irlens.rules.check import check
from irlens.workspace.settings import Settings
from support.fixtures import document_of
from support.small_loops import FELT, circom_template, llvm_loop, llzk_function

LOCAL = {"before": "%A = alloca [8 x i64]", "arguments": "ptr %B"}
SHIFT = "%old = array.read %A[%back] : !Row, !F\narray.write %A[%i] = %old : !Row, !F"
FIRST = "array.write %A[%c0] = %x : !Row, !F"


def found(text, *codes):
    """The line, code and message of each finding: of the default rules, or of `codes`."""
    settings = Settings(select=frozenset(codes) or None)
    document = document_of(text, "llzk" if "llzk.lang" in text else "llvm", settings)
    assert not document.module.findings
    return [(document.source.lines.line_of(f.span.start) + 1, f.code, f.message) for f in check(document)]


def lines(text, code):
    return [line for line, _, _ in found(text, code)]


def fill_and_read(subscript):
    return llzk_function(
        f"""
        %local = array.new : !Row
        scf.for %i = %c0 to %n step %c1 {{
          array.write %local[%i] = %x : !Row, !F
        }}
        scf.for %i = %c0 to %n step %c1 {{
          %next = arith.addi %i, %c1 : index
          %twice = arith.addi %i, %i : index
          %v = array.read %local[{subscript}] : !Row, !F
        }}
        """
    )


@pytest.mark.parametrize(
    ("subscript", "wanted"),
    [
        ("%i", []),
        ("%next", [("uninit-read", "%local[1] is read but never written for %n = 1")]),
        ("%twice", [("maybe-uninit-read", "%local[2] is read but not written for %n = 2")]),
    ],
)
def test_an_unwritten_read_has_one_finding_with_a_witness(subscript, wanted):
    assert found(fill_and_read(subscript)) == [(16, *each) for each in wanted]


def test_an_unwritten_read_under_a_symbolic_bound_in_llvm():
    after = """
        %last = getelementptr inbounds i64, ptr %A, i64 %n
        %v = load i64, ptr %last
        store i64 %v, ptr %B
    """
    assert found(llvm_loop("store i64 %x, ptr %at", after=after, start=0, **LOCAL)) == [
        (18, "uninit-read", "%A[1] is read but never written for %n = 1")
    ]


def test_a_template_is_checked_for_all_sizes():
    assert found(circom_template(SHIFT, FIRST)) == []
    assert found(circom_template(SHIFT)) == [
        (22, "uninit-read", "%A[0] is read but never written for @N = 2"),
        (27, "uninit-escape", "%A[0] is returned but never written for @N = 2"),
    ]


def test_a_fault_that_both_analyses_see_is_told_once():
    text = llvm_loop("%old = load i64, ptr %back\nstore i64 %old, ptr %at", **LOCAL)
    assert [finding[:2] for finding in found(text)] == [(12, "uninit-read")]


def test_one_iteration_too_many():
    assert found(llvm_loop("store i64 %x, ptr %at", end=8, **LOCAL)) == []
    assert found(llvm_loop("store i64 %x, ptr %at", end=9, **LOCAL)) == [
        (12, "out-of-bounds", "%A[8] is written but lies outside %A ([8 x i64])")
    ]


def test_before_the_start_for_every_argument():
    ((line, _, message),) = found(llvm_loop("store i64 %x, ptr %back", start=0, **LOCAL))
    assert (line, message) == (12, "%A[-1] is written but lies outside %A ([8 x i64]) for %n = 1")


@pytest.mark.parametrize("field", [FELT, "!felt.type"])
@pytest.mark.parametrize(
    ("body", "test"),
    [
        ("%up = cast.toindex %counter : !F", "le"),
        ("%up = cast.toindex %next : !F", "lt"),
    ],
)
def test_up_to_and_including_a_templates_size(body, test, field):
    text = circom_template(f"{body}\narray.write %A[%up] = %x : !Row, !F", test=test).replace(FELT, field)
    assert lines(text, "out-of-bounds") == [23]


@pytest.mark.parametrize("start", [0, 8])
def test_that_an_argument_could_be_large_is_no_evidence(start):
    assert found(llvm_loop("store i64 %x, ptr %at", start=start, **LOCAL)) == []


def test_a_test_that_is_not_modelled_may_keep_a_walk_in_bounds():
    body = """
        %wanted = load i1, ptr %B
        br i1 %wanted, label %lane, label %rest
        lane:
        %far = getelementptr inbounds i64, ptr %at, i64 8
        store i64 %x, ptr %far
        br label %rest
        rest:
    """
    text = llvm_loop(body, **LOCAL).replace("[ %next, %loop ]", "[ %next, %rest ]")
    assert found(text) == []
    assert lines(text.replace("ptr %at, i64 8", "ptr %A, i64 8"), "out-of-bounds") == [16]


def test_an_array_of_run_time_size_has_no_element_before_its_first():
    after = """
        %end = getelementptr inbounds i64, ptr %A, i64 %n
        %last = getelementptr inbounds i64, ptr %end, i64 -1
        %v = load i64, ptr %last
        store i64 %v, ptr %B
    """
    before = "%A = alloca i64, i64 %n\nstore i64 0, ptr %A"
    assert found(llvm_loop("store i64 %x, ptr %at", before, after, arguments="ptr %B")) == []


def test_a_read_out_of_bounds_is_not_also_unwritten():
    text = llzk_function("%local = array.new : !Row\n%v = array.read %local[%c8] : !Row, !F")
    assert [finding[:2] for finding in found(text)] == [(10, "out-of-bounds")]


@pytest.mark.parametrize(
    ("body", "dead"),
    [
        ("store i64 1, ptr %at\nstore i64 2, ptr %at", [12]),
        ("store i64 1, ptr %at\nstore i32 2, ptr %at", []),
        ("store volatile i64 1, ptr %at\nstore i64 2, ptr %at", []),
        ("store i64 1, ptr %at\ncall void @unknown()\nstore i64 2, ptr %at", []),
        ("store i64 1, ptr %at\n%v = load i64, ptr %B\nstore i64 %v, ptr %at", []),
        # The last iteration's store stays.
        ("store i64 1, ptr %at\nstore i64 2, ptr %back", []),
    ],
)
def test_dead_stores(body, dead):
    assert lines(llvm_loop(body, arguments="ptr %A, ptr %B"), "dead-store") == dead


def test_a_store_that_is_dead_only_an_iteration_later():
    text = llvm_loop("store i64 1, ptr %back\nstore i64 2, ptr %at", **LOCAL)
    assert lines(text, "dead-store") == [12, 13]


def test_a_dead_write_in_llzk():
    assert found(llzk_function(f"{FIRST}\n{FIRST}"), "dead-store") == [
        (9, "dead-store", "what this stores in %A is never read")
    ]


def test_an_array_that_the_next_iteration_reads_is_not_dead():
    body = """
        %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%previous = %A) -> (!Row) {
          %fresh = array.new : !Row
          %old = array.read %previous[%c0] : !Row, !F
          array.write %fresh[%c0] = %old : !Row, !F
          scf.yield %fresh : !Row
        }
    """
    assert lines(llzk_function(body), "dead-store") == []


def test_redundant_loads():
    assert found(llvm_loop("store i64 %x, ptr %at\n%v = load i64, ptr %at"), "redundant-load") == [
        (13, "redundant-load", "this load always gives %x")
    ]
    assert lines(llzk_function(f"{FIRST}\n%v = array.read %A[%c0] : !Row, !F"), "redundant-load") == [10]
    assert lines(llvm_loop("store i64 %x, ptr %at\n%v = load i64, ptr %back"), "redundant-load") == []

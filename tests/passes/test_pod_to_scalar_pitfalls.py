"""The cases that LLZK's own `-llzk-pod-to-scalar` gets wrong."""

import re

import pytest

from irlens.passes.registry import DeclinedError
from support.scalarizing import check_scalarized, results_of, scalarize

STRUCT = """
    struct.def @S {
      struct.member @m : !P {column}
      function.def @compute(%p: !P) -> !struct.type<@S> {
        %self = struct.new : <@S>
        struct.writem %self[@m] = %p : <@S>, !P
        function.return %self : !struct.type<@S>
      }
      function.def @constrain(%self: !struct.type<@S>, %p: !P) {
        %above = struct.readm %self[@m] : <@S>, !P {tableOffset = -1 : index}
        constrain.eq %above, %p : !P
        function.return
      }
    }
"""


def test_what_enters_or_leaves_a_record_is_a_copy():
    after, _ = scalarize("""
        function.def @f(%old: !F, %new: !F, %i: index) -> (!F, !F, !F) {
          %row = array.new %old, %old : !A
          %inner = pod.new {@x = %old} : !P
          %outer = pod.new {@p = %inner, @row = %row} : !pod.type<[@p: !P, @row: !A]>
          pod.write %inner[@x] = %new : !P, !F
          array.write %row[%i] = %new : !A, !F
          %taken = pod.read %outer[@row] : <[@p: !P, @row: !A]>, !A
          array.write %taken[%i] = %new : !A, !F
          %p = pod.read %outer[@p] : <[@p: !P, @row: !A]>, !P
          %x = pod.read %p[@x] : !P, !F
          %stored = pod.read %outer[@row] : <[@p: !P, @row: !A]>, !A
          %kept = array.read %stored[%i] : !A, !F
          %changed = array.read %row[%i] : !A, !F
          function.return %x, %kept, %changed : !F, !F, !F
        }
    """)
    for aggregates in ("copy", "alias"):
        assert results_of(after, 1, 2, 0, aggregates=aggregates) == ["1", "1", "2"]


def test_conditional_write_to_an_argument_keeps_its_other_records():
    after, _ = scalarize("""
        function.def @f(%p: !P, %a: !F, %t: i1) -> !P {
          scf.if %t {
            pod.write %p[@x] = %a : !P, !F
          }
          function.return %p : !P
        }
    """)
    assert "function.return %p_x_1, %p_y : !F, !F" in after and "nondet" not in after


def test_table_offset_goes_to_each_leaf():
    reads = re.findall(r"struct.readm %self\[(\S+)\].*(\{.*\})", scalarize(STRUCT)[0])
    assert reads == [("@m_x", "{tableOffset = -1 : index}"), ("@m_y", "{tableOffset = -1 : index}")]


def test_members_are_written_in_leaf_order():
    assert re.findall(r"struct.writem %self\[(\S+)\] = (\S+)", scalarize(STRUCT)[0]) == [
        ("@m_x", "%p_x"),
        ("@m_y", "%p_y"),
    ]


def test_attributes_follow_their_argument_when_the_count_stays_the_same():
    after, _ = scalarize("""
        function.def @f(%e: !Empty {function.arg_name = "e", llzk.pub}, %p: !P {function.arg_name = "p"}) {
          function.return
        }
    """)
    assert '@f(%p_x: !F {function.arg_name = "p.x"}, %p_y: !F {function.arg_name = "p.y"})' in after


def test_private_function_keeps_the_leaf_that_it_ignores():
    check_scalarized(
        """
        function.def private @first(%p: !P) -> !F {
          %x = pod.read %p[@x] : !P, !F
          function.return %x : !F
        }
        function.def @f(%p: !P) -> !F {
          %x = function.call @first(%p) : (!P) -> !F
          function.return %x : !F
        }
        """,
        """
        function.def private @first(%p_x: !F, %p_y: !F) -> !F {
          function.return %p_x : !F
        }
        function.def @f(%p_x: !F, %p_y: !F) -> !F {
          %x = function.call @first(%p_x, %p_y) : (!F, !F) -> !F
          function.return %x : !F
        }
        """,
    )


RETURNED = """
function.def @same(%p: !P) -> !P { function.return %p : !P }
function.def @f(%a: !F, %b: !F) -> !F {
  %p = pod.new {@x = %a} : !P
  %q = function.call @same(%p) : (!P) -> !P
  pod.write %p[@x] = %b : !P, !F
  %x = pod.read %q[@x] : !P, !F
  function.return %x : !F
}
"""
RECAST = """
function.def @f(%a: !F, %b: !F) -> !F {
  %c0 = arith.constant 0 : index
  %row = array.new %a, %a : !A
  %bus = pod.new {@row = %row} : !Bus
  %open = poly.unifiable_cast %row : (!A) -> !array.type<? x !F>
  %inner = pod.read %bus[@row] : !Bus, !A
  array.write %inner[%c0] = %b : !A, !F
  %x = array.read %open[%c0] : <? x !F>, !F
  function.return %x : !F
}
"""
TWINS = """
function.def @twins(%a: !F) -> !Ps {
  %p = pod.new {@x = %a} : !P
  %ps = array.new %p, %p : !Ps
  function.return %ps : !Ps
}
function.def @f(%a: !F, %b: !F) -> !F {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ps = function.call @twins(%a) : (!F) -> !Ps
  %first = array.read %ps[%c0] : !Ps, !P
  pod.write %first[@x] = %b : !P, !F
  %second = array.read %ps[%c1] : !Ps, !P
  %x = pod.read %second[@x] : !P, !F
  function.return %x : !F
}
"""
NESTED_TWINS = TWINS.replace(
    "  %ps = function.call @twins(%a) : (!F) -> !Ps\n",
    """%p = pod.new {@x = %a} : !P
    %inner = array.new %p, %p : !Ps
    %outer = pod.new {@all = %inner} : <[@all: !Ps]>
    %ps = pod.read %outer[@all] : <[@all: !Ps]>, !Ps
    """,
)


@pytest.mark.parametrize(
    "text", [RETURNED, RECAST, TWINS, NESTED_TWINS], ids=["call", "cast", "twins", "nested twins"]
)
def test_sharing_that_no_write_back_replaces_is_declined(text):
    assert (results_of(text, 1, 2), results_of(text, 1, 2, aggregates="alias")) == (["1"], ["2"])
    with pytest.raises(DeclinedError, match="no write-back does the same"):
        scalarize(text, aggregates="alias")


def test_an_argument_may_be_returned_if_nothing_writes_to_it_later():
    text = RETURNED.replace("  pod.write %p[@x] = %b : !P, !F\n", "  %y = pod.read %p[@x] : !P, !F\n")
    assert results_of(scalarize(text, aggregates="alias")[0], 1, 2) == ["1"]


def test_a_decrement_is_stored_back_in_nested_loops():
    text = """
    function.def @f(%a: !F, %t: i1) -> !F {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %grid = array.new : <1,1 x !P>
      scf.for %i = %c0 to %c1 step %c1 {
        scf.for %j = %c0 to %c1 step %c1 {
          %p = array.read %grid[%i, %j] : <1,1 x !P>, !P
          pod.write %p[@x] = %a : !P, !F
          scf.if %t {
            array.write %grid[%i, %j] = %p : <1,1 x !P>, !P
          }
        }
      }
      %last = array.read %grid[%c0, %c0] : <1,1 x !P>, !P
      %x = pod.read %last[@x] : !P, !F
      function.return %x : !F
    }
    """
    assert results_of(text, 5, False) == ["0"]
    assert results_of(scalarize(text, aggregates="alias")[0], 5, False) == ["5"]

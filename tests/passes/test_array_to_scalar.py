"""What array-to-scalar makes of each construct."""

import re

import pytest

from irlens.passes.registry import DeclinedError
from support.scalarizing import check_scalarized, scalarize

NAME = "array-to-scalar"


def test_write_in_a_branch_at_a_computed_constant():
    check_scalarized(
        """
        function.def @f(%a: !F, %t: i1) -> (!F, index) attributes {function.allow_non_native_field_ops} {
          %c0 = arith.constant 0 : index
          %one = felt.const 1 : !F
          %i = cast.toindex %one : !F
          %row = array.new : !A
          scf.if %t {
            array.write %row[%i] = %a : !A, !F
          }
          %last = array.read %row[%i] : !A, !F
          %n = array.len %row, %c0 : !A
          function.return %last, %n : !F, index
        }
        """,
        """
        function.def @f(%a: !F, %t: i1) -> (!F, index) attributes {function.allow_non_native_field_ops} {
          %row_1 = llzk.nondet : !F
          %row_1_1 = scf.if %t -> (!F) {
            scf.yield %a : !F
          } else {
            scf.yield %row_1 : !F
          }
          %c2 = arith.constant 2 : index
          function.return %row_1_1, %c2 : !F, index
        }
        """,
        NAME,
        ["%row[1] is read and may be unwritten; that is now an llzk.nondet, with no warning"],
    )


def test_members_share_one_counter_and_arguments_name_their_indices():
    after, _ = scalarize(
        """
        struct.def @S {
          struct.member @m : !A {llzk.pub}
          struct.member @n : !A
          function.def @product(%a: !array.type<2,1 x !F> {function.arg_name = "a"},
                                %b: !array.type<1 x !F> {function.arg_name = "b"}) -> !struct.type<@S> {
            %self = struct.new : <@S>
            function.return %self : !struct.type<@S>
          }
        }
        """,
        NAME,
    )
    members = ["@m_0 : !F {llzk.pub}", "@m_1 : !F {llzk.pub}", "@n_2 : !F", "@n_3 : !F"]
    assert re.findall(r"struct.member (.*)", after) == members
    assert re.findall(r'arg_name = "(.*?)"', after) == ["a[0][0]", "a[1][0]", "b"]


@pytest.mark.parametrize("index", ["%i", "%c2"])
def test_argument_is_rebuilt_for_an_index_that_names_no_fixed_element(index):
    after, notes = scalarize(
        f"""
        function.def @f(%row: !A, %i: index) -> !F {{
          %c2 = arith.constant 2 : index
          %e = array.read %row[{index}] : !A, !F
          function.return %e : !F
        }}
        """,
        NAME,
    )
    assert "%row = array.new %row_0, %row_1 : !A" in after
    assert notes == ["%row stays whole: an index is not a constant within its bounds"]


def test_signature_stays_if_a_caller_passes_another_shape():
    before = """
        function.def private @g(!A)
        function.def @f(%open: !array.type<? x !F>) {
          function.call @g(%open) : (!array.type<? x !F>) -> ()
          function.return
        }
    """
    after, notes = scalarize(before, NAME)
    assert "@g(!A)" in after
    assert notes == ["@g stays whole: function.call uses it at a type with other leaves"]


def test_millions_of_elements_are_an_input_limit():
    with pytest.raises(DeclinedError) as declined:
        scalarize("function.def @f() {\n%m = array.new : <9999,9999 x !F>\nfunction.return\n}", NAME)
    assert declined.value.code == "input-limit" and declined.value.span

"""What pod-to-scalar makes of pods that pass through type variables."""

import re

from support.scalarizing import check_scalarized, results_of, scalarize


def test_type_variable_is_resolved_for_the_template_and_its_users():
    check_scalarized(
        """
        poly.template @U {
          poly.param @X : !poly.tvar<@X>
          function.def @first(%v: !poly.tvar<@X>) -> !F {
            %p = poly.unifiable_cast %v : (!poly.tvar<@X>) -> !P
            %x = pod.read %p[@x] : !P, !F
            function.return %x : !F
          }
        }
        function.def @f(%p: !P) -> !F {
          %x = function.call @U::@first<[!P]>(%p) : (!P) -> !F
          function.return %x : !F
        }
        """,
        """
        poly.template @U {
          function.def @first(%v_x: !F, %v_y: !F) -> !F {
            function.return %v_x : !F
          }
        }
        function.def @f(%p_x: !F, %p_y: !F) -> !F {
          %x = function.call @U::@first(%p_x, %p_y) : (!F, !F) -> !F
          function.return %x : !F
        }
        """,
    )


GENERIC = """
    poly.template @U {
      poly.param @X : !poly.tvar<@X>
      function.def @same(%v: !poly.tvar<@X>) -> !poly.tvar<@X> {
        function.return %v : !poly.tvar<@X>
      }
    }
    poly.template @V {
      poly.param @N : index
      poly.param @Y : !poly.tvar<@Y>
      function.def @pass(%v: !poly.tvar<@Y>) -> !poly.tvar<@Y> {
        %w = function.call @U::@same<[@Y]>(%v) : (!poly.tvar<@Y>) -> !poly.tvar<@Y>
        function.return %w : !poly.tvar<@Y>
      }
    }
    function.def @f(%a: !F, %b: !F) -> !F {
      %p = pod.new {@x = %a, @y = %b} : !P
      %q = function.call @V::@pass<[3, !P]>(%p) : (!P) -> !P
      %y = pod.read %q[@y] : !P, !F
      // more
      function.return %y : !F
    }
"""


def test_generic_functions_take_the_pod_type_of_their_calls():
    after, notes = scalarize(GENERIC)
    assert (notes, re.findall("pod|tvar", after), results_of(after, 1, 2)) == ([], [], ["2"])
    assert "@V::@pass<[3]>(%a, %b)" in after


def test_generic_function_is_cloned_if_its_calls_disagree():
    after, notes = scalarize(GENERIC.replace("// more", "%z = function.call @U::@same(%y) : (!F) -> !F"))
    assert (notes, re.findall("pod", after), results_of(after, 1, 2)) == ([], [], ["2"])
    assert "@U_1::@same(%v_x, %v_y)" in after and "@U::@same(%q_y)" in after


def test_pod_is_rebuilt_for_a_generic_callee_that_needs_another_type():
    after, notes = scalarize(
        GENERIC.replace("function.return %v", "%n = felt.neg %v : !poly.tvar<@X>\nfunction.return %v")
    )
    assert "%v = pod.new {@x = %v_x, @y = %v_y} : !P" in after
    assert "%v is rebuilt, because function.call needs it whole" in notes

"""What pod-to-scalar makes of each construct."""

import re

import pytest

from irlens.passes.registry import DeclinedError, Options, find_pass
from irlens.passes.runner import run_pass
from irlens.syntax.text import apply_edits
from support.fixtures import document_of
from support.scalarizing import check_scalarized, module_text, results_of, scalarize, valid_document

PASS = find_pass("pod-to-scalar")


def test_last_write_wins_and_reads_of_an_unwritten_record_agree():
    check_scalarized(
        """
        function.def @f(%a: !F, %b: !F) -> (!F, !F, !F) {
          %point = pod.new {@x = %a} : !P // made here
          pod.write %point[@x] = %b : !P, !F // overwritten
          %x = pod.read %point[@x] : !P, !F
          %y = pod.read %point[@y] : !P, !F
          %again = pod.read %point[@y] : !P, !F
          function.return %x, %y, %again : !F, !F, !F
        }
        """,
        """
        function.def @f(%a: !F, %b: !F) -> (!F, !F, !F) {
          %point_y = llzk.nondet : !F // made here
          // overwritten
          function.return %b, %point_y, %point_y : !F, !F, !F
        }
        """,
        notes=["%point.y is read while unwritten; that is now an llzk.nondet, with no warning"] * 2,
    )


def test_writes_in_regions_become_results_and_carried_values():
    check_scalarized(
        """
    function.def @f(%a: !F, %t: i1, %n: index) -> !F {
      %p = pod.new {@x = %a, @y = %a} : !P
      %r:2 = scf.for %i = %n to %n step %n iter_args(%u = %a, %v = %a) -> (!F, !F) {
        scf.if %t {
          pod.write %p[@x] = %u : !P, !F
        } loc("f":1:1)
        scf.yield %v, %u : !F, !F
      } {loop_label = "L"}
      %x = pod.read %p[@x] : !P, !F
      %sum = felt.add %x, %r#1 : !F, !F
      function.return %sum : !F
    }
        """,
        """
    function.def @f(%a: !F, %t: i1, %n: index) -> !F {
      %r:2, %p_x = scf.for %i = %n to %n step %n iter_args(%u = %a, %v = %a, %p_x_1 = %a) -> (!F, !F, !F) {
        %p_x_2 = scf.if %t -> (!F) {
          scf.yield %u : !F loc("f":1:1)
        } else {
          scf.yield %p_x_1 : !F loc("f":1:1)
        } loc("f":1:1)
        scf.yield %v, %u, %p_x_2 : !F, !F, !F
      } {loop_label = "L"}
      %sum = felt.add %p_x, %r#1 : !F, !F
      function.return %sum : !F
    }
        """,
    )


def test_rare_region_ops_yield_what_they_write():
    before = """
        function.def @f(%a: !F, %i: index) -> (!F, !F) {
          %p = pod.new : !P
          scf.execute_region {
            %double = felt.add %a, %a : !F, !F
            pod.write %p[@x] = %double : !P, !F
            scf.yield
          }
          scf.index_switch %i case 1 {
            pod.write %p[@x] = %a : !P, !F
            pod.write %p[@y] = %a : !P, !F
            scf.yield
          } default {
            scf.yield
          }
          %x = pod.read %p[@x] : !P, !F
          %y = pod.read %p[@y] : !P, !F
          function.return %x, %y : !F, !F
        }
    """
    after, _ = scalarize(before)
    assert "pod." not in after
    assert [results_of(after, 5, i) for i in (0, 1)] == [["10", "0"], ["5", "5"]]


def test_read_modify_write_needs_no_copy_and_stores_only_what_changed():
    check_scalarized(
        """
        function.def @f(%bus: !Bus, %ps: !Ps, %a: !F, %i: index) -> (!Bus, !Ps) {
          scf.for %k = %i to %i step %i {
            %row = pod.read %bus[@row] : !Bus, !A
            array.write %row[%k] = %a : !A, !F
            pod.write %bus[@row] = %row : !Bus, !A
            %p = array.read %ps[%k] : !Ps, !P
            pod.write %p[@y] = %a : !P, !F
            array.write %ps[%k] = %p : !Ps, !P
          }
          function.return %bus, %ps : !Bus, !Ps
        }
        """,
        """
        function.def @f(%bus_row: !A, %ps_x: !A, %ps_y: !A, %a: !F, %i: index) -> (!A, !A, !A) {
          scf.for %k = %i to %i step %i {
            array.write %bus_row[%k] = %a : !A, !F
            array.write %ps_y[%k] = %a : !A, !F
          }
          function.return %bus_row, %ps_x, %ps_y : !A, !A, !A
        }
        """,
    )


def test_array_leaf_is_copied_where_both_sides_live_on():
    after, _ = scalarize("""
        function.def @f(%bus: !Bus, %a: !F, %i: index) -> (!Bus, !A) {
          %row = pod.read %bus[@row] : !Bus, !A
          array.write %row[%i] = %a : !A, !F
          function.return %bus, %row : !Bus, !A
        }
    """)
    assert "%row = array.extract %bus_row[] : !A" in after
    assert results_of(after, [1, 2], 5, 0) == [["1", "2"], ["5", "2"]]


SELECTED = """
    function.def @f(%p: !P, %q: !P, %t: i1, %a: !F) -> !F {
      %either = arith.select %t, %p, %q : !P
      pod.write %either[@x] = %a : !P, !F
      %y = pod.read %READ[@y] : !P, !F
      function.return %y : !F
    }
"""


def test_select_is_split_unless_a_write_shows_through_it():
    after, notes = scalarize(SELECTED.replace("READ", "either"))
    assert "%either_y = arith.select %t, %p_y, %q_y : !F" in after and not notes
    after, notes = scalarize(SELECTED.replace("READ", "p"))
    assert "arith.select %t, %p, %q : !P" in after
    assert notes == ["%p stays whole: this write to %either may also change %p, which is used later"]


def test_members_and_arguments_are_named_as_llzk_names_them():
    after, _ = scalarize("""
        struct.def @S {
          struct.member @m : !pod.type<[@p: !P, @none: !Empty]> {llzk.pub, signal}
          struct.member @m_p_x : i1
          struct.member @open : !array.type<? x !P> {signal}
          struct.member @hollow : !array.type<3 x !Empty>
          struct.member @gone : !Empty
          function.def @product(%a: !P {function.arg_name = "a"}, %one: !Bus {function.arg_name = "one"},
                                %b: !F {function.arg_name = "a.y"}) -> !struct.type<@S> {
            %self = struct.new : <@S>
            function.return %self : !struct.type<@S>
          }
        }
    """)
    assert re.findall(r"struct.member (.*)", after) == [
        "@m_p_x_0 : !F {llzk.pub, signal}",
        "@m_p_y : !F {llzk.pub, signal}",
        "@m_p_x : i1",
        "@open_x : !array.type<? x !F> {signal}",
        "@open_y : !array.type<? x !F> {signal}",
        "@open_shape : !array.type<? x none>",
        "@hollow : !array.type<3 x none>",
    ]
    assert re.findall(r'arg_name = "(.*?)"', after) == ["a.x", "a.y#1", "one", "a.y"]


def test_globals_and_declarations_are_split():
    check_scalarized(
        """
        global.def @g : !P
        function.def private @external(!P, !Empty) -> !Empty
        function.def @f(%e: !Empty) {
          %p = global.read @g : !P
          %none = function.call @external(%p, %e) : (!P, !Empty) -> !Empty
          function.return
        }
        """,
        """
        global.def @g_x : !F
        global.def @g_y : !F
        function.def private @external(!F, !F)
        function.def @f() {
          %p_x = global.read @g_x : !F
          %p_y = global.read @g_y : !F
          function.call @external(%p_x, %p_y) : (!F, !F) -> ()
          function.return
        }
        """,
    )


def test_containment_looks_for_all_leaves_at_one_index():
    after, _ = scalarize("""
        function.def @f(%ps: !Ps, %p: !P) attributes {function.allow_constraint} {
          constrain.in %ps, %p : !Ps, !P
          function.return
        }
    """)
    assert after.count("llzk.nondet : index") == 1
    assert re.findall(r"array.read (\S+)", after) == ["%ps_x[%ps_at]", "%ps_y[%ps_at]"]
    assert re.findall(r"arith.cmpi (\w+), %ps_at", after) == ["sge", "slt"]
    assert after.count("constrain.eq") == 4


def test_a_fixed_shape_gets_a_carrier_where_an_open_one_is_expected():
    before = """
        function.def @length(%ps: !array.type<? x !P>, %d: index) -> index {
          %n = array.len %ps, %d : !array.type<? x !P>
          function.return %n : index
        }
        function.def @make() -> !Ps {
          %ps = array.new : !Ps
          function.return %ps : !Ps
        }
        function.def @f(%d: index) -> (index, index) {
          %fixed = array.new : !Ps
          %open = function.call @make() : () -> !array.type<? x !P>
          %m = function.call @length(%fixed, %d) : (!Ps, index) -> index
          %n = array.len %open, %d : !array.type<? x !P>
          function.return %m, %n : index, index
        }
    """
    after, _ = scalarize(before)
    assert "%fixed_shape = array.new : !array.type<2 x none>" in after
    assert results_of(after, 0) == results_of(before, 0)


@pytest.mark.parametrize("quantifier", ["forall", "exists"])
def test_quantifier_becomes_a_loop(quantifier):
    before = f"""
        function.def @f(%a: !F, %b: !F) -> i1 attributes {{function.allow_non_native_field_ops}} {{
          %p = pod.new {{@x = %a, @y = %a}} : !P
          %q = pod.new {{@x = %a, @y = %b}} : !P
          %ps = array.new %p, %q : !Ps
          %holds = bool.{quantifier} %e in %ps : !Ps {{
            %x = pod.read %e[@x] : !P, !F
            %y = pod.read %e[@y] : !P, !F
            %differs = bool.cmp ne(%x, %y) : !F, !F
            bool.yield %differs
          }} attributes {{some.note}}
          function.return %holds : i1
        }}
    """
    after, _ = scalarize(before)
    assert "pod." not in after and "} {some.note}" in after
    assert [results_of(after, 1, b) for b in (1, 2)] == [results_of(before, 1, b) for b in (1, 2)]


def test_pod_outside_any_function():
    check_scalarized(
        """
        %a = felt.const 1 : !F
        %p = pod.new {@x = %a} : !P
        %x = pod.read %p[@x] : !P, !F
        %twice = felt.add %x, %x : !F, !F
        """,
        """
        %a = felt.const 1 : !F
        %twice = felt.add %a, %a : !F, !F
        """,
    )


def test_a_write_that_would_be_shared_through_a_split_pod_is_noted():
    _, notes = scalarize("""
        function.def @f(%a: !F, %row: !A, %i: index) -> (!A, !A) {
          %bus = pod.new {@row = %row} : !Bus
          %copy = pod.read %bus[@row] : !Bus, !A
          array.write %copy[%i] = %a : !A, !F
          function.return %row, %copy : !A, !A
        }
    """)
    assert [note.partition(" as")[0] for note in notes] == ["this write to %copy may not reach %row"]


def test_an_unwritten_element_that_is_still_reported_needs_no_note():
    after, notes = scalarize("""
        function.def @f() -> !F {
          %c0 = arith.constant 0 : index
          %ps = array.new : !Ps
          %p = array.read %ps[%c0] : !Ps, !P
          %x = pod.read %p[@x] : !P, !F
          function.return %x : !F
        }
    """)
    assert "array.read" in after and notes == []


def test_contract_follows_its_target():
    after, notes = scalarize("""
        function.def @f(%p: !P) -> !P {
          function.return %p : !P
        }
        verif.contract @C for @f (%p: !P, %r: !P) {
          %x = pod.read %r[@x] : !P, !F
          %y = pod.read %p[@y] : !P, !F
          %same = bool.cmp eq(%x, %y) : !F, !F
          verif.ensure_compute %same
        }
    """)
    assert "for @f (%p_x: !F, %p_y: !F, %r_x: !F, %r_y: !F)" in after and not notes


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("other.dialect %p", "other.dialect needs it whole"),
        ("cf.br ^next\n^next:", "several blocks"),
        (
            "%all = bool.forall %e in %row : !A {\npod.write %p[@x] = %e : !P, !F\nbool.yield %t\n}",
            "written inside bool.forall",
        ),
    ],
)
def test_what_cannot_be_split_stays_with_its_reason(body, reason):
    before = (
        "function.def @f(%row: !A, %t: i1) -> !F attributes {function.allow_non_native_field_ops} {\n"
        f"%p = pod.new : !P\n{body}\n%x = pod.read %p[@x] : !P, !F\nfunction.return %x : !F\n}}\n"
    )
    after, (note,) = scalarize(before)
    assert after == before and reason in note


def test_loop_with_an_invariant_keeps_what_it_carries():
    after, notes = scalarize("""
        function.def @f(%a: !F, %n: index) -> !F {
          %p = pod.new : !P
          scf.for %i = %n to %n step %n {
            pod.write %p[@x] = %a : !P, !F
          } {loop_label = "L"}
          %x = pod.read %p[@x] : !P, !F
          function.return %x : !F
        }
        verif.contract @C for @f (%a: !F, %n: index, %r: !F) {
          verif.invariant for @L(%lo: index, %i: index, %hi: index, %by: index) {
          }
        }
    """)
    assert "iter_args" not in after
    assert notes == ["%p stays whole: it is written in a loop that a contract describes"]


def test_ragged_arrays_stay_whole_and_the_rest_is_split():
    row = "!pod.type<[@v: !array.type<? x !F>]>"
    after, notes = scalarize(f"""
        function.def @f(%rows: !array.type<2 x {row}>, %p: !P, %i: index) -> index {{
          %row = array.read %rows[%i] : <2 x {row}>, {row}
          %v = pod.read %row[@v] : {row}, !array.type<? x !F>
          %n = array.len %v, %i : <? x !F>
          function.return %n : index
        }}
    """)
    assert "%row = array.read %rows[%i]" in after and "%p_x: !F" in after
    assert any("may differ in length" in note for note in notes)


def test_generic_form_stays_generic_and_keeps_locations():
    check_scalarized(
        """
        "function.def"() <{function_type = (!P, i1) -> !F, sym_name = "f"}> ({
        ^bb0(%p: !P, %t: i1 loc("f":1:1)):
          "scf.if"(%t) ({
            %0 = "pod.read"(%p) <{record_name = "y"}> : (!P) -> !F
            "pod.write"(%p, %0) <{record_name = "x"}> : (!P, !F) -> ()
            "scf.yield"() : () -> () loc("f":2:1)
          }, {
          }) : (i1) -> () loc("f":3:1)
          %1 = "pod.read"(%p) <{record_name = "x"}> : (!P) -> !F
          "function.return"(%1) : (!F) -> ()
        }) : () -> ()
        """,
        """
        "function.def"() <{function_type = (!F, !F, i1) -> !F, sym_name = "f"}> ({
        ^bb0(%p_x: !F, %p_y: !F, %t: i1 loc("f":1:1)):
          %p_x_1 = "scf.if"(%t) ({
            "scf.yield"(%p_y) : (!F) -> () loc("f":2:1)
          }, {
            "scf.yield"(%p_x) : (!F) -> () loc("f":3:1)
          }) : (i1) -> !F loc("f":3:1)
          "function.return"(%p_x_1) : (!F) -> ()
        }) : () -> ()
        """,
    )


def test_only_what_the_split_made_dead_is_removed():
    check_scalarized(
        """
        function.def @f(%a: !F, // stays with a
                        %e: !Empty,
                        %t: i1) {
          %idle = felt.mul %a, %a : !F, !F
          %square = felt.mul %a, %a : !F, !F
          %p = pod.new : !P
          scf.if %t {
            // nobody reads this
            pod.write %p[@x] = %square : !P, !F
          }
          function.return
        }
        """,
        """
        function.def @f(%a: !F, // stays with a
                        %t: i1) {
          %idle = felt.mul %a, %a : !F, !F
          // nobody reads this
          function.return
        }
        """,
    )


LOCAL = "function.def @NAME() {\n  %p = pod.new : !P\n  function.return\n}\n"


def test_unused_aliases_of_pods_go_and_line_ends_are_kept():
    text = (
        module_text(LOCAL)
        .replace("!Empty = !pod.type<[]>", "!Empty = !pod.type<[]> // why")
        .replace("\n", "\r\n")
    )
    document = document_of("", "llzk").copy(text.encode())
    lines = run_pass(document, PASS, Options()).document.source.data.decode().split("\r\n")
    assert lines[:3] == ['!F = !felt.type<"babybear">', "!A = !array.type<2 x !F>", "// why"]
    assert not any("\n" in line for line in lines)


def test_one_function_alone():
    after, _ = scalarize(LOCAL.replace("NAME", "f") + LOCAL.replace("NAME", "g"), function="g")
    assert after.count("pod.new") == 1 and after.index("pod.new") < after.index("@g")


LOST = """
    function.def @f(%a: !F, %i: index) -> !F {
      %ps = array.new : !Ps
      %p = array.read %ps[%i] : !Ps, !P
      pod.write %p[@x] = %a : !P, !F
      %again = array.read %ps[%i] : !Ps, !P
      %x = pod.read %again[@x] : !P, !F
      function.return %x : !F
    }
"""


@pytest.mark.parametrize(("aggregates", "result"), [("copy", "0"), ("alias", "5")])
def test_each_reading_of_aggregates(aggregates, result):
    assert results_of(LOST, 5, 1, aggregates=aggregates) == [result]
    assert results_of(scalarize(LOST, aggregates=aggregates)[0], 5, 1) == [result]


def test_write_that_relies_on_sharing_is_noted():
    (note,) = scalarize(LOST)[1]
    assert note.startswith("this write to %p may not reach %ps")
    assert scalarize(LOST, aggregates="alias")[1] == []


def test_edits_of_several_rounds_refer_to_the_first_text():
    document = valid_document(LOST)
    rewrite, result = run_pass(document, PASS, Options(aggregates="alias"))
    assert apply_edits(document.source.data, rewrite.edits) == result.source.data
    assert not any("function.def" in edit.text for edit in rewrite.edits)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("function.return", "function.return %q : !F", "@g has an error on line"),
        (
            "function.return",
            "%r = llzk.nondet : !Broken\nfunction.return",
            "@g uses a definition that has an error",
        ),
    ],
)
def test_sound_function_is_rewritten_beside_a_broken_one(old, new, reason):
    broken = LOCAL.replace("@NAME", "@g").replace(old, new)
    alias = "!Broken = !pod.type<[@a]>\n" if "Broken" in new else ""
    document = document_of(alias + module_text(LOCAL + broken + "function.def private @h(!P)"), "llzk")
    rewrite, after = run_pass(document, PASS, Options())
    assert after.source.data.count(b"pod.new : !P") == 1 and b"@h(!P)" in after.source.data
    assert reason in rewrite.notes[0].message and "signatures stay whole" in rewrite.notes[1].message
    assert [PASS.lens(document, function) is not None for function in document.module.functions[:2]] == [
        True,
        False,
    ]


def test_millions_of_leaves_are_an_input_limit():
    doubling = "".join(f"!T{n + 1} = !pod.type<[@a: !T{n}, @b: !T{n}]>\n" for n in range(40))
    document = document_of("!T0 = index\n" + doubling + module_text(LOCAL.replace("!P", "!T40")), "llzk")
    with pytest.raises(DeclinedError) as declined:
        run_pass(document, PASS, Options())
    assert declined.value.code == "input-limit" and declined.value.span


def test_short_types_and_the_name_of_a_group_are_kept():
    check_scalarized(
        """
        function.def @f(%n: index, %a: !F, %ps: !array.type<3 x !P>) -> !F {
          %r:2 = scf.for %i = %n to %n step %n iter_args(%e = %ps, %k = %a) -> (!array.type<3 x !P>, !F) {
            %p = array.read %e[%i] : <3 x !P>, !P
            %m = pod.read %p[@y] : !P, !F
            scf.yield %e, %m : !array.type<3 x !P>, !F
          }
          function.return %r#1 : !F
        }
        """,
        """
        function.def @f(%n: index, %a: !F, %ps_x: !array.type<3 x !F>, %ps_y: !array.type<3 x !F>) -> !F {
          %r = scf.for %i = %n to %n step %n iter_args(%k = %a) -> (!F) {
            %p_y = array.read %ps_y[%i] : <3 x !F>, !F
            scf.yield %p_y : !F
          }
          function.return %r : !F
        }
        """,
    )

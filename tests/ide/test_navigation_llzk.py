from irlens.ide import navigation
from support.ide import check_definition, check_references, cursor_in


def test_a_value_is_not_its_namesake_in_a_sibling_region():
    check_references(
        "llzk",
        """
        function.def @f(%t: i1) {
          scf.if %t {
            «%a» = arith.constant 0 : index
            %b = arith.addi «%<|>a», «%a» : index
          } else {
            %a = arith.constant 1 : index
            %b = arith.addi %a, %a : index
          }
          function.return
        }
    """,
    )


def test_arguments_of_loops_and_blocks():
    check_definition(
        "llzk",
        """
        function.def @f(%n: index) {
          scf.for «%i» = %n to %n step %n {
            %b = arith.addi %<|>i, %n : index
          }
          function.return
        }
    """,
    )
    check_references(
        "llzk",
        """
        function.def @f(%n: index, %t: i1) {
          %r = scf.while (%a = %n) : (index) -> index {
            scf.condition(%t) %a : index
          } do {
          ^bb0(«%<|>a»: index):
            scf.yield «%a» : index
          }
          function.return
        }
    """,
    )


def test_one_result_of_a_group():
    check_definition(
        "llzk",
        """
        function.def @f() -> index {
          «%r»:2 = function.call @g() : () -> (index, index)
          function.return %r#<|>1 : index
        }
    """,
    )


def test_definition_works_around_a_syntax_error():
    check_definition(
        "llzk",
        """
        function.def @f(%p: !pod.type<[@x: index]>) {
          «%x» = pod.read (( %p[@x] : !pod.type<[@x: index]>, index
          %y = arith.addi %<|>x, %x : index
          function.return
        }
    """,
    )


def test_an_undefined_name_has_no_definition():
    check_definition("llzk", "function.def @f() -> index {\n  function.return %<|>x : index\n}")


def test_each_part_of_a_path_is_its_own_symbol():
    check_references(
        "llzk",
        """
        !S = !struct.type<@S::«@S»<[]>>
        module attributes {llzk.lang, llzk.main = !struct.type<@S::«@S»<[]>>} {
          poly.template @S {
            struct.def «@S» {
              function.def private @compute() -> !S  // not @S
            }
          }
          function.def @f() {
            %s = function.call @S::«@"<|>S"»::@compute() : () -> !S
            function.return
          }
        }
    """,
    )


def test_a_member_belongs_to_its_struct_in_either_form():
    check_references(
        "llzk",
        """
        module attributes {llzk.lang} {
          struct.def @A {
            "struct.member"() <{sym_name = «"m"», type = index}> : () -> ()
          }
          struct.def @B {
            struct.member @m : index
          }
          function.def @f(%a: !struct.type<@A>, %b: !struct.type<@B>) {
            %x = struct.readm %a[«@<|>m»] : <@A>, index
            %y = struct.readm %b[@m] : <@B>, index
            %z = "struct.readm"(%a) <{member_name = «@m»}> : (!struct.type<@A>) -> index
            function.return
          }
        }
    """,
    )


def test_a_record_belongs_to_pods_with_the_same_records():
    check_references(
        "llzk",
        """
        !P = !pod.type<[«@x»: index, @in: !pod.type<[@x: index]>]>
        module attributes {llzk.lang} {
          global.def @x : index
          function.def @f(%i: index, %q: !pod.type<[@x: index]>) {
            %p = pod.new {«@x» = %i, @in = %q} : !P
            %a = pod.read %p[«@<|>x»] : <[«@x»: index, @in: !pod.type<[@x: index]>]>, index
            %b = pod.read %q[@x] : <[@x: index]>, index
            %c = "pod.read"(%p) <{record_name = «"x"»}> : (!P) -> index
            %d = "pod.new"(%i) <{initializedRecords = [«"x"»]}> : (index) -> !P
            %e = global.read @x : index
            function.return
          }
        }
    """,
    )


def test_layout_and_comments_inside_an_op_do_not_matter():
    check_references(
        "llzk",
        """
        !P = !pod.type<[«@x»            // first
          : index]>
        function.def @f(%i: index) -> index {
          %p = pod.new {«@x» // not @x
            = %i} : !P loc("@x":1:2)
          %r:2 = function.call @g() : () -> (!P, !P)
          pod.write %r#1[ // "x"
            «@<|>x»] = %i : <[«@x» : index]>, index
          cf.br ^next(%p : !P)
        ^next(%q: !pod.type<[«@x»: index]>):
          function.return %i : index
        }
    """,
    )
    check_definition(
        "llzk",
        """
        module attributes {llzk.lang} {
          module @M {
            "function.def"() ({
              "function.call"() <{callee = @M // here
                :: @<|>f}> : () -> ()
            }) {function_type = () -> (), sym_name = «"f"»} : () -> ()
          }
        }
    """,
    )


def test_a_record_is_defined_by_its_alias():
    check_definition(
        "llzk",
        """
        !P = !pod.type<[@x: index, «@y»: index]>
        function.def @f(%p: !P) {
          %a = pod.read %p[@<|>y] : !P, index
          function.return
        }
    """,
    )


def test_a_parameter_belongs_to_its_template():
    check_references(
        "llzk",
        """
        module attributes {llzk.lang} {
          poly.template @T {
            poly.param «@N» : index
            function.def @f(%a: !array.type<«@<|>N» x index>) {
              %n = poly.read_const «@N» : index
              function.return
            }
          }
          verif.contract @c for @T::@f (%a: !array.type<«@N» x index>) {
          }
          poly.template @U {
            poly.param @N : index
            function.def private @f(!array.type<@N x index>)
          }
        }
    """,
    )


def test_an_alias_ends_with_its_chunk():
    check_references(
        "llzk",
        """
        «!F» = !felt.type
        !FF = !array.type<2 x «!<|>F»>
        // -----
        !F = index
    """,
    )


LOCATED = """
    function.def @f() {
      %a = arith.constant 0 : index loc(#outer)
      function.return loc(fused["a.circom":1:2, "b.circom":3:4])
    }
    #inner = loc("sum.circom":4:3)
    #outer = loc(callsite(#inner at "main.circom":9:1))
"""


def test_a_location_leads_to_the_source_if_that_is_at_hand(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    aliased = LOCATED.replace("loc(#outer)", "loc(#ou<|>ter)")
    check_definition("llzk", aliased.replace("#outer =", "«#outer» ="))
    for name in ("sum.circom", "b.circom"):
        (tmp_path / name).touch()
    assert [str(part) for part in navigation.definition(cursor_in(aliased, "llzk"))] == [
        "sum.circom",
        "4",
        "3",
    ]
    fused = cursor_in(LOCATED.replace("b.circom", "b.ci<|>rcom"), "llzk")
    assert [str(part) for part in navigation.definition(fused)] == ["b.circom", "3", "4"]

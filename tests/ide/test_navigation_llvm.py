from irlens.ide import navigation
from support.ide import at, check_definition, check_references, cursor_in


def test_a_value_from_the_back_edge():
    check_definition(
        "llvm",
        """
        define void @spin() {
        entry:
          br label %loop
        loop:
          %i = phi i8 [ 0, %entry ], [ %ne<|>xt, %loop ]
          «%next» = add i8 %i, 1
          br label %loop
        }
    """,
    )


def test_a_block_in_branches_and_phis():
    check_references(
        "llvm",
        """
        define void @spin() {
          br label «%loop»
        «lo<|>op»:  ; preds = %loop
          %i = phi i8 [ 0, %0 ], [ %i, «%loop» ]
          br label «%"loop"»
        }
    """,
    )


def test_an_implicit_number_leads_to_where_it_is_given():
    check_definition(
        "llvm",
        """
        define i8 @f() {
          «»add i8 1, 2
          ret i8 %<|>1
        }
    """,
    )


def test_a_type_is_not_the_value_of_the_same_name():
    check_references(
        "llvm",
        """
        «%T» = type { i8 }
        %U = type { «%T», i8 }
        define void @f() {
          %T = alloca «%<|>T»
          store «%T» zeroinitializer, ptr %T
          ret void
        }
    """,
    )


def test_a_global_however_it_is_spelled_and_not_in_strings():
    check_references(
        "llvm",
        """
        @table = global [1 x ptr] [ptr «@"f"»] ; @f
        @text = constant [2 x i8] c"@f"
        define void «@f»() {
          call void «@<|>f»()
          call void @ff()
          ret void
        }
        declare void @ff()
    """,
    )


def test_attribute_groups_and_metadata():
    check_definition("llvm", "declare void @f() #<|>1\nattributes «#1» = { cold }\n")
    check_references("llvm", "!0 = !{«!<|>1», !10}\n«!1» = distinct !{«!1»}\n!10 = !{}\n")


DEBUGGED = """
    define void @f() !dbg !2 {
      ret void, !dbg !4
    }
    !1 = !DIFile(filename: "f.c", directory: "/elsewhere")
    !2 = distinct !DISubprogram(name: "line: 9", file: !1, line: 3)
    !3 = distinct !DILexicalBlock(scope: !2, line: 4)
    !4 = !DILocation(line: 5, column: 7, scope: !3)
"""


def test_dbg_leads_to_the_source_if_that_is_at_hand(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check_definition("llvm", at(DEBUGGED, "!dbg !<|>4").replace("!4 =", "«!4» ="))
    (tmp_path / "f.c").touch()
    for place, numbers in (("!d<|>bg !4", (5, 7)), ("!dbg !<|>2", (3, 0))):
        path, *found = navigation.definition(cursor_in(at(DEBUGGED, place), "llvm"))
        assert (path.name, *found) == ("f.c", *numbers)


def test_scopes_in_a_circle_lead_nowhere():
    check_definition("llvm", "«!<|>0» = !DILocation(line: 1, scope: !0)")

import pytest

from support.commands import irlens, write

LLVM = """\
define i32 @f() !dbg !2 {
  %x = alloca i32
    #dbg_declare(ptr %x, !4, !DIExpression(), !5)
  %v = load i32, ptr %x, !dbg !5 ; !dbg !4
  ret i32 %v
}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "src/a b.c", directory: "/elsewhere")
!2 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 3, unit: !0, spFlags: DISPFlagDefinition)
!3 = distinct !DILexicalBlock(scope: !2, file: !1, line: 4, column: 3)
!4 = !DILocalVariable(name: "x", scope: !2, file: !1, line: 5)
!5 = !DILocation(line: 7, column: 10, scope: !3)
"""
LLZK = """\
module attributes {llzk.lang} {
  function.def @f(%a: !felt.type loc("no.circom":1:1)) -> !felt.type {
    %p = pod.new : !pod.type<[@x: !felt.type]>
    %x = pod.read %p[@x] : !pod.type<[@x: !felt.type]>, !felt.type loc(#call)
    function.return %x : !felt.type
  }
}
#inner = loc("src/a b.c":7:10)
#call = loc(callsite("name"(#inner) at "no.circom":2:2))
"""


@pytest.fixture(params=[("build/a.ll", LLVM), ("build/a.llzk", LLZK)], ids=["llvm", "llzk"])
def generated(request):
    write("src/a b.c", "")
    return write(*request.param)


def test_json_and_text_give_the_source(generated):
    (found,) = irlens("check", "--format", "json").json
    assert (found["line"], found["source"]) == (4, {"path": "src/a b.c", "line": 7, "column": 10})
    assert "= source: src/a b.c:7:10\n" in irlens("check").text


def test_annotations_move_to_the_source_when_asked(generated):
    assert f"file={generated}," in irlens("check", "--format", "github").text
    command = irlens("check", "--format", "github", "--locations", "source").text
    assert command.startswith("::warning file=src/a b.c,line=7,") and f"{generated}:4: in the IR" in command
    (result,) = irlens("check", "--format", "sarif", "--locations", "source").json["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/a%20b.c"
    assert not result["fixes"]


def test_an_alloca_is_at_its_variable_and_line_0_at_its_scope():
    write("a.ll", LLVM.replace("line: 7, column: 10", "line: 0"))
    (found,) = irlens("check", "--format", "json").json
    assert found["source"] == {"path": "/elsewhere/src/a b.c", "line": 4, "column": 3}
    assert found["related"][0]["source"]["line"] == 5


def test_without_a_location_a_finding_stays_on_the_ir():
    write("a.llzk", LLZK.replace("loc(#call)", "loc(unknown)"))
    assert "source" not in irlens("check", "--format", "json").json[0]
    assert "file=a.llzk,line=4" in irlens("check", "--format", "github", "--locations", "source").text

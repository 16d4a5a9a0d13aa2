"""Findings that rest on other functions follow edits to those, and to nothing else."""

from irlens.rules.check import check, is_checked
from irlens.syntax.text import Edit
from irlens.workspace.workspace import Workspace
from support.fixtures import document_of

TEXT = """
define internal i32 @get(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define internal void @set(ptr %p) {
  ; write
  ret void
}
define i32 @other(i32 %x) {
  ret i32 %x
}
define i32 @user() {
  %a = alloca i32
  call void @set(ptr %a)
  %r = call i32 @get(ptr %a)
  ret i32 %r
}
"""


def replace(document, old, new):
    start = document.source.data.index(old.encode())
    document.edit(Edit(start, start + len(old), new))


def unchecked(document):
    return [function.symbol for function in document.module.declared if not is_checked(document, function)]


def is_as_if_fresh(document):
    return check(document) == check(document_of(document.source.data.decode(), document.language))


def test_a_finding_in_a_callee_shows_the_call():
    document = document_of(TEXT, "llvm")
    (finding,) = check(document)
    assert finding.message == "%a is read in get but never written"
    assert document.source.text(*finding.span) == "%v = load i32, ptr %p"
    assert document.source.text(*finding.related[0].span) == "%r = call i32 @get(ptr %a)"


def test_editing_a_callee_redoes_exactly_its_callers():
    document = document_of(TEXT, "llvm")
    check(document)
    replace(document, "; write", "store i32 1, ptr %p")
    assert unchecked(document) == ["set", "user"]
    assert check(document) == []
    replace(document, "ret i32 %x", "ret i32 1000")
    assert unchecked(document) == ["other"]


def test_a_finding_in_a_callee_keeps_its_place_when_text_between_them_changes():
    document = document_of(TEXT, "llvm")
    check(document)
    replace(document, "ret i32 %x", "ret i32 1000")
    assert is_as_if_fresh(document)


def test_an_internal_function_is_checked_with_the_arguments_that_it_gets():
    text = """
define internal i32 @pick(i1 %has) {
  %a = alloca i32
  br i1 %has, label %set, label %done
set:
  store i32 1, ptr %a
  br label %done
done:
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @user() {
  %r = call i32 @pick(i1 true)
  ret i32 %r
}
"""
    document = document_of(text, "llvm")
    assert check(document) == []
    replace(document, "i1 true", "i1 false")
    assert [finding.code for finding in check(document)] == ["maybe-uninit-read"]
    for anyone_may_call in (text.replace("internal ", ""), text + "@table = global ptr @pick"):
        assert [finding.code for finding in check(document_of(anyone_may_call, "llvm"))] == [
            "maybe-uninit-read"
        ]


LIBRARY = """module attributes {llzk.lang} {
  function.def @size() -> index {
    %n = arith.constant 3 : index
    function.return %n : index
  }
}"""
USER = """!A = !array.type<3 x index>
module attributes {llzk.lang} {
  include.from "library.llzk" as @L
  function.def @table() -> !A {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = function.call @L::@size() : () -> index
    %a = array.new : !A
    scf.for %i = %c0 to %n step %c1 {
      array.write %a[%i] = %i : !A, index
    }
    function.return %a : !A
  }
}"""


def test_a_callee_is_followed_into_an_included_file(tmp_path):
    workspace = Workspace()
    library = workspace.open(tmp_path / "library.llzk", LIBRARY, "llzk")
    user = workspace.open(tmp_path / "user.llzk", USER, "llzk")
    assert check(user) == []
    replace(library, "constant 3", "constant 2")
    assert [finding.message for finding in check(user)] == ["%a[2] is returned but never written"]

import pytest

from irlens.ide.rename import rename
from irlens.ide.semantic_tokens import tokens
from irlens.passes.registry import DeclinedError
from irlens.syntax.text import Span, apply_edits
from support.fixtures import document_of
from support.ide import at, check_definition, check_references, cursor_in

TEST = """\
; RUN: llc %s -o - | FileCheck %s --check-prefix=ASM
; RUN: opt -S %s | FileCheck %s

; ASM-LABEL: _add:
; ASM:       add r0, r1
; CHECK-LABEL: define i8 @add(i8 %add)
; CHECK-NEXT:  [[T:%.*]] = call i8 @add.more(i8 [[U:%.*]], ptr @add)
; CHECK-NEXT:  ret i8 [[T]]
; A remark on @add stays.
define i8 @add(i8 %add) {
  ret i8 %add
}
"""


def renamed(text, language, name):
    cursor = cursor_in(text, language)
    return apply_edits(cursor.document.source.data, rename(cursor, name).edits).decode()


def test_a_use_leads_to_the_last_definition_of_its_run():
    check_definition(
        "llvm",
        """
        ; RUN: FileCheck %s --check-prefix=A
        ; RUN: FileCheck %s --check-prefix=B
        ; A: [[X:.*]]
        ; A: [[«X»:.*]]
        ; B: [[X:.*]]
        ; A: [[<|>X]]
        """,
    )


def test_a_numeric_variable_from_the_command_line():
    check_definition("llzk", "// RUN: FileCheck %s -D#%x,«N»=1\n// CHECK: [[#N:<|>N + 1]]\n")


def test_references_join_the_definitions_that_a_shared_line_sees():
    check_references(
        "llvm",
        """
        ; RUN: FileCheck %s --check-prefixes=ALL,A
        ; RUN: FileCheck %s --check-prefixes=ALL,B
        ; A: [[<|>«X»:.*]]
        ; B: [[«X»:.*]] [[«X»]]
        ; ALL: [[«X»]]
        ; ALL: [[X:.*]] [[X]]
        """,
    )


def test_renaming_a_variable():
    assert renamed(at(TEST, "[[<|>T]]"), "llvm", "$SUM") == TEST.replace("[[T", "[[$SUM")


@pytest.mark.parametrize(("name", "reason"), [("U", "another definition"), ("a b", "named by letters")])
def test_refused_names(name, reason):
    with pytest.raises(DeclinedError, match=reason):
        renamed(at(TEST, "[[<|>T]]"), "llvm", name)


def test_renaming_a_function_follows_into_patterns():
    wanted = TEST.replace("@add(", "@sum(").replace("@add)", "@sum)").replace("_add:", "_sum:")
    assert renamed(at(TEST, "\ndefine i8 @<|>add"), "llvm", "sum") == wanted


def test_a_pattern_stays_if_its_name_has_two_meanings():
    text = """\
// RUN: llzk-opt %s | FileCheck %s
// CHECK: global.def @g
global.def @g : index
module @inner {
  global.def @g : index
}
"""
    cursor = at(text, "\nglobal.def @<|>g")
    assert renamed(cursor, "llzk", "h") == text.replace("\nglobal.def @g", "\nglobal.def @h")
    assert renamed(cursor.replace("  global.def @g", ""), "llzk", "h").count("@h") == 2


def test_only_what_filecheck_reads_is_highlighted():
    document = document_of("; RUN: FileCheck %s\n; CHECK: a {{.*}} [[X:b]]\n; CHECK-NXET: [[X]]\n", "llvm")
    found = tokens(document, Span(0, len(document.source.data)))
    assert [(document.source.text(*token.span), token.kind.name) for token in found] == [
        ("RUN:", "OP"),
        ("CHECK:", "OP"),
        ("{{.*}}", "PATTERN"),
        ("[[", "PATTERN"),
        ("X", "VALUE"),
        (":b]]", "PATTERN"),
    ]

"""Every client gets one answer to "which storage is this?"."""

import pytest

from irlens.flow.alias_analysis import AliasAnalysis
from irlens.llzk.interpreter import Options, call
from irlens.passes.llzk.write_backs import write_backs
from irlens.passes.registry import DeclinedError
from irlens.syntax.text import apply_edits
from support.fixtures import document_of

CIRCUIT = """
!A = !array.type<2 x index>
!P = !pod.type<[@in: !A]>
!T = !poly.tvar<@T>
module attributes {llzk.lang} {
  poly.template @G {
    poly.param @T : !T
    function.def @same(%v: !T) -> !T {
      function.return %v : !T
    }
    function.def @f(%x: index) -> index {
      %c0 = arith.constant 0 : index
      %a = array.new %c0, %c0 : !A
      %p = pod.new {@in = %a} : !P
      %taken = pod.read %p[@in] : !P, !A
      RENAME
      array.write %b[%c0] = %x : !A, index
      %again = pod.read %p[@in] : !P, !A
      %r = array.read %again[%c0] : !A, index
      function.return %r : index
    }
  }
}
"""
CASTS = "%t = poly.unifiable_cast %taken : (!A) -> !T\n%b = poly.unifiable_cast %t : (!T) -> !A"


def values_of(function):
    return {v.name: v for v in (*function.arguments, *(r for op in function.walk() for r in op.results))}


def test_casts_through_a_type_variable_name_the_same_object():
    function = document_of(CIRCUIT.replace("RENAME", CASTS), "llzk").module.functions[-1]
    values = values_of(function)
    assert function.analysis(AliasAnalysis).underlying_objects(values["%b"]) == (values["%taken"],)


def test_a_write_through_such_casts_is_stored_back():
    document = document_of(CIRCUIT.replace("RENAME", CASTS), "llzk")
    mended = document.copy(apply_edits(document.source.data, write_backs(document)))
    shared = call(document, document.module.functions[-1], [7], Options(aggregates="alias"))
    assert call(mended, mended.module.functions[-1], [7], Options()) == shared == [7]


def test_a_generic_function_may_return_its_argument():
    document = document_of(
        CIRCUIT.replace("RENAME", "%b = function.call @G::@same(%taken) : (!A) -> !A"), "llzk"
    )
    with pytest.raises(DeclinedError, match="both %taken and what @G::@same returns"):
        write_backs(document)


def test_a_select_may_alias_only_what_its_options_may():
    text = """
    define void @f(i1 %c, ptr %outer) {
      %a = alloca i32
      %b = alloca i32
      %d = alloca i32
      %p = select i1 %c, ptr %a, ptr %outer
      %q = select i1 %c, ptr %b, ptr %outer
      %r = select i1 %c, ptr %q, ptr %d
      ret void
    }
    """
    function = document_of(text, "llvm").module.functions[0]
    aliases, v = function.analysis(AliasAnalysis), values_of(function)
    sets = aliases.alias_sets([v["%p"], v["%r"]])
    assert sets.find(v["%a"]) is sets.find(v["%outer"]) is not sets.find(v["%d"])
    assert aliases.may_alias(v["%p"], v["%r"]) and not aliases.may_alias(v["%a"], v["%r"])

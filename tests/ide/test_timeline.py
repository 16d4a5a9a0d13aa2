from xml.etree import ElementTree

import pytest

from irlens.ide.views import NothingToDrawError
from irlens.ide.views.zones import draw
from support.ide import cursor_in

pytest.importorskip("islpy")

SEARCH = """
define void @f(ptr noalias %A, ptr noalias %B) {
entry:
  <|>store i64 1, ptr %A
  br label %loop
loop:
  %old = load i64, ptr %A
  %new = mul i64 %old, 3
  store i64 %new, ptr %A
  %more = icmp ult i64 %new, 100
  br i1 %more, label %loop, label %done
done:
  %last = load i64, ptr %A
  ret void
}
"""


def test_a_loop_that_is_not_modelled_is_one_column_and_a_note():
    data = draw(cursor_in(SEARCH, "llvm"), {}).data
    assert [(step["line"], step["is_loop"]) for step in data["steps"]] == [
        (3, False),
        (10, True),
        (12, False),
    ]
    ((row,),) = data["rows"]
    assert [zone["value"] for zone in row["zones"]] == ["on entry", "1", "unknown"]
    assert [mark.kind for mark in row["marks"]] == ["write", "read"]
    assert data["notes"][0].startswith("The loop at line 10 is not modelled, because ")


def test_an_access_to_an_unknown_element_is_not_dropped_in_silence():
    text = """
        define void @f(ptr noalias %A, ptr noalias %B) {
          br label %loop
        loop:
          %i = phi i64 [ 0, %0 ], [ %next, %loop ]
          %from = getelementptr inbounds i64, ptr %A, i64 %i
          %index = load i64, ptr %from
          %to = getelementptr i64, ptr %B, i64 %index
          <|>store i64 0, ptr %to
          %next = add nsw i64 %i, 1
          %more = icmp slt i64 %next, 3
          br i1 %more, label %loop, label %done
        done:
          ret void
        }
    """
    assert draw(cursor_in(text, "llvm"), {}).data["notes"] == [
        "Not drawn, since the elements are not known: the accesses at line 8."
    ]


def test_with_only_such_a_loop_there_is_no_picture():
    text = SEARCH.replace("store i64 1, ptr %A", "").replace("%last = load i64, ptr %A", "")
    text = text.replace(
        "  store i64 %new, ptr %A", "  %at = getelementptr i64, ptr %B, i64 %new\n  store i64 0, ptr %at"
    )
    text = text.replace("load i64, ptr %A", "phi i64 [ 1, %entry ], [ %new, %loop ]")
    with pytest.raises(NothingToDrawError, match="The loop at line 11 is not modelled"):
        draw(cursor_in(text, "llvm"), {})


def test_long_line_numbers_widen_the_columns_and_keep_their_size():
    def axis(text):
        svg = ElementTree.fromstring(draw(cursor_in(text, "llvm"), {}).svg)
        first, second, _ = svg.findall(".//{*}g[@class='pinned-y']/{*}text")
        return float(second.get("x")) - float(first.get("x")), first.get("font-size")

    (narrow, size), (wide, same_size) = axis(SEARCH), axis(";\n" * 10_000 + SEARCH)
    assert size == same_size
    assert wide > 5 * 0.6 * float(size) > narrow

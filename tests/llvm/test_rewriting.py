"""The shared rewriter on LLVM's text."""

from textwrap import dedent

import pytest

from irlens.llvm.constants import Undef, integer
from irlens.llvm.types import I32
from irlens.passes.rewriter import Rewriter, after, at_end, at_start, before
from irlens.syntax.text import apply_edits
from support.fixtures import document_of

DIAMOND = """
define i32 @f(i1 %0, i32 %1) {
  %3 = alloca i32 ; the slot
  store i32 %1, ptr %3
  br i1 %0, label %4, label %6

4:                                                ; preds = %2
  %5 = load i32, ptr %3
  br label %6

6:                                                ; preds = %4, %2
  %7 = phi i32 [ %5, %4 ], [ 0, %2 ]
  ret i32 %7
}
"""


def rewritten(text, change):
    """`change` gets the rewriter and the first function's blocks."""
    document = document_of(text, "llvm")
    rewriter = Rewriter(document.module)
    change(rewriter, list(document.module.functions[0].blocks()))
    result = document.copy(apply_edits(document.source.data, rewriter.finish()))
    assert result.module.findings == []
    return result.source.data.decode()


def expected(text):
    return dedent(text).lstrip("\n")


def promote(rewriter, blocks):
    (alloca, store, _), (load, _) = blocks[0].ops, blocks[1].ops
    rewriter.replace_uses(load.results[0], store.operands[0])
    for op in (load, store, alloca):
        rewriter.erase(op)


def test_erasing_renumbers_values_blocks_and_predecessor_comments():
    assert rewritten(DIAMOND, promote) == expected("""
        define i32 @f(i1 %0, i32 %1) {
          ; the slot
          br i1 %0, label %3, label %4

        3:                                                ; preds = %2
          br label %4

        4:                                                ; preds = %3, %2
          %5 = phi i32 [ %1, %3 ], [ 0, %2 ]
          ret i32 %5
        }
        """)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_ends_are_kept(newline):
    text = DIAMOND.lstrip().replace("\n", newline)
    assert rewritten(text, promote) == rewritten(DIAMOND, promote).replace("\n", newline)


def test_new_values_are_named_or_numbered_as_their_hints_are():
    def change(rewriter, blocks):
        load = blocks[1].ops[0]
        first = rewriter.insert(
            after(load), "%? = add i32 %?, %?", "5.next", load.results[0], integer(I32, -1)
        )
        second = rewriter.clone(after(first), load, {})
        rewriter.insert(
            at_start(blocks[2]),
            "%? = phi i32 [ %?, %? ], [ undef, %? ]",
            "a b",
            *second.results,
            blocks[1],
            blocks[0],
        )

    result = rewritten(DIAMOND, change)
    assert "  %v5.next = add i32 %5, -1\n  %6 = load i32, ptr %3\n  br label %7\n" in result
    assert "  %a_b = phi i32 [ %6, %4 ], [ undef, %2 ]\n  %8 = phi" in result


def test_a_new_block_on_an_edge():
    def change(rewriter, blocks):
        edge = rewriter.new_block(blocks[0], "edge")
        rewriter.insert(at_end(edge), "br label %?", blocks[2])
        rewriter.set_label(blocks[0].ops[-1], 1, edge)
        rewriter.set_label(blocks[2].ops[0], 1, edge)

    result = rewritten(DIAMOND, change)
    assert "label %4, label %edge\n\nedge:\n  br label %6\n\n4:" in result
    assert "; preds = %edge, %4\n" in result


def test_an_erased_block_takes_its_label_and_comment_along():
    def change(rewriter, blocks):
        phi = blocks[2].ops[0]
        rewriter.restate(blocks[0].ops[-1], "br label %?", blocks[2])
        rewriter.replace_uses(phi.results[0], Undef(I32))
        rewriter.erase(phi)
        rewriter.erase_block(blocks[1])

    assert rewritten(DIAMOND, change) == expected("""
        define i32 @f(i1 %0, i32 %1) {
          %3 = alloca i32 ; the slot
          store i32 %1, ptr %3
          br label %4

        4:                                                ; preds = %2
          ret i32 undef
        }
        """)


def test_implicit_numbers_move_too():
    text = """
        define i32 @f(i32) {
          add i32 %0, 1
          add i32 %0, 2
          br label %4
          ret i32 %3
        }
        """
    result = rewritten(text, lambda rewriter, blocks: rewriter.erase(blocks[0].ops[0]))
    assert result == "define i32 @f(i32) {\n  add i32 %0, 2\n  br label %3\n3:\n  ret i32 %2\n}\n"


def test_arguments_are_renumbered_in_the_header():
    text = "define i32 @f(i32 %4) {\nentry:\n  %9 = add i32 %4, 1\n  ret i32 %4\n}\n"
    result = rewritten(text, lambda rewriter, blocks: rewriter.erase(blocks[0].ops[0]))
    assert result == "define i32 @f(i32 %0) {\nentry:\n  ret i32 %0\n}\n"


def test_block_addresses_follow_their_block():
    text = """
        @table = constant ptr blockaddress(@f, %4)
        define void @f() {
          %1 = alloca ptr
          %2 = alloca ptr
          store ptr blockaddress(@f, %4), ptr %2
          store ptr blockaddress(@f, %4), ptr @table
          %3 = load ptr, ptr %2
          indirectbr ptr %3, [label %4]
        4:
          ret void
        }
        """

    def change(rewriter, blocks):
        unused, _, store, _, load, _ = blocks[0].ops
        rewriter.replace_uses(load.results[0], store.operands[0])
        rewriter.erase(load)
        rewriter.erase(unused)

    assert rewritten(text, change).count("blockaddress(@f, %2)") == 4


def test_debug_records_follow_a_replaced_value():
    text = """
        define void @f(i32 %a) {
          %b = add i32 %a, 0
            #dbg_value(!DIArgList(i32 %b, i32 %a), !0, !DIExpression(), !0)
          ret void
        }
        !0 = !{}
        """

    def change(rewriter, blocks):
        rewriter.replace_uses(blocks[0].ops[0].results[0], integer(I32, 7))
        rewriter.erase(blocks[0].ops[0])

    assert "#dbg_value(!DIArgList(i32 7, i32 %a), !0, !DIExpression(), !0)" in rewritten(text, change)


def test_named_types_in_a_template_stay_types():
    text = "%0 = type { i32 }\ndefine void @f(ptr %0) {\n  ret void\n}\n"

    def change(rewriter, blocks):
        rewriter.insert(before(blocks[0].ops[0]), "%? = load %0, ptr %?", "pair", blocks[0].arguments[0])

    assert "  %pair = load %0, ptr %0\n" in rewritten(text, change)


def test_a_broken_template_is_refused():
    with pytest.raises(ValueError, match="must be an integer"):
        rewritten(DIAMOND, lambda r, blocks: r.insert(at_start(blocks[0]), "%? = add float 1.0, 1.0", "x"))

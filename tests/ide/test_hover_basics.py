"""The hover sections that need no analysis."""

import pytest

from irlens.ide import hover, markdown
from irlens.ide.demangle import demangled
from irlens.ide.hints import inlay_hints
from irlens.syntax.text import Span
from support.ide import at, cursor_in
from support.samples import LOOP, POD


def quick_hover(text, language):
    return hover.join(hover.paragraphs(cursor_in(text, language), deep=False))


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("%po<|>int =", "%point: !pod.type<[@x: !felt.type, @y: !felt.type]>"),
        ("= %<|>a}", "Argument 1 of @f"),
        ("return %<|>sum", "Defined at line 8: %sum = felt.add %x, %y"),
        ("%point[@<|>y]", "@y: !felt.type"),
        (": !<|>P", "!P = !pod.type<["),
        ("@<|>f", "function.def @f(%a: !felt.type) -> !felt.type\n"),
        ("pod.re<|>ad", "What a record holds now."),
        ("!felt.<|>type", "!felt.type: An element of a prime field."),
    ],
)
def test_llzk(place, expected):
    assert expected in markdown.plain(quick_hover(at(POD, place), "llzk"))


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("slt i64 %<|>next", "%next: i64"),
        ("label %lo<|>op", "Block %loop at line 12, reached from %entry (line 11), %loop (line 17)"),
        ("call i64 @<|>step", "declare i64 @step(i64, i64)"),
        ("icmp s<|>lt", "slt: Less than, as signed numbers."),
        ("i<|>cmp", "Compares integers or pointers."),
        ("ptr %<|>second", "Points to %slot + 8 bytes\n\n- field 1 of %pair, at offset 8: i64, 8 bytes"),
        ("alloca %<|>pair", "| 0 | 0 | 1 | i8 |\n|  | 1 | 7 | *padding* |\n| 1 | 8 | 8 | i64 |"),
    ],
)
def test_llvm(place, expected):
    text = at(LOOP, place) + 'target datalayout = "i64:64"'
    assert expected in markdown.plain(quick_hover(text, "llvm"))


@pytest.mark.parametrize(
    ("type", "layout", "expected"),
    [
        ("{ i8, <|>i64 }", "i64:32", "12 bytes, aligned to 4"),
        ("<{ i8, <|>i64 }>", "i64:64", "9 bytes, aligned to 1"),
        ("{ { <|>ptr }, i64 }", "p:16:16", "2 bytes, aligned to 2"),
    ],
)
def test_a_literal_struct_follows_the_data_layout(type, layout, expected):
    assert expected in quick_hover(f'target datalayout = "{layout}"\n@g = external global {type}', "llvm")


INDEXED = """
    define void @f(ptr %p, i64 %i) {
      %<|>q = getelementptr { i32, [4 x i16] }, ptr %p, i64 -1, i32 1, i64 %i
      %r = getelementptr i8, ptr %p, i64 1
      ret void
    }
"""


def test_an_address_with_a_variable_index():
    assert "`%p + 2·%i - 8` bytes" in quick_hover(INDEXED, "llvm")


def test_offset_hints_can_be_turned_off():
    document = cursor_in(INDEXED, "llvm").document
    assert [hint.label for hint in inlay_hints(document, Span(0, 999), {})] == ["+ 2·%i - 8 bytes"]
    assert inlay_hints(document, Span(0, 999), {"offsets": False}) == []


def test_a_long_type_is_shown_by_the_aliases_of_its_parts():
    text = POD.replace(
        "(%a: !felt.type", "(%<|>grid: !array.type<2 x !pod.type<[@a: !P, @b: !P]>>, %a: !felt.type"
    )
    assert "%grid: !array.type<2 x !pod.type<[@a: !P, @b: !P]>>" in quick_hover(text, "llzk")


def test_a_type_in_an_op_does_not_bring_up_the_analysis_of_that_op():
    assert hover.paragraphs(cursor_in(at(POD, "pod.re<|>ad %point[@y]"), "llzk"), deep=True)
    assert not hover.paragraphs(cursor_in(at(POD, "%point[@y] : !<|>P"), "llzk"), deep=True)


def test_comments_and_blank_space_have_no_hover():
    assert quick_hover(at(POD, "dé<|>jà"), "llzk") == ""
    assert quick_hover("; <|>@f\ndeclare void @f()", "llvm") == ""


def test_text_from_the_file_stays_text():
    text = 'define void @"` [x](y) ```"(i8 %<|>a) {\n  ret void\n}'
    assert "Argument 1 of ```` @` [x](y) ``` ````" in quick_hover(text, "llvm").replace('"', "")
    assert markdown.escape("[a](b) <i>*") == r"\[a\](b) \<i\>\*"
    assert markdown.code_block("```\n# out").startswith("````\n")
    assert markdown.table(["h"], [[markdown.code("a|b")]]).endswith(r"| `a\|b` |")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("_ZN2ns3addEii", "ns::add(int, int)"),
        ("?add@@YAHH@Z", "int __cdecl add(int)"),
        ("_RNvCs123_5crate4main", "crate::main"),
        ("_ZN29_$LT$a..B$u20$as$u20$c..D$GT$3run17h0123456789abcdefE", "<a::B as c::D>::run"),
        ("i", None),
        ("_Zbroken", None),
        ("_Z1f" + "P" * 100_000 + "i", None),
        ("_Z1f1AIiiE" + "".join(f"S_IS{n}_S{n}_E" for n in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"), None),
    ],
    ids=["itanium", "msvc", "rust", "old-rust", "plain", "broken", "deep", "exponential"],
)
def test_demangling(name, expected):
    assert demangled(name) == expected


def test_a_mangled_name_is_shown_as_in_the_source():
    assert "In the source: `ns::add(int, int)`" in quick_hover(
        "declare i32 @<|>_ZN2ns3addEii(i32, i32)", "llvm"
    )


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("llvm", "define void @f() {\n  %x = call <|>🙂 é\n  ret void\n}\n"),
        ("llzk", "function.def @f() {\n  %x = felt.add <|>🙂 é\n  function.return\n}\n"),
    ],
)
def test_a_stray_wide_character_is_one_token(language, text):
    assert "irlens failed" not in quick_hover(text, language)

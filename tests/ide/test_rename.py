from textwrap import dedent

import pytest

from irlens.ide.rename import rename
from irlens.passes.registry import DeclinedError
from irlens.syntax.text import apply_edits
from support.ide import at, cursor_in
from support.samples import LIBRARY, LOOP, POD


def renamed(text, language, name):
    cursor = cursor_in(text, language)
    return apply_edits(cursor.document.source.data, rename(cursor, name).edits).decode()


@pytest.mark.parametrize("name", ["p", "%p"])
def test_a_value_with_or_without_its_sigil(name):
    assert renamed(at(POD, "%po<|>int[@y]"), "llzk", name) == POD.replace("%point", "%p")


def test_a_record_and_an_alias():
    assert renamed(at(POD, "[@<|>y]"), "llzk", "y 2") == POD.replace("@y", '@"y 2"')
    assert renamed(at(POD, "!<|>P, "), "llzk", "Point") == POD.replace("!P", "!Point")


def test_a_group_of_results_keeps_its_numbers():
    text = dedent("""\
        function.def @f(%t: i1, %i: index) -> (index, index) {
          %r:2 = scf.execute_region -> (index, index) {
            scf.yield %i, %i : index, index
          }
          function.return %r#1, %r#0 : index, index
        }
    """)
    assert renamed(at(text, "%<|>r#0"), "llzk", "both") == text.replace("%r", "%both")


def test_a_name_in_generic_form_stays_a_string():
    text = '"global.def"() <{sym_name = "g", type = index}> : () -> ()\n'
    assert renamed(at(text, '"<|>g"'), "llzk", "h") == text.replace('"g"', '"h"')


@pytest.mark.parametrize(
    ("place", "name", "reason"),
    [
        ("%<|>sum", "x", "%x is already defined"),
        ("[@<|>y]", "x", "@x"),
        ("%<|>sum", "two words", "not a legal name"),
        ("!<|>P", "a.b", "not a legal name"),
        ("%<|>sum", "%", "cannot be empty"),
        ("felt.<|>add", "sub", "no name here"),
    ],
)
def test_refusals(place, name, reason):
    with pytest.raises(DeclinedError, match=reason):
        renamed(at(POD, place), "llzk", name)


BROKEN = """\
!P = !pod.type<[@x: index, @y: index]>
function.def @f(%p: !P, %i: index) {
  %q = pod.new {@x = %i} : !P
  %a = pod.read %q[@y] : !P, index
  pod.write %p[@y] = %a : !P, index
  function.return
}
"""


@pytest.mark.parametrize(
    ("slip", "place", "line"),
    [
        (("pod.read %q", "pod.read (( %q"), "%p[@<|>y]", 4),
        (("pod.read %q", "pod.read (( %q"), "%q[@<|>y]", 4),
        (("@y: index]", "@y index]"), "%p[@<|>y]", 1),
    ],
    ids=["a use", "the cursor", "the declaration"],
)
def test_a_syntax_error_that_blocks_a_rename_is_named(slip, place, line):
    with pytest.raises(DeclinedError, match=f"line {line} has a syntax error"):
        renamed(at(BROKEN.replace(*slip), place), "llzk", "z")


def test_a_syntax_error_that_hides_no_use_is_no_obstacle():
    text = BROKEN.replace("pod.new {", "pod.new (( {")
    assert renamed(at(text, "%p[@<|>y]"), "llzk", "z") == text.replace("@y", "@z")
    assert renamed(at(text, "%<|>i:"), "llzk", "j") == text.replace("%i", "%j")


def test_an_error_that_mentions_the_old_name_is_no_clash():
    text = LIBRARY.replace("%v: !felt.type", "%v: index")
    assert renamed(at(text, "%<|>v"), "llzk", "w") == text.replace("%v", "%w")


NUMBERED = """\
@jump = global ptr blockaddress(@f, %4)
define i8 @f(i8 %0) {
  %2 = add i8 %0, 1
  %3 = add i8 %2, 1
  br label %4
4:  ; preds = %4, %1
  %5 = phi i8 [ %3, %1 ], [ %5, %4 ]
  br label %4
}
"""


def test_naming_a_numbered_value_closes_the_gap():
    expected = NUMBERED.replace("%3", "%sum").replace("4", "3").replace("%5", "%4")
    assert renamed(at(NUMBERED, "%<|>3"), "llvm", "sum") == expected


def test_a_block_is_renamed_in_comments_and_addresses_too():
    expected = NUMBERED.replace("4", '"the loop"').replace("%5", "%4")
    assert renamed(at(NUMBERED, "label %<|>4"), "llvm", "the loop") == expected


def test_names_that_need_quotes():
    assert renamed(at(LOOP, '@<|>"🙂"'), "llvm", "smile") == LOOP.replace('@"🙂"', "@smile")
    assert renamed(at(POD, "[@<|>y]"), "llzk", "$super") == POD.replace("@y", '@"$super"')


def test_a_function_takes_its_comdat_along():
    text = "$f = comdat any\ndefine void @f() comdat {\n  ret void\n}\n"
    assert renamed(at(text, "@<|>f"), "llvm", "g") == text.replace("$f", "$g").replace("@f", "@g")


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        (at(LOOP, "%<|>next"), "done", "%done is already defined"),
        (at(LOOP, "@<|>step"), "f", "@f is already defined"),
        (at(LOOP, "%<|>next"), "7", "a number is no name"),
        (at(NUMBERED, "%3, %<|>1"), "entry", "no name here"),
        ("!<|>0 = !{}", "a", "cannot be renamed"),
    ],
    ids=["block", "function", "number", "implicit", "metadata"],
)
def test_refusals_in_llvm(text, name, reason):
    with pytest.raises(DeclinedError, match=reason):
        renamed(text, "llvm", name)

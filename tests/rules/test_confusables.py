"""A safe fix of pasted text leaves strings and names as they are, and mends its line whole."""

import random

import pytest

from irlens.rules.check import check
from irlens.rules.fixing import fix_all
from support.fixtures import document_of

IN_QUOTES = [*"ab -;\u2013\u2212\xa0\u200b\ufeffé", "//", "```", "\x1b[0m", "\\22", "\\\\"]
# `_` is a space, and `<` and `>` are quotes.
LINES = {
    "llvm": ("{}", ["@<{}>_=_global_i32_-5,_section_<{}>", "declare_void_@<{}>()_<{}>"]),
    "llzk": (
        "module attributes {{llzk.lang}} {{\n{}}}\n",
        ["module_@<{}>_attributes_{{a_=_<{}>,_b_=_-1}}_{{}}"],
    ),
}


def line_and_pasted(chance, language, number, in_quotes):
    template = chance.choice(LINES[language][1])
    contents = [f"n{number}" + "".join(chance.sample(in_quotes, k=chance.randrange(5))) for _ in range(2)]
    opening, closing = chance.choice(['""', "“”"])
    marks = {"<": opening, ">": closing, "-": chance.choice("-\u2013\u2212")}
    pasted = "".join(
        chance.choice([" ", "\xa0", " \u200b"]) if c == "_" else marks.get(c, c) for c in template
    )
    plain = template.translate(str.maketrans("_<>", ' ""'))
    return plain.format(*contents) + "\n", pasted.format(*contents) + "\n"


@pytest.mark.parametrize("language", LINES)
@pytest.mark.parametrize("in_quotes", [IN_QUOTES, [*IN_QUOTES, "”"]], ids=["plain", "curly"])
def test_each_line_is_mended_whole_or_left_alone(language, in_quotes):
    chance, mended = random.Random(language), 0
    for number in range(100):
        pair = line_and_pasted(chance, language, number, in_quotes)
        plain, pasted = (LINES[language][0].format(line) for line in pair)
        fixed = fix_all(document_of(pasted, language)).document.source.data.decode()
        assert fixed in (plain, pasted)
        mended += fixed == plain
    assert mended >= (100 if in_quotes is IN_QUOTES else 50)


@pytest.mark.parametrize(
    "text",
    [
        "@a\u2013b = global i32 0\n",
        "@a\u200bb = global i32 0\n",
        '@s = constant [3 x i8] c"a\u2013b”,\xa0align 1\n',
        "@s = constant [3 x i8] c“a\u2013b\n",
        "@s =\xa0global i32 \u20145\n",
        '@s = constant [7 x i8] oops c"a\n\u2013 = \nb"\n@t\xa0= global i8 0, section "\n',
        "@s = constant [7 x i8] c“a “b” c”\n",
    ],
)
def test_a_doubtful_line_has_no_safe_fix(text):
    findings = check(document_of(text, "llvm"))
    assert findings and not any(fix.is_safe for finding in findings for fix in finding.fixes)


def test_a_long_line_is_mended_to_its_end():
    text = f"@a = global [4000 x i8] [{', '.join(['i8 -1'] * 4000)}]\n"
    assert fix_all(document_of(text.replace("-", "\u2212"), "llvm")).document.source.data == text.encode()

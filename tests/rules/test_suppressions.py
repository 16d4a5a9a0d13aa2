import re

import pytest

from irlens.rules.check import check
from irlens.rules.suppressions import ignore_edit
from support.fixtures import document_of, findings_of


def lines_reported(body):
    """`body` starts on line 3, and each `BAD` in it is an op with an undefined operand."""
    body = re.sub("BAD", lambda at: f"constrain.eq %x, %missing{at.start()} : !felt.type, !felt.type", body)
    text = f"""module attributes {{llzk.lang}} {{
        function.def @f(%x: !felt.type, %c: i1) attributes {{function.allow_constraint}} {{
        {body}
        function.return }} }}"""
    return [line for line, code in findings_of(document_of(text, "llzk")) if code == "undefined-name"]


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("BAD // irlens: ignore[undefined-name]\n BAD", [4]),
        ("BAD // irlens: ignore[invalid-op, undefined-name] as the caller defines it", []),
        ("BAD // irlens: ignore[invalid-op]", [3]),
        ("// irlens: ignore[undefined-name]\n\n // why\n BAD\n BAD", [7]),
        ("// irlens: ignore[undefined-name]\n scf.if %c {\n BAD\n BAD\n }\n BAD", [8]),
        ("scf.if %c {\n // irlens: ignore[undefined-name]\n }\n BAD", [6]),
        ("BAD\n // irlens: ignore-file[undefined-name]\n BAD", []),
        ('BAD loc("// irlens: ignore[undefined-name]")', [3]),
        ("BAD // expected-error {{any words}}\n BAD", [4]),
        ("// expected-error@+2 {{a}}\n BAD\n BAD", [4]),
        ("BAD\n BAD\n // expected-error-re @-1 {{a{{.*}}}}", [3]),
        ("// expected-error@below {{a}}\n // expected-note@below {{b}}\n BAD\n BAD", [6]),
        ("BAD\n // expected-note@above {{b}}\n // expected-error@above {{a}}", []),
        ("// expected-error@+1 {{a}}\n constrain.eq %x,\n %missing : !felt.type, !felt.type", []),
        ("BAD // expected-warning {{a}}", [3]),
    ],
)
def test_what_a_comment_covers(body, lines):
    assert lines_reported(body) == lines


def test_the_offered_comment_silences_its_finding():
    document = document_of("define i8 @f() {\r\n  ret i8 %missing ; why\r\n}\r\n", "llvm")
    (finding,) = check(document)
    document.edit(ignore_edit(document, finding))
    assert b"; why ; irlens: ignore[undefined-name]\r\n" in document.source.data
    assert check(document) == []

"""`unwritten-member` and `overwritten-member`."""

import pytest

from irlens.syntax.text import Edit
from support.fixtures import document_of, findings_of

X, Y = (f"struct.writem %self[@{name}] = %a : !S, !felt.type\n" for name in "xy")


def struct(body):
    return f"""\
!S = !struct.type<@S>
module attributes {{llzk.lang}} {{
struct.def @S {{
struct.member @x : !felt.type
struct.member @y : !felt.type
struct.member @nothing : !pod.type<[]>
function.def @product(%a: !felt.type, %t: i1) -> !S {{
%self = struct.new : !S
{body}function.return %self : !S
}}
}}
}}
"""


def warnings_of(document):
    return [found for found in findings_of(document) if found[1] != "unconstrained-signal"]


def branches(then, otherwise=""):
    return f"scf.if %t {{\n{then}}} else {{\n{otherwise}}}\n"


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        (X + Y, []),
        (X, [(5, "unwritten-member")]),
        ("", [(7, "unwritten-member")]),
        (X + branches(Y), []),
        (X + branches(Y, Y), []),
        (X + branches(Y) + branches("", Y), []),
        (X + Y + X, [(11, "overwritten-member")]),
        (X + Y + branches(X), [(12, "overwritten-member")]),
        (X + Y + "%no = arith.constant false\n" + branches(branches(X)).replace("%t", "%no", 1), []),
        (
            X + Y + "%no = arith.constant false\n" + branches("", X).replace("%t", "%no"),
            [(14, "overwritten-member")],
        ),
        (Y + branches(X) + X, [(14, "overwritten-member")]),
        (Y + branches(X, X) + branches(X), [(16, "overwritten-member")]),
        (X + Y + "%r = struct.readm %self[@x] : !S, !felt.type\n" + X, []),
        (X + "%other = function.call @S::@product(%a, %t) : (!felt.type, i1) -> !S\n", []),
        (X + "custom.fill %self\n", [(10, "unknown-dialect")]),
        (X + Y.replace("=", ""), [(10, "syntax-error")]),
    ],
)
def test_writes(body, wanted):
    assert warnings_of(document_of(struct(body), "llzk")) == wanted


def test_a_new_member_is_noticed_though_the_function_is_unchanged():
    text = struct(X + Y)
    document, at = document_of(text, "llzk"), text.index("struct.member @y")
    assert warnings_of(document) == []
    document.edit(Edit(at, at, "struct.member @z : index\n"))
    assert warnings_of(document) == [(5, "unwritten-member")]

"""An edit inside a function keeps its other ops, and gives the IR that a fresh reading does."""

import gc
import weakref
from random import Random

import pytest

import irlens
from irlens.rules.check import quick_findings
from irlens.syntax.text import Edit
from support.fixtures import document_of
from support.samples import POD

TEXT = """\
module attributes {llzk.lang} {
  function.def @f(%a: index, %t: i1) -> index {
    %b = arith.addi %a, %a : index loc(#here)
    %c = "arith.muli"(%b, %a) : (index, index) -> index
    scf.if %t {
      %d = arith.subi %c, %b : index
    }
    function.return %c : index
  }
}
#here = loc("f.circom":1:2)
"""


def replace(document, old, new):
    at = document.source.data.index(old.encode())
    document.edit(Edit(at, at + len(old), new))


def described(document):
    def place(value):
        return value.name, value.type, value.owner and value.owner.span

    ops = [(op.name, op.span, op.parent.span, *map(place, op.operands)) for op in ops_of(document)]
    return ops, document.module.findings


def ops_of(document):
    return list(document.module.functions[0].walk())


def chain(length):
    """Additions of which each uses the one before, some of them with a comment."""
    steps = (
        f"    %v{n + 1} = arith.addi %v{n}, %a : index{' // note' * (n % 7 == 0)}\n" for n in range(length)
    )
    return TEXT.replace("    %c =", "    %v0 = arith.addi %a, %a : index\n" + "".join(steps) + "    %c =")


def test_only_the_ops_near_an_edit_and_those_with_regions_are_read_again():
    document = document_of(chain(500), "llzk")
    before = set(ops_of(document))
    replace(document, "arith.addi %v250,", "arith.shli %v250,")
    new = [op.name for op in ops_of(document) if op not in before]
    assert set(new) == {"arith.addi", "arith.shli", "scf.if"}
    assert len(new) < 50


@pytest.mark.parametrize("seed", [0, 1, 2, 113])
def test_edits_to_a_long_body_equal_fresh_readings(seed):
    random, document = Random(seed), document_of(chain(120), "llzk")
    for _ in range(40):
        lines = document.source.lines
        start, end = lines.line_span(random.randrange(3, 100))
        line = document.source.text(*lines.line_span(random.randrange(3, 100)))
        at = random.randint(start, end)
        inserted = random.choice([line + "\n", "#a = 1\n", "^bb:\n", "scf.if %t {\n", "loc(#no)\n", "\n"])
        edit = random.choice([Edit(start, start, inserted), Edit(start, end, ""), Edit(at, at, "1")])
        undoing = Edit(edit.start, edit.start + len(edit.text), document.source.text(edit.start, edit.end))
        for each in [edit, undoing][: random.choice([1, 2, 2])]:
            document.edit(each)
            assert described(document) == described(document_of(document.source.data.decode(), "llzk"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("%b =", "%renamed ="),
        ("%d =", "%b ="),
        ("%a: index", "%a: i1"),
        ("    %c =", "    %early = arith.addi %c, %c : index\n    %c ="),
        ("#here =", "#gone ="),
        ("    scf.if %t {\n", ""),
        ("    scf.if", "    function.return %c : index\n  }\n  function.def @f() {\n    scf.if"),
    ],
)
def test_an_edit_and_its_undoing_equal_fresh_readings(old, new):
    document = document_of(TEXT, "llzk")
    original, at = described(document), TEXT.index(old)
    replace(document, old, new)
    assert described(document) == described(document_of(TEXT.replace(old, new), "llzk")) != original
    replace(document, "-> index {", "-> index  {")
    assert described(document) == described(document_of(document.source.data.decode(), "llzk"))
    replace(document, "-> index  {", "-> index {")
    document.edit(Edit(at, at + len(new), old))
    assert described(document) == original


def declarations(document):
    module = document.module
    symbols = [
        (s.path, s.op.span, s.op.parent.span, s.root and s.root.path, s.form.attributes)
        for c in module.chunks
        for s in c.symbols
    ]
    tables = [list(s.members) for chunk in module.chunks for s in chunk.symbols]
    aliases = [(name, chunk.alias_span(name)) for chunk in module.chunks for name in sorted(chunk.locations)]
    return symbols, tables, aliases, module.findings, str(document.source.tree.root_node)


@pytest.mark.parametrize("seed", range(6))
def test_members_and_location_aliases_are_reused_only_while_they_hold(seed):
    members = "".join(f"    struct.member @m{n} : !F loc(#at{n})\n" for n in range(8))
    text = (
        f"!F = !felt.type\nmodule attributes {{llzk.lang}} {{\n  struct.def @S {{\n{members}  }}\n}}\n"
        + "".join(f'#at{n} = loc("f":{n}:1)\n' for n in range(130))
    )
    random, document = Random(seed), document_of(text, "llzk")
    for _ in range(40):
        lines = document.source.lines
        start, end = lines.line_span(random.randrange(random.choice([16, len(lines.starts)])))
        line = document.source.text(*lines.line_span(random.randrange(20)))
        at = random.randint(start, end)
        edit = random.choice(
            [Edit(start, start, line + "\n"), Edit(start, end, ""), Edit(at, at, random.choice("1 {}\n"))]
        )
        undoing = Edit(edit.start, edit.start + len(edit.text), document.source.text(*edit[:2]))
        for each in (edit, undoing):
            document.edit(each)
            assert declarations(document) == declarations(document.copy(document.source.data))


def test_a_replaced_version_frees_its_text_without_the_collector():
    document = irlens.parse(POD.replace("    %x =", "    %z = felt.neg %nothing\n    %x ="), "llzk")
    gc.disable()
    try:
        versions = []
        for _ in range(3):
            assert quick_findings(document)
            versions.append(weakref.ref(document.source))
            document.edit(Edit(0, 0, "\n"))
        assert quick_findings(document)
        assert [version() for version in versions] == [None] * 3
    finally:
        gc.enable()

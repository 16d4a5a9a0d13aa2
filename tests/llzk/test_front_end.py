"""Reading and lowering: what is accepted, and what each mistake is called."""

import random
from pathlib import Path

import pytest

from irlens.llzk.types import INDEX, ArrayType, PodType
from irlens.syntax.text import Edit, apply_edits
from irlens.workspace.workspace import Workspace
from support.fixtures import document_of

PROGRAM = """\
!F = !felt.type<"babybear">
!P = !pod.type<[@x: !F, @n: index]>
module attributes {llzk.lang} {
  function.def @f(%a: !F, %t: i1) -> !F {
    %p = pod.new {@x = %a} : !P
    scf.if %t {
      pod.write %p[@x] = %a : !P, !F // déjà
    } else {
      bool.assert %t, "100%a }"
    }
    %x = pod.read %p[@x] : !P, !F loc(#here)
    function.return %x : !F
  }
  function.def @g(%b: !F) -> !F {
    %sum = felt.add %b, %b : !F, !F
    function.return %sum : !F
  }
}
#here = loc("a.circom":1:2)
"""


def problems(text):
    """The line, the marked text and the message of each."""
    module = document_of(text, "llzk").module
    source = module.source
    return [
        (source.lines.line_of(f.span.start) + 1, source.text(*f.span), f.message) for f in module.findings
    ]


def body(text, arguments="%a: !F, %t: i1, %i: index"):
    head = (
        f'!F = !felt.type<"babybear">\nmodule attributes {{llzk.lang}} {{\nfunction.def @f({arguments}) {{\n'
    )
    return f"{head}{text}\nfunction.return\n}}\n}}\n"


def test_a_valid_program_has_no_finding():
    assert problems(PROGRAM) == []


@pytest.mark.parametrize("before", [PROGRAM, body(""), body("") + "// resources\n"])
def test_file_metadata_is_passed_over(before):
    metadata = '{-#\n  dialect_resources: { builtin: { blob: "0x04#-}" } }\n#-}\n'
    assert problems(before + metadata) == []
    assert problems(before + metadata.removesuffix("#-}\n")) != []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("read %p[@x]", "read %p @x]", (11, "@x", "expected `[`, found `@x`")),
        ("pod.read %p", "pod.read ((%p", (11, "(", "expected a value, found `(`")),
        ("%b : !F, !F", "%b : !F,", (15, ",", "expected a type after this")),
        ("felt.add", "felt.ad", (15, "felt.ad", "there is no op felt.ad; did you mean felt.add?")),
        ("return %sum", "return %sun", (16, "%sun", "%sun is not defined; did you mean %sum?")),
        ("add %b,", "add %sum,", (15, "%sum", "%sum is used before it is defined")),
        ("scf.if %t", "scf.if %a", (6, "%a", "%a has type !F, but is used here as i1")),
        ("@n: index]", "@n: !G]", (2, "!G", "the alias !G is not defined before this (reported only once)")),
        ("%x = pod", "%p = pod", (11, "%p", "%p is already defined")),
        ("%x = pod", "% = pod", (11, "%", "expected an op, found `%`")),
        ("%sum = felt", "= felt", (15, "=", "expected an op, found `=`")),
        ("@g(%b", "@g(%c", (15, "%b", "%b is not defined")),
        ("(%b: !F)", "(%b: i1)", (15, "%b", "%b has type i1, but is used here as !F")),
        ("!P, !F loc", "!P, i1 loc", (11, "pod.read", "the record @x has type !F, not i1")),
        ("!P = ", "!Q = ", (5, "!P", "the alias !P is not defined before this (reported only once)")),
        ("@g(", "@f(", (14, "@f", "@f is already defined")),
        ("loc(#here)", "loc(#gone)", (11, "#gone", "#gone is not defined")),
        ("(%b: !F)", "(%b !F)", (14, "!F", "expected `:`, found `!F`")),
        ("    %x = ", "    fel\n    %x = ", (11, "fel", "expected an op, found `fel`")),
        ('a }"\n    }\n', 'a }"\n', (8, "{", "expected a `}` to close this `{`")),
        ("%x : !F\n  }\n", "%x : !F\n", (4, "{", "expected a `}` to close this `{`")),
        ("-> !F {\n    %sum", "-> !F\n    %sum", (14, "F", "expected `{` after this")),
        ("    %x = ", "    }\n    %x = ", (11, "}", "expected an op, found a `}` that closes nothing")),
        ("{llzk.lang}", "{llzk.lang", (3, "{", "expected `,` or `}`, found `{`")),
        (
            'bool.assert %t, "100%a }"',
            "bool.as",
            (9, "bool.as", "there is no op bool.as; did you mean bool.and?"),
        ),
    ],
)
def test_one_mistake_gives_one_finding(old, new, expected):
    assert problems(PROGRAM.replace(old, new, 1)) == [expected]


def test_the_fix_for_a_name_changes_all_its_uses():
    (finding,) = document_of(PROGRAM.replace("%b, %b", "%bb, %bb"), "llzk").module.findings
    assert [note.message for note in finding.related] == ["also used here"]
    assert (
        apply_edits(PROGRAM.replace("%b, %b", "%bb, %bb").encode(), finding.fixes[0].edits)
        == PROGRAM.encode()
    )


def test_a_syntax_error_hides_no_other_mistake():
    text = PROGRAM.replace("pod.read %p", "pod.read ((").replace("return %sum", "return %a")
    assert [line for line, _, _ in problems(text)] == [11, 16]


def test_a_name_cannot_be_shadowed_but_siblings_may_share_it():
    constant = "%c = arith.constant 1 : index"
    assert problems(body(f"scf.if %t {{ {constant} }} else {{ {constant} }}\n{constant}")) == []
    assert problems(body(f"{constant}\nscf.if %t {{ {constant} }}")) == [(5, "%c", "%c is already defined")]


def test_results_in_a_group_are_used_by_number():
    loop = "%r:2 = scf.for %k = %i to %i step %i iter_args(%x = %a, %y = %t) -> (!F, i1)"
    loop += " { scf.yield %x, %y : !F, i1 }"
    assert problems(body(f"{loop}\nbool.assert %r#1\n%n = felt.neg %r : !F")) == []
    assert [marked for _, marked, _ in problems(body(f"{loop}\nbool.assert %r#2"))] == ["%r#2"]


def test_custom_and_generic_forms_lower_alike():
    custom = "%p = pod.new {@n = %i} : <[@n: index]>\n%c = arith.cmpi ult, %i, %i : index"
    generic = """
      %p = "pod.new"(%i) <{initializedRecords = ["n"], mapOpGroupSizes = array<i32>,
        numDimsPerMap = array<i32>, operandSegmentSizes = array<i32: 1, 0>}>
        : (index) -> !pod.type<[@n: index]>
      %c = "arith.cmpi"(%i, %i) <{predicate = 6 : i64}> : (index, index) -> i1"""

    def lowered(text):
        ops = document_of(body(text), "llzk").module.functions[0].walk()
        return [(op.name, dict(op.attributes), [v.type for v in (*op.operands, *op.results)]) for op in ops]

    assert lowered(custom) == lowered(generic)
    assert lowered(custom)[0][2] == [INDEX, PodType((("n", INDEX),))]


def test_an_extracted_subarray_has_the_remaining_dimensions():
    text = body("%row = array.extract %m[%i] : <2,3 x index>", "%m: !array.type<2,3 x index>, %i: index")
    extract = next(document_of(text, "llzk").module.functions[0].walk())
    assert extract.results[0].type is ArrayType((3,), INDEX)


def test_an_unknown_dialect_is_only_a_hint():
    text = body("%v = smt.anything %a, %nowhere { not valid ( }\n%n = felt.neg %v : !F")
    assert [found.code for found in document_of(text, "llzk").module.findings] == ["unknown-dialect"]


def test_chunks_share_nothing_but_line_numbers():
    text = "!A = index\nmodule {}\n// -----\nmodule attributes {llzk.lang} { global.def @g : !A }"
    assert problems(text) == [(4, "!A", "the alias !A is not defined before this (reported only once)")]


def test_an_alias_must_come_before_its_use():
    assert [marked for _, marked, _ in problems(body("%v = llzk.nondet : !Late") + "!Late = index")] == [
        "!Late"
    ]


def test_a_path_is_followed_through_an_include(tmp_path):
    (tmp_path / "lib.llzk").write_text("module attributes {llzk.lang} { global.def @g : index }")
    (tmp_path / "main.llzk").write_text('module attributes {llzk.lang} { include.from "lib.llzk" as @lib }')
    root = Workspace().load(tmp_path / "main.llzk").module.chunks[0].module
    assert root.resolve(("lib", "g")).kind == "global.def"
    assert root.resolve(("lib", "h")) is None


@pytest.mark.parametrize(
    "text",
    [
        body("scf.if %t {\n" * 400 + "}\n" * 400),
        body("%v = llzk.nondet : " + "!pod.type<[@a: " * 400 + "index" + "]>" * 400),
        body("%v = felt.const " + "9" * 9000),
        body(f"%v = array.new : <{','.join('1' * 101)} x index>"),
        body("%v = arith.constant 1 : i5000"),
        body("%v:100001 = my.op"),
        "#a0 = [1]\n" + "".join(f"#a{n + 1} = [#a{n}, #a{n}]\n" for n in range(20)),
    ],
    ids=["regions", "types", "digits", "dimensions", "bits", "results", "aliases"],
)
def test_extremes_meet_a_limit(text):
    assert {found.code for found in document_of(text, "llzk").module.findings} == {"input-limit"}


def test_an_edit_lowers_only_the_functions_that_depend_on_it():
    document = document_of(PROGRAM, "llzk")
    bodies = [function.regions for function in document.module.functions]
    at = document.source.data.index(b"@n: index")
    document.edit(Edit(at, at + 2, "@count"))
    assert [f.regions is old for f, old in zip(document.module.functions, bodies, strict=True)] == [
        False,
        True,
    ]


@pytest.mark.parametrize("seed", range(6))
def test_findings_after_any_edits_equal_fresh_ones(seed):
    chance, original = random.Random(seed), PROGRAM.replace("déjà", "again")
    document = document_of(original, "llzk")
    typed = ["", "%", "{", "}", '"', "\n", ",", "=", "!F", "^b:", "//", "// -----\n", "\0", "(", "@x"]
    for _ in range(120):
        start = chance.randint(0, len(document.source.data))
        end = min(len(document.source.data), start + chance.choice([0, 0, 1, 4]))
        document.edit(Edit(start, end, chance.choice(typed)))
        fresh = Workspace().open(Path("fresh.llzk"), document.source.data.decode(), "llzk")
        assert not document.source.tree.root_node.has_error
        assert document.module.findings == fresh.module.findings
        assert "internal-error" not in {found.code for found in fresh.module.findings}
        if chance.random() < 0.3:
            document.edit(Edit(0, len(document.source.data), original))


def test_a_counted_loop_has_its_test_and_step_in_the_flow_view():
    function = document_of(body("scf.for %k = %i to %i step %i {\n}"), "llzk").module.functions[0]
    entry, header, inner, after = function.flow.nodes
    assert (header.predecessors, header.successors) == ([entry, inner], [inner, after])
    assert [function.semantics.computation(op).operator.name for op in header.ops + inner.ops] == [
        "SLT",
        "ADD",
    ]
    assert header.merges[0].incoming == [function.arguments[2], inner.ops[0].results[0]]

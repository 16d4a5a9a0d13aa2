"""Values and memory are named as in the source program."""

import subprocess

import pytest

from irlens.ide.cursor import Cursor
from irlens.ide.hover import hover
from irlens.ir.memory import Place
from irlens.syntax.text import Edit
from irlens.workspace.settings import Budgets, Settings
from support.fixtures import document_of
from support.ide import cursor_in
from support.programs import program

PRELUDE = """
struct Base { int b; };
struct Node : Base { union { int u; char c[4]; }; struct { int timeout; } net; double m[2][3]; Node *next; };
struct Text { int length; char bytes[]; };
typedef const Node Shared;
Node global;
extern int table[], limit;
extern "C" int get(int);
"""
EXPRESSIONS = [
    "k > 3",
    "(k & 1) != 0",
    "u > 4000000000",
    "get(k) == 0",
    "own.net.timeout",
    "own.c[2]",
    "slots[1][k - 1]",
    "global.m[1][2]",
    "table[k] == limit",
    "reference.b",
    "node->next->u",
    "node[k].m[1][k]",
    "text->bytes[k]",
    "**rows",
    "(*rows)[3]",
]


def compiled(body):
    source = f"""{PRELUDE} void f(int k, unsigned u, Shared *node, Node &reference, Text *text, int **rows) {{
        Node own; int slots[2][4]; {body} }}"""
    command = [program("clang-22"), "-g", "-w", "-S", "-emit-llvm", "-xc++", "-", "-o", "-"]
    return document_of(
        subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout, "llvm"
    )


def names_in(document):
    function = document.module.functions[0]
    names = document.module.source_names(function)
    return names, [value for op in function.walk() for value in op.results]


def test_expressions_read_as_they_were_written():
    names, values = names_in(compiled("".join(f"{{ volatile auto x = {text}; }}" for text in EXPRESSIONS)))
    assert set(EXPRESSIONS) - set(map(names.expression, values)) == set()


def test_parts_of_a_variable_and_negated_conditions():
    names, values = names_in(compiled("if (k > 3) get(0);"))
    slots = Place(next(value for value in values if names.expression(value) == "slots"))
    assert [names.memory(slots), names.memory(slots, 16, 16), names.memory(slots, 4, 24)] == [
        "slots",
        "slots[1]",
        "slots[1][2]",
    ]
    assert "k <= 3" in [names.condition(value, False) for value in values]


def test_renaming_a_variable_in_metadata_drops_the_analyses():
    document = compiled("")
    names, values = names_in(document)
    assert "&own" in map(names.expression, values)
    offset = document.source.data.index(b'"own"')
    document.edit(Edit(offset + 1, offset + 4, "mine"))
    assert names_in(document)[0] is not names
    assert "&mine" in map(names_in(document)[0].expression, names_in(document)[1])


CIRCUIT = """
!F = !felt.type<"bn128">
!Slot = !pod.type<[@count: index, @comp: !F]>
module attributes {llzk.lang} {
  struct.def @S {
    struct.member @out : !array.type<2 x !F> {llzk.pub}
    function.def @compute(%arg0: !F {function.arg_name = "in"}) -> !struct.type<@S> {
      %self = struct.new : <@S>
      %c1 = arith.constant 1 : index
      %slot = pod.new {@count = %c1} : !Slot
      %count = pod.read %slot[@count] : !Slot, index
      %ready = arith.cmpi eq, %count, %c1 : index
      scf.if %ready {
        pod.write %slot[@comp] = %arg0 : !Slot, !F
      }
      %comp = pod.read %slot[@comp] : !Slot, !F
      %filled = array.new %comp, %comp : <2 x !F>
      struct.writem %self[@out] = %filled : <@S>, !array.type<2 x !F>
      function.return %self : !struct.type<@S>
    }
    function.def @constrain(%self: !struct.type<@S>, %arg1: !F) {
      %out = struct.readm %self[@out] : <@S>, !array.type<2 x !F>
      %c1 = arith.constant 1 : index
      %bit = array.read %out[%c1] : <2 x !F>, !F
      function.return
    }
  }
}
"""


def test_an_aggregate_is_named_after_the_member_that_it_fills():
    names, values = names_in(document_of(CIRCUIT, "llzk"))
    assert names.memory(Place(values[-1]), 1, 1) == "@out[1]"


@pytest.mark.parametrize(
    ("marked", "wanted", "unwanted"),
    [
        ("(<|>%arg0:", "In the source: `in`", "stored"),
        ("<|>%comp = ", "`%arg0`, stored at [line 13]", "unwritten"),
        ("<|>%bit = ", "`@out[1]`, as read at [line 21]", "writes"),
    ],
)
def test_hovers_on_a_circuit(marked, wanted, unwanted):
    shown = hover(cursor_in(CIRCUIT.replace(marked.replace("<|>", ""), marked), "llzk"))
    assert wanted in shown and unwanted not in shown


def test_a_record_under_a_constant_guard_is_explained_without_isl():
    settings = Settings(budgets=Budgets(isl_operations=1))
    document = document_of(CIRCUIT, "llzk", settings)
    assert "`%comp` is `%arg0`." in hover(Cursor(document, document.source.data.index(b"%comp =")))

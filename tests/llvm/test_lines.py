"""The inner loop of lowering, which is in C, agrees with the lexer and with the classes that it fills."""

import random
from types import SimpleNamespace

import pytest

import irlens
from irlens.ir.core import Op, Value
from irlens.llvm._lowering import add_lines
from irlens.llvm.body import shape_of
from irlens.llvm.parser.lexer import HOLES

TYPES = frozenset({"%T", '%"a b"'})
PARTS = ["%", "!", '"', "?", "T", "a", "7", "-", "$", ".", " ", "\t", ",", "\n", "%T", '%"a b"', "!12", ";"]


def lines_of(text):
    """With no form known, each line is handed back."""
    state = SimpleNamespace(names=SimpleNamespace(values={}, blocks={}), unbound={})
    lines, nodes = [], set()
    add_lines(state, text.encode(), 100, TYPES, {}, {}, nodes, lambda *line: lines.append(line))
    return [(shape, text[start - 100 : end - 100]) for shape, start, end in lines], nodes


@pytest.mark.parametrize("seed", range(3))
def test_lines_have_the_lexers_holes_and_shapes(seed):
    rng = random.Random(seed)
    for _ in range(500):
        text = "".join(rng.choices(PARTS, k=rng.randrange(40)))
        lines, nodes = lines_of(text)
        written = [line for line in text.split("\n") if line]
        assert lines == [(shape_of(HOLES.split(line), TYPES), line.lstrip()) for line in written]
        assert nodes == {name for name in HOLES.findall(text) if name[0] == "!"}


@pytest.mark.parametrize(
    "instruction",
    [
        "switch i32 %x, label %a [\n    i32 0, label %b\n  ]",
        "invoke void @f()\n          to label %a unwind label %b",
    ],
)
def test_an_instruction_that_the_printer_breaks_is_one_line(instruction):
    lines, _ = lines_of(f"\n  {instruction}\n  unreachable\n")
    assert [line for _, line in lines] == [instruction, "unreachable"]


def lowered(*names):
    body = "".join(f"  {name} = add i32 %x, 1\n" for name in names)
    return irlens.parse(f"define void @f(i32 %x) {{\n{body}  ret void\n}}\n", "llvm").module.functions[0]


def test_ops_and_values_have_all_their_slots():
    op = next(lowered("%a").walk())
    for made, kind in ((op, Op), (op.results[0], Value)):
        assert type(made) is kind
        assert all(hasattr(made, slot) for slot in kind.__slots__)


@pytest.mark.parametrize(
    ("names", "codes"),
    [
        (["%1", "%2", "%7", "%8", "%a", '%"a b"'], []),
        (["%1", "%02", "%3"], []),
        (["%1", "%5", "%2"], ["invalid-op"]),
        (["%1", "%2", "%2"], ["redefined-name"]),
        (["%1", "%0"], ["redefined-name"]),
        (["%a", '%"a"'], ["redefined-name"]),
        (["%1", "%2x"], ["syntax-error"]),
        (["%1", "%000000000000000000000002", "%" + "9" * 30], ["syntax-error"]),
    ],
)
def test_results_are_named_by_llvms_rules(names, codes):
    assert [finding.code for finding in lowered(*names).findings] == codes

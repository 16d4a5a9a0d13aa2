"""The C loop that splits a printed body agrees with the lexer."""

import random

import pytest

from irlens.llvm._lines import split_lines
from irlens.llvm.body import shape_of
from irlens.llvm.parser.lexer import HOLES

TYPES = frozenset({"%T", '%"a b"'})
PARTS = ["%", "!", '"', "?", "T", "a", "7", "-", "$", ".", " ", "\t", ",", "\n", "%T", '%"a b"', "!12", ";"]


@pytest.mark.parametrize("seed", range(3))
def test_lines_have_the_lexers_holes_and_shapes(seed):
    rng = random.Random(seed)
    for _ in range(500):
        text = "".join(rng.choices(PARTS, k=rng.randrange(40)))
        pieces, lines = split_lines(text.encode(), 100, TYPES)
        written = [line for line in text.split("\n") if line]
        assert pieces[1::2] == HOLES.findall(text)
        for line, (shape, base, start, end) in zip(written, lines, strict=True):
            own = HOLES.split(line)
            assert shape == shape_of(own, TYPES)
            assert pieces[base + 1 : base + len(own) : 2] == own[1::2]
            assert text[start - 100 : end - 100] == line.lstrip()


@pytest.mark.parametrize(
    "instruction",
    [
        "switch i32 %x, label %a [\n    i32 0, label %b\n  ]",
        "invoke void @f()\n          to label %a unwind label %b",
    ],
)
def test_an_instruction_that_the_printer_breaks_is_one_line(instruction):
    body = f"\n  {instruction}\n  unreachable\n".encode()
    _, lines = split_lines(body, 0, TYPES)
    assert [body[start:end].decode() for _, _, start, end in lines] == [instruction, "unreachable"]

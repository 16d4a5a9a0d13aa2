"""Overruns in long loops, wherever the test stands and whichever way it points, against running them."""

import operator
import random
import subprocess

import pytest

from irlens.rules.check import function_findings
from support.fixtures import document_of
from support.programs import program

SIZE = 5000
SHAPES = (
    "for (;;) {{ if (!({test})) break; use(a[i]); i += {step}; }}",
    "for (; {test}; i += {step}) use(a[i]);",
    "do {{ use(a[i]); i += {step}; }} while ({test});",
    "for (;;) {{ if ({opposite}) return; use(a[i]); i += {step}; }}",
)
TESTS = {
    "<": (operator.lt, ">="),
    "<=": (operator.le, ">"),
    ">": (operator.gt, "<="),
    ">=": (operator.ge, "<"),
}


def random_loop(rng):
    """Its body in C, and whether it leaves the array."""
    step = rng.choice([1, 2, 3, -1, -2])
    sign, margin = rng.choice(["<", "<="] if step > 0 else [">", ">="]), rng.randrange(3)
    start, bound = (margin, SIZE) if step > 0 else (SIZE - 1 - margin, -1)
    bound += rng.randrange(-1, 3) * (1 if step > 0 else -1)
    holds, opposite = TESTS[sign]
    last = start
    while holds(last + step, bound):
        last += step
    loop = rng.choice(SHAPES).format(test=f"i {sign} {bound}", opposite=f"i {opposite} {bound}", step=step)
    return f"int i = {start}; {loop}", not 0 <= last < SIZE


@pytest.mark.parametrize("level", ["-O0", "-O1"])
def test_a_loop_is_reported_just_when_it_leaves_its_array(level):
    rng = random.Random(1)
    loops = {f"f{n}": random_loop(rng) for n in range(80)}
    source = f"int a[{SIZE}]; void use(int);\n"
    source += "".join(f"void {name}(void) {{ {body} }}\n" for name, (body, _) in loops.items())
    command = [program("clang-22"), "-xc", "-S", "-emit-llvm", level, "-", "-o-"]
    text = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    document = document_of(text, "llvm")
    reported = {
        loops[function.symbol][0]
        for function in document.module.declared
        if any(finding.code == "out-of-bounds" for finding in function_findings(document, function))
    }
    assert reported == {body for body, leaves in loops.values() if leaves}

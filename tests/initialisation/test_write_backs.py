"""Random programs that move aggregates about: with the write-backs, copying computes what sharing does."""

import os
from itertools import count, product
from random import Random

from irlens.flow.initialisation import initialisation
from irlens.llzk.interpreter import Options, call
from irlens.passes.llzk.write_backs import write_backs
from irlens.passes.registry import DeclinedError
from irlens.rules.check import errors_in
from irlens.syntax.text import apply_edits
from support.fixtures import document_of

SEEDS = range(int(os.environ.get("IRLENS_SEEDS", 150)))

# Each type's parts: how it is accessed, the keys, and the part's type.
PARTS = {
    "!Rows": ("array", ["%c0", "%c1"], "!Outer"),
    "!Outer": ("pod", ["@a", "@b"], "!Inner"),
    "!Inner": ("pod", ["@x", "@y"], "index"),
}
HEAD = """!Inner = !pod.type<[@x: index, @y: index]>
!Outer = !pod.type<[@a: !Inner, @b: !Inner]>
!Rows = !array.type<2 x !Outer>
module attributes {llzk.lang} {
function.def @f(%s: i1, %k: index) -> (!Rows, index) {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c2 = arith.constant 2 : index
%c3 = arith.constant 3 : index
%rows = array.new : !Rows
scf.for %row = %c0 to %c2 step %c1 {
%low = arith.constant 100 : index
%ax = arith.addi %row, %low : index
%ay = arith.addi %ax, %low : index
%bx = arith.addi %ay, %low : index
%by = arith.addi %bx, %low : index
%a = pod.new {@x = %ax, @y = %ay} : !Inner
%b = pod.new {@x = %bx, @y = %by} : !Inner
%outer = pod.new {@a = %a, @b = %b} : !Outer
array.write %rows[%row] = %outer : !Rows, !Outer
}
%seen = pod.new {@x = %c0} : !Inner
"""
TAIL = """
%sum = pod.read %seen[@x] : !Inner, index
function.return %rows, %sum : !Rows, index
}
}"""


def statements(random, names, visible, indices, depth):
    """`visible` holds each aggregate in scope: its name, its type, and the op that would store it back."""
    visible = list(visible)
    for _ in range(random.randint(2, 10 >> depth)):
        name, type, back = random.choice(visible[-3:] + visible[:1])
        dialect, keys, part = PARTS[type]
        place = f"{name}[{random.choice(keys + indices * (dialect == 'array'))}]"
        new, roll = f"%v{next(names)}", random.random()
        if roll < 0.15 and depth < 2:
            is_loop = random.random() < 0.5
            yield f"scf.for {new} = %c0 to %c2 step %c1 {{" if is_loop else "scf.if %s {"
            yield from statements(random, names, visible, indices + [new] * is_loop, depth + 1)
            yield "}"
        elif roll < 0.3 and back:
            yield back
        elif roll < 0.35 and (others := [each for each, of, _ in visible if of == part]):
            yield f"{dialect}.write {place} = {random.choice(others)} : {type}, {part}"
        elif roll < 0.38 and (others := [each for each, of, _ in visible if of == type]):
            yield f"{new} = arith.select %s, {name}, {random.choice(others)} : {type}"
            visible.append((new, type, None))
        elif part != "index":
            yield f"{new} = {dialect}.read {place} : {type}, {part}"
            visible.append((new, part, f"{dialect}.write {place} = {new} : {type}, {part}"))
        elif roll < 0.8:
            yield f"{new} = arith.constant {next(names)} : index"
            yield f"pod.write {place} = {new} : !Inner, index"
        else:
            yield f"{new} = pod.read {place} : !Inner, index"
            yield f"{new}_old = pod.read %seen[@x] : !Inner, index"
            yield f"{new}_scaled = arith.muli {new}_old, %c3 : index"
            yield f"{new}_sum = arith.addi {new}_scaled, {new} : index"
            yield f"pod.write %seen[@x] = {new}_sum : !Inner, index"


def results(document, aggregates):
    function, options = document.module.functions[0], Options(aggregates=aggregates)
    return [call(document, function, inputs, options) for inputs in product((False, True), (0, 1))]


def program(seed):
    lines = statements(Random(seed), count(1), [("%rows", "!Rows", None)], ["%k"], 0)
    return document_of(HEAD + "\n".join(lines) + TAIL, "llzk")


def test_copying_with_the_write_backs_computes_what_sharing_does():
    mended = 0
    for seed in SEEDS:
        document = program(seed)
        try:
            edits = write_backs(document)
        except DeclinedError:
            continue
        changed = document.copy(apply_edits(document.source.data, edits))
        assert errors_in(changed) == [], seed
        assert results(changed, "copy") == results(document, "alias"), seed
        mended += results(document, "copy") != results(document, "alias")
    assert mended > len(SEEDS) / 10


def test_lost_writes_are_reported_only_where_the_readings_differ():
    reported = differing = 0
    for seed in SEEDS:
        document = program(seed)
        is_reported = bool(initialisation(document.module.functions[0], 1_000_000).lost_writes)
        differs = results(document, "copy") != results(document, "alias")
        assert differs or not is_reported, seed
        reported, differing = reported + is_reported, differing + differs
    assert reported > 0.7 * differing

"""Random circuits over tiny fields, and their verdicts by trying every assignment."""

import ast
import itertools
import re
from types import SimpleNamespace

from support.circuits import struct


def random_structs(rng, prime):
    """Gadgets that are nearly right, since a prover goes wrong at the edge of what it should prove."""
    inner = [_random_struct(rng, prime, "Part", 2, None)] if rng.random() < 0.3 else []
    return [*inner, _random_struct(rng, prime, "Main", 2 if inner else 4, inner and inner[0])]


def _random_struct(rng, prime, name, most_members, inner):
    inputs = ["a", "b"][: rng.randint(1, 2)]
    pool, members, lines = list(inputs), [], []

    def number():
        return rng.randrange(1, prime)

    def form():
        x, y = rng.choice(pool), rng.choice(pool)
        return rng.choice(
            [x, x, x, f"({x} + {number()})", f"({number()} * {x} - {y})", f"({x} * {y} + {number()})"]
        )

    def gadgets(u, v, w):
        x, y, k = form(), form(), number()
        bits = [f"{s} * ({s} - {rng.choice([1, 1, 1, k])}) == 0" for s in (u, v, w)]
        return [
            [f"{u} == {x} * {y} + {form()}"],
            [f"{u} * {x} == {y}"],
            [f"{u} * {x} == {y}", f"{v} * {x} == 1"],
            [f"{u} == 1 - {x} * {v}", f"{x} * {u} == 0"],
            [*bits[:2], f"{u} + {rng.choice([2, 2, k])} * {v} == {x}"],
            [*bits, f"{k} * ({u} + 2 * {v} {rng.choice('+-')} 4 * {w}) == {x}"],
            [*bits[:2], f"{y} * ({u} + 2 * {v}) == {x}"],
            [*bits[:2], f"{u} + 2 * {v} == {x}", f"{u} * {v} == 0"],
            [*bits, f"{u} + 2 * {v} + 4 * {w} == {x}", f"{w} * {v} == 0", f"{w} * {u} == 0"],
            [*bits, f"{u} * {x} + {v} == {y}", f"{x} - {v} == {w} + {rng.choice([0, 1, 1, k])}"],
            [f"{u} * {x} == 0", f"{v} * ({x} - {k}) == 0", f"{u} + {v} == 1"],
            [f"{' * '.join([u] * rng.choice([2, 3, 5]))} == {x}"],
            [f"{u} * {u} == {x}", f"{v} == {u} * {u} + {y}"],
            [f"{u} + {k} * {v} == {x}", f"{u} + {rng.choice([number(), form()])} * {v} == {y}"],
            [f"{x} * ({u} - {y}) == 0", f"(1 - {x}) * ({u} - {k}) == 0"],
            [f"{u} in ({number()}, {rng.choice([0, x])})", f"{x} * {u} == {y}"],
            [f"({x}, {u}) in ({', '.join(f'({number()}, {number()})' for _ in range(3))})"],
            [
                f"({u} {rng.choice(['<', '<=', '>', '>='])} {k}) == {rng.randrange(2)}",
                bits[1],
                f"{u} + {number()} * {v} == {x}",
            ],
            [
                f"({number()} {rng.choice(['<', '<=', '>', '>='])} {u}) == {rng.randrange(2)}",
                bits[1],
                f"{u} + 2 * {v} == {x}",
            ],
            [
                f"if {x} == {k} {rng.choice(['or', 'and'])} {y} != 1:\n"
                f" {u} == {y}\nelse:\n {u} * {form()} == 1"
            ],
            [f"{u} == ({x} if {rng.choice([v, y])} < {k} else {y})"],
            [f"{x} * ({x} - 1) == 0", f"{u} == {x} * {v}", f"{u} + {v} == {y}"],
        ]

    if inner:
        lines.append(f"part = Part({', '.join(form() for _ in inner.inputs)})")
        pool += [f"part.{output}" for output in inner.outputs]
        lines += [f"{pool[-1]} == {rng.randrange(2)}"] * (rng.random() < 0.3)
    while not members or (len(members) < most_members and rng.random() < 0.6):
        fresh = [f"m{len(members) + k}" for k in range(3)]
        chosen = [line for line in rng.choice(gadgets(*fresh)) if rng.random() < 0.93]
        used = fresh[: max((k + 1 for k in range(3) if fresh[k] in " ".join(chosen)), default=1)]
        if len(members) + len(used) <= most_members:
            members, lines, pool = members + used, lines + chosen, pool + used
    outputs = rng.sample(members, rng.choice([1, 1, len(members)]))
    private = [member for member in members if member not in outputs]
    return struct(
        name, f"{' '.join(inputs)} -> {' '.join(outputs)} | {' '.join(private)}", "", "\n".join(lines)
    )


class _Reduced(ast.NodeTransformer):
    """Makes Python's arithmetic that of the field."""

    def __init__(self, prime):
        self.prime = ast.Constant(prime)

    def visit_BinOp(self, node):
        return ast.BinOp(self.generic_visit(node), ast.Mod(), self.prime)


def _tests(own, prime):
    """Each constraint as compiled Python, with the members that it reads."""
    for statement in ast.parse(own.constrain).body:
        text = ast.unparse(_Reduced(prime).visit(statement))
        if match := re.fullmatch(r"if (.*):\n(.*)\nelse:\n(.*)", text):
            text = "({1}) if {0} else ({2})".format(*match.groups())
        text = re.sub(r"part = Part\((.*)\)", r"part in Part(\1)", text)
        yield compile(text, "", "eval"), set(re.findall(r"\bm\d\b|\bpart\b", re.sub(r"\.m\d", "", text)))


def outputs_by_inputs(structs, prime):
    """For each of the last struct's inputs, the set of outputs that its witnesses have."""
    *inner, own = structs
    table = outputs_by_inputs(inner, prime) if inner else {}

    def parts(rows):
        return [SimpleNamespace(**dict(zip(inner[0].outputs, row, strict=True))) for row in rows]

    order = ["part"] * bool(inner) + sorted(own.outputs + own.private)
    due = {name: [] for name in [None, *order]}
    for test, names in _tests(own, prime):
        due[max(names, key=order.index, default=None)].append(test)
    every_part = parts(set().union(*table.values())) if inner else []
    scope = {"Part": lambda *inputs: parts(table[inputs])}

    def witnesses(depth):
        if not all(eval(test, scope) for test in due[order[depth - 1] if depth else None]):
            return
        if depth == len(order):
            yield tuple(scope[name] for name in own.outputs)
            return
        for value in every_part if order[depth] == "part" else range(prime):
            scope[order[depth]] = value
            yield from witnesses(depth + 1)

    found = {}
    for inputs in itertools.product(range(prime), repeat=len(own.inputs)):
        scope.update(zip(own.inputs, inputs, strict=True))
        found[inputs] = set(witnesses(0))
    return found

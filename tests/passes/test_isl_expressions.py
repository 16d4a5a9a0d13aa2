"""The expression builder against exact integer arithmetic, under lli."""

import random
import subprocess

import islpy as isl
import pytest

from irlens.llvm.types import I64, IntType
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.loops.expr_builder import (
    FALSE,
    TRUE,
    ArrayLayout,
    ExpressionBuilder,
    Number,
    Tracking,
    arguments_of,
)
from irlens.passes.rewriter import Rewriter, at_end
from irlens.syntax.text import apply_edits
from support.fixtures import document_of
from support.programs import program

SHELL = """
target datalayout = "e-i64:64-n32:64"
define void @f(i64 %a, i64 %b, i8 %c, ptr %A) {
entry:
  br label %done
done:
  ret void
}
@format = constant [14 x i8] c"%lld %lld %d\\0A\\00"
declare i32 @printf(ptr, ...)
"""
EXTREMES = [0, 1, -1, 7, -7, 2**31, 2**62, 2**63 - 1, -(2**63)]
OP = isl.ast_expr_op_type


class Built:
    """`@f` under construction, with a builder for its arguments."""

    def __init__(self, tracking):
        self.module = document_of(SHELL, "llvm").module
        function = self.module.functions[0]
        self.rewriter, (self.entry, self.done) = Rewriter(self.module), function.regions[0].blocks
        self.code = IRBuilder(self.rewriter, at_end(self.entry))
        self.code.start_block("new")
        self.rewriter.set_label(self.entry.ops[0], 0, self.code.block)
        self.builder = ExpressionBuilder(self.code, tracking)
        for value in function.arguments[:3]:
            half = 1 << (value.type.bits - 1)
            self.builder.names[value.name[1:]] = Number(value, -half, half - 1)
        self.builder.arrays["A"] = ArrayLayout(function.arguments[3], [number(32), number(8)], I64)

    def show(self, expr):
        """Prints the low 128 bits and the flag."""
        self.builder.forget_overflows()
        code = self.code
        wide = self.builder.resized(self.builder.number(expr), IntType(128))
        halves = [
            code.emit("trunc i128 %? to i64", "", v) for v in (code.emit("ashr i128 %?, 64", "", wide), wide)
        ]
        flag = code.emit("zext i1 %? to i32", "", self.builder.overflowed)
        code.emit("call i32 (ptr, ...) @printf(ptr @format, i64 %?, i64 %?, i32 %?)", "", *halves, flag)

    def text(self):
        self.code.jump(self.code.block, self.done)
        return apply_edits(self.module.source.data, self.rewriter.finish()).decode()

    def run(self, inputs):
        table = f"@A = global [16 x i64] [{', '.join(f'i64 {100 + n}' for n in range(16))}]\n"
        calls = "".join(f"call void @f(i64 {a}, i64 {b}, i8 {c}, ptr @A)\n" for a, b, c in inputs)
        text = f"{self.text()}{table}define i32 @main() {{\n{calls}ret i32 0\n}}\n"
        done = subprocess.run(
            [program("lli-22"), "-O0"], input=text, capture_output=True, text=True, check=True
        )
        rows = (map(int, line.split()) for line in done.stdout.splitlines())
        return [((high << 64) + low % 2**64, bool(flag)) for high, low, flag in rows]


def number(value):
    return isl.AstExpr.from_val(isl.Val(str(value)))


def name(text):
    return isl.AstExpr.from_id(isl.Id(text))


def from_isl(text):
    return isl.AstBuild.from_context(isl.Set("[a, b, c] -> { : }")).expr_from_pw_aff(
        isl.PwAff(f"[a, b, c] -> {{ {text} }}")
    )


FROM_ISL = [
    "[(floor(a / 3))]",
    "[(floor(b / 8))]",
    "[(min(a, b, c))]",
    "[(max(a, c, 5))]",
    "[(a)] : a > b; [(c)] : a <= b",
]
FROM_ISL += ["[(1)] : a mod 5 = 0; [(2)] : a mod 5 > 0", "[(a / 6)] : a mod 6 = 0; [(0)] : a mod 6 > 0"]


def random_expression(chance, depth):
    if not depth or chance.random() < 0.15:
        leaves = [
            lambda: name(chance.choice("abc")),
            lambda: number(chance.randint(-9, 9)),
            lambda: from_isl(chance.choice(FROM_ISL)),
        ]
        return chance.choice(leaves + leaves[:1])()
    left, right = (random_expression(chance, depth - 1) for _ in range(2))
    kind = chance.choice(
        ["add", "sub", "mul", "add", "neg", "lt", "eq", "ge", "and_", "or_", "and_then", "or_else"]
    )
    return left.neg() if kind == "neg" else getattr(left, kind)(right)


def exact(expr, names, overflows):
    """`overflows` gains each sum, difference or product that is computed and does not fit 64 bits."""
    if expr.get_type() == isl.ast_expr_type.int:
        return int(str(expr.int_get_val()))
    if expr.get_type() == isl.ast_expr_type.id:
        return names[expr.id_get_id().get_name()]
    op, (first, *rest) = OP(expr.op_get_type()).name, arguments_of(expr)
    x = exact(first, names, overflows)
    if op in ("and_then", "or_else"):
        return int(bool(exact(rest[0], names, overflows) if bool(x) == (op == "and_then") else x))
    others = [exact(argument, names, overflows) for argument in rest]
    y = others[0] if others else 0
    result = {
        "add": lambda: x + y, "sub": lambda: x - y, "mul": lambda: x * y, "minus": lambda: -x,
        "min": lambda: min(x, *others), "max": lambda: max(x, *others), "select": lambda: others[not x],
        "fdiv_q": lambda: x // y, "div": lambda: x // y, "pdiv_q": lambda: x // y, "pdiv_r": lambda: x % y,
        "zdiv_r": lambda: abs(x) % y * (1 if x >= 0 else -1),
        "and_": lambda: bool(x and y), "or_": lambda: bool(x or y),
        "eq": lambda: x == y, "lt": lambda: x < y, "le": lambda: x <= y,
        "gt": lambda: x > y, "ge": lambda: x >= y,
    }[op]()  # fmt: skip
    if not -(2**63) <= result < 2**63:
        overflows.append(result)
    return int(result)


@pytest.mark.parametrize("tracking", [Tracking.NEVER, Tracking.ALWAYS])
@pytest.mark.parametrize("seed", range(2))
def test_values_and_the_flag_are_exact(seed, tracking):
    chance, built = random.Random(seed), Built(tracking)
    expressions = [random_expression(chance, 3) for _ in range(60)]
    for expr in expressions:
        built.show(expr)
    inputs = [
        (chance.choice(EXTREMES), chance.choice(EXTREMES), chance.randint(-128, 127)) for _ in range(25)
    ]
    results, overflowed = iter(built.run(inputs)), 0
    for given in inputs:
        for expr in expressions:
            overflows = []
            wanted, (value, flag) = (
                exact(expr, dict(zip("abc", given, strict=True)), overflows),
                next(results),
            )
            assert flag == (bool(overflows) and tracking is Tracking.ALWAYS), (expr.to_C_str(), given)
            assert flag or (value - wanted) % 2**128 == 0, (expr.to_C_str(), given)
            overflowed += bool(overflows)
    assert overflowed > 20


def test_ranges_that_fit_get_a_narrow_type_and_no_tracking():
    built = Built(Tracking.ALWAYS)
    assert str(built.builder.build(name("c").mul(name("c")).add(number(1))).value.type) == "i32"
    assert "overflow" not in built.text()


@pytest.mark.parametrize(
    ("tracking", "inside", "outside"), [(Tracking.ON_REQUEST, True, False), (Tracking.NEVER, False, False)]
)
def test_tracking_on_request(tracking, inside, outside):
    builder = Built(tracking).builder
    builder.build(name("a").add(name("b")))
    assert (builder.overflowed is not FALSE) == outside
    with builder.tracking():
        builder.build(name("a").sub(name("b")))
    assert (builder.overflowed is not FALSE) == inside


def test_a_constant_past_64_bits_fails_a_tracked_check_and_is_exact_otherwise():
    builder = Built(Tracking.ALWAYS).builder
    builder.build(name("a").lt(number(2**64)))
    assert builder.overflowed is TRUE
    built = Built(Tracking.NEVER)
    built.show(name("c").add(number(2**100)))
    assert built.run([(0, 0, -3)]) == [(2**100 - 3, False)]


def test_elements_are_loaded_and_their_addresses_compared():
    def element(*subscripts):
        listed = isl.AstExprList.alloc(isl.DEFAULT_CONTEXT, 2)
        for subscript in subscripts:
            listed = listed.add(subscript)
        return name("A").access(listed)

    built = Built(Tracking.ALWAYS)
    built.show(element(name("c"), number(1)))
    built.show(element(name("c"), number(1)).address_of().lt(element(number(2), number(0)).address_of()))
    assert [value for value, _ in built.run([(0, 0, 1), (0, 0, 2)])] == [105, 1, 109, 0]

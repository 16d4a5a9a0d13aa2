"""A function and its SSA view compute the same, and analyses of the view see counters that are in memory."""

from itertools import count
from random import Random

import pytest

from irlens.flow.ssa_view import ssa_view
from irlens.ide.hints import inlay_hints
from irlens.ide.hover import hover
from irlens.ir.memory import Allocate, Capture, Copy, Fill, Load, Reset, Store
from irlens.syntax.text import Edit, Span
from support.fixtures import document_of
from support.ide import cursor_in
from support.tracing import Trace


class Run(Trace):
    """Each object gets addresses of its own. A cell holds a byte, or in LLZK a whole number."""

    def __init__(self, function, inputs, promoted=()):
        super().__init__(function, dict(zip(function.arguments, inputs, strict=True)))
        self.cells, self.addresses = {}, count(1000, 1000)
        self.promoted = dict(promoted)
        """For each load, what the view has instead. Only the load tells what a copy or a fill left there."""

    def run(self):
        previous, node = None, self.function.flow.nodes[0]
        while True:
            edge = previous and node.predecessors.index(previous)
            self.numbers |= {merge.value: self.numbers.get(merge.incoming[edge]) for merge in node.merges} | {
                merge.value: number
                for merge in node.merges
                if (number := self.semantics.constant(merge.incoming[edge])) is not None
            }
            for op in node.ops:
                self.execute(op)
            if not node.successors:
                return [self.number(value) for value in node.ops[-1].operands]
            previous, node = node, self._successor(node)

    def execute(self, op):
        effects = self.semantics.effects(op)
        for value in self.promoted.values() if effects else ():
            if value.owner is op:
                self.numbers.pop(value, None)
        for effect in effects:
            match effect:
                case Allocate(value):
                    self.numbers[value] = next(self.addresses)
                case Load(place, size, value):
                    self.numbers[value] = sum(
                        cell << 8 * n for n, cell in enumerate(self.read_cells(place, size))
                    )
                    if self.numbers.get(self.promoted.get(value, value)) is None:
                        self.numbers[self.promoted[value]] = self.numbers[value]
                case Store(place, size, value):
                    number = self.number(value)
                    self.write(place, number.to_bytes(size, "little") if size > 1 else [number])
                case Fill(place, size, value):
                    self.write(place, [self.number(value)] * size)
                case Copy(target, source, size):
                    self.write(target, self.read_cells(source, size))
                case Capture(value) if op.name == "call":
                    self.cells[self.number(value)] = 77
                case Reset(value):
                    self.cells.pop(self.number(value), None)
        for value in op.results if op.name in ("select", "arith.select") else ():
            self.numbers[value] = self.number(op.operands[1 if self.number(op.operands[0]) else 2])
        if op.results and not effects and "select" not in op.name:
            self.numbers[op.results[0]] = self._result(op)

    def address(self, place):
        return self.number(place.base) + sum(self._subscript(s.subscript) * s.stride for s in place.steps)

    def read_cells(self, place, size):
        return [self.cells[self.address(place) + n] for n in range(size)]

    def write(self, place, cells):
        self.cells.update(enumerate(cells, self.address(place)))


def llvm_program(random):
    names = (f"%v{n}" for n in count())
    pointers = ["%x", "%y", "%z", "%pair", "%second", "%other"]

    def block(depth):
        for _ in range(random.randint(2, 6)):
            a, b, new, roll = random.choice(pointers), random.choice(pointers), next(names), random.random()
            if roll < 0.15 and depth < 2:
                yield f"{new} = load i32, ptr {a}\n{new}.c = icmp ult i32 {new}, 9"
                yield f"br i1 {new}.c, label {new}.then, label {new}.end\n{new[1:]}.then:"
                yield from block(depth + 1)
                yield f"br label {new}.end\n{new[1:]}.end:"
            elif roll < 0.3 and depth < 2:
                yield f"store i32 0, ptr %i{depth}\nbr label {new}.loop\n{new[1:]}.loop:"
                yield from block(depth + 1)
                yield f"{new} = load i32, ptr %i{depth}\n{new}.n = add i32 {new}, 1"
                yield f"store i32 {new}.n, ptr %i{depth}\n{new}.c = icmp ult i32 {new}, 2"
                yield f"br i1 {new}.c, label {new}.loop, label {new}.end\n{new[1:]}.end:"
            elif roll < 0.45:
                yield random.choice(
                    [
                        f"store i8 3, ptr {a}",
                        f"call void @poke(ptr {a})",
                        f"call void @llvm.memset.p0.i64(ptr {a}, i8 0, i64 2, i1 false)",
                        "call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %other, i64 8, i1 false)",
                        f"{new} = select i1 %c, ptr {a}, ptr {b}\nstore i32 5, ptr {new}",
                        f"call void @llvm.lifetime.start.p0(ptr %x)\nstore i32 {new[2:]}, ptr %x",
                    ]
                )
            else:
                yield f"{new} = load i32, ptr {a}\n{new}.old = load i32, ptr {b}"
                yield f"{new}.sum = add i32 {new}, {new}.old\nstore i32 {new}.sum, ptr {b}"

    lines = [f"%{name} = alloca i32\nstore i32 %n, ptr %{name}" for name in ("x", "y", "z", "i0", "i1")]
    lines += [f"%{name} = alloca [2 x i32]\nstore i64 4294967298, ptr %{name}" for name in ("pair", "other")]
    lines += ["%second = getelementptr i8, ptr %pair, i64 4", *block(0), "%h0 = add i32 0, 0"]
    for n, pointer in enumerate(pointers):
        lines.append(
            f"%l{n} = load i32, ptr {pointer}\n%m{n} = mul i32 %h{n}, 31\n%h{n + 1} = add i32 %m{n}, %l{n}"
        )
    head = """declare void @poke(ptr)
        declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
        declare void @llvm.lifetime.start.p0(ptr)
        define i32 @f(i1 %c, i32 %n) {"""
    return document_of("\n".join([head, *lines, f"ret i32 %h{len(pointers)}\n}}"]), "llvm")


def llzk_program(random):
    names = (f"%v{n}" for n in count())

    def block(pods, depth):
        pods = list(pods)
        for _ in range(random.randint(2, 6)):
            a, b, new, roll = random.choice(pods), random.choice(pods), next(names), random.random()
            if roll < 0.3 and depth < 2:
                loop = f"{new} = scf.for {new}_i = %c0 to %c2 step %c1 iter_args({new}_p = {a}) -> (!P) {{"
                yield loop if roll < 0.15 else "scf.if %c {"
                yield from block(pods + [f"{new}_p"] * (roll < 0.15), depth + 1)
                yield (
                    f"scf.yield {random.choice([f'{new}_p', f'{new}_p', b])} : !P\n}}" if roll < 0.15 else "}"
                )
                pods += [new] * (roll < 0.15)
            elif roll < 0.4:
                taken, chosen = "pod.read %box[@p] : !Box, !P", f"arith.select %c, {a}, {b} : !P"
                yield f"pod.write %box[@p] = {a} : !Box, !P\n{new} = {random.choice([taken, taken, chosen])}"
                pods.append(new)
            else:
                yield f"{new} = pod.read {a}[@{random.choice('xy')}] : !P, index"
                yield f"{new}_old = pod.read %box[@sum] : !Box, index"
                yield f"{new}_big = arith.muli {new}_old, %c2 : index"
                yield f"{new}_sum = arith.addi {new}, {new}_big : index"
                yield f"pod.write %box[@sum] = {new}_sum : !Box, index"
                yield f"pod.write {b}[@{random.choice('xy')}] = {new}_sum : !P, index"

    head = """!P = !pod.type<[@x: index, @y: index]>
        !Box = !pod.type<[@p: !P, @sum: index]>
        module attributes {llzk.lang} {
        function.def @f(%c: i1, %n: index) -> index {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c2 = arith.constant 2 : index
        %a = pod.new {@x = %n, @y = %c1} : !P
        %b = pod.new {@x = %c2, @y = %n} : !P
        %box = pod.new {@sum = %c0} : !Box"""
    tail = "%sum = pod.read %box[@sum] : !Box, index\nfunction.return %sum : index\n}\n}"
    return document_of("\n".join([head, *block(["%a", "%b"], 0), tail]), "llzk")


@pytest.mark.parametrize("program", [llvm_program, llzk_program])
def test_the_view_computes_what_the_function_does(program):
    promoted = 0
    for seed in range(60):
        document = program(Random(seed))
        assert document.module.findings == [], seed
        function = document.module.functions[-1]
        view = function.analysis(ssa_view)
        loads = {
            view.copy_of(value): view.value(value)
            for op in function.walk()
            for value in op.results
            if op.name.endswith(("load", "read"))
        }
        promoted += len(view.function.flow.merges) > len(function.flow.merges)
        for inputs in ((0, 1), (1, 2), (1, 20)):
            assert Run(view.function, inputs, loads).run() == Run(function, inputs).run(), seed
    assert promoted > 30


UNOPTIMISED = """
define void @f(ptr %a, i64 %n) {
entry:
  %i = alloca i64
  %w = alloca i64
  store i64 1, ptr %i
  store i64 5, ptr %w
  br label %test
test:
  %0 = load i64, ptr %i
  %more = icmp slt i64 %0, %n
  br i1 %more, label %body, label %done
body:
  %1 = load i64, ptr %i
  %at = getelementptr inbounds i64, ptr %a, i64 %1
  %before = getelementptr inbounds i64, ptr %at, i64 -1
  %old = load i64, ptr %before
  store i64 %old, ptr %at
  %2 = load i64, ptr %w
  %tripled = mul i64 %2, 3
  store i64 %tripled, ptr %w
  %next = add nsw i64 %1, 1
  store i64 %next, ptr %i
  br label %test
done:
  ret void
}
"""


@pytest.mark.parametrize(
    ("marked", "sentence"),
    [
        ("<|>%1 = load", "`%1` is `1 + k` in iteration k of `%test`"),
        ("<|>%2 = load", "`%2` is `5·3^k` in iteration k of `%test`"),
        ("<|>%old = load", "`%old` reads `%a[%i - 1]`, for `1 ≤ %i < %n`"),
        ("st<|>ore i64 %next", "read at [line 9]"),
        ("t<|>est:", "Loop `%test` runs `max(0, %n - 1)` times"),
    ],
)
def test_hovers_on_unoptimised_code(marked, sentence):
    assert sentence in hover(cursor_in(UNOPTIMISED.replace(marked.replace("<|>", ""), marked), "llvm"))


def test_hints_on_unoptimised_code():
    document = document_of(UNOPTIMISED, "llvm")
    labels = [hint.label for hint in inlay_hints(document, Span(0, len(UNOPTIMISED)), {})]
    assert sorted(labels) == ["runs max(0, %n - 1) times", "⟨1 + k⟩", "⟨5·3^k⟩"]


def test_the_view_moves_with_its_function():
    document = document_of(UNOPTIMISED, "llvm")
    view = document.module.functions[0].analysis(ssa_view).function
    document.edit(Edit(0, 0, "; one more line\n"))
    assert document.module.functions[0].analysis(ssa_view).function is view
    assert document.module.line(view.flow.nodes[1].ops[0]) == 11


def test_a_merge_outside_a_loop_header_is_named_after_its_load():
    text = """
    define i32 @f(i1 %c) {
    entry:
      %x = alloca i32
      store i32 1, ptr %x
      br i1 %c, label %set, label %done
    set:
      store i32 2, ptr %x
      br label %done
    done:
      %either = load i32, ptr %x
      ret i32 %either
    }
    """
    view = document_of(text, "llvm").module.functions[0].analysis(ssa_view)
    assert [value.name for value in view.function.flow.merges] == ["%either"]

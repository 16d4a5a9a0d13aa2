"""Random accesses to allocas give the same results before and after `sroa`.

A module for another target cannot run here, so opt folds both versions to constants instead.
"""

import random
import re
import subprocess

import pytest

from irlens.passes.registry import Options, find_pass
from irlens.passes.runner import run_pass
from support.fixtures import document_of
from support.programs import program

SIZES = {
    "i8": 1,
    "i16": 2,
    "i24": 3,
    "i32": 4,
    "i64": 8,
    "float": 4,
    "double": 8,
    "<2 x i32>": 8,
    "<4 x i16>": 8,
}
SIZES |= {"<4 x i32>": 16, "i128": 16, "<16 x i1>": 2, "<2 x i24>": 6}
SHAPES = {"[24 x i8]": 24, "{ i32, float, i64 }": 16, "<4 x i32>": 16, "i64": 8, "[3 x double]": 24}
DECLARATIONS = r"""
@format = constant [6 x i8] c"%llx\0A\00"
@outside = global [16 x i8] zeroinitializer
declare i32 @printf(ptr, ...)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
"""


class RandomFunction:
    """Fills its allocas, stirs them, and returns a hash of what it read."""

    def __init__(self, chance, name, may_pin, index_bits):
        self.index_bits = index_bits
        self.chance, self.lines, self.may_pin = chance, [], may_pin
        self.add("entry:")
        self.sizes = {
            self.value(f"alloca {shape}"): SHAPES[shape] for shape in chance.choices(list(SHAPES), k=3)
        }
        self.add("%hash = alloca i64", "%rounds = alloca [3 x i8]", "store i64 %seed, ptr %hash")
        self.scoped = chance.sample(list(self.sizes), 2)
        for pointer in self.sizes:
            self.begin(pointer)
        self.steps(10, depth=2)
        self.add(f"ret i64 {self.value('load i64, ptr %hash')}")
        self.text = (
            f"define internal i64 @{name}(i64 %seed, ptr %other) alwaysinline {{\n"
            + "\n".join(self.lines)
            + "\n}\n"
        )

    def begin(self, pointer):
        if pointer in self.scoped:
            self.add(f"call void @llvm.lifetime.start.p0(ptr {pointer})")
        byte, size = self.chance.randrange(99), self.sizes[pointer]
        self.add(f"call void @llvm.memset.p0.i64(ptr {pointer}, i8 {byte}, i64 {size}, i1 false)")

    def restart(self):
        pointer = self.chance.choice(self.scoped)
        self.add(f"call void @llvm.lifetime.end.p0(ptr {pointer})")
        self.begin(pointer)

    def detour(self, pointer):
        """Now and then the same address, reached by offsets whose sum wraps."""
        far = self.chance.getrandbits(self.index_bits - 2) + (1 << self.index_bits - 2)
        for offset in (far, far, (1 << self.index_bits) - 2 * far) if self.chance.random() < 0.15 else ():
            pointer = self.value(f"getelementptr i8, ptr {pointer}, i64 {offset}")
        return pointer

    def add(self, *lines):
        self.lines += lines

    def value(self, text):
        self.add(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def place(self, size):
        pointer = self.chance.choice(list(self.sizes))
        if size > self.sizes[pointer]:
            return self.place(size)
        offset = self.chance.randrange(
            0, self.sizes[pointer] - size + 1, self.chance.choice([1, size, size, size])
        )
        return self.detour(self.value(f"getelementptr inbounds i8, ptr {pointer}, i64 {offset}"))

    def any_place(self, size):
        """Now and then it is chosen at run time, and may lie outside the function."""
        first = self.place(size)
        if self.chance.random() > 0.15:
            return first
        second = "%other" if self.may_pin and self.chance.random() < 0.4 else self.place(size)
        if not self.may_pin or self.chance.random() < 0.8:
            return self.detour(self.value(f"select i1 {self.condition()}, ptr {first}, ptr {second}"))
        label = f"b{len(self.lines)}"
        self.add(f"br i1 {self.condition()}, label %{label}.0, label %{label}.1")
        self.add(f"{label}.0:", f"br label %{label}", f"{label}.1:", f"br label %{label}", f"{label}:")
        return self.value(f"phi ptr [ {first}, %{label}.0 ], [ {second}, %{label}.1 ]")

    def type(self):
        return self.chance.choice([type for type, size in SIZES.items() if size <= max(self.sizes.values())])

    def cast(self, value, bits, to):
        return (
            value
            if bits == to
            else self.value(f"{'zext' if bits < to else 'trunc'} i{bits} {value} to i{to}")
        )

    def condition(self):
        shifted = self.value(f"lshr i64 {self.value('load i64, ptr %hash')}, {self.chance.randrange(20)}")
        return self.cast(shifted, 64, 1)

    def steps(self, count, depth):
        for _ in range(count):
            kinds = [self.read, self.read, self.read, self.write, self.write, self.move, self.copy, self.fill]
            self.chance.choice([*kinds, self.restart] + [lambda: self.branch(depth)] * (depth > 0))()

    def read(self):
        type = self.type()
        pointer, bits = self.any_place(SIZES[type]), 8 * SIZES[type]
        volatile = "volatile " * (self.may_pin and self.chance.random() < 0.08)
        read = self.value(
            f"bitcast {type} {self.value(f'load {volatile}{type}, ptr {pointer}, align 1')} to i{bits}"
        )
        if bits > 64:
            read = self.value(f"xor i{bits} {read}, {self.value(f'lshr i{bits} {read}, 64')}")
        scaled = self.value(f"mul i64 {self.value('load i64, ptr %hash')}, 1099511628211")
        self.add(f"store i64 {self.value(f'add i64 {scaled}, {self.cast(read, bits, 64)}')}, ptr %hash")

    def write(self):
        type = self.type()
        bits = self.cast(self.value("load i64, ptr %hash"), 64, 8 * SIZES[type])
        value = self.value(f"bitcast i{8 * SIZES[type]} {bits} to {type}")
        self.add(f"store {type} {value}, ptr {self.any_place(SIZES[type])}, align 1")

    def copy(self):
        type, size = self.chance.choice([("i64", 8), ("i32", 4), ("{ i16, i16, float }", 8)])
        value = self.value(f"load {type}, ptr {self.place(size)}, align 1")
        self.add(f"store {type} {value}, ptr {self.place(size)}, align 1")

    def move(self):
        size = self.chance.randint(1, max(self.sizes.values()))
        target, source = self.place(size), self.place(size)
        self.add(f"call void @llvm.memmove.p0.p0.i64(ptr {target}, ptr {source}, i64 {size}, i1 false)")

    def fill(self):
        size, byte = self.chance.randint(1, 8), self.cast(self.value("load i64, ptr %hash"), 64, 8)
        self.add(f"call void @llvm.memset.p0.i64(ptr {self.place(size)}, i8 {byte}, i64 {size}, i1 false)")

    def branch(self, depth):
        """The guarded steps run once or twice."""
        label, rounds = f"b{len(self.lines)}", self.value(f"getelementptr i8, ptr %rounds, i64 {depth}")
        self.add(f"store i8 {self.chance.randint(1, 2)}, ptr {rounds}")
        self.add(f"br i1 {self.condition()}, label %{label}, label %{label}.end", f"{label}:")
        self.steps(3, depth - 1)
        left = self.value(f"sub i8 {self.value(f'load i8, ptr {rounds}')}, 1")
        self.add(f"store i8 {left}, ptr {rounds}")
        self.add(f"br i1 {self.cast(left, 8, 1)}, label %{label}, label %{label}.end", f"{label}.end:")


def module(seed, count, may_pin, index_bits=64):
    chance = random.Random(seed)
    functions = "".join(RandomFunction(chance, f"f{n}", may_pin, index_bits).text for n in range(count))
    calls = "".join(
        f"  %r{n} = call i64 @f{n}(i64 {chance.getrandbits(62)}, ptr @outside)\n"
        f"  call i32 (ptr, ...) @printf(ptr @format, i64 %r{n})\n"
        for n in range(count)
    )
    main = f"define i32 @main() {{\n{calls}  ret i32 0\n}}\n"
    return DECLARATIONS + functions + main


def scalarized(text):
    after = run_pass(document_of(text, "llvm"), find_pass("sroa"), Options()).document.source.data.decode()
    assert after.count("= alloca") < text.count("= alloca") / 2
    return after


def output(text, *command):
    return subprocess.run(
        [program(command[0]), *command[1:]], input=text, capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize("seed", range(3))
def test_little_endian(seed):
    text = module(seed, 25, may_pin=True)
    assert output(scalarized(text), "lli-22", "-O0") == output(text, "lli-22", "-O0")


@pytest.mark.parametrize(
    ("target", "index_bits"),
    [
        ('datalayout = "E-i64:64-n8:16:32:64"', 64),
        ('datalayout = "E-p:64:64:64:32-n32"', 32),
        ('triple = "i686-pc-linux-gnu"', 32),
    ],
)
def test_other_targets(target, index_bits):
    text = f"target {target}\n" + module(len(target), 20, False, index_bits)
    before, after = (
        re.findall(r"@format, i64 (\S+)\)", output(version, "opt-22", "-S", "-O2"))
        for version in (text, scalarized(text))
    )
    folded = [(old, new) for old, new in zip(before, after, strict=True) if "%" not in old + new]
    assert len(folded) > 8
    assert [new for _, new in folded] == [old for old, _ in folded]

"""Sizes and offsets."""

import random
import re
import subprocess

import pytest

from irlens.llvm.data_layout import DataLayout
from irlens.llvm.types import PTR, StructType, VectorType
from irlens.passes.registry import Options, find_pass
from irlens.passes.runner import run_pass
from support.fixtures import document_of, findings_of
from support.programs import program

SCALARS = "i1 i8 i24 i32 i64 i128 i200 i16 half float double x86_fp80 fp128 ptr".split()  # noqa: SIM905
LAYOUTS = [
    "",
    "e-i64:64-i128:128-n8:16:32:64",
    "E-p:32:32-p1:16:16-f64:32:64-v128:64-a:32",
    "p:64:64:64:32-i32:16",
]
TRIPLES = """
x86_64-pc-linux-gnu x86_64-unknown-linux-gnux32 i686-pc-linux-gnu i686-pc-windows-msvc i686-w64-windows-gnu
i386-apple-darwin aarch64_be-unknown-linux-gnu aarch64-unknown-linux-gnu_ilp32 arm64-apple-ios
arm64_32-apple-watchos aarch64-pc-windows-msvc armv7-unknown-linux-gnueabihf thumbv7em-none-eabi
armv7s-apple-ios thumbv7k-apple-watchos thumbv7m-apple-darwin riscv32 riscv64 powerpc64le-unknown-linux-gnu
powerpc sparc sparcv9 wasm32 wasm32-unknown-emscripten wasm64 mipsel mips64 mips64el-unknown-linux-gnuabin32
s390x nvptx nvptx64-nvidia-cuda amdgcn-amd-amdhsa spirv64 avr msp430 loongarch64 bpfel
"""


def random_type(rng, depth):
    kind = rng.randrange(5) if depth else 0
    if kind < 2:
        scalar = rng.choice([*SCALARS, "ptr addrspace(1)"])
        return f"<{rng.randint(1, 5)} x {scalar}>" if kind else scalar
    if kind == 2:
        return f"[{rng.randrange(4)} x {random_type(rng, depth - 1)}]"
    fields = ", ".join(random_type(rng, depth - 1) for _ in range(rng.randrange(4)))
    return f"{{ {fields} }}" if kind == 3 else f"<{{ {fields} }}>"


@pytest.mark.parametrize(
    "target", [*(f'datalayout = "{x}"' for x in LAYOUTS), *(f'triple = "{x}"' for x in TRIPLES.split())]
)
def test_offsets_are_those_that_opt_folds(target):
    rng = random.Random(target)
    text = f"target {target}\n"
    for n in range(40 if "triple" in target else 150):
        type = f"{{ {random_type(rng, 2)}, {random_type(rng, 3)} }}"
        address = f"getelementptr {type}, ptr %p, i32 {n % 2}, i32 1"
        text += f"define ptr @f{n}(ptr %p) {{\n  %q = {address}\n  ret ptr %q\n}}\n"
    functions = document_of(text, "llvm").module.functions
    places = [function.semantics.address(next(function.walk())) for function in functions]
    folded = subprocess.run(
        [program("opt-22"), "-S", "-passes=instcombine"],
        input=text,
        capture_output=True,
        text=True,
        check=True,
    ).stdout.split("define ")[1:]
    offsets = [re.search(r"getelementptr.* i8, ptr %p, i\d+ (\d+)|ret ptr %p", body)[1] for body in folded]
    assert [sum(s.subscript * s.stride for s in place.steps) for place in places] == [
        int(n or 0) for n in offsets
    ]


def test_facts_beside_sizes():
    layout = DataLayout("E-m:e-p1:64:64:64:32-n32:64-ni:1:7-A5")
    assert layout.is_big_endian
    assert (layout.pointer_bits(1), layout.index_bits(1), layout.index_bits(9)) == (64, 32, 64)
    assert (layout.native_widths, layout.non_integral_spaces, layout.address_spaces["A"]) == (
        (32, 64),
        {1, 7},
        5,
    )


@pytest.mark.parametrize("target", ['triple = "newcpu-unknown-linux"', 'datalayout = "e-Q8"'])
def test_an_unknown_layout_gives_no_offsets_and_so_no_warning_or_rewrite(target):
    body = "%a = alloca [2 x i64]\nstore i64 1, ptr %a\n%p = getelementptr i8, ptr %a, i32 16\n"
    text = f"target {target}\ndefine i8 @f() {{\n{body}%v = load i8, ptr %p\nret i8 %v\n}}\n"
    document = document_of(text, "llvm")
    assert {code for _, code in findings_of(document)} <= {"unknown-keyword"}
    assert not run_pass(document, find_pass("sroa"), Options()).rewrite.edits


@pytest.mark.parametrize("seed", range(8))
def test_an_offset_that_wraps_around_is_where_it_ends_up(seed):
    rng = random.Random(seed)
    bits = rng.choice([16, 32, 64])
    steps = [rng.randrange(1 << bits) for _ in range(3)]
    steps.append((4 - sum(steps)) % (1 << bits))
    chain = "".join(
        f"%p{n + 1} = getelementptr i8, ptr %p{n}, i{bits} {step}\n" for n, step in enumerate(steps)
    )
    text = f"""target datalayout = "p:{bits}:{bits}"
        define i32 @f() {{\n%p0 = alloca [4 x i32]\n{chain}store i32 2, ptr %p4
        %q = getelementptr i8, ptr %p0, i8 4\n%v = load i32, ptr %q\nret i32 %v\n}}"""
    assert findings_of(document_of(text, "llvm")) == []


def test_vectors_may_be_aligned_as_their_elements():
    assert [DataLayout(x).alignment(VectorType(4, PTR, False)) for x in ("e", "ve", "ve-v256:128")] == [
        32,
        8,
        16,
    ]


def test_opaque_and_scalable_types_have_no_size():
    assert DataLayout().size(StructType(None, False, "%hidden")) is None
    assert DataLayout().size(VectorType(2, PTR, True)) is None

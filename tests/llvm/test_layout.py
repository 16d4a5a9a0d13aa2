"""Sizes and offsets."""

import random
import re
import subprocess

import pytest

from irlens.llvm.data_layout import DataLayout
from irlens.llvm.types import PTR, StructType, VectorType
from support.fixtures import document_of
from support.programs import program

SCALARS = "i1 i8 i24 i32 i64 i128 i200 half float double fp128 ptr".split()  # noqa: SIM905
LAYOUTS = [
    "",
    "e-i64:64-i128:128-n8:16:32:64",
    "E-p:32:32-p1:16:16-f64:32:64-v128:64-a:32",
    "p:64:64:64:32-i32:16",
]


def random_type(rng, depth):
    kind = rng.randrange(5) if depth else 0
    if kind < 2:
        scalar = rng.choice([*SCALARS, "ptr addrspace(1)"])
        return f"<{rng.randint(1, 5)} x {scalar}>" if kind else scalar
    if kind == 2:
        return f"[{rng.randrange(4)} x {random_type(rng, depth - 1)}]"
    fields = ", ".join(random_type(rng, depth - 1) for _ in range(rng.randrange(4)))
    return f"{{ {fields} }}" if kind == 3 else f"<{{ {fields} }}>"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_offsets_are_those_that_opt_folds(layout):
    rng = random.Random(layout)
    text = f'target datalayout = "{layout}"\n'
    for n in range(150):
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


def test_opaque_and_scalable_types_have_no_size():
    assert DataLayout().size(StructType(None, False, "%hidden")) is None
    assert DataLayout().size(VectorType(2, PTR, True)) is None

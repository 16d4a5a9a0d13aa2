"""What LLVM accepts gives no finding."""

import subprocess
from pathlib import Path

import pytest

from irlens.llvm.instructions.table import INSTRUCTIONS
from support.fixtures import document_of
from support.programs import program

PROGRAMS = Path(__file__).parent / "programs"
SOURCE = """
struct Base { virtual ~Base(); virtual int f(int); int bits : 3; };
struct Big { long a[9]; Big(); ~Big(); };
Big pass(Big);
int f(Base *b, int n, ...) {
  static void *table[] = {&&first, &&second};
  try { Big big; pass(big); } catch (int e) { return e; }
  for (int i = 0; i < n; i++) b->bits += __atomic_fetch_add(&n, i, 5) * 1.5L;
  goto *table[n];
first: return b->f(n);
second: switch (n) { case 1: return 3; case 7: return 4; } return 0;
}
"""


def module_of(name):
    return document_of((PROGRAMS / name).read_text(encoding="utf-8"), "llvm").module


@pytest.mark.parametrize(
    ("name", "oracle"), [("modern.ll", "opt-22"), ("allocas.ll", "opt-22"), ("typed.ll", "opt-14")]
)
def test_the_programs_are_valid_to_irlens_and_to_opt(name, oracle):
    assert module_of(name).findings == []
    subprocess.run([program(oracle), "-passes=verify", "-disable-output", PROGRAMS / name], check=True)


@pytest.mark.parametrize("compiler", ["clang-14", "clang-22"])
@pytest.mark.parametrize("flags", ["-O0", "-O2 -g", "-O1 -g --target=x86_64-pc-windows-msvc"])
def test_clangs_output(compiler, flags):
    command = [program(compiler), "-xc++", "-", "-S", "-emit-llvm", "-o-", *flags.split()]
    text = subprocess.run(command, input=SOURCE, capture_output=True, text=True, check=True).stdout
    module = document_of(text, "llvm").module
    assert module.findings == []
    assert module.uses_typed_pointers == (compiler == "clang-14")


def test_what_a_newer_llvm_may_add():
    text = """
        @g = newlinkage global i32 0, newproperty(4)
        define newcc newattribute(1, two: 3) i32 @f(ptr newer(a) %p) newest {
          %a = add newflag i32 1, 2
          %b = atomicrmw newoperation ptr %p, i32 %a monotonic
            #dbg_newrecord(i32 %b, !0)
          %c = call newcc i32 @f(ptr newer %p) newest
          ret i32 %c
        }
        !0 = !DINewNode(newField: NEW_VALUE)
        """
    findings = document_of(text, "llvm").module.findings
    assert {(finding.code, finding.is_hint) for finding in findings} == {("unknown-keyword", True)}


def test_the_text_of_llvm_23():
    text = """
        target datalayout = "e-ve-p2(global):32:32-po3:32:32"
        module asm(target_features: "+sse2") "nop" "nop"
        @g = addrspace("global") global x86_fp80 1.000000e-01
        @h = global <5 x float> <float +inf, float -qnan, float +snan(0x1), float -0x1.8p3, float f0x3DCCCCCD>
        define b64 @f(ptr %p) prefalign(16) noipa denormal_fpenv(preservesign|ieee, float: dynamic) {
          store <2 x b8> <b8 1, b8 poison>, ptr addrspace(2) @g
          %a = atomicrmw volatile elementwise add ptr %p, <4 x i32> zeroinitializer monotonic
          %b = uitofp nnan nneg i32 1 to float
          %c = bitcast ptr %p to b64
          ret b64 %c
        }
        """
    assert document_of(text, "llvm").module.findings == []


def test_typed_pointers_keep_their_spelling():
    types = {
        op.results[0].name: str(op.results[0].type)
        for op in module_of("typed.ll").functions[-1].walk()
        if op.results
    }
    assert types == {"%slot": "%node*", "%raw": "i8*", "%link": "%node**", "%next": "%node*", "%1": "i32"}


def test_a_file_with_both_styles_has_only_opaque_pointers():
    module = document_of("define void @f(i8* %a, ptr %b) {\n  ret void\n}", "llvm").module
    assert [str(argument.type) for argument in module.functions[0].arguments] == ["ptr", "ptr"]


def test_symbols_have_their_kind_and_place():
    module = module_of("modern.ll")
    wanted = {"@shared": "global", "@make": "function", "%0": "type", "!2": "metadata", "$shared": "comdat"}
    for name, kind in {**wanted, "#0": "attribute_group"}.items():
        symbol = module.symbol(name)
        assert (symbol.kind, module.source.text(*symbol.name_span)) == (kind, name)
        assert symbol == module.symbols[name]


def test_each_instruction_is_named_by_the_grammar_as_one():
    for name in INSTRUCTIONS:
        tree = document_of(f"define void @f() {{\n  ret void\n  {name} i32\n}}", "llvm").source.tree
        assert str(tree.root_node).count("(opcode)") == 2, name

"""`sroa` and `mem2reg` on small functions."""

import subprocess
from textwrap import dedent

import pytest

from irlens.ide.cursor import Cursor
from irlens.ide.hover import hover
from irlens.passes.registry import Options, find_pass
from irlens.passes.runner import run_pass, run_verified
from support.fixtures import document_of, with_cursor
from support.programs import program


def rewritten(text, name="sroa"):
    return run_pass(document_of(text, "llvm"), find_pass(name), Options()).document.source.data.decode()


def verified(text, opt="opt-22"):
    done = subprocess.run(
        [program(opt), "-passes=verify", "-disable-output"], input=text, capture_output=True, text=True
    )
    assert done.stderr == ""
    return text


def test_fields_become_values_and_the_rest_stays_byte_for_byte():
    before = """
        define i32 @f(i32 %a, i1 %c) {
        entry:
          %pair = alloca { i32, i32 }
          store i32 %a, ptr %pair ; the first
          %second = getelementptr { i32, i32 }, ptr %pair, i32 0, i32 1
          store i32 1, ptr %second
          br i1 %c,   label %set, label %done
        set:
          store i32 2, ptr %second
          br label %done
        done:
          %x = load i32, ptr %pair
          %y = load i32, ptr %second
          %sum = add i32 %x, %y
          ret i32 %sum
        }
    """
    after = """
        define i32 @f(i32 %a, i1 %c) {
        entry:
          ; the first
          br i1 %c,   label %set, label %done
        set:
          br label %done
        done:
          %pair.1 = phi i32 [ 1, %entry ], [ 2, %set ]
          %sum = add i32 %a, %pair.1
          ret i32 %sum
        }
    """
    assert rewritten(before) == dedent(after).lstrip("\n")
    assert "alloca" in rewritten(before, "mem2reg")


def test_numbered_values_stay_in_sequence():
    text = rewritten("""
        define i32 @f(i32 %0) {
          %2 = alloca i32
          store i32 %0, ptr %2
          %3 = load i32, ptr %2
          %4 = add i32 %3, 1
          ret i32 %4
        }
    """)
    assert text == "define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1\n  ret i32 %2\n}\n"


@pytest.mark.parametrize(
    ("stored", "result"), [("poison", "ret i8 undef"), ("%v", "[ undef, %entry ], [ %v, %set ]")]
)
def test_an_unwritten_value_never_becomes_poison(stored, result):
    assert result in rewritten(f"""
        define i8 @f(i1 %c, i8 %v) {{
        entry:
          %x = alloca i8
          br i1 %c, label %set, label %done
        set:
          store i8 {stored}, ptr %x
          br label %done
        done:
          %r = load i8, ptr %x
          ret i8 %r
        }}
    """)


@pytest.mark.parametrize(("order", "shift"), [("e", 8), ("E", 16)])
def test_a_byte_of_a_float_is_found_in_either_byte_order(order, shift):
    text = rewritten(f"""
        target datalayout = "{order}"
        define i8 @f(float %v) {{
          %x = alloca float
          store float %v, ptr %x
          %at = getelementptr i8, ptr %x, i64 1
          %r = load i8, ptr %at
          ret i8 %r
        }}
    """)
    assert f"lshr i32 %x.cast, {shift}" in text and "alloca" not in text


def test_parts_of_a_vector_become_lanes():
    text = rewritten("""
        define <2 x i32> @f(<4 x i32> %v, i32 %e) {
          %x = alloca <4 x i32>
          store <4 x i32> %v, ptr %x
          %at = getelementptr i32, ptr %x, i64 2
          store i32 %e, ptr %at
          %r = load <2 x i32>, ptr %at
          ret <2 x i32> %r
        }
    """)
    assert "insertelement <4 x i32> %v, i32 %e, i32 2" in text and "<i32 2, i32 3>" in verified(text)


def test_a_volatile_field_keeps_memory_of_its_own_with_its_lifetime():
    text = rewritten("""
        define i32 @f(i32 %v) {
          %x = alloca [2 x i32], align 8
          call void @llvm.lifetime.start.p0(i64 8, ptr %x)
          store i32 %v, ptr %x
          %at = getelementptr i32, ptr %x, i64 1
          store volatile i32 1, ptr %at, align 4
          %r = load i32, ptr %x
          ret i32 %r
        }
        declare void @llvm.lifetime.start.p0(i64 immarg, ptr)
    """)
    assert verified(text).splitlines()[1:5] == [
        "  %x.1 = alloca [4 x i8], align 4",
        "  call void @llvm.lifetime.start.p0(i64 4, ptr %x.1)",
        "  store volatile i32 1, ptr %x.1, align 4",
        "  ret i32 %v",
    ]


@pytest.mark.parametrize(("promise", "is_speculated"), [("dereferenceable(4)", True), ("", False)])
def test_a_load_is_speculated_only_where_both_addresses_can_be_read(promise, is_speculated):
    text = rewritten(f"""
        define i32 @f(i1 %c, ptr {promise} %p) {{
          %x = alloca i32
          store i32 7, ptr %x
          %either = select i1 %c, ptr %x, ptr %p
          %r = load i32, ptr %either
          ret i32 %r
        }}
    """)
    assert "alloca" not in verified(text)
    assert ("select i1 %c, i32 7," in text, "br i1" not in text) == (is_speculated, is_speculated)


def test_a_store_through_a_select_becomes_a_branch():
    text = rewritten("""
        define i32 @f(i1 noundef %c, ptr %p) {
        entry:
          %x = alloca i32
          store i32 7, ptr %x
          %either = select i1 %c, ptr %x, ptr %p
          store i32 1, ptr %either, align 2
          load i32, ptr %p
          %r = load i32, ptr %x
          br label %done
        done:
          %s = phi i32 [ %0, %entry ]
          %sum = add i32 %r, %s
          ret i32 %sum
        }
    """)
    assert [line.strip() for line in verified(text).splitlines()[2:-3] if line] == [
        "br i1 %c, label %either.then, label %either.else",
        "either.then:",
        "br label %either.done",
        "either.else:",
        "store i32 1, ptr %p, align 2",
        "br label %either.done",
        "either.done:",
        "%x = phi i32 [ 1, %either.then ], [ 7, %either.else ]",
        "load i32, ptr %p",
        "br label %done",
        "done:",
        "%s = phi i32 [ %0, %either.done ]",
    ]


def test_a_branch_on_typed_pointers_is_valid_for_llvm_14():
    text = rewritten("""
        define i32 @f(i1 %c, { i32, i32 }* %p) {
          %x = alloca { i32, i32 }
          %either = select i1 %c, { i32, i32 }* %x, { i32, i32 }* %p
          %second = getelementptr { i32, i32 }, { i32, i32 }* %either, i32 0, i32 1
          store i32 1, i32* %second
          %r = load i32, i32* %second
          ret i32 %r
        }
    """)
    assert "alloca" not in verified(text, "opt-14")


def test_a_walk_along_a_list_may_start_at_an_alloca():
    text = rewritten("""
        define void @f(ptr %first, ptr %out) {
        entry:
          %head = alloca { ptr, i64 }
          store ptr %first, ptr %head
          br label %loop
        loop:
          %node = phi ptr [ %head, %entry ], [ %next, %loop ]
          %next = load ptr, ptr %node
          %at = getelementptr i8, ptr %node, i64 8
          %value = load i64, ptr %at
          store i64 %value, ptr %out
          br label %loop
        }
    """)
    assert "alloca" not in verified(text)


def test_a_phi_may_hold_the_alloca_of_an_earlier_iteration():
    text = rewritten("""
        define i32 @f(i1 %c, i32 %v) {
        entry:
          br label %loop
        loop:
          %earlier = phi ptr [ undef, %entry ], [ %x, %loop ]
          %x = alloca i32
          store i32 %v, ptr %x
          br i1 %c, label %loop, label %done
        done:
          %r = load i32, ptr %earlier
          ret i32 %r
        }
    """)
    assert "load i32, ptr %earlier" in text


@pytest.mark.parametrize(
    ("type", "read"), [("i32", "double"), ("<2 x i32>", "double"), ("<4 x i16>", "<2 x i32>")]
)
def test_poison_in_some_bytes_does_not_spoil_the_others(type, read):
    text = rewritten(f"""
        define {read} @f({read} noundef %whole, {type} %part) {{
          %x = alloca i64
          store {read} %whole, ptr %x
          store {type} %part, ptr %x
          %r = load {read}, ptr %x
          ret {read} %r
        }}
    """)
    assert f"freeze {type} %part" in verified(text) and text.count("freeze") == 1


def test_a_non_integral_pointer_is_not_copied_as_an_integer():
    text = rewritten("""
        target datalayout = "ni:1"
        define void @f(ptr %from, ptr %to) {
          %x = alloca ptr addrspace(1)
          call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr %from, i64 8, i1 false)
          call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %x, i64 8, i1 false)
          ret void
        }
    """)
    assert "load ptr addrspace(1), ptr %from" in verified(text)


@pytest.mark.parametrize(("offset", "length"), [(0, "%n"), (12, 12), (99, 5)])
def test_a_copy_within_an_alloca_does_not_keep_it(offset, length):
    text = rewritten(f"""
        define i32 @f(i32 %v, i64 %n) {{
          %x = alloca [6 x i32]
          store i32 %v, ptr %x
          %to = getelementptr i8, ptr %x, i64 {offset}
          call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %x, i64 {length}, i1 false)
          %read = getelementptr i8, ptr %x, i64 {offset % 99}
          %r = load i32, ptr %read
          ret i32 %r
        }}
    """)
    assert text.splitlines()[1:] == ["  ret i32 %v", "}"]


def test_orders_of_use_lists_go_when_uses_do():
    text = rewritten("""
        define i32 @f(i32 %v) {
          %x = alloca i32
          store i32 %v, ptr %x
          %r = load i32, ptr %x
          ret i32 %r
          uselistorder ptr %x, { 1, 0 }
        }
    """)
    assert text == "define i32 @f(i32 %v) {\n  ret i32 %v\n}\n"


@pytest.mark.parametrize(("between", "is_promoted"), [("", True), ("store i32 0, ptr %p", False)])
def test_a_load_moves_above_a_phi_only_if_nothing_writes_between(between, is_promoted):
    text = rewritten(f"""
        define i32 @f(i1 %c, ptr %p) {{
        entry:
          %x = alloca i32
          store i32 7, ptr %x
          br i1 %c, label %other, label %done
        other:
          br label %done
        done:
          %either = phi ptr [ %x, %entry ], [ %p, %other ]
          {between}
          %r = load i32, ptr %either
          ret i32 %r
        }}
    """)
    assert ("alloca" not in verified(text)) == is_promoted


def test_an_alloca_is_revisited_once_its_address_is_no_longer_stored():
    text = rewritten("""
        define i32 @f() {
          %x = alloca i32
          %p = alloca ptr
          store ptr %x, ptr %p
          %q = load ptr, ptr %p
          store i32 3, ptr %q
          %r = load i32, ptr %x
          ret i32 %r
        }
    """)
    assert text == "define i32 @f() {\n  ret i32 3\n}\n"


@pytest.mark.parametrize("version", [14, 22])
def test_clang_output_with_debug_records_stays_valid_for_its_version(version):
    source = (
        "struct p { int x; char *s; }; int f(struct p *in) { struct p a = *in; a.x++; return a.x + *a.s; }"
    )
    flags = ["-S", "-emit-llvm", "-g", "-x", "c", "-", "-o", "-"]
    done = subprocess.run([program(f"clang-{version}"), *flags], input=source, capture_output=True, text=True)
    text = verified(rewritten(done.stdout), f"opt-{version}")
    assert "= alloca" not in text and "DW_OP_LLVM_fragment, 64, 64" in text


TWO_ALLOCAS = """
    define i32 @f(i32 %v) {
      %kept = alloca i32
      %pair = alloca { i32, float }
      call void @use(ptr %kept)
      store i32 %v, ptr %pair
      %r = load i32, ptr %pair
      ret i32 %r
    }
    declare void @use(ptr)
"""


def test_a_function_with_an_error_is_left_and_the_others_are_rewritten():
    broken = "define void @g() {\n  %x = alloca i32\n  store i32 %nothing, ptr %x\n  ret void\n}\n"
    outcome = run_pass(document_of(dedent(TWO_ALLOCAS) + broken, "llvm"), find_pass("sroa"), Options())
    text = outcome.document.source.data.decode()
    assert text.endswith(broken) and "ret i32 %v" in text
    assert [note.message for note in outcome.rewrite.notes][:1] == ["@g has an error, and is left as it is"]


def test_the_action_and_the_hover_say_what_keeps_an_alloca_in_memory():
    document, offset = with_cursor(TWO_ALLOCAS.replace("%kept =", "%ke<|>pt ="), "llvm")
    own, whole = find_pass("sroa").actions(document, offset)
    assert (own.title, own.disabled_reason) == ("Scalarize %kept", "its address is passed to @use, at line 4")
    assert "its address is passed to @use, at [line 4]" in hover(Cursor(document, offset))
    assert b"%pair" not in run_verified(document, whole.rewrite).document.source.data


def test_the_hover_lists_partitions():
    document, offset = with_cursor(TWO_ALLOCAS.replace("%pair =", "%pa<|>ir ="), "llvm")
    assert "| 0–3 | `%pair.0` | `i32` |" in hover(Cursor(document, offset))


def notes_on(text, name="sroa", function=None):
    return [
        note.message
        for note in run_pass(document_of(text, "llvm"), find_pass(name), Options(function)).rewrite.notes
    ]


LEFT = """
declare void @keep(ptr)
define i32 @f(i64 %i) {
  %kept = alloca i32
  %pair = alloca [2 x i32]
  call void @keep(ptr %kept)
  store i32 1, ptr %pair
  %second = getelementptr i32, ptr %pair, i64 1
  store volatile i32 2, ptr %second
  %first = load i32, ptr %pair
  ret i32 %first
}
"""


def test_what_stays_has_a_note_with_its_reason():
    assert notes_on(LEFT, function="f") == [
        "%kept stays in memory: its address is passed to @keep, at line 5",
        "a part of %pair stays in memory: an access is volatile, at line 8",
    ]
    assert "(1 more stay; --function gives" in notes_on(LEFT)[0]
    assert "which takes sroa" in notes_on(LEFT, "mem2reg", "f")[1]


def test_nothing_is_split_for_an_unknown_target():
    text = 'target triple = "unheard-of"' + LEFT
    assert rewritten(text) == text
    assert "layout is not known" in notes_on(text, function="f")[1]


def test_an_alloca_whose_address_a_promotable_one_holds_is_not_said_to_stay_for_good():
    text = "define void @f() {\n %<|>x = alloca i32\n %p = alloca ptr\n store ptr %x, ptr %p\n ret void\n}"
    assert "stored in %p, until that is scalarized" in hover(Cursor(*with_cursor(text, "llvm")))


@pytest.mark.parametrize(("attribute", "is_speculated"), [("", True), ("sanitize_address", False)])
def test_a_sanitizer_sees_no_load_that_the_program_does_not_make(attribute, is_speculated):
    after = rewritten(f"""
        define i32 @f(i1 %c, ptr dereferenceable(4) %p) {attribute} {{
          %x = alloca i32
          store i32 1, ptr %x
          %either = select i1 %c, ptr %x, ptr %p
          %v = load i32, ptr %either
          ret i32 %v
        }}""")
    assert "alloca" not in verified(after)
    assert ("br i1" not in after) == is_speculated


def test_several_processes_give_the_same_result():
    one = LEFT.partition("\ndefine")[2] + "; " + "padding " * 1000 + "\n"
    text = "declare void @keep(ptr)\n" + "".join("define" + one.replace("@f", f"@f{n}") for n in range(30))
    text += "define void @broken() {\n  %x = alloca i32\n  store i32 %nothing, ptr %x\n  ret void\n}\n"
    alone, shared = (
        run_pass(document_of(text, "llvm"), find_pass("sroa"), Options(processes=n)) for n in (1, 2)
    )
    assert shared.document.module.findings_from_elsewhere
    assert shared.rewrite == alone.rewrite and len(alone.rewrite.edits) >= 30
    assert shared.document.module.findings == alone.document.module.findings != []

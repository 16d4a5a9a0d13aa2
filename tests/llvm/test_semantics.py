"""What the analyses are told about instructions."""

import pytest

from irlens.ir.memory import Place
from irlens.ir.semantics import Operator
from support.fixtures import document_of

OUTSIDE = """
%pair = type { i8, [3 x i32] }
@g = global %pair zeroinitializer
declare void @unknown(ptr)
declare void @reader(ptr captures(none)) #0
declare void @filler(ptr nocapture) argmemonly nounwind
attributes #0 = { nounwind willreturn memory(read, inaccessiblemem: readwrite) }
!0 = !{i32 -2, i32 3, i32 5, i32 8}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.mustprogress"}
"""


def function_of(body):
    text = f"{OUTSIDE}define void @f(ptr %p, ptr %q, i32 noundef %n) {{\nentry:\n{body}\nret void\n}}"
    module = document_of(text, "llvm").module
    assert module.findings == []
    return module.functions[-1]


def ask(question, body):
    function = function_of(body)
    return getattr(function.semantics, question)(next(function.walk()))


def shown(item):
    if isinstance(item, Place):
        return item.base.name + "".join(f"+{step.subscript}*{step.stride}" for step in item.steps)
    return f"{type(item).__name__}({', '.join(map(shown, item))})" if isinstance(item, tuple) else str(item)


@pytest.mark.parametrize(
    ("instruction", "effects"),
    [
        ("%a = alloca %pair, i32 2", "Allocate(%a, [2 x %pair], 32)"),
        ("%a = alloca i32, i32 %n", "Allocate(%a, i32, None)"),
        ("%a = load i24, ptr getelementptr (%pair, ptr @g, i32 0, i32 1)", "Load(@g+0*16+4*1, 3, %a, True)"),
        ("store volatile ptr %q, ptr %p", "Store(%p, 8, %q, False)"),
        ("%a = load atomic i8, ptr %p acquire, align 1", "Load(%p, 1, %a, False) Clobber(True, False)"),
        ("call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %q, i32 %n, i1 false)", "Copy(%p, %q, %n)"),
        ("call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 9, i1 false)", "Fill(%p, 9, 0)"),
        ("call void @llvm.lifetime.end.p0(i64 4, ptr %p)", "Reset(%p)"),
        ("%a = call i32 @llvm.ctpop.i32(i32 %n)", ""),
        ("call void @unknown(ptr %p)", "Capture(%p, True, True) Clobber(True, False)"),
        ("call void @unknown(ptr byval(i8) %p)", "Capture(%p, False, False) Clobber(True, False)"),
        ("call void @unknown(ptr %p) readnone nounwind", "Capture(%p, False, True)"),
        ("call void @reader(ptr %p)", "Capture(%p, False, False) Clobber(False, False) Clobber(True, True)"),
        ("call void @unknown(ptr null) memory(none)", "Clobber(False, False)"),
        ("call void @unknown(ptr null) nounwind inaccessiblememonly readonly", "Clobber(False, True)"),
        ("call void @unknown(ptr null) nounwind memory(target_mem0: write)", "Clobber(True, True)"),
        ("call void @unknown(ptr null) nounwind memory(errnomem: write)", "Clobber(True, False)"),
        ("call void @unknown(ptr null) nounwind memory(none) convergent", "Clobber(True, True)"),
        ("call void @unknown(ptr null) nounwind memory(none) returns_twice", "Clobber(True, False)"),
        ('call void asm sideeffect "nop", ""() nounwind memory(none)', "Clobber(True, True)"),
        ("%a = call float @llvm.rint.f32(float 0.0) strictfp", "Clobber(True, True)"),
        ("call void @llvm.sideeffect()", "Clobber(True, True)"),
        ("%a = call ptr @llvm.invariant.start.p0(i64 1, ptr %p)", "Capture(%p, False, False)"),
        ("call void @filler(ptr %p)", "Capture(%p, True, False)"),
        ("call void @filler(ptr %p, i8 0)", "Capture(%p, True, True) Clobber(True, False)"),
        ("%a = ptrtoint ptr %p to i64", "Capture(%p, True, True)"),
        ("%a = insertvalue { ptr } poison, ptr %p, 0", "Capture(%p, True, True)"),
        ("%a = icmp eq ptr %p, %q", ""),
        ("#dbg_declare(ptr %p, !2, !DIExpression(), !2)", ""),
    ],
)
def test_effects(instruction, effects):
    assert " ".join(map(shown, ask("effects", instruction))) == effects


@pytest.mark.parametrize(("linkage", "size"), [("internal", 8), ("weak_odr", 8), ("weak", None)])
def test_an_array_that_another_module_may_define_has_no_known_size(linkage, size):
    text = f"@a = {linkage} global [2 x i32] zeroinitializer\ndefine ptr @f() {{\nret ptr @a\n}}"
    [function] = document_of(text, "llvm").module.functions
    assert function.semantics.origin(next(function.walk()).operands[0]).size == size


def test_an_address_counts_bytes():
    place = ask("address", "%a = getelementptr inbounds %pair, ptr %p, i8 -1, i32 1, i32 %n")
    assert (shown(place), place.is_in_bounds) == ("%p+-1*16+4*1+%n*4", True)


def test_computations():
    assert ask("computation", "%a = shl nuw i32 %n, 1")[2:5] == (False, True, False)
    assert ask("computation", "%a = icmp sle i32 %n, 1").operator is Operator.SLE
    assert ask("computation", "%a = call i32 @llvm.umax.i32(i32 %n, i32 1)").operator is Operator.UMAX
    assert ask("computation", "%a = add <2 x i8> poison, poison") is None


def test_a_switch_lists_its_default_last_and_merges_follow_the_edges():
    entry, _, join = function_of(
        "switch i32 %n, label %join [ i32 -1, label %one ]\none:\nbr label %join\n"
        "join:\n%x = phi i8 [ 1, %one ], [ 0, %entry ]"
    ).flow.nodes
    assert ([node.name for node in entry.successors], entry.branch.cases) == (["%one", "%join"], (2**32 - 1,))
    incoming = zip(join.predecessors, join.merges[0].incoming, strict=True)
    assert {node.name: value.name for node, value in incoming} == {"%entry": "0", "%one": "1"}


def test_promises_about_values_and_calls():
    function = function_of(
        "%a = load i32, ptr %p, !range !0\ncall void @reader(ptr %p)\ncall void @filler(ptr %p)"
    )
    semantics, (load, reader, filler, _) = function.semantics, function.walk()
    assert semantics.declared_range(load.results[0]) == (2**32 - 2, 2**32 + 7)
    assert [semantics.may_be_poison(argument) for argument in function.arguments] == [True, True, False]
    assert (semantics.may_not_return(reader), semantics.may_not_return(filler)) == (False, True)


@pytest.mark.parametrize(
    ("inside", "marker", "must_end"),
    [
        ("", ", !llvm.loop !1", True),
        ("", "", False),
        ("call void @llvm.sideeffect()", ", !llvm.loop !1", False),
        ("store volatile i8 0, ptr %p", ", !llvm.loop !1", False),
    ],
)
def test_a_loop_that_must_progress_ends_unless_it_can_be_seen(inside, marker, must_end):
    function = function_of(
        f"br label %loop\nloop:\n{inside}\nbr i1 undef, label %loop, label %out{marker}\nout:"
    )
    loop = function.flow.nodes[1:2]
    assert function.semantics.must_terminate(loop, loop) == must_end


def test_parts_are_named_by_their_path():
    function = function_of("%a = alloca %pair")
    type = next(function.walk()).attributes["allocated_type"]
    assert [function.semantics.part_name(type, *part) for part in [(0, 16), (8, 4), (4, 8)]] == [
        "",
        ".1[1]",
        ".1",
    ]

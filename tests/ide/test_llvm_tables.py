"""Hover and completion from LLVM's tables."""

import pytest

from irlens.ide.completion import complete
from irlens.ide.hover import hover
from support.ide import at, cursor_in

TEXT = """
define i32 @f(ptr captures(address, ret: provenance) initializes((0, 4)) %p, i8 %b) #0 {
entry:
  br label %loop
loop:
  %v = load i32, ptr %p, !tbaa !0, !range !4
  %w = zext i8 %b to i32, !dbg !10
  %m = call i32 @llvm.smax.i32(i32 %v, i32 %w)
  %x = fadd float 0x3FB99999A0000000, f0x40490FDB
  store x86_fp80 0xK4000C000000000000000, ptr %p
  store fp128 0xL00000000000000004000800000000000, ptr %p
  br i1 undef, label %loop, label %out, !prof !5, !llvm.loop !6
out:
  ret i32 %m
}
attributes #0 = { nounwind memory(read, argmem: readwrite) }
!0 = !{!1, !2, i64 4}
!1 = !{!"pair", !2, i64 0, !2, i64 4}
!2 = !{!"int", !3, i64 0}
!3 = !{!"omnipotent char", !8, i64 0}
!4 = !{i32 -2, i32 3}
!5 = !{!"branch_weights", i32 3, i32 1}
!6 = distinct !{!6, !7}
!7 = !{!"llvm.loop.unroll.count", i32 4}
!8 = !{!"root"}
!10 = !DILocation(line: 2, column: 7, scope: !12, inlinedAt: !11)
!11 = !DILocation(line: 9, scope: !13)
!12 = !DISubprogram(name: "inner", file: !14, spFlags: 0)
!13 = !DISubprogram(name: "outer", file: !14, spFlags: 0)
!14 = !DIFile(filename: "a.c", directory: "")
"""


@pytest.mark.parametrize(
    ("place", "wanted"),
    [
        ("capt<|>ures", "may keep its address, as a number\n- through the returned value it may pass on"),
        ("initializes((<|>0", "from `0` up to but not including `4`"),
        ("argm<|>em", "point to is read and written\n- all other memory is only read"),
        ("%b) #<|>0", "`nounwind`: It throws no exception."),
        ("@llvm.sm<|>ax", "T @llvm.smax(T, T)"),
        ("0x3F<|>B9", "is `0.1`"),
        ("f0x40<|>49", "is `3.1415927`"),
        ("0xK<|>4", "is `3`"),
        ("0xL<|>0", "is `3`"),
        ("!tb<|>aa", "accesses `int` at offset 4 of `pair`"),
        ("!range !<|>4", "from -2 to 2"),
        ("!pr<|>of", "`%loop`: 75.00%"),
        ("!llvm.l<|>oop !6", "unrolled so many times: `4`"),
        ("!dbg !1<|>0", "in `inner` at `a.c:2:7`\n- inlined into `outer` at `a.c:9`"),
        ("inlin<|>edAt", "The call that was inlined"),
        ("!DIFi<|>le", "A source file."),
        ("%<|>w = zext", "0 to 255"),
    ],
)
def test_hover(place, wanted):
    assert wanted in hover(cursor_in(at(TEXT, place), "llvm"))


def test_an_attachment_is_not_explained_by_its_instruction():
    assert "%v" not in hover(cursor_in(at(TEXT, "!tb<|>aa"), "llvm"))


def in_body(line):
    return f"define void @f(ptr %p) {{\n  {line}\n  ret void\n}}\n"


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        (in_body("%a = add <|>"), "nsw", "exact"),
        (in_body("%a = add nsw n<|>"), "nuw", "nsw"),
        (in_body("%a = atomicrmw <|>"), "xchg", "nsw"),
        (in_body("%a = load atomic i8, ptr %p acq<|>"), "acquire", "nsw"),
        (in_body("%a = call i32 @llvm.uadd<|>"), "@llvm.uadd.sat", "@llvm.smax"),
        (in_body("call void @f(ptr no<|>"), "noundef", "nounwind"),
        (in_body("call void @f(ptr %p) no<|>"), "nounwind", "noundef"),
        (in_body("%a = load i8, ptr %p, !<|>"), "!tbaa", "!memprof"),
        (in_body("store i8 0, ptr %p, !<|>"), "!tbaa", "!range"),
        ("define in<|>", "internal", "inlinehint"),
        ("attributes #0 = { memory(<|>", "argmem", "nounwind"),
        ("@g = dso_local c<|>", "constant", "cold"),
        ("!0 = !DILo<|>", "!DILocation", "!DIFile"),
        ("!0 = !DILocation(line: 1, <|>", "column", "line"),
        ("!0 = !DIBasicType(encoding: <|>", "DW_ATE_float", "DW_TAG_member"),
    ],
)
def test_completion(text, offered, withheld):
    labels = [candidate.label for candidate in complete(cursor_in(text, "llvm")).candidates]
    assert offered in labels
    assert withheld not in labels

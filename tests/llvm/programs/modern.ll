; Every kind of entity and instruction, as LLVM 22 takes them.
source_filename = "modern; %not a name.c"
target datalayout = "e-m:e-p1:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm ".globl x"

%0 = type { i8, i32 }
%"pair<é>" = type <{ %0, [2 x double] }>
%hidden = type opaque
$shared = comdat any

@0 = private unnamed_addr constant [4 x i8] c"a\0A;\00", align 1
@shared = linkonce_odr thread_local(initialexec) global %0 { i8 -1, i32 u0xFF }, section "s", comdat, align 4
@inner = global ptr getelementptr inbounds (%0, ptr @shared, i64 0, i32 1)
@far = external addrspace(1) global %hidden
@gap = global i64 sub (i64 ptrtoint (ptr @inner to i64), i64 ptrtoint (ptr @0 to i64))
@table = constant [1 x ptr] [ptr blockaddress(@jumps, %out)]
@other = alias i32 (i32, ...), ptr @numbered
@chosen = ifunc void (), ptr @resolver

declare noalias ptr @make(ptr byval(%0) align 4, i32 range(i32 0, 9)) #0
declare i32 @personality(...)
declare void @llvm.assume(i1 noundef)

define ptr @resolver() { ret ptr null }

define i32 @numbered(i32, ...) {
  add nsw i32 %0, 1
  %5 = alloca %0, i32 2, align 8
  br label %6
  %7 = va_arg ptr %5, i32
  ret i32 %2
}

define { i32, i1 } @values(i32 %a, float %x, <4 x i32> %v, ptr %p) prefix { i8 } { i8 1 } {
"the entry":
  %b = or disjoint i32 %a, 2   %c = lshr exact i32 %"b", 1
  %y = fmul fast float %x, 0x3FB99999A0000000
  %z = fneg float %y
  %less = fcmp nnan olt float %z, 1.5e+00
  %same = icmp samesign ult i32 %c, 7
  %pick = select i1 %less, <4 x i32> %v, <4 x i32> splat (i32 3)
  %mixed = shufflevector <4 x i32> %pick, <4 x i32> poison, <2 x i32> <i32 0, i32 poison>
  %more = insertelement <2 x i32> %mixed, i32 %a, i64 1
  %bits = bitcast <2 x i32> %more to double
  %lane = extractelement <4 x i32> %v, i8 0
  %wide = zext nneg i32 %lane to i64
  %many = getelementptr nuw %"pair<é>", ptr %p, <2 x i32> %more, i32 1, i64 %wide
  %near = addrspacecast ptr addrspace(1) @far to ptr
  %old = atomicrmw volatile
      add ptr %p, i32 1 seq_cst
  %seen = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4, !range !1
  fence release
  %swap = cmpxchg weak ptr %p, i32 %old, i32 %seen acq_rel monotonic
  %flag = extractvalue { i32, i1 } %swap, 1
  %fixed = freeze i1 %flag
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  %least = tail call i32 @llvm.smin.i32(i32 %a,
                                        i32 0) ; needs no declaration
  %result = insertvalue { i32, i1 } { i32 1, i1 false }, i1 %fixed, 1
  ret { i32, i1 } %result
}

define void @jumps(i32 %n, ptr %to) !dbg !5 {
entry:
    #dbg_value(i32 %later, !6, !DIExpression(DW_OP_plus_uconst, 1), !DILocation(line: 1, scope: !5))
  switch i32 %n, label %out [
    i32 0, label %loop ; twice
    i32 1, label %loop
  ]
loop:
  %i = phi i32 [ 0, %entry ], [ 0, %entry ], [ %later, %store ]
  %later = add i32 %i, 1
  callbr void asm sideeffect "jmp $0; %x", "!i"() to label %store [label %out]
store:
  indirectbr ptr %to, [label %loop, label %out]
out:
  unreachable
}

define void @throws(ptr %p) personality ptr @personality {
  %made = invoke ptr @make(ptr byval(%0) %p, i32 1)
          to label %fine unwind label %pad
fine:
  store ptr %made, ptr %p
  ret void
pad:
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  invoke void @chosen() to label %done unwind label %choose
choose:
  %switch = catchswitch within none [label %handler] unwind label %clean
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done
clean:
  %cleanup = cleanuppad within none []
  cleanupret from %cleanup unwind to caller
done:
  ret void
}

attributes #0 = { nounwind memory(argmem: read) alignstack=16 "key"="value" }

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!3}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{i32 0, i32 10} !2 = !{null, ptr @inner}
!3 = distinct !DICompileUnit(language: DW_LANG_C11, file: !100, emissionKind: FullDebug)
!5 = distinct !DISubprogram(name: "jumps", file: !100, unit: !3, type: !DISubroutineType(types: !{}),
                            flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition)
!6 = !DILocalVariable(name: "later", scope: !5)
!100 = !DIFile(filename: "a.c", directory: "/!7")

^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))

; Allocas of each kind that sroa treats in its own way.
%pair = type { i32, float, ptr }

@table = global [4 x i32] zeroinitializer

define i32 @parts(i32 %n, ptr %out) {
entry:
  %pair = alloca %pair, align 8
  %copy = alloca %pair, align 8
  %lanes = alloca <4 x i16>
  call void @llvm.lifetime.start.p0(ptr %pair)
  call void @llvm.memset.p0.i64(ptr %pair, i8 0, i64 16, i1 false)
  %second = getelementptr inbounds %pair, ptr %pair, i32 0, i32 1
  store i32 %n, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %copy, ptr align 8 %pair, i64 16, i1 false)
  call void @llvm.lifetime.end.p0(ptr %pair)
  %whole = load %pair, ptr %copy
  store %pair %whole, ptr %out
  %wide = load i64, ptr %copy
  store i64 %wide, ptr %lanes
  store i16 7, ptr %lanes
  %vector = load <4 x i16>, ptr %lanes
  store volatile <4 x i16> %vector, ptr %out
  %low = load i32, ptr %lanes
  ret i32 %low
}

/* A comment may hold what looks like a function:
define void @commented() {
*/

define i32 @choices(i1 %c, ptr %other, i64 %count) {
entry:
  %a = alloca i32
  %b = alloca [4 x i32]
  %address = alloca ptr
  store i32 1, ptr %a
  store i32 2, ptr %b
  store ptr %a, ptr %address
  %either = select i1 %c, ptr %a, ptr %other
  store i32 3, ptr %either
  br i1 %c, label %loop, label %done

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %held = load ptr, ptr %address
  %old = load i32, ptr %held
  %at = getelementptr [4 x i32], ptr @table, i64 0, i64 %i
  store i32 %old, ptr %at
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %loop, label %done, !llvm.loop !100

done:
  %chosen = phi ptr [ %a, %entry ], [ %b, %loop ]
  %result = load i32, ptr %chosen
  ret i32 %result
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1 immarg)

!99 = !{!"llvm.loop.mustprogress"}
!100 = distinct !{!100, !99}

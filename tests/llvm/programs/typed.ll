; Typed pointers and constant expressions, as LLVM 14 takes them.
%node = type { i32, %node*, void (%node)* }

@first = global %node zeroinitializer
@bytes = alias i8, bitcast (%node* @first to i8*)
@choice = global i32 select (i1 icmp eq (%node* @first, %node* null), i32 1, i32 2)

declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8* nocapture, i8* nocapture readonly, i64, i1 immarg) argmemonly
declare i32 @print(i8*, ...)

define %node* @next(%node* %ptr) {
  %slot = alloca %node
  %raw = bitcast %node* %slot to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %raw, i8* @bytes, i64 24, i1 false)
  %link = getelementptr inbounds %node, %node* %ptr, i64 0, i32 1
  %next = load %node*, %node** %link
  call i32 (i8*, ...) @print(i8* %raw, %node* %next)
  ret %node* %next
}

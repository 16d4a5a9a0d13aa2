"""Small programs that the tests of the editor's features share."""

POD = """\
!P = !pod.type<[@x: !felt.type, @y: !felt.type]>
module attributes {llzk.lang} {
  function.def @f(%a: !felt.type) -> !felt.type {
    // déjà 🙂 vu
    %point = pod.new {@x = %a} : !P
    %x = pod.read %point[@x] : !P, !felt.type
    %y = pod.read %point[@y] : !P, !felt.type
    %sum = felt.add %x, %y : !felt.type, !felt.type
    function.return %sum : !felt.type
  }
}
"""

LIBRARY = """\
module attributes {llzk.lang} {
  function.def @double(%v: !felt.type) -> !felt.type {
    %twice = felt.add %v, %v
    function.return %twice : !felt.type
  }
}
"""

USER = """\
module attributes {llzk.lang} {
  include.from "library.llzk" as @lib
  function.def @main(%v: !felt.type) -> !felt.type {
    %r = function.call @lib::@double(%v) : (!felt.type) -> !felt.type
    function.return %r : !felt.type
  }
}
"""

LOOP = """\
%pair = type { i8, i64 }
@"🙂" = global i64 0 ; déjà vu

declare i64 @step(i64, i64)

define i64 @f(ptr %A, i64 %n) {
entry:
  %slot = alloca %pair
  %second = getelementptr %pair, ptr %slot, i32 0, i32 1
  %unset = load i64, ptr %second
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  store i64 %i, ptr @"🙂"
  %next = call i64 @step(i64 %i, i64 %unset)
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %next
}
"""

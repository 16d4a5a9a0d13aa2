define void @prefix_sums(ptr noalias %A, i64 %n) {
entry:
  %any = icmp sgt i64 %n, 1
  br i1 %any, label %loop, label %done

loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i64, ptr %A, i64 %i
  %back = getelementptr inbounds i64, ptr %at, i64 -1
  %before = load i64, ptr %back
  %own = load i64, ptr %at
  %sum = add i64 %before, %own
  store i64 %sum, ptr %at
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done

done:
  ret void
}

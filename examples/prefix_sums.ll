; for (i = 1; i < n; i++) A[i] += A[i - 1];
; Hover on %i for its recurrence, and on %previous for the write that it sees.
define void @prefix_sums(ptr noalias %A, i64 %n) {
entry:
  %any = icmp sgt i64 %n, 1
  br i1 %any, label %loop, label %done

loop:
  %i = phi i64 [ 1, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i64, ptr %A, i64 %i
  %back = getelementptr inbounds i64, ptr %at, i64 -1
  %previous = load i64, ptr %back, align 8
  %own = load i64, ptr %at, align 8
  %sum = add i64 %previous, %own
  store i64 %sum, ptr %at, align 8
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %loop, label %done

done:
  ret void
}

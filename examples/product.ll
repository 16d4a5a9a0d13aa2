; C = A × B for square matrices. The sum is kept in a register, as a compiler leaves it. That keeps the two
; inner loops from being swapped, until `delicm` has moved it into C.
define void @product(i32 noundef %size, ptr noalias %C, ptr noalias %A, ptr noalias %B) {
entry:
  %n = sext i32 %size to i64
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %rows, label %done

rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.end ]
  %i.row = mul nsw i64 %i, %n
  br label %columns

columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %column.end ]
  br label %terms

terms:
  %k = phi i64 [ 0, %columns ], [ %k.next, %terms ]
  %sum = phi double [ 0.0, %columns ], [ %sum.next, %terms ]
  %ik = add nsw i64 %i.row, %k
  %a.at = getelementptr inbounds double, ptr %A, i64 %ik
  %a = load double, ptr %a.at
  %k.row = mul nsw i64 %k, %n
  %kj = add nsw i64 %k.row, %j
  %b.at = getelementptr inbounds double, ptr %B, i64 %kj
  %b = load double, ptr %b.at
  %term = fmul double %a, %b
  %sum.next = fadd double %sum, %term
  %k.next = add nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %terms, label %column.end

column.end:
  %ij = add nsw i64 %i.row, %j
  %c.at = getelementptr inbounds double, ptr %C, i64 %ij
  store double %sum.next, ptr %c.at
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %columns, label %row.end

row.end:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %rows, label %done

done:
  ret void
}

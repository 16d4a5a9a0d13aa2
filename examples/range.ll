; struct range { int low, high; };
; int width(int low, int high) { struct range r; r.low = low; if (high > low) r.high = high; return r.high - r.low; }
%struct.range = type { i32, i32 }

define i32 @width(i32 %low, i32 %high) {
entry:
  %r = alloca %struct.range, align 4
  store i32 %low, ptr %r, align 4
  %high.field = getelementptr inbounds %struct.range, ptr %r, i32 0, i32 1
  %ordered = icmp sgt i32 %high, %low
  br i1 %ordered, label %set, label %measure

set:
  store i32 %high, ptr %high.field, align 4
  br label %measure

measure:
  %top = load i32, ptr %high.field, align 4
  %bottom = load i32, ptr %r, align 4
  %width = sub nsw i32 %top, %bottom
  ret i32 %width
}

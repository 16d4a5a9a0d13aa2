"""Small pass dumps, as compilers print them."""

MODULE = """\
; ModuleID = 'a.ll'
target triple = "x86_64-pc-linux-gnu"

%pair = type { i32, i32 }

@total = global i32 0

{}
define void @other() {
  ret void
}

attributes #0 = { nounwind }

!0 = !{}
"""
FIRST = """\
; Function Attrs: nounwind
define void @fill(ptr %p, i64 %n) #0 {
entry:
  %same = add i64 %n, 0
  br label %loop

loop:                                             ; preds = %loop, %entry
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds %pair, ptr %p, i64 %i, i32 1
  %value = load i32, ptr @total, !invariant.load !0
  store i32 %value, ptr %slot
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %same
  br i1 %more, label %loop, label %done

done:                                             ; preds = %loop
  call void @other()
  ret void
}
"""
RENUMBERED = FIRST.replace("#0", "#3").replace("!0", "!7")
SIMPLIFIED = RENUMBERED.replace("  %same = add i64 %n, 0\n", "").replace("%next, %same", "%next, %n")
FLAGGED = SIMPLIFIED.replace("add nsw", "add nuw nsw")
LOOP = "\n; Preheader:\n" + FLAGGED[FLAGGED.index("entry:") : -2].replace("\nloop:", "\n; Loop:\nloop:")
STEPS = [
    ("VerifierPass on [module]", MODULE.replace("{}\n", FIRST, 1)),
    ("SROAPass on fill", RENUMBERED + "a.c:3:1: warning: unused\n    3 | int x;\n"),
    ("InstCombinePass on fill", SIMPLIFIED),
    ("IndVarSimplifyPass on loop %loop in function fill", LOOP),
    ("LICMPass on loop %loop in function fill", LOOP),
    ("GVNPass on fill", FLAGGED),
]
AFTER = "clang: note: starting\n" + "".join(
    f"; *** IR Dump After {title} ***\n{text}" for title, text in STEPS
)


def line_of(dump, text, section):
    """That of the first `text` behind the banner that has `section`, from 1."""
    return dump.count("\n", 0, dump.index(text, dump.index(section))) + 1

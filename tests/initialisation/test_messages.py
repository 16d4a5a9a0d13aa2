"""What a warning says about the path to it is true."""

from irlens.rules.check import check
from support.fixtures import document_of
from support.small_loops import llvm_loop


def test_the_example_value_reaches_the_branch_that_is_named():
    read = "%third = getelementptr i64, ptr %A, i64 2\n%v = load i64, ptr %third\nstore i64 %v, ptr %B"
    text = llvm_loop("store i64 %x, ptr %at", "%A = alloca [8 x i64]", read, start=0, arguments="ptr %B")
    [finding] = check(document_of(text, "llvm"))
    assert finding.message == "%A[2] is read but not written when %more is false (as for %n = 1)"

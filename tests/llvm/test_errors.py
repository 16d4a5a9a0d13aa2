"""One mistake gives one finding, at its place."""

import subprocess

import pytest

from support.fixtures import document_of
from support.programs import program

HEADER = "define i32 @f(i32 %a, ptr %p, i1 %c) personality ptr null {\nentry:\n"
OUTSIDE = "%pair = type { i32, i8 }\n%hidden = type opaque\n@g = global i32 0\ndeclare i32 @h(i32)\n"

# Each is followed by `ret i32 0`. The finding covers the text between « and ».
IN_A_BODY = [
    ("«stroe» i32 %a, ptr %p", "syntax-error", "did you mean `store`?"),
    ("call i32 @h(i32 1)\n«stroe» i32 %a, ptr %p", "syntax-error", "no instruction"),
    ("%x = add i32 %a «1»\n%y = add i32 %x, 1", "syntax-error", "expected `,`, found `1`"),
    ("%x = add i32 %a«,»", "syntax-error", "expected a value after `,`"),
    ("%x = call i32 @h(i32 «%a»\nbr label %next\nnext:", "syntax-error", "expected `,` or `)`"),
    ("%x = load «i32x», ptr %p", "syntax-error", "expected a type"),
    ("%x = icmp «i32» %a, 1", "syntax-error", "one of eq, ne"),
    ('%x = call i32 asm «"»nop()', "syntax-error", "not closed"),
    ("%count = add i32 %a, 1\n%x = add i32 «%cuont», %cuont", "undefined-name", "did you mean %count?"),
    ("br label «%nowhere»\nnext:\n%x = phi i32 [ 0, %entry ]", "undefined-name", "%nowhere"),
    ("%x = load i32, ptr «@gg»", "undefined-name", "did you mean @g?"),
    ("%x = alloca «%piar»\nstore i32 1, ptr %x", "undefined-name", "did you mean %pair?"),
    ("store i32 1, ptr %p, !note «!7»", "undefined-name", "!7"),
    ("store ptr blockaddress(@f, «%a»), ptr %p", "undefined-name", "has no block"),
    ("«%a» = add i64 1, 2\n%x = add i64 %a, 1", "redefined-name", "already defined"),
    ("%5 = add i32 1, 2\n«%1» = add i32 1, 2\n%2 = add i32 1, 2", "invalid-op", "%6 or higher"),
    ("%x = add i64 «%a», %a\n%y = add i32 %x, 1", "type-mismatch", "has type i32, but is used as i64"),
    ("%b = add i32 1, 1\n%x = icmp eq i64 «%a», %b", "type-mismatch", "is used as i64"),
    ("ret i8 «%a»\nnext:", "type-mismatch", "is used as i8"),
    ("br label %next\n  «next»\n%x = add i32 1, 1", "syntax-error", "`next`"),
    ("br label %next\nnext:\n«next»:", "redefined-name", "%next"),
    ("br label %next\nnext:\n%y = add i32 %x, 1\n«%x = phi i32 [ 0, %entry ]»", "invalid-op", "a phi must"),
    ("br label «%entry»\nnext:\n%x = phi i32 [ 0, %entry ]", "invalid-op", "entry block"),
    ("br label %next\nnext:\n«%x» add i32 %a, 1\n%y = add i32 %x, 1", "syntax-error", "expected an"),
    ("%x = add «i32» ret, 1", "syntax-error", "expected a value"),
    ("call i32 «@hh»(i32 1)\ncall i32 @hh(i32 2)", "undefined-name", "did you mean @h?"),
    ("%x = call i32 «@llvm.smax.i32(i32 1, i8 1)»", "type-mismatch", "is T (T, T), for an integer type T"),
    ("call void «@llvm.memset.p0.i64(ptr %p, i64 4)»", "type-mismatch", "is void (ptr target, i8 value"),
    ("%x = add i32 «%entry», 1", "type-mismatch", "a block, not a value"),
    ("br label «%a»\nnext:", "type-mismatch", "a value, not a block"),
    ("%x = add «float» 1.0, 2.0", "type-mismatch", "must be an integer"),
    ("%x = fadd float «0x3FB999999999999A», 2.0", "type-mismatch", "not exactly a float"),
    ("%x = fadd «nsw» float 1.0, 2.0", "invalid-op", "takes no `nsw`"),
    ("store ptr «0», ptr %p", "type-mismatch", "cannot have the type ptr"),
    ("store [2 x i8] «[i8 1]», ptr %p", "type-mismatch", "does not fit the 1 listed"),
    ("%x = zext «i32 %a to i8»", "type-mismatch", "must be wider"),
    ("%x = bitcast «ptr %p to i64»", "type-mismatch", "ptrtoint"),
    ("%x = select «i32 %a», i32 1, i32 2", "type-mismatch", "must be i1"),
    ("%x = getelementptr «%pair, ptr %p, i32 0, i32 2»", "type-mismatch", "has 2 members"),
    ("%x = getelementptr «%pair, ptr %p, i32 0, i32 %a»", "type-mismatch", "i32 constant"),
    ("%x = extractvalue %pair undef, 0, «0»", "type-mismatch", "neither a structure nor an array"),
    ("%x = load «%hidden», ptr %p", "type-mismatch", "has no size"),
    ("%x = load i32, ptr %p, align «3»", "invalid-op", "power of two"),
    ("%x = load atomic i32, ptr %p «release», align 4", "invalid-op", "release"),
    ("«%x» = store i32 1, ptr %p", "invalid-op", "yields no value"),
    ("%x = call i32 (i32) @h(«i8 1»)", "type-mismatch", "must be i32"),
    ("%x = call i32 @h(i32 «nonnull» 1)", "type-mismatch", "`nonnull`"),
    ("«ret i8 0»", "type-mismatch", "returns i32, not i8"),
    ("switch i32 %a, label %n [ i32 1, label %n «i32 1», label %n ]\nn:", "invalid-op", "already a case"),
    ("«%x = add i32 1, 2»\nnext:", "invalid-op", "without a terminator"),
    ("br label «%entry»\nnext:", "invalid-op", "entry block"),
    ("%x = add i32 «%y», 1\n%y = add i32 1, 1", "invalid-op", "before it is defined"),
    ("%x = add i32 «%x», 1", "invalid-op", "its own definition"),
    (
        "br i1 %c, label %l, label %r\nl:\n%x = add i32 1, 1\nbr label %r\nr:\n%y = add i32 «%x», %x",
        "invalid-op",
        "not defined on every path",
    ),
    (
        "br i1 %c, label %l, label %r\nl:\nbr label %r\nr:\n«%x = phi i32 [ 0, %l ]»\n%y = phi i32 [ 0, %l ]",
        "invalid-op",
        "no value for the predecessor %entry",
    ),
    ("br label %n\nn:\n%x = phi i32 [ 0, «%n» ]", "invalid-op", "not a predecessor"),
    ("br i1 %c, label %n, label %n\nn:\n«%x = phi i32 [ 0, %entry ]»", "invalid-op", "once per edge"),
    (
        "br i1 %c, label %n, label %n\nn:\n%x = phi i32 [ 0, %entry ], [ 1, «%entry» ]",
        "invalid-op",
        "different",
    ),
    ("br label %n\nn:\n%x = phi i32 [ «%x», %entry ]", "invalid-op", "every path through %entry"),
    ("br label %n\nn:\n%y = add i32 1, 1\n«%x = phi i32 [ 0, %entry ]»", "invalid-op", "must come before"),
    ("invoke i32 @h(i32 1) to label %n unwind label «%u»\nu:\nunreachable\nn:", "invalid-op", "landingpad"),
    ("br label «%n»\nn:\nlandingpad i8 cleanup", "invalid-op", "only an exception"),
    (
        "%x = invoke i32 @h(i32 1) to label %n unwind label %u\nu:\nlandingpad i8 cleanup\nret i32 «%x»\nn:",
        "invalid-op",
        "every path",
    ),
    ("call void @llvm.lifetime.start.p0(ptr «%p»)", "invalid-op", "takes an alloca"),
]

IN_A_FILE = [
    ("@a = global i32 0\n«@a» = global i8 1", "redefined-name", "@a"),
    ("@a = global «i33x» 0\n@b = global ptr @a", "syntax-error", "expected a type"),
    ("@a = global i32 0, «comdat»", "undefined-name", "$a"),
    ("@a = global i32 0\n«defin» void @f() {\n  %x = add i32 1, 1\n  ret void\n}", "syntax-error", "`defin`"),
    ("«%a» = type { [1 x %a] }\n@g = external global %a", "type-mismatch", "contains itself"),
    ("%a = type { i8 «i8» }\n%b = type { %a }\n@g = external global %b", "syntax-error", "expected `,`"),
    ("!0 = !{«!1», !1}", "undefined-name", "!1"),
    ("!0 = !{half 0x4000000000000000}\n!1 = !{half «0x4000000000000001»}", "type-mismatch", "not exactly"),
    ('!0 = «!DIFile»(filename: "a.c")', "syntax-error", "needs the field `directory`"),
    ("«declar» void @f()\ndefine void @g() {\n  call void @f()\n  ret void\n}", "syntax-error", "`declar`"),
    ("!0 = !{!0 «!0»}", "syntax-error", "expected `,`"),
    ('target datalayout = «"i8:7"»', "syntax-error", "power of two"),
    ('@a = global i32 0\ntarget «triple» = "x"', "syntax-error", "before anything"),
    ("declare «internal» void @f()", "invalid-op", "linkage"),
    ("define void @f(«)»\n  ret void\n}", "syntax-error", "expected `{`"),
    ("define void @f() {\n  «ret void»\ndefine void @g() {\n  ret void\n}", "syntax-error", "expected `}`"),
    ("define i32 @f(i32 «%a» {\n  ret i32 %a\n}", "syntax-error", "expected `,` or `)`"),
    ("define void @f() {\n  ret void\n}\n«}»", "syntax-error", "expected a definition"),
    ("«define void @f()» {\n}", "invalid-op", "terminator"),
    ("define void @f() {\n  «resume i8 0»\n}", "invalid-op", "personality"),
]

CASES = [(f"{OUTSIDE}{HEADER}{body}\nret i32 0\n}}\n", *rest) for body, *rest in IN_A_BODY] + IN_A_FILE
NAMES = [case[0][:50] for case in IN_A_BODY + IN_A_FILE]


def unmarked(text):
    return text.replace("«", "").replace("»", "")


@pytest.mark.parametrize(("text", "code", "message"), CASES, ids=NAMES)
def test_one_finding(text, code, message):
    document = document_of(unmarked(text), "llvm")
    [finding] = document.module.findings
    assert (finding.code, finding.span) == (code, (text.index("«"), text.index("»") - 1))
    assert message in finding.message


def test_llvm_rejects_each_of_them():
    for text, _, _ in CASES:
        done = subprocess.run(
            [program("llvm-as-22"), "--disable-output"], input=unmarked(text).encode(), capture_output=True
        )
        assert done.returncode == 1, text


def test_every_error_is_reported_not_only_the_first():
    body = "%x = add i32 %a\n%y = add i32 %missing, 1\n%z = zext i32 %a to i8\nret i8 0\n}"
    findings = document_of(HEADER + body, "llvm").module.findings
    assert [f.code for f in findings] == ["syntax-error", "undefined-name", "type-mismatch", "type-mismatch"]


def test_places_count_bytes():
    document = document_of(HEADER + '%"é" = add i32 %"ü", 1\n%"ö" = add i32 1 2\nret i32 0\n}', "llvm")
    assert [document.source.text(*f.span) for f in document.module.findings] == ['%"ü"', "2"]


@pytest.mark.parametrize(
    "text",
    [
        "@g = global " + "[1 x " * 50_000,
        "@g = external global i8" + "*" * 50_000,
        "@g = global i64 " + "add (i64 " * 50_000,
        "!0 = " + "!{" * 50_000,
        "@g = global i64 " + "9" * 10_000,
        "%t0 = type { i8 }\n" + "".join(f"%t{n + 1} = type {{ %t{n}, %t{n} }}\n" for n in range(3000)),
        "%t0 = type i8\n" + "".join(f"%t{n + 1} = type [1 x {{ %t{n}, %t{n} }}]\n" for n in range(60)),
    ],
    ids=["types", "pointers", "expressions", "metadata", "digits", "named types", "aliases"],
)
def test_past_a_limit(text):
    assert [finding.code for finding in document_of(text, "llvm").module.findings] == ["input-limit"]

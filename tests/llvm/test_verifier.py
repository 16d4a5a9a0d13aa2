"""The rules that the tables and the verifier add to syntax and operand types, with LLVM as the judge."""

import subprocess

import pytest

from irlens.llvm.tables.debug_info import NODES, node_spec
from irlens.rules.fixing import fix_all
from irlens.rules.selection import severity_of
from irlens.syntax.text import Edit
from support.fixtures import document_of
from support.programs import program


def body(text, rest=""):
    header = "define void @f(ptr %p, i32 %n, <4 x i32> %v, <4 x i1> %m, float %x) {"
    return f"{header}\n{text}\nret void\n}}\ndeclare void @g(ptr)\n{rest}"


def loaded(attachment, nodes, type="i32"):
    return body(f"%a = load {type}, ptr %p, {attachment}", nodes)


def debug(node):
    return f'!named = !{{!0}}\n!0 = {node}\n!1 = !DIFile(filename: "a", directory: "")'


TYPES = '!7 = !{!"int", !9, i64 0}\n!8 = !{!"pair", !7, i64 0, !7, i64 4}\n!9 = !{!"root"}'
FLAGS = '!llvm.module.flags = !{!0, !1}\n!1 = !{i32 1, !"b", i32 0}\n!0 = '
ROUNDING = 'metadata !"round.«nearest|upward»", metadata !"fpexcept.strict"'

# Each is wrong with what stands before the `|`, and right with what follows it.
PAIRS = [
    ("declare void @f(i32 «mustprogress|inreg»)", "cannot stand on a parameter"),
    ("declare void @f(ptr byval«|(i8)»)", "expected `(`"),
    ("declare void @f() uwtable(«fast|sync»)", "uwtable(KIND)"),
    ("declare void @f(i8 signext «zeroext|noundef»)", "exclude each other"),
    ("declare void @f(«i32|float» nofpclass(nan))", "does not apply to i32"),
    ("declare void @f(ptr dereferenceable(«0|1»))", "more than 0"),
    ("declare void @f(ptr initializes((0, 4), («2|8», 12)))", "must rise"),
    ("declare void @f(ptr nest, ptr «nest|inreg»)", "only one parameter"),
    ("declare «i32|void» @f(ptr sret(i8))", "returns void"),
    ("declare i8 @f(«i32|i8» returned)", "the result's type"),
    ("declare void @f(i32 «immarg|»)", "only for intrinsics"),
    ("declare void @f() optnone «|noinline»", "needs `noinline`"),
    ("declare ptr @f(«ptr|i64») allocsize(0)", "needs an integer"),
    ('declare ptr @f() allockind("alloc,«free|zeroed»")', "exactly one"),
    ('declare void @f() #0\ndeclare void @g() #0\nattributes #0 = { "frame-pointer"="«yes|all»" }', "one of"),
    ("declare «call|» void @f()", "expected a type"),
    (body("%a = load «undef|» i8, ptr %p"), "takes no `undef`"),
    ("declare «token|i8» @f()", "only an intrinsic returns"),
    ("declare fastcc void @f(«...|i8»)", "no variable arguments"),
    ("@a = internal «hidden|» global i8 0", "no visibility"),
    ("@a = common global i8 «1|0»", "starts as zero"),
    ("@a = appending global «i8|[0 x i8]» zeroinitializer", "only an array"),
    ("@a = «external global i8|global i8 0»\n@b = alias i8, ptr @a", "only declared"),
    ("@a = alias i8, ptr «@a|@b»\n@b = global i8 0", "cycle"),
    ("@llvm.used = appending global [1 x ptr] [ptr «null|@a»]\n@a = global i8 0", "only globals"),
    ("declare void @llvm.trap()\ndeclare void @f()\n@a = global ptr @«llvm.trap|f»", "no address"),
    (body("call i32 @llvm.ctlz.i32(i32 %n, i1 «undef|true»)"), "must be a number"),
    (body("call «i64|i32» @llvm.vector.reduce.add.v4i32(<4 x i32> %v)"), "element(V) (V)"),
    (body("call «i8 @llvm.bswap.i8(i8|i16 @llvm.bswap.i16(i16» 0)"), "even number of bytes"),
    (body("call i32 @llvm.smul.fix.i32(i32 %n, i32 %n, i32 «32|31»)"), "at most 31"),
    (body("call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> %v, i64 «1|2»)"), "multiple of 2"),
    (body("call <4 x i32> @llvm.matrix.transpose.v4i32(<4 x i32> %v, i32 2, i32 «3|2»)"), "2 by 3"),
    (body("call <4 x «i64|i8»> @llvm.vp.trunc(<4 x i32> %v, <4 x i1> %m, i32 4)"), "narrower"),
    (body(f"call float @llvm.experimental.constrained.sqrt.f32(float %x, {ROUNDING})"), "round.dynamic"),
    (body('call void @llvm.assume(i1 true) ["«big|nonnull»"(ptr %p)]'), "must be an attribute"),
    (body('call void @g(ptr %p) ["deopt"(), "«deopt|other»"()]'), "at most one"),
    (body('call void asm "", "r«,r|»"(i32 %n)'), "take 2 arguments"),
    (body('call void asm "", "=*m"(ptr «|elementtype(i8)» %p)'), "elementtype"),
    (body("call void @llvm.gcroot(ptr %p, ptr null)").replace("@llvm.gcroot", "@«llvm.gcroot|g»"), "`gc`"),
    (body("«musttail|tail» call void @g(ptr %p)"), "its function's type"),
    (body("%e = alloca «swifterror|» ptr\ncall void @g(ptr %e)"), "swifterror"),
    (loaded("!range !0", "!0 = !{i32 0, i32 «0|1»}"), "must differ"),
    (loaded("!range !0", "!0 = !{i32 0, i32 4, i32 «4|5», i32 8}"), "nor touch"),
    (loaded("!range !{«i8|i32» 0, i32 2}", ""), "must be an i32"),
    (loaded("!align !0", "!0 = !{i64 «3|4»}", "ptr"), "power of two"),
    (body("%a = «add i32 1, 2|load i32, ptr %p», !range !{i32 0, i32 2}"), "only for load"),
    (
        body("%a = select i1 true, i8 0, i8 1, !prof !0", '!0 = !{!"branch_weights", i32 1«|, i32 2»}'),
        "2 ways",
    ),
    (loaded("!tbaa !0", f"!0 = !{{!8, !7, i64 «2|4»}}\n{TYPES}"), "no field starts"),
    (body("call void @g(ptr %p), !prof !0", '!0 = !{!"«calls|branch_weights»", i32 1}'), "must start with"),
    (loaded("!tbaa «!8|!7»", TYPES), "scalar type"),
    (loaded("!noalias !0", "!0 = !{!1}\n!1 = distinct !{!1«|, !2»}\n!2 = distinct !{!2}"), "a domain"),
    (loaded("!llvm.access.group !0", "!0 = !{!1}\n!1 = «|distinct» !{}"), "access group"),
    (FLAGS + '!{i32 1, !"a"«|, i32 2»}', "a behaviour, a name and a value"),
    (FLAGS + '!{i32 «9|2», !"a", i32 2}', "from 1 to 8"),
    (FLAGS + '!{i32 1, !"«b|a»", i32 2}', "given twice"),
    (FLAGS + '!{i32 3, !"a", !{!"b", i32 «1|0»}}', "requires another value"),
    ('!llvm.ident = !{!0}\n!0 = !{«i32 1|!"a"»}', "one string"),
    (debug("!DIBasicType(align: «4294967296|8»)"), "from 0 to 4294967295"),
    (debug('!DIBasicType(name: «1|"a"»)'), "expected a string"),
    (debug("!DIBasicType(encoding: «DW_TAG_member|DW_ATE_float»)"), "such as DW_ATE_"),
    (debug("!DIBasicType(tag: DW_TAG_«member|base_type»)"), "cannot have this tag"),
    (debug("!DIDerivedType(tag: DW_TAG_typedef, baseType: «!1|null»)"), "must be a type, not !DIFile"),
    (debug("!DISubrange(count: 1, «upper|lower»Bound: 2)"), "not both"),
    (debug("«|distinct» !DIAssignID()"), "must be `distinct`"),
    (debug("!DIExpression(DW_OP_plus_uconst«|, 1»)"), "takes 1 operands"),
]

MISSPELT = [
    "declare void @f(i32 «noundfe|noundef»)",
    "declare «dso_locl|dso_local» void @f()",
    "declare void @f() #0\nattributes #0 = { memory(«argmen|argmem»: read) }",
    "declare i32 «@llvm.smaxx.i32|@llvm.smax.i32»(i32, i32)",
    body("call i32 «@llvm.ctpp.i32|@llvm.ctpop.i32»(i32 %n)"),
    body("%a = add «nssw|nsw» i32 %n, 1"),
    body("atomicrmw «xcg|xchg» ptr %p, i32 1 monotonic"),
    loaded("«!tba|!tbaa» !7", TYPES),
    "!0 = «!DIBasicTyp|!DIBasicType»()",
    '!0 = !DIFile(«filname|filename»: "a", directory: "")',
    "!0 = !DIBasicType(encoding: «DW_ATE_singed|DW_ATE_signed»)",
]


def version(text, side):
    ahead, _, rest = text.partition("«")
    sides, _, behind = rest.partition("»")
    return ahead + sides.split("|")[side] + behind


def findings(text):
    return document_of(text, "llvm").module.findings


@pytest.mark.parametrize(("text", "message"), PAIRS, ids=[message for _, message in PAIRS])
def test_one_error_and_none_in_its_twin(text, message):
    [finding] = findings(version(text, 0))
    assert finding.is_invalidity
    assert message in finding.message
    assert findings(version(text, 1)) == []


def test_llvm_judges_each_pair_alike():
    for text, _ in PAIRS:
        command = [program("llvm-as-22"), "--disable-output"]
        runs = [subprocess.run(command, input=version(text, n).encode(), capture_output=True) for n in (0, 1)]
        assert [bool(done.returncode) for done in runs] == [True, False], (text, runs[1].stderr)


@pytest.mark.parametrize("text", MISSPELT)
def test_a_misspelt_word_is_a_warning_with_a_fix(text):
    document = document_of(version(text, 0), "llvm")
    [finding] = document.module.findings
    assert (finding.code, severity_of(finding.code, document.settings, finding.is_hint)) == (
        "unknown-keyword",
        "warning",
    )
    assert fix_all(document, unsafe=True).document.source.data.decode() == version(text, 1)


def test_debug_information_that_llvm_would_drop_is_only_a_warning():
    [finding] = findings("!0 = !DISubrange(count: 1, upperBound: 2)")
    assert finding.code == "invalid-debug-info"


def test_a_broken_node_is_reported_once_and_follows_edits():
    use = "define void @{}(ptr %p) {{\nstore i32 0, ptr %p, !tbaa !0\nret void\n}}\n"
    text = f"{use.format('a')}{use.format('b')}!0 = !{{!8, !7, i64 2}}\n{TYPES}"
    document = document_of(text, "llvm")
    [finding] = document.module.findings
    assert len(finding.related) == 1
    at = text.index("i64 2") + 4
    document.edit(Edit(at, at + 1, "4"))
    assert document.module.findings == []


def test_an_unknown_word_blocks_what_passes_assume():
    text = body("call void @g(ptr null) nounwind willreturn memory(none) newest")
    function = document_of(text, "llvm").module.functions[0]
    call = next(function.walk())
    assert function.semantics.effects(call)
    assert function.semantics.may_not_return(call)


def test_each_node_lists_only_documented_fields():
    assert all(field.summary for kind in NODES for field in node_spec(kind).fields.values())

"""The verifier's rules. In a fixture, `//! words` marks an error's line, with part of its message."""

from textwrap import dedent

import pytest

from irlens.syntax.text import Edit, apply_edits
from irlens.workspace.settings import Settings
from irlens.workspace.workspace import Workspace
from support.fixtures import document_of, findings_of

ALIASES = """\
!F = !felt.type
!A = !array.type<2 x !F>
!M = !array.type<2,3 x !F>
!P = !pod.type<[@low: !F, @count: index]>
!S = !struct.type<@S>
!Box = !struct.type<@T::@Box<[@N]>>
#m = affine_map<(d)[s] -> (d + s)>
"""
LIBRARY = """\
global.def @total : !F
global.def const @size : index = 2
function.def private @hint(!F) -> !F attributes {function.allow_witness}
function.def @double(%x: !F) -> !F { function.return %x : !F }
poly.template @T {
  poly.param @N : index
  poly.expr @Twice {
    %n = poly.read_const @N : index
    poly.yield %n : index
  }
  function.def private @fill() -> !array.type<@N x !F>
  function.def private @length() -> index
  struct.def @Box {
    struct.member @secret : !F
    struct.member @result : !array.type<@Twice x !F> {llzk.pub}
    function.def private @compute() -> !Box
    function.def private @constrain(!Box)
  }
}
"""


def in_module(text):
    return dedent(f"{ALIASES}module attributes {{llzk.lang}} {{\n{LIBRARY}{text}\n}}\n")


def in_function(text, attributes="function.allow_witness, function.allow_constraint"):
    arguments = "%a: !F, %i: index, %t: i1, %v: !A, %m: !M, %p: !P, %box: !struct.type<@T::@Box<[2]>>"
    return in_module(
        f"function.def @f({arguments}) attributes {{{attributes}}} {{\n{text}\nfunction.return\n}}"
    )


def in_struct(members="", compute="", constrain="", after=""):
    return in_module(f"""struct.def @S {{
      struct.member @out : !F
      {members}
      function.def @compute(%a: !F) -> !S {{
        %self = struct.new : !S
        {compute}
        function.return %self : !S
      }}
      function.def @constrain(%self: !S, %a: !F) {{
        {constrain}
        function.return
      }}
    }}
    {after}""")


def in_contract(text, compute="", after=""):
    return in_struct(
        compute=compute, after=f"verif.contract @C for @S (%self: !S, %a: !F) {{\n{text}\n}}\n{after}"
    )


def errors(document):
    line_of = document.source.lines.line_of
    return [(line_of(f.span.start), f.message) for f in document.module.findings if f.is_invalidity]


def check_marked(text):
    wanted = [(n, line.partition("//! ")[2]) for n, line in enumerate(text.split("\n")) if "//! " in line]
    found = errors(document_of(text, "llzk"))
    assert [line for line, _ in found] == [line for line, _ in wanted], found
    assert all(words in message for (_, words), (_, message) in zip(wanted, found, strict=True)), found


OPS = """\
%r = array.new %a : !A //! all its elements or none
%r = array.new %a : <? x !F> //! every dimension is a number
%r = array.new : <#m x !F> //! 1 affine map, but the op gives 0 groups
%r = array.new {(%i, %i)} : <#m x !F> //! takes 1 dimension and 1 symbol
%r = array.new {(%i)[%i]} : <#m x !F>
%r = array.new : <2 x i32> //! must be of an LLZK type
%r = array.new : <@sise x !F> //! did you mean @size?
%r = array.new : <@size x !F>
%r = array.new : <@double x !F> //! not a global.def
%r = array.read %m[%i] : !M, !F //! takes 2 indices, not 1
%r = array.read %v[%i] : !A, index //! elements are !F, not index
array.insert %m[%i] = %v : !M, !A //! select !array.type<3 x !F>
%r = pod.read %p[@cont] : !P, index //! did you mean @count?
pod.write %p[@count] = %a : !P, !F //! has type index, not !F
%r = pod.new {@low = %a, @low = %a} : !P //! given twice
%r = pod.new {@lo = %a} : !P //! did you mean @low?
%r = pod.new : !pod.type<[@in: !pod.type<[@a: !array.type<#m x !F>]>]> //! 1 affine map
%r = pod.new : !pod.type<[@a: !struct.type<@NeverLookedUp>]>
constrain.eq %a, %i : !F, index //! must unify
constrain.eq %box, %box : !struct.type<@T::@Box<[2]>> //! cannot hold a struct
constrain.in %m, %v : !M, !A //! no subarray
constrain.in %m, %m : !M, !M
%r = poly.unifiable_cast %v : (!A) -> !array.type<? x !F>
%r = poly.unifiable_cast %v : (!A) -> !M //! must unify
%r = poly.unifiable_cast %v : (!A) -> (!A)
%r = arith.select %t, %a, %a : i1, !F
%r = arith.select %t, %a : !F //! a condition and two values
%r = arith.cmpi "eq", %i, %i : index
%r = felt.neg %a {flags = array<i1: true, false>}
%r = verif.det.prove %a {note} : !F
constrain.eq %a, %a //! expected `:`
%r = global.read @total : !poly.tvar<@total> //! cannot hold a type variable
%r = poly.applymap(%i, %i) affine_map<(a, b) -> (a * b)> //! not affine
%r = poly.applymap(%i)[%i] affine_map<(a)[b] -> (a * b mod b)>
%r = poly.applymap(%i)[%i] affine_map<(a)[a] -> (a)> //! have one name
%r = poly.applymap(%i) #m //! but is given 1 and 0
%r = poly.read_const @N : index //! outside a template
%r = llzk.nondet : i32 //! an LLZK type
%r = felt.inv %a //! @f needs the attribute `function.allow_non_native_field_ops`
%r = arith.constant 256 : i8 //! does not fit i8
%r = arith.constant -128 : i8
%r = arith.constant 1 : !F //! gives an integer
%r = arith.trunci %t : i1 to i8 //! narrower
%r = arith.index_cast %t : i1 to i8 //! between index and
%r = "arith.addi"(%i, %t) : (index, i1) -> index //! the same type
%r = global.read @total : index //! has type !F
global.write @size = %i : index //! is `const`
%r = global.read const @size : index
%r = struct.new : <@T::@Box<[2]>> //! the struct itself
%r = struct.readm %box[@secret] : <@T::@Box<[2]>>, !F //! no `llzk.pub`
%r = struct.readm %box[@resutl] : <@T::@Box<[2]>>, !A //! did you mean @result?
%r = struct.readm %box[@result] : <@T::@Box<[2]>>, !A
%r = struct.readm %box[@result] : <@T::@Box<[2]>>, !A {tableOffset = 1 : index} //! no `column`
%r = function.call @duoble(%a) : (!F) -> !F //! did you mean @double?
%r = function.call @T::@fil() : () -> !A //! @T has no @fil
%r = function.call @double(%i) : (index) -> !F //! argument 1 of @double is !F
function.call @double(%a) : (!F) -> () //! 1 result, not 0
%r = function.call @double<[1]>(%a) : (!F) -> !F //! only a free function
%r = function.call @double(%a) {(%i)} : (!F) -> !F //! takes map operands
%r = function.call @T::@fill() : () -> !A
%r = function.call @T::@fill<[3]>() : () -> !A //! given as 3, but the types make it 2
%r = function.call @T::@length() : () -> index //! does not fix @N
%r = function.call @T::@length<[?]>() : () -> index //! takes index, not ?
%r = function.call @T::@length<[1, 2]>() : () -> index //! 1 parameter
%r = function.call @T::@Box::@compute() {(%i)[%i]} : () -> !struct.type<@T::@Box<[#m]>>
%r = function.call @T::@Box::@compute() : () -> !struct.type<@T::@Box> //! takes 1 argument, not 0
verif.require_compute %t //! inside verif.contract
verif.assert %t
scf.yield //! belongs directly in scf.if
function.return //! more ops follow
module {} //! belongs directly in
%r = scf.if %t -> !F { scf.yield %a : !F } //! needs an `else`
%r = scf.if %t -> !F { scf.yield %a : !F } else { scf.yield %i : index } //! must pass (!F), not (index)
%r = scf.for %k = %i to %i step %i iter_args(%x = %a) -> !F { } //! must end in an scf.yield
scf.while : () -> () { scf.yield } do { scf.yield } //! must end in scf.condition
scf.while : () -> () { scf.condition(%t) } do { } //! needs a terminator
scf.index_switch %i case 1 { scf.yield } case 1 { scf.yield } default { scf.yield } //! given twice
scf.for unsigned %k = %i to %i step %i { }
scf.execute_region no_inline { scf.yield }
%r = arith.divsi %i, %i exact : index
%r = arith.addi %i, %i exact : index //! found `exact`
%r = arith.index_castui %t exact nneg : i1 to index
%r = arith.constant {x.id = distinct[0]<42 : i32>, x.none = distinct[1]<>} dense_resource<b> : tensor<2xi32>
cf.assert %t, "no"
cf.asert %t, "no" //! did you mean cf.assert?
function.call @T::@length<[@size]>() : () -> index
function.call @T::@length<[@total]>() : () -> index //! not `const`
function.call @T::@length<[@double]>() : () -> index //! not a global.def
function.call @T::@length<[@sise]>() : () -> index //! did you mean @size?
"""

VECTOR_OPS = """\
%r = arith.addi %w, %w : vector<4 x i32>
%c = arith.cmpi slt, %w, %w : vector<4xi32> %r = arith.select %c, %w, %w : vector<4xi1>, vector<4xi32>
%c = arith.cmpi slt, %w, %w : vector<4xi32> scf.if %c { } //! has type vector<4xi1>
%r = arith.index_cast %w : vector<4xi32> to vector<4xindex>
%f = arith.constant 1.0 : f32 %r = arith.truncf %f upward fastmath<fast> : f32 to f16
%r = arith.extsi %w : vector<4xi32> to vector<2xi64> //! keeps the shape
%r = arith.addf %w, %w : vector<4xi32> //! must be a float
"""


@pytest.mark.parametrize("line", VECTOR_OPS.splitlines())
def test_arithmetic_on_vectors(line):
    check_marked(in_function(f"%w = arith.constant dense<1> : vector<4xi32>\n{line}"))


@pytest.mark.parametrize(
    "branch",
    [
        "cf.switch %n : i8, [\ndefault: ^other(%i : index),\n-1: ^last\n]",
        '"cf.switch"(%n, %i) [^other, ^last] <{case_operand_segments = array<i32: 0>,'
        " case_values = dense<-1> : vector<1xi8>, operandSegmentSizes = array<i32: 1, 1, 0>}>"
        " : (i8, index) -> ()",
    ],
)
def test_a_switch_has_an_edge_for_each_case_and_the_default_last(branch):
    blocks = "^other(%k: index):\ncf.cond_br %t weights([1, 2]), ^last, ^last\n^last:"
    document = document_of(in_function(f"%n = arith.constant 1 : i8\n{branch}\n{blocks}"), "llzk")
    assert errors(document) == []
    entry = document.module.functions[-1].flow.nodes[0]
    assert (entry.branch.cases, [node.name for node in entry.successors]) == ((255,), ["^last", "^other"])


@pytest.mark.parametrize("line", OPS.splitlines())
def test_one_op(line):
    check_marked(in_function(line))


DEFINITIONS = """\
function.def @g(!F) //! must be `private`
function.def private @g(i32) //! not an LLZK type
function.def private @g(!F {pub}) //! a dialect's prefix
function.def private @g(!F {function.arg_name = ""}) //! not empty
function.def private @g(!F {function.res_name = "r"}) //! does not belong
function.def private @g(!F {function.arg_name = "a"}, !F {function.arg_name = "a"}) //! two arguments
function.def private @g(!poly.tvar<@E>) //! @E is not defined
function.def @g() -> !F { function.return } //! 1 result, not 0
function.def @g() { %r = felt.const 1 } //! needs a terminator
global.def const @g : !F //! needs an initial value
global.def @g : i1 = 2 //! does not fit i1
global.def @g : !M = [1, 2] //! a flat list
global.def @g : !array.type<1 x !felt.type<"bn128">> = [1 : <"bn128">]
global.def @g : !array.type<1 x !felt.type<"bn128">> = [1 : <"babybear">] //! element 0
global.def @g : !array.type<@size x !F> //! cannot hold
global.def @g : !F {llzk.main = !S} //! only a module
module @in attributes {llzk.lang, llzk.main = !S} { } //! @S is not defined
module @in attributes {llzk.main = !Box} { } //! constants or concrete types
module { function.def private @g(!S) } //! an unnamed module
struct.def @S { } //! needs @compute and @constrain, or @product
struct.def @S { function.def private @compute() -> !S } //! also needs @constrain
struct.def @S { function.def private @prodcut() -> !S } //! did you mean @product?
struct.def @S { function.def private @product() -> !F } //! the struct's own type !S
struct.def @S { function.def private @product() -> !S attributes {llzk.derived} } //! not every function
struct.def @S { function.def private @product(!array.type<#m x !F>) -> !S } //! an affine map
struct.def @S { global.def @g : !F } //! only members and functions
poly.param @K //! directly in poly.template
poly.template @U { poly.param @size } //! already defined in the root
poly.template @U { poly.param @K : !A } //! a parameter's type
poly.template @U { } {poly.name_pattern = ["a", "b"]} //! one string more
verif.contract @C for @double (%x: !F, %r: !F) { }
verif.contract @C for @double (%x: !F) { } //! 2 arguments, not 1
verif.contract @C for @double (%x: !F {llzk.pub}, %r: !F) { } //! the same attributes
verif.contract @C for @T::@Box::@compute () { } //! a whole struct
poly.template @U { verif.contract @C for @double (%x: !F, %r: !F) { } } //! a target in that template
"""


@pytest.mark.parametrize("line", DEFINITIONS.splitlines())
def test_one_definition(line):
    check_marked(in_module(line))


READ = "%out = struct.readm %self[@out] : !S, !F\n%bad = bool.cmp eq(%out, %a)\n%fine = bool.cmp eq(%a, %a)\n"
LOOP = '%i = arith.constant 1 : index\nscf.for %k = %i to %i step %i {\n} {loop_label = "rows"}'
GATE = """function.def private @gate(i1, i1)
verif.contract @Gate for @gate (%first: i1, %second: i1) { verif.require_compute %first }"""
LARGER = {
    "signal": in_struct("struct.member @m : !P {signal} //! only of felts"),
    "column": in_struct("struct.member @m : !struct.type<@T::@Box<[1]>> {column} //! no column itself"),
    "own type": in_struct("struct.member @m : !S //! its own struct"),
    "unknown op after a terminator": in_module("function.def @f() {\nfunction.return //! more ops\nmy.op\n}"),
    "module attribute": in_module("module @inner attributes {note} {} //! needs a dialect's prefix"),
    "location as an attribute": '#here = loc("a":1:2)\nmodule attributes {my.origin = #here} {}',
    "misnamed function": in_struct(compute="").replace(
        "@compute(%a: !F) -> !S {", "@comput(%a: !F) -> !S { //! must be"
    ),
    "constraint in compute": in_struct(compute="constrain.eq %a, %a : !F //! @compute may not"),
    "hint in constrain": in_struct(
        constrain="%r = function.call @hint(%a) : (!F) -> !F //! @constrain may not"
    ),
    "unlike arguments": in_struct().replace("%self: !S, %a: !F) {", "%self: !S) { //! what @compute does"),
    "main": in_struct("struct.member @m : index {llzk.pub} //! of the main struct").replace(
        "{llzk.lang}", "{llzk.lang, llzk.main = !S}"
    ),
    "length": in_function(
        "%c = arith.constant 2 : index\n%r = array.len %m, %c : !M //! none has the number 2"
    ),
    "dominance": in_function(
        "cf.cond_br %t, ^a, ^b\n^a:\n%x = felt.neg %a\ncf.br ^b\n^b:\n%y = felt.neg %x //! on every path"
    ),
    "later block dominates": in_function(
        "cf.br ^b\n^a:\n%y = felt.neg %x\nfunction.return\n^b:\n%x = felt.neg %a\ncf.br ^a\n^c:"
    ),
    "branch": in_function("cf.br ^a(%i : index) //! ^a takes (!F)\n^a(%x: !F):"),
    "expression": in_module(
        "poly.template @U {\npoly.expr @E { //! only parameters\n%e = poly.read_const @E : index\n"
        "poly.yield %e : index\n}\n}"
    ),
    "call through a parameter": in_module(
        "poly.template @U {\npoly.param @E\nfunction.def @g() attributes {function.allow_witness} {\n"
        "%good = function.call @E::@compute() : () -> !poly.tvar<@E>\n"
        "%bad = function.call @E::@compute() : () -> !F //! one result\nfunction.return\n}\n}"
    ),
    "nested root": in_module(
        "module @in attributes {llzk.lang} { struct.def @S { function.def private @product() -> !S } }\n"
        "function.def @g() attributes {function.allow_witness, function.allow_constraint} {\n"
        "%s = function.call @in::@S::@product() : () -> !struct.type<@in::@S>\nfunction.return\n}"
    ),
    "postcondition": in_contract(READ + "verif.ensure_compute %bad\nverif.require_compute %fine"),
    "precondition by data": in_contract(READ + "verif.require_compute %bad //! a struct's member"),
    "by control": in_contract(READ + "scf.if %bad {\nverif.require_compute %fine //! a struct's member\n}"),
    "by a call": in_contract(
        READ + "%r = function.call @double(%out) : (!F) -> !F\n%t = bool.cmp eq(%r, %a)\n"
        "verif.require_compute %t //! a struct's member"
    ),
    "by an include": in_contract(
        READ + "verif.include @Gate(%fine, %bad) : (i1, i1) -> ()\n"
        "verif.include @Gate(%bad, %fine) : (i1, i1) -> () //! a struct's member",
        after=GATE,
    ),
    "invariant": in_contract(
        "verif.invariant for @rows(%l: index, %k: index, %u: index, %s: index) { }", LOOP
    ),
    "invariant's label": in_contract("verif.invariant for @row() { } //! did you mean @rows?", LOOP),
    "invariant's arguments": in_contract("verif.invariant for @rows() { } //! takes (index, index", LOOP),
    "no root, once": "function.def private @f(!struct.type<@S>) //! `llzk.lang`\n"
    "function.def private @g(!struct.type<@T>)",
    "permission, once": in_function("%x = felt.inv %a //! needs the attribute\n%y = felt.pow %a, %a"),
    "broken member": in_struct(
        "struct.member @m : //! expected a type", "struct.writem %self[@m] = %a : !S, !F"
    ),
    "broken callee": in_function("function.call @double() : () -> ()").replace(
        "@double(%x: !F) -> !F {", "@double(%x: !Typo) -> { //! expected a type\n"
    ),
    "allowed verif ops": in_function("verif.ensure_compute %t", "function.allow_verif_ops"),
    "opaque terminator": in_module("function.def @g() {\nfunc.return\n}"),
}


@pytest.mark.parametrize("name", LARGER)
def test_larger_programs(name):
    check_marked(LARGER[name])


def test_a_misspelt_part_of_a_path_has_a_fix():
    text = in_function("%r = function.call @T::@fil() : () -> !A")
    (finding,) = document_of(text, "llzk").module.findings
    assert apply_edits(text.encode(), finding.fixes[0].edits).decode() == text.replace("@fil(", "@fill(")


def test_types_that_aliases_make_huge_are_walked_once():
    def doubling(name, leaf):
        steps = (f"!{name}{n + 1} = !pod.type<[@a: !{name}{n}, @b: !{name}{n}]>\n" for n in range(60))
        return f"!{name}0 = {leaf}\n{''.join(steps)}"

    ops = "%x = pod.new : !X60\n%y = llzk.nondet : !Y60\nconstrain.eq %x, %y : !X60, !Y60\n"
    aliases = doubling("X", "!array.type<2 x i1>") + doubling("Y", "!array.type<affine_map<(d) -> (d)> x i1>")
    check_marked(aliases + in_function(ops + "%z = pod.new : !Y60 //! affine maps"))


USER = in_struct(
    compute="struct.writem %self[@out] = %a : !S, !F\n%r = function.call @T::@length<[2]>() : () -> index\n"
    "%d = function.call @double(%a) : (!F) -> !F\n" + LOOP,
    after="verif.contract @C for @S (%self: !S, %a: !F) {\n%d = function.call @double(%a) : (!F) -> !F\n"
    "%t = bool.cmp eq(%d, %a)\nverif.require_compute %t\n"
    "verif.invariant for @rows(%l: index, %k: index, %u: index, %s: index) { }\n}",
)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("@out : !F", "@out : index"),
        ("member @out", "member @other"),
        ("@length() -> index", "@length() -> i1"),
        ("param @N : index", "param @N : !poly.tvar<@N>"),
        ("poly.yield %n : index", "%t = arith.constant true\npoly.yield %t : i1"),
        ("{llzk.lang}", "{}"),
        ('"rows"', '"columns"'),
        ("@double(%x: !F) -> !F { function.return %x : !F }", "private @double(!F) -> !F"),
    ],
)
def test_an_edit_elsewhere_gives_what_a_fresh_check_does(old, new):
    document, at = document_of(USER, "llzk"), USER.index(old)
    assert errors(document) == []
    document.edit(Edit(at, at + len(old), new))
    assert document.module.findings == document_of(USER.replace(old, new, 1), "llzk").module.findings != []
    document.edit(Edit(at, at + len(new), old))
    assert errors(document) == []


def test_editing_a_member_does_not_lower_its_users_again():
    document = document_of(USER, "llzk")
    bodies = [function.regions for function in document.module.functions]
    document.edit(Edit(at := USER.index("@out : !F") + 1, at, "new_"))
    assert all(f.regions is body for f, body in zip(document.module.functions, bodies, strict=True))


INCLUDER = """\
module attributes {llzk.lang} {
  include.from "lib.llzk" as @lib
  function.def @f(%a: !felt.type) attributes {function.allow_witness} {
    %s = function.call @lib::@S::@compute(%a) : (!felt.type) -> !struct.type<@lib::@S>
    %t = function.call @lib::@S::@compute(%a) : (!felt.type) -> !struct.type<@lib::@S>
    function.return
  }
}
"""


def test_an_included_file_is_followed_as_it_changes(tmp_path):
    workspace = Workspace(Settings())
    includer = workspace.open(tmp_path / "main.llzk", INCLUDER, "llzk")
    assert findings_of(includer) == [(4, "undefined-name")]
    library = workspace.open(tmp_path / "lib.llzk", text := in_struct(), "llzk")
    assert findings_of(includer) == []
    library.edit(Edit(at := text.index("%a: !F) -> !S"), at, "%more: !F, "))
    assert findings_of(includer) == [(2, "broken-include"), (4, "type-mismatch"), (5, "type-mismatch")]


@pytest.mark.parametrize("included", ["missing.llzk", "main.llzk"])
def test_an_unused_include_that_cannot_be_inlined_is_a_warning(tmp_path, included):
    text = f'module attributes {{llzk.lang}} {{\ninclude.from "{included}" as @lib\n}}'
    assert findings_of(Workspace(Settings()).open(tmp_path / "main.llzk", text, "llzk")) == [
        (2, "broken-include")
    ]


CURRENT = in_struct(
    compute="%n = llzk.nondet : !felt.type\nstruct.writem %self[@out] = %n : !S, !F",
    constrain="%r = struct.readm %self[@out] : !S, !F\nconstrain.eq %r, %a : !F\n"
    "%p = pod.new {@low = %a} : !P\n"
    '%low = "pod.read"(%p) <{record_name = "low"}> : (!P) -> !F',
)


@pytest.mark.parametrize(
    ("current", "old"),
    [
        ("llzk.lang", "veridise.lang"),
        ("struct.member @out", "struct.field @out"),
        ("struct.readm", "struct.readf"),
        ("struct.writem", "struct.writef"),
        ("llzk.nondet", "undef.undef"),
        ("llzk.nondet : !felt.type", "felt.nondet"),
        ("constrain.eq", "llzk.emit_eq"),
        ("function.def @compute", "llzk.func @compute"),
        ("!F = !felt.type", "!F = !llzk.felt"),
        ("struct.def @S", "struct.def @S<[]>"),
        ('record_name = "low"', "record_name = @low"),
    ],
)
def test_an_old_spelling_gives_one_error_whose_fix_is_safe(current, old):
    text = CURRENT.replace(current, old, 1)
    (finding,) = document_of(text, "llzk").module.findings
    (fix,) = finding.fixes
    assert (finding.code, fix.is_safe) == ("old-syntax", True)
    assert apply_edits(text.encode(), fix.edits).decode() == CURRENT


@pytest.mark.parametrize(
    "text",
    [
        in_function("%r = felt.mod %a, %a", "function.allow_non_native_field_ops"),
        in_struct(after="function.def private @g(!struct.type<@S<[4]>>)").replace("def @S", "def @S<[@K]>"),
        in_module(
            "poly.template @U {\npoly.param @K\nfunction.def private @g(!array.type<@K x !F>)\n"
            "function.def private @h(!array.type<@K x i1>)\n}"
        ),
    ],
)
def test_an_old_spelling_that_takes_a_decision_has_no_safe_fix(text):
    (finding,) = document_of(text, "llzk").module.findings
    assert finding.code == "old-syntax"
    assert not any(fix.is_safe for fix in finding.fixes)

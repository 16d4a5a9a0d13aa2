import pytest

from irlens.ide.completion import MAX_CANDIDATES, complete
from irlens.ide.signature_help import signature
from support.ide import cursor_in

CIRCUIT = """
    !F = !felt.type
    !P = !pod.type<[@left: !F, @right: index]>
    #map = affine_map<(d) -> (d)>
    module attributes {llzk.lang} {
      global.def @total : !F
      poly.template @T {
        poly.param @N : index
        struct.def @S {
          struct.member @out : !F
          function.def private @compute(!F, !array.type<2,2 x !F>) -> !struct.type<@T::@S<[@N]>>
        }
        function.def @f(%a: !F, %p: !P, %s: !struct.type<@T::@S<[@N]>>, %t: i1) {
          scf.if %t {
            %inner = felt.const 1
          }
          %i = arith.constant 0 : index
          HERE
          %later = felt.const 1
          function.return
        }
      }
    }
"""

PROGRAM = """
    %pair = type { i8, i8 }
    @count = global i32 0
    declare void @log(i32, { i8, i8 }, ...)
    define void @f(i32 %n, ptr %p) {
    entry:
      %is = icmp eq i32 %n, 0
      br i1 %is, label %then, label %join
    then:
      %only = add i32 %n, 1
      br label %join
    join:
      %wide = zext i32 %n to i64
      HERE
      ret void
    }
"""


def cursor_after(line, language):
    text = CIRCUIT if language == "llzk" else PROGRAM
    return cursor_in(text.replace("HERE", line if "<|>" in line else line + "<|>"), language)


def labels(line, language):
    return [candidate.label for candidate in complete(cursor_after(line, language)).candidates]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pod.wr", ["pod.write"]),
        ("%x = pod.wr", []),
        ("struct.d", ["struct.readm"]),
        ("%x = bool.cmp l", ["lt", "le"]),
        ("pod.write %p[@right] = %", ["%i", "%a", "%p", "%s", "%t"]),
        ("struct.writem %s[@out] = %", ["%a", "%i", "%p", "%s", "%t"]),
        ("function.call @T::@f(%a, %", ["%p", "%i", "%a", "%s", "%t"]),
        ("%x = pod.new {<|>} : !P", ["@left", "@right"]),
        ("%x = felt.add %a, %", ["%a", "%i", "%p", "%s", "%t"]),
        ("%x = pod.read %", ["%p", "%i", "%a", "%s", "%t"]),
        ("%x = array.read %m[%", ["%i", "%a", "%p", "%s", "%t"]),
        ("%x = pod.read %p[@", ["@left", "@right"]),
        ("%x = pod.read %p[@r<|>] : !P, index", ["@right"]),
        ("%x = pod.new { @<|> } : !P", ["@left", "@right"]),
        ("%x = struct.readm %s[", ["@out"]),
        ("%x = function.call @", ["@T::@f", "@T::@S::@compute"]),
        ("%x = function.call @T::@S::@c", ["@compute"]),
        ("%x = global.read @", ["@total"]),
        ("%x = poly.read_const @", ["@N"]),
        ("%x = llzk.nondet : !struct.type<@", ["@T::@S"]),
        ("%x = llzk.nondet : !f", ["!F", "!felt.type"]),
        ("%x = llzk.nondet : ind", ["index"]),
        ("%x = llzk.nondet : !array.type<#", ["#map"]),
        ("// %", []),
        ("%", []),
        ("%x = felt.add %a,\n %t", ["%t"]),
        ('bool.assert %t, "why %<|>"', []),
    ],
)
def test_llzk(line, expected):
    assert labels(line, "llzk") == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("%x = getel", ["getelementptr"]),
        ("store i32 0, ptr %", ["%p", "%wide", "%is", "%n", "%pair"]),
        ("%x = add nsw i32 7, %", ["%n", "%wide", "%is", "%p", "%pair"]),
        ("call void @log(i1 noundef %", ["%is", "%wide", "%n", "%p", "%pair"]),
        ("br label %", ["%then", "%join"]),
        ("%x = phi i32 [ 0, %e", ["%entry", "%then"]),
        ("%x = phi i32 [ %o", ["%only"]),
        ("call void @lo", ["@log"]),
        ("%x = load dou", ["double"]),
        ("%x = alloca %", ["%pair"]),
        ("%x = icmp sl", ["slt", "sle"]),
        ("%x = add i32 7, ", ["%n", "%wide", "%is", "%p"]),
        ("call void @", ["@log", "@f"]),
    ],
)
def test_llvm(line, expected):
    assert labels(line, "llvm") == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("%x = pod.read %p[@right] : ", "!P"),
        ("%x = pod.read %p[@right] : !P, ", "index"),
        ("%x = struct.readm %s[@out] : ", "!struct.type<@T::@S<[@N]>>"),
        ("function.call @T::@f(%a, %p, %s, %t) : (!F, !P, !struct.type<@T::@S<[@N]>>, ", "i1"),
    ],
)
def test_the_type_that_the_operands_call_for_comes_first(line, expected):
    assert labels(line, "llzk")[0] == expected


def test_a_long_list_is_cut_and_says_so():
    lines = "\n".join(f"%v{n} = add i8 0, 0" for n in range(MAX_CANDIDATES + 1))
    found = complete(cursor_after(lines + "\nret i8 %v", "llvm"))
    assert (len(found.candidates), found.is_complete) == (MAX_CANDIDATES, False)


@pytest.mark.parametrize(
    ("line", "language", "expected"),
    [
        ("%x = function.call @T::@S::@compute(%a, ", "llzk", "!array.type<2,2 x !F>"),
        ("array.write %m[%i, ", "llzk", "indices"),
        ("array.write %m[%i, %i] = ", "llzk", "element"),
        ("call void @log(i32 1, { i8, i8 } { i8 1, ", "llvm", "{ i8, i8 }"),
        ("call void @log(i32 1, { i8, i8 } poison, i8 1, ", "llvm", "..."),
        ("store i32 0, ptr ", "llvm", "address"),
        ("%x = zext i32 ", "llvm", "value"),
    ],
)
def test_the_active_parameter(line, language, expected):
    found = signature(cursor_after(line, language))
    assert found.label[slice(*found.parameters[found.active])] == expected

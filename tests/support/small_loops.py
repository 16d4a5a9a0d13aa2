"""Fixtures that differ only in the body of a loop, in both languages."""

from textwrap import dedent, indent

FELT = '!felt.type<"bn254">'


def _lines(text):
    return indent(dedent(text).strip("\n"), "  ")


def llvm_loop(body, before="", after="", start=1, end="%n", arguments="ptr noalias %A"):
    """With no `before`, the body starts on line 12. `%at` is `&A[i]`, and `%back` is `&A[i - 1]`."""
    return f"""define void @f({arguments}, i64 %n, i64 %x) {{
entry:
{_lines(before)}
  %any = icmp slt i64 {start}, {end}
  br i1 %any, label %loop, label %done

loop:
  %i = phi i64 [ {start}, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i64, ptr %A, i64 %i
  %back = getelementptr inbounds i64, ptr %at, i64 -1
  %next = add nsw i64 %i, 1
{_lines(body)}
  %more = icmp slt i64 %next, {end}
  br i1 %more, label %loop, label %done

done:
{_lines(after)}
  ret void
}}
declare void @unknown()
declare void @take(ptr)
"""


def llzk_function(body, arguments="%A: !Row"):
    """The body starts on line 9."""
    return f"""!F = {FELT}
!Row = !array.type<8 x !F>
!Pair = !pod.type<[@a: !F, @b: !F]>
module attributes {{llzk.lang}} {{
function.def @f({arguments}, %n: index, %x: !F) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
{_lines(body)}
  function.return
}}
}}
"""


def circom_template(body, before="", after="", test="lt"):
    """circom's loop from 1 to `@N`, with `%i` and `%back` as indices. With no `before`, from line 22."""
    return f"""!F = {FELT}
!Row = !array.type<@N x !F>
module attributes {{llzk.lang}} {{
poly.template @T {{
poly.param @N : index
function.def @f(%x: !F) -> !Row attributes {{function.allow_non_native_field_ops}} {{
  %size = poly.read_const @N : index
  %n = cast.tofelt %size : index, !F
  %c0 = arith.constant 0 : index
  %one = felt.const 1 : !F
  %A = llzk.nondet : !Row
{_lines(before)}
  %last = scf.while (%tested = %one) : (!F) -> !F {{
  %go = bool.cmp {test}(%tested, %n) : !F, !F
  scf.condition(%go) %tested : !F
  }} do {{
  ^bb0(%counter: !F):
  %less = felt.sub %counter, %one : !F, !F
  %back = cast.toindex %less : !F
  %i = cast.toindex %counter : !F
  %next = felt.add %counter, %one : !F, !F
{_lines(body)}
  scf.yield %next : !F
  }}
{_lines(after)}
  function.return %A : !Row
}}
}}
}}
"""

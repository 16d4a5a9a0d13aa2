"""The printer for LLVM's SCEV notation."""

from irlens.flow.loops import Loop
from irlens.ir.module import Module
from irlens.ir.semantics import Domain, DomainKind
from irlens.scev.expressions import (
    Add,
    Cast,
    Const,
    Expr,
    FromField,
    MinMax,
    Mul,
    PtrToInt,
    Reciprocal,
    Recurrence,
    SequentialMin,
    SignExtend,
    Truncate,
    UDiv,
    Unknown,
    Wrap,
    ZeroExtend,
)
from irlens.scev.ranges import wrap_flags

CAST_WORDS: dict[type[Expr], str] = {
    Truncate: "trunc",
    ZeroExtend: "zext",
    SignExtend: "sext",
    PtrToInt: "ptrtoint",
    FromField: "fromfelt",
}
_JOINTS: dict[type[Expr], str] = {Add: "+", Mul: "*", UDiv: "/u", SequentialMin: "umin_seq"}


def notation(expr: Expr, module: Module | None = None) -> str:
    """With the module, a structured loop is named by its line."""
    parts = [notation(operand, module) for operand in expr.operands]
    match expr:
        case Const() if expr.domain == Domain.integer(1):
            return "true" if expr.value else "false"
        case Const():
            return str(expr.signed)
        case Reciprocal():
            return f"(1 /f {expr.divisor})"
        case Unknown():
            return expr.name
        case Cast():
            source, target = type_name(expr.operand.domain), type_name(expr.domain)
            return f"({CAST_WORDS[type(expr)]} {source} {parts[0]} to {target})"
        case Recurrence():
            return f"{{{',+,'.join(parts)}}}{_flags(expr)}<{loop_name(expr.loop, module)}>"
        case MinMax() if not isinstance(expr, SequentialMin):
            return f"({f' {expr.operator.name.lower()} '.join(parts)})"
        case Add() | Mul() | UDiv() | SequentialMin():
            return f"({f' {_JOINTS[type(expr)]} '.join(parts)}){_flags(expr)}"
    return repr(expr)


def loop_name(loop: Loop, module: Module | None) -> str:
    return module.node_name(loop.header) if module else loop.header.name


def type_name(domain: Domain) -> str:
    return {DomainKind.POINTER: "ptr", DomainKind.FIELD: "felt"}.get(domain.kind, f"i{domain.bits}")


def _flags(expr: Expr) -> str:
    flags = wrap_flags(expr)
    words = "<nuw>" * (Wrap.NUW in flags) + "<nsw>" * (Wrap.NSW in flags)
    return words or "<nw>" * (Wrap.NW in flags)

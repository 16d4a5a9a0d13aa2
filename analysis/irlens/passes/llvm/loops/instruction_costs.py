"""What the loop optimizer knows of single instructions, in the role of LLVM's TargetTransformInfo."""

from irlens.ir.core import Op

_FREE = frozenset({"getelementptr", "bitcast", "trunc", "zext", "sext", "freeze", "br"})
_BY_NAME = {
    **dict.fromkeys(("fadd", "fsub", "fmul", "mul", "sitofp", "uitofp", "fptosi", "fptoui"), (1.5, 4)),
    **dict.fromkeys(("fdiv", "sqrt"), (12, 14)),
    **dict.fromkeys(("sdiv", "udiv", "srem", "urem"), (20, 26)),
    **dict.fromkeys(("fmuladd", "fma"), (3, 4)),
    **dict.fromkeys(("fabs", "minnum", "maxnum", "smin", "smax", "umin", "umax", "abs"), (1, 2)),
    **dict.fromkeys(("call", "frem"), (60, 20)),
    **dict.fromkeys(_FREE, (0, 0)),
}


def instruction_cost(op: Op) -> tuple[float, float]:
    """Its issue slots, and its latency in cycles, on a typical out-of-order core."""
    intrinsic = op.attributes.get("intrinsic", "").partition(".")[0]
    return _BY_NAME.get(intrinsic) or _BY_NAME.get(op.name, (1, 1))


def is_repeatable(op: Op) -> bool:
    """Whether running it again on the same operands gives the same result, and does nothing else."""
    semantics, name = op.block.function.semantics, op.attributes.get("intrinsic", "")
    if semantics.effects(op) or semantics.may_not_return(op) or op.name == "freeze":
        return False
    return op.form.spec.is_pure or (bool(name) and not name.startswith("threadlocal"))

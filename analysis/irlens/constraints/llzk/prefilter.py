"""Cheap tests that spare a file the constraint analysis, and even its import."""

from irlens.llzk.module import LlzkModule
from irlens.llzk.symbols import Symbol

_STEPS_PER_BYTE = 16
TOO_LARGE = "its @constrain is too long for the budget, with no computed witness to start from"


def structs_of(module: LlzkModule) -> list[Symbol]:
    return [symbol for chunk in module.chunks for symbol in chunk.symbols if symbol.kind == "struct.def"]


def is_too_large(struct: Symbol, steps: int) -> bool:
    """If `@compute` is a stub, every witness has to be solved for, which takes many steps for each op."""
    compute, constrain = struct.members.get("compute"), struct.members.get("constrain")
    if not (compute and constrain) or (constrain.op.end - constrain.op.start) * _STEPS_PER_BYTE <= steps:
        return False
    return compute.kind == "function.def" and all(
        op.name != "struct.writem" for op in compute.lowered().walk()
    )

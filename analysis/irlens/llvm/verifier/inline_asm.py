"""The verifier of inline assembly: its constraints against the call's type."""

from irlens.llvm.instructions.parser import CallSite, InstructionParser
from irlens.llvm.types import VOID, PointerType, StructType
from irlens.llvm.verifier.violation import require


def check_inline_asm(parser: InstructionParser, call: CallSite, written: str) -> None:
    type, word = parser.facts["function_type"], f'"{written}"'
    constraints = written.split(",") if written else []
    require(all(c.lstrip("=~!*&%") for c in constraints), "a constraint is empty", word)
    require(not type.is_variadic, "inline assembly takes no variable arguments", word)
    outputs = [c for c in constraints if c[0] == "="]
    require(constraints[: len(outputs)] == outputs, "the outputs must come first", word)
    clobbers = [c for c in constraints if c[0] == "~"]
    require(constraints[len(constraints) - len(clobbers) :] == clobbers, "the clobbers must come last", word)

    results = sum(not c.startswith("=*") for c in outputs)
    count = len(type.result.fields) if isinstance(type.result, StructType) else type.result is not VOID
    is_single_struct = results == 1 and isinstance(type.result, StructType)
    require(count == results and not is_single_struct, f"{type.result} does not hold {results} outputs", word)

    inputs = [c for c in constraints if c[0] not in "=~!" or c.startswith("=*")]
    require(len(inputs) == len(call.arguments), f"the constraints take {len(inputs)} arguments", word)
    for constraint, argument in zip(inputs, call.arguments, strict=True):
        is_indirect = constraint.removeprefix("=").startswith("*")
        is_pointer = isinstance(argument.type, PointerType)
        require(is_pointer or not is_indirect, f"the constraint `{constraint}` takes a pointer", word)
        message = "a constraint with `*`, and no other, takes an argument with `elementtype`"
        require(is_indirect == ("elementtype" in argument.attributes), message, word)

    labels = sum(c[0] == "!" for c in constraints)
    targets = parser.label_count - 1 if parser.spec.name == "callbr" else 0
    # Up to LLVM 14 the targets were passed as arguments.
    is_old = not labels and "blockaddress" in parser.tokens
    require(labels == targets or is_old, f"there are {labels} label constraints for {targets} targets", word)

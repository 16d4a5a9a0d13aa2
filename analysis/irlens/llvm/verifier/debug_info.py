"""The verifier of debug info: the rules of specialised nodes beyond their syntax."""

from collections.abc import Iterator, Sequence

from irlens.llvm.constants import IntConstant
from irlens.llvm.metadata import TUPLE, Enumerators, MDNode, Metadata, Reference
from irlens.llvm.metadata_lookup import node_kind
from irlens.llvm.parser.debug_info import is_definition
from irlens.llvm.parser.lexer import ParseDiagnostic
from irlens.llvm.symbol_table import SymbolTable
from irlens.llvm.tables.debug_info import NODE_CLASSES, NODES, OPERAND_COUNTS, enumerators, node_spec
from irlens.llvm.verifier.violation import ViolationError, require, violation_of

_ONLY_IN = {
    **dict.fromkeys(("dataLocation", "associated", "allocated", "rank"), ("array_type",)),
    "discriminator": ("variant_part",),
    "dwarfAddressSpace": ("pointer_type", "reference_type", "rvalue_reference_type"),
}
_CHECKSUM_DIGITS = {"CSK_MD5": 32, "CSK_SHA1": 40, "CSK_SHA256": 64}


def verify_nodes(
    nodes: Sequence[tuple[int, MDNode]], tokens: list[str], symbols: SymbolTable | None
) -> Iterator[ParseDiagnostic]:
    """Each comes with its first token. Without `symbols`, the nodes that they refer to are not looked at."""
    for first, node in nodes:
        if violation := violation_of(_check, node, symbols):
            at = tokens.index(violation.word, first) if violation.word else first
            yield ParseDiagnostic("invalid-debug-info", violation.message, at, at)


def _check(node: MDNode, symbols: SymbolTable | None) -> None:
    spec, fields = node_spec(node.kind), node.fields
    if node.kind == "!DIExpression":
        _check_expression(node.operands)
    if spec is None or not fields.keys() <= spec.fields.keys():
        return
    for name, value in fields.items():
        _check_class(name, value, spec.fields[name].takes, symbols)
    given = {name for name, value in fields.items() if value is not None}
    tag = _word(fields.get("tag"))
    if tag in enumerators("DW_TAG_"):
        require(not spec.tags or tag in spec.tags, f"{node.kind} cannot have this tag", tag)
        for name in given & _ONLY_IN.keys():
            require(
                tag[len("DW_TAG_") :] in _ONLY_IN[name],
                f"`{name}` is only for DW_TAG_{_ONLY_IN[name][0]}",
                name,
            )
    if node.kind.endswith("Subrange"):
        require(not {"count", "upperBound"} <= given, "a subrange has a `count` or an `upperBound`, not both")
    if node.kind == "!DIGenericSubrange":
        is_complete = {"lowerBound", "stride"} <= given and given & {"count", "upperBound"}
        require(is_complete, "this needs a `lowerBound`, a `stride`, and a `count` or an `upperBound`")
    if node.kind == "!DISubprogram":
        message = "a definition has a `unit`, and a declaration has none"
        require(is_definition(node) == ("unit" in given), message)
        require(not fields.get("line") or "file" in given, "a `line` needs a `file`", "line")
    if node.kind == "!DIGlobalVariable" and fields.get("isDefinition", True):
        require("type" in given, "the definition of a variable needs a `type`")
    if digits := _CHECKSUM_DIGITS.get(_word(fields.get("checksumkind"))):
        checksum = str(fields["checksum"])
        is_valid = len(checksum) == digits and not checksum.strip("0123456789abcdefABCDEF")
        require(is_valid, f"this checksum must have {digits} hexadecimal digits", "checksum")
    if isinstance(flags := fields.get("flags"), Enumerators):
        for pair in (
            {"DIFlagLValueReference", "DIFlagRValueReference"},
            {"DIFlagBigEndian", "DIFlagLittleEndian"},
        ):
            require(
                not pair.issubset(flags.words), f"{' and '.join(sorted(pair))} exclude each other", "flags"
            )


def _word(value: Metadata) -> str:
    return value.words[0] if isinstance(value, Enumerators) else ""


def _check_class(name: str, value: Metadata, takes: Sequence[str], symbols: SymbolTable | None) -> None:
    classes = [each for each in takes if each in NODE_CLASSES]
    if value is None or isinstance(value, int) or not classes or classes[0] == "node":
        return
    if isinstance(value, Reference):
        kind = node_kind(symbols, value.name) if symbols else ""
        if kind != TUPLE and kind not in NODES:
            return
    else:
        kind = value.kind if isinstance(value, MDNode) else "a value"
    if not any(kind in NODE_CLASSES[each] for each in classes):
        is_number = isinstance(value, IntConstant) and "int" in takes
        wanted = " or ".join("number" if each == "int" else each for each in takes)
        require(is_number, f"`{name}` must be a {wanted}, not {kind}", name)


def _check_expression(operations: Sequence[Metadata]) -> None:
    at = 0
    while at < len(operations):
        word = operations[at]
        if word not in enumerators("DW_OP_"):
            return
        name = str(word).removeprefix("DW_OP_")
        if name not in OPERAND_COUNTS:
            raise ViolationError(f"{word} is not for a !DIExpression", str(word))
        start, at = at, at + 1 + OPERAND_COUNTS[name]
        rest = operations[at:]
        require(at <= len(operations), f"{word} takes {OPERAND_COUNTS[name]} operands", str(word))
        if name in ("LLVM_fragment", "stack_value"):
            is_last = not rest or (name == "stack_value" and rest[0] == "DW_OP_LLVM_fragment")
            require(is_last, f"{word} must come last", str(word))
        if name == "LLVM_entry_value":
            is_first = operations[:start] in ((), ("DW_OP_LLVM_arg", 0))
            require(is_first and operations[start + 1] == 1, f"{word} comes first, and takes 1", str(word))
        require(name != "swap" or len(operations) > 1, f"{word} needs two values", str(word))

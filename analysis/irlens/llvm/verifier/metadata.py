"""The verifier of metadata: the shapes of attachments, module flags and other named metadata."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Type
from irlens.llvm.constants import FloatConstant, IntConstant
from irlens.llvm.metadata import TUPLE, MDNode, Metadata, Reference, is_node, number_in
from irlens.llvm.metadata_lookup import UnreadNodeError, operands_of, resolved
from irlens.llvm.parser.lexer import ParseDiagnostic, unknown_keyword
from irlens.llvm.parser.metadata import Attachment
from irlens.llvm.symbol_table import SymbolTable
from irlens.llvm.tables.metadata import ATTACHMENTS, NAMED_METADATA
from irlens.llvm.type_rules import is_made_of_floats
from irlens.llvm.types import I32, I64, FloatType, LLVMType, PointerType, scalar_of
from irlens.llvm.verifier.violation import ViolationError, require, violation_of


class Site(NamedTuple):
    """What an attachment's shape depends on, of the instruction or global that has it."""

    opcode: str
    """Also `define`, `declare` or `global`."""
    type: Type | None = None
    successors: int = 0


def verify_kinds(attached: Sequence[Attachment], opcode: str) -> Iterator[ParseDiagnostic]:
    """Anyone may invent a kind, so an unknown one is reported only if it is nearly a known one."""
    for kind, _, at in attached:
        if kind not in ATTACHMENTS:
            if (unknown := unknown_keyword(at, f"!{kind}", "kind of metadata", ATTACHMENTS, "!")).replacement:
                yield unknown
        elif (owners := ATTACHMENTS[kind].owners) and opcode not in (*owners, "define", "declare", "global"):
            yield ParseDiagnostic("invalid-op", f"`!{kind}` is only for {', '.join(owners)}", at, at)


def has_rules(kind: str) -> bool:
    return kind in _SHAPES


def attachment_problem(symbols: SymbolTable, kind: str, node: Metadata, site: Site) -> str:
    """Empty if there is none. For a numbered node, ask through `symbols.ask`."""
    is_on_global = site.opcode in ("define", "declare", "global")
    shape = (_GLOBAL_SHAPES if is_on_global else _SHAPES).get(kind)
    try:
        violation = shape and violation_of(shape, symbols, node, site)
    except UnreadNodeError:
        return ""
    name = node.name if isinstance(node, Reference) else "this node"
    return f"{name} is no valid `!{kind}` here: {violation.message}" if violation else ""


def _pairs(operands: Sequence[Metadata], type: Type | None) -> list[tuple[IntConstant, IntConstant]]:
    require(operands and not len(operands) % 2, "it must list pairs of bounds")
    bounds = [bound for bound in operands if isinstance(bound, IntConstant) and type in (None, bound.type)]
    require(len(bounds) == len(operands), f"each bound must be an {type or 'integer'}")
    return list(zip(bounds[::2], bounds[1::2], strict=True))


def _intervals(operands: Sequence[Metadata], type: Type) -> None:
    pairs = _pairs(operands, type)
    require(all(low is not high for low, high in pairs), "the bounds of an interval must differ")
    require(all(a[0].signed < b[0].signed for a, b in pairwise(pairs)), "the intervals must be in order")
    modulus = 1 << getattr(type, "bits", 0)
    for (low, high), (following, _) in pairwise([*pairs, pairs[0]] if pairs[1:] else ()):
        has_gap = (high.value - low.value) % modulus < (following.value - low.value) % modulus
        require(has_gap, "the intervals must neither overlap nor touch")


def _range(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    if isinstance(site.type, LLVMType):
        _intervals(operands_of(symbols, node), scalar_of(site.type))


def _on_pointer(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    require(isinstance(site.type, PointerType), f"it is for a pointer, not {site.type}")


def _bytes(symbols: SymbolTable, node: Metadata, site: Site) -> int:
    _on_pointer(symbols, node, site)
    match operands_of(symbols, node):
        case (IntConstant() as number,) if number.type is I64:
            return number.value
    raise ViolationError("it must hold one i64")


def _alignment(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    number = _bytes(symbols, node, site)
    require(0 < number <= 1 << 32 and not number & (number - 1), "an alignment is a power of two, up to 2^32")


def _accuracy(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    require(
        isinstance(site.type, LLVMType) and is_made_of_floats(site.type), "it is for floating-point results"
    )
    match operands_of(symbols, node):
        case (FloatConstant(type=FloatType(bits=32)) as error,) if error.name[0] != "-":
            return
    raise ViolationError("it must hold one positive float")


def _profile(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    name, *rest = operands_of(symbols, node) or (None,)
    require(name in ("branch_weights", "VP", "unknown"), 'it must start with "branch_weights" or "VP"')
    require(rest or name == "unknown", "it needs at least one number")
    if name == "branch_weights":
        weights = rest[1:] if isinstance(rest[0], str) else rest
        counts = {"call": (1,), "invoke": (1, 2), "select": (2,)}.get(site.opcode, (site.successors,))
        require(site.opcode in ("br", "switch", "indirectbr", "callbr") or counts[0], "this does not branch")
        require(len(weights) in counts, f"it has {len(weights)} weights for {counts[-1]} ways")
        require(all(isinstance(weight, IntConstant) for weight in weights), "each weight must be an integer")


def _entry_count(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    require(site.opcode != "declare", "a declaration has no profile")
    name, *rest = operands_of(symbols, node) or (None,)
    if site.opcode == "define" and name != "unknown":
        is_count = name in ("function_entry_count", "synthetic_function_entry_count")
        require(
            is_count and rest and number_in(rest[0]) is not None, 'it is "function_entry_count" and a number'
        )


def _scopes(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    for scope in operands_of(symbols, node):
        require(is_node(scope), "it must list nodes, each a scope")
        parts = operands_of(symbols, scope)
        require(
            len(parts) in (2, 3) and is_node(parts[1]), "a scope has an identity, a domain and maybe a name"
        )
        domain = operands_of(symbols, parts[1])
        require(len(domain) in (1, 2), "a domain has an identity and maybe a name")
        for own, identity, name in ((scope, parts[0], parts[2:]), (parts[1], domain[0], domain[1:])):
            require(
                identity == own or isinstance(identity, str), "an identity is the node itself or a string"
            )
            require(all(isinstance(text, str) for text in name), "the name of a scope or domain is a string")


def _scope_declaration(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    require(is_node(node) and len(operands_of(symbols, node)) == 1, "it must list exactly one scope")
    _scopes(symbols, node, site)


def _access_groups(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    for group in operands_of(symbols, node):
        is_group = is_node(group) and resolved(symbols, group) == MDNode(TUPLE, True)
        require(is_group, "an access group is `distinct !{}`")


def _annotation(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    operands = operands_of(symbols, node)
    texts = [text for each in operands for text in (operands_of(symbols, each) if is_node(each) else (each,))]
    require(operands and all(isinstance(text, str) for text in texts), "it must list strings")


def _call_stack(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    frames = operands_of(symbols, node) if is_node(node) else ()
    require(frames and all(isinstance(frame, IntConstant) for frame in frames), "a call stack lists integers")


def _memory_profile(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    blocks = operands_of(symbols, node)
    require(blocks, "it must list at least one context")
    for block in blocks:
        parts = operands_of(symbols, block) if is_node(block) else ()
        require(len(parts) > 1 and isinstance(parts[1], str), "a context is a call stack and a string")
        _call_stack(symbols, parts[0], site)


def _tbaa(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    from irlens.llvm.verifier.tbaa import check_access_tag

    check_access_tag(symbols, node)


def _type_hash(symbols: SymbolTable, node: Metadata, site: Site) -> None:
    require([getattr(x, "type", None) for x in operands_of(symbols, node)] == [I32], "it must hold one i32")


_Shape = Callable[[SymbolTable, Metadata, Site], object]
_SHAPES: dict[str, _Shape] = {
    "range": _range,
    "noalias.addrspace": lambda symbols, node, _: _intervals(operands_of(symbols, node), I32),
    "nonnull": _on_pointer,
    "dereferenceable": _bytes,
    "dereferenceable_or_null": _bytes,
    "align": _alignment,
    "fpmath": _accuracy,
    "prof": _profile,
    "tbaa": _tbaa,
    "alias.scope": _scopes,
    "noalias": _scopes,
    "noalias.scope.decl": _scope_declaration,
    "llvm.access.group": _access_groups,
    "annotation": _annotation,
    "callsite": _call_stack,
    "memprof": _memory_profile,
}
_GLOBAL_SHAPES: dict[str, _Shape] = {
    "prof": _entry_count,
    "kcfi_type": _type_hash,
    "absolute_symbol": lambda symbols, node, _: _pairs(operands_of(symbols, node), None),
}

_REQUIRE, _APPEND, _APPEND_UNIQUE, _MAX, _MIN = 3, 5, 6, 7, 8


def verify_named(
    name: str, node: Metadata, symbols: SymbolTable, tokens: list[str]
) -> Iterator[ParseDiagnostic]:
    """`name` has its `!`, and is the first token."""
    unknown = name[1:] not in NAMED_METADATA and unknown_keyword(
        0, name, "named metadata", NAMED_METADATA, "!"
    )
    if unknown and unknown.replacement:
        yield unknown
    flags: dict[str, Metadata] = {}
    entries = operands_of(symbols, node)
    checks = (_named_entry, _requirement) if name == "!llvm.module.flags" else (_named_entry,)
    for check in checks:
        for entry in entries:
            try:
                violation = violation_of(check, symbols, name, entry, flags)
            except UnreadNodeError:
                return
            if violation:
                at = tokens.index(entry.name) if isinstance(entry, Reference) and entry.name in tokens else 0
                yield ParseDiagnostic("invalid-op", violation.message, at, at)
                return


def _named_entry(symbols: SymbolTable, name: str, entry: Metadata, flags: dict[str, Metadata]) -> None:
    is_expression = isinstance(entry, MDNode) and entry.kind == "!DIExpression"
    require(isinstance(entry, Reference) or is_expression, "named metadata lists numbered nodes")
    if name in ("!llvm.ident", "!llvm.commandline"):
        require(
            [type(x) for x in operands_of(symbols, entry)] == [str], f"each entry of {name} holds one string"
        )
    elif name == "!llvm.module.flags":
        _module_flag(symbols, operands_of(symbols, entry), flags)


def _module_flag(symbols: SymbolTable, parts: Sequence[Metadata], flags: dict[str, Metadata]) -> None:
    require(len(parts) == 3, "a module flag has a behaviour, a name and a value")
    behaviour, name, value = number_in(parts[0]), parts[1], parts[2]
    require(behaviour and behaviour <= _MIN, f"the behaviour of a module flag is an integer from 1 to {_MIN}")
    if not isinstance(name, str):
        raise ViolationError("the name of a module flag is a string")
    if behaviour in (_MAX, _MIN) or name in ("wchar_size", "SemanticInterposition"):
        require(isinstance(value, IntConstant), f'the module flag "{name}" takes an integer')
    if behaviour in (_APPEND, _APPEND_UNIQUE, _REQUIRE):
        require(is_node(value), f'the module flag "{name}" takes a node')
    if name == "CG Profile" and is_node(value):
        for edge in operands_of(symbols, value):
            ends = operands_of(symbols, edge) if is_node(edge) else ()
            require(len(ends) == 3 and number_in(ends[2]) is not None, "an edge is two functions and a count")
    if behaviour != _REQUIRE:
        require(name not in flags, f'the module flag "{name}" is given twice')
        flags[name] = value


def _requirement(symbols: SymbolTable, name: str, entry: Metadata, flags: dict[str, Metadata]) -> None:
    behaviour, _, value = operands_of(symbols, entry)
    if number_in(behaviour) == _REQUIRE:
        match operands_of(symbols, value):
            case (str() as flag, wanted):
                is_met = flag in flags and (flags[flag] == wanted or is_node(wanted))
                return require(is_met, f'this requires another value of the module flag "{flag}"')
        raise ViolationError("a requirement holds the name of a flag and its value")
    return None

"""Resolving the type variables that a cast or a constraint ties to a type with pods."""

from collections.abc import Iterator

from irlens.ir.core import Function, Op, Type
from irlens.llzk.chunk import Chunk
from irlens.llzk.module import LlzkModule
from irlens.llzk.parser.token_tree import (
    TOKEN,
    TokenTree,
    attributes_in,
    inside,
    items,
    parts,
    relisted,
    text_of,
)
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import ArrayType, PodType, TypeVariable
from irlens.passes.llzk.scalarize.layouts import PodLayout
from irlens.passes.llzk.scalarize.op_kinds import (
    CAST,
)
from irlens.syntax.text import Edit, byte_length


def next_resolution(
    module: LlzkModule, chunk: Chunk, skipped: set[tuple[str, ...]]
) -> tuple[Symbol, list[Edit]] | None:
    """One parameter, and the edits that put its type in its place and drop it from its template."""
    for template in (symbol for symbol in chunk.symbols if symbol.kind == "poly.template"):
        ties: dict[str, set[Type]] = {}
        for op in _tying_ops(module, chunk, template):
            for name, type in _ties(*_tied_types(op)):
                ties.setdefault(name, set()).add(type)
        for name, (type, *others) in ties.items():
            parameter = template.members.get(name)
            if parameter and parameter.kind == "poly.param" and not others and parameter.path not in skipped:
                return parameter, _resolve(module, chunk, parameter, type)
    return None


def _tying_ops(module: LlzkModule, chunk: Chunk, template: Symbol) -> Iterator[Op]:
    if b"!poly" in module.source.data:
        for symbol in chunk.symbols:
            if isinstance(symbol.op, Function) and template in symbol.ancestors():
                ops = module.load(symbol.op).walk()
                yield from (op for op in ops if op.name in (CAST, "constrain.eq", "constrain.in"))


def _tied_types(op: Op) -> tuple[Type, Type]:
    left, right = (value.type for value in (*op.operands, *op.results))
    if op.name == "constrain.in" and isinstance(left, ArrayType):
        return left.element, right.element if isinstance(right, ArrayType) else right
    return left, right


def _ties(left: Type, right: Type) -> Iterator[tuple[str, Type]]:
    seen, pending, is_of_pods = set(), [(left, right)], PodLayout().is_composite
    while pending:
        pair = pending.pop()
        if pair in seen:
            continue
        seen.add(pair)
        for variable, type in (pair, pair[::-1]):
            if isinstance(variable, TypeVariable) and is_of_pods(type):
                yield variable.name, type
        if isinstance(pair[0], ArrayType | PodType) and isinstance(pair[1], ArrayType | PodType):
            pending += zip(pair[0].parts(), pair[1].parts(), strict=False)


def _resolve(module: LlzkModule, chunk: Chunk, parameter: Symbol, type: Type) -> list[Edit]:
    template, source = parameter.parent, module.source
    assert template
    position = [s for s in template.members.values() if s.kind == "poly.param"].index(parameter)
    start, end = parameter.op.span
    line_start = len(source.data[:start].rstrip())
    is_after_comment = b"//" in source.lines.line_bytes(source.lines.line_of(line_start))
    edits = [Edit(start if is_after_comment else line_start, end, "")]
    edits += _dropped_arguments(source.text(*chunk.span), chunk.span.start, template, position)
    spelled = module.view_at(start).spell(type)
    for edit in _substitutions(source.text(*template.op.span), template.op.span.start, parameter, spelled):
        if not any(other.start < edit.end and edit.start < other.end for other in edits):
            edits.append(edit)
    return edits


def _substitutions(text: str, base: int, parameter: Symbol, spelled: str) -> Iterator[Edit]:
    """The variable is written as a type, or as a bare symbol in a list of template arguments."""
    tokens = [match for match in TOKEN.finditer(text) if not match[0].startswith("//")]
    for index, token in enumerate(tokens[2:-1], 2):
        if _name(token[0]) == parameter.name:
            if tokens[index - 2][0] == "!poly.tvar":
                yield _edit(text, base, tokens[index - 2].start(), tokens[index + 1].end(), spelled)
            elif (
                tokens[index - 1][0] in "[,"
                and tokens[index + 1][0] in ",]"
                and _in_arguments(text, token.start())
            ):
                yield _edit(text, base, token.start(), token.end(), spelled)


def _in_arguments(text: str, offset: int) -> bool:
    """Rather than in the brackets that name a member or a record."""
    return text[offset - 1] != "[" or text[offset - 2] == "<"


def _dropped_arguments(text: str, base: int, template: Symbol, position: int) -> Iterator[Edit]:
    """From each `@Template::@name<[...]>`, and from the generic form of such a call."""
    tokens = [match for match in TOKEN.finditer(text) if not match[0].startswith("//")]
    for index, token in enumerate(tokens[1:-3], 1):
        target = template.members.get(_name(tokens[index + 2][0]))
        if _name(token[0]) != template.name or tokens[index + 1][0] != "::" or target is None:
            continue
        start = tokens[index + 2].end()
        if tokens[index + 3][0] == "<":
            brackets = _group_at(text, tokens[index + 3].start())
            listed, whole = inside(text, brackets)[0], brackets
        elif target.kind == "function.def" and (entry := _generic_arguments(text, token.start())):
            listed = whole = entry
        else:
            continue
        kept = [[text_of(text, item)] * (n != position) for n, item in enumerate(items(text, listed))]
        if any(kept) or whole is listed or target.kind == "struct.def":
            yield _edit(text, base, listed.start, listed.end, relisted(text, listed, kept))
        else:
            yield _edit(text, base, start, whole.end, "")


def _generic_arguments(text: str, callee: int) -> TokenTree | None:
    start = text.rfind("<{", 0, callee)
    if start < 0 or not text[start:callee].rstrip().endswith("callee ="):
        return None
    entry = attributes_in(text, [_group_at(text, start)]).get("templateParams")
    return entry[-1] if entry else None


def _group_at(text: str, start: int) -> TokenTree:
    depth = 0
    for token in TOKEN.finditer(text, start):
        depth += (token[0] == "<") - (token[0] == ">")
        if not depth:
            return parts(text, start, token.end())[0]
    return TokenTree("<", start, len(text))


def _name(token: str) -> str:
    return token[1:].strip('"') if token[0] == "@" else ""


def _edit(text: str, base: int, start: int, end: int, new: str) -> Edit:
    offset = base + byte_length(text[:start])
    return Edit(offset, offset + byte_length(text[start:end]), new)

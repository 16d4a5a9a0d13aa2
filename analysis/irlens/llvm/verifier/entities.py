"""The verifier of top-level entities: each by itself, and their names and order."""

from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from sys import intern
from typing import Any

from irlens.ir.findings import Finding, internal_error
from irlens.ir.names import redefined_name, undefined_name
from irlens.llvm.metadata_lookup import node_kinds, outlives_debug_info
from irlens.llvm.parser.entities import PARSE_BY_KIND, EntityParser, GlobalParts
from irlens.llvm.parser.lexer import ParseDiagnostic
from irlens.llvm.reporter import findings_of
from irlens.llvm.symbol_table import SymbolTable, TypeDefinitionParser
from irlens.llvm.top_level import Definition, Placed, Section
from irlens.llvm.verifier.attributes import check_function_attributes
from irlens.llvm.verifier.globals import check_global, verify_attached
from irlens.llvm.verifier.violation import placed, violation_of
from irlens.syntax.patterns import lazy_pattern
from irlens.syntax.text import Span, byte_length

_STRINGS = lazy_pattern(r'"[^"\r\n\0]*"')
_NODE_NUMBERS = lazy_pattern(rb'"[^"\r\n]*"|;[^\r\n]*|(![0-9]+)')
_REFERENCES = lazy_pattern(r"(![0-9]+)")
# Where a number may be out of range or says more than an amount, or where a string's contents matter.
_DEPENDS_ON_DIGITS = lazy_pattern(
    rb"[@%]|\bi0|0[.x]|0 x|addrspace|0{10}|: -|(?:column|arg): 0{5}|checksum|ptrAuth|entry_value|DW_\w*0"
    rb"|(?:tag|language|Lang|encoding|virtuality|cc|Kind|[fF]lags|type): 0|Rank: 000|\| 0"
)
_DIGITS_ALIKE = bytes.maketrans(b"123456789", b"000000000")


def name_span(offset: int, definition: Definition) -> Span:
    start = offset + definition.name_start
    return Span(start, start + byte_length(definition.spelled))


class EntityVerifier:
    """Lives as long as a document."""

    def __init__(self) -> None:
        self._sound_shapes: set[bytes] = set()
        self._last_symbols: SymbolTable | None = None
        self._last_findings: dict[Section, list[Finding]] = {}

    def by_section(self, symbols: SymbolTable) -> dict[Section, list[Finding]]:
        """The sections that have findings, which count from the section's start."""
        if symbols is not self._last_symbols:
            found = {
                section: symbols.remembered(section, partial(self._in_section, section, symbols))
                for section in symbols.sections
                if not section.is_header
            }
            self._last_findings = {section: findings for section, findings in found.items() if findings}
            self._last_symbols = symbols
        return self._last_findings

    def _in_section(self, section: Section, symbols: SymbolTable) -> list[Finding]:
        """Of the many nodes that have one shape, one is read."""
        shapes, are_all_defined = _shapes(section, symbols)
        found = [] if are_all_defined else list(_undefined_metadata(section, symbols))
        for definition, shape in zip_longest(section.definitions, shapes):
            if shape in self._sound_shapes:
                continue
            if shape and definition.spelled[1].isdigit():
                findings = _in_entity(definition, symbols)
                if not findings and not _DEPENDS_ON_DIGITS.search(shape):
                    self._sound_shapes.add(shape)
            else:
                findings = symbols.remembered(definition[:3], partial(_in_entity, definition, symbols))
            found += (finding.shifted(definition.start) for finding in findings)
        return found


def _shapes(section: Section, symbols: SymbolTable) -> tuple[list[bytes], bool]:
    """Each node's text without its digits and strings, and with the kinds of the nodes that it names.

    Also whether all of those are known to be defined.
    """
    definitions = section.definitions
    if not definitions or definitions[0].kind != "metadata_definition" or b"\0" in section.data:
        return [], False
    pieces = _REFERENCES.split(_STRINGS.sub('""', "\0".join([definition.text for definition in definitions])))
    kinds = pieces[1::2] = symbols.ask(node_kinds, tuple(map(intern, pieces[1::2])))
    return "\1".join(pieces).encode().translate(_DIGITS_ALIKE).split(b"\0"), all(kinds)


def _in_entity(definition: Definition, symbols: SymbolTable) -> list[Finding]:
    is_type = definition.kind == "type_definition"
    parser = (TypeDefinitionParser if is_type else EntityParser)(definition.text, symbols)
    try:
        with parser.noting_error():
            entity = PARSE_BY_KIND[definition.kind](parser)
            parser.expect_end()
            parser.diagnostics += _verified(definition, entity, parser)
    except Exception as error:
        return [internal_error(Span(0, byte_length(definition.text)), "reading this", error)]
    return list(findings_of(parser.diagnostics, definition.text, symbols)) if parser.diagnostics else []


def _verified(definition: Definition, entity: Any, parser: EntityParser) -> Iterator[ParseDiagnostic]:
    symbols, tokens, name = parser.symbols, parser.tokens, definition.name
    if isinstance(entity, GlobalParts):
        violation = violation_of(check_global, entity, symbols)
        has_word = violation and violation.word and violation.word in tokens
        yield from placed(violation, tokens, 0, parser.at - 1 if has_word else 0)
        yield from verify_attached(parser.attached, "global", symbols)
    elif definition.kind == "type_definition":
        yield from filter(None, [symbols.type_error(name)])
    elif definition.kind == "attribute_group":
        yield from placed(violation_of(check_function_attributes, entity), tokens, 0, parser.at - 1)
    elif definition.kind == "metadata_definition" and not name[1].isdigit():
        from irlens.llvm.verifier.metadata import verify_named

        yield from verify_named(name, entity, symbols, tokens)
    if parser.specialised_nodes:
        from irlens.llvm.verifier.debug_info import verify_nodes

        for found in verify_nodes(parser.specialised_nodes, tokens, symbols):
            yield found._replace(code="invalid-op") if symbols.ask(outlives_debug_info, name) else found


def _undefined_metadata(section: Section, symbols: SymbolTable) -> Iterator[Finding]:
    used = frozenset(map(bytes.decode, set(_NODE_NUMBERS.findall(section.data)) - {b""}))
    if missing := set(symbols.undefined_among(used)):
        for match in _NODE_NUMBERS.finditer(section.data):
            if match[1] and (name := match[1].decode()) in missing:
                missing.remove(name)
                yield undefined_name(Span(*match.span()), name, ())._replace(cause=name)


def late_directives(placed: list[Placed]) -> Iterator[Finding]:
    is_late = False
    for offset, section in placed:
        if is_late and "triple" not in section.by_name and "datalayout" not in section.by_name:
            continue
        for definition in section.definitions:
            if not definition.text.startswith(("target", "source_filename")):
                is_late |= definition.kind != "stray_text"
            elif is_late and definition.spelled:
                message = "the target must be named before anything is defined"
                yield Finding("syntax-error", name_span(offset, definition), message)


def redefinitions(placed: list[Placed], symbols: SymbolTable) -> Iterator[Finding]:
    if sum(section.named_count for _, section in placed) == len(symbols.definitions):
        return
    first_spans: dict[str, Span] = {}
    for offset, section in placed:
        for definition in section.definitions:
            name, span = definition.name, name_span(offset, definition)
            if first_spans.setdefault(name, span) != span and not _may_repeat(name):
                yield redefined_name(span, definition.spelled, first_spans[name])


def _may_repeat(name: str) -> bool:
    """Attribute groups and named metadata add up, and a directive overrides."""
    return not name or not (name[0] in "@%$" or (name[0] == "!" and name[1:].isdigit()))

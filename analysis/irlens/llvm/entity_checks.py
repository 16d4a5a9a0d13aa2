"""Findings outside functions."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from irlens.ir.findings import Finding, internal_error
from irlens.ir.names import redefined_name, undefined_name
from irlens.llvm.parser.entities import READ_BY_KIND, EntityReader
from irlens.llvm.parser.lexer import ParseDiagnostic, ReadError, token_spans
from irlens.llvm.symbols import Symbols, TypeDefinitionReader
from irlens.llvm.top_level import Definition, Placed, Section
from irlens.syntax.text import Span, byte_length

_STRINGS = re.compile(r'"[^"\r\n]*"')
_NODE_NUMBERS = re.compile(rb'"[^"\r\n]*"|;[^\r\n]*|(![0-9]+)')
_DEPENDS_ON_DIGITS = re.compile(rb"[@%]|\bi0|0[.x]|0 x|addrspace|0{100}")
_DIGITS_ALIKE = bytes.maketrans(b"123456789", b"000000000")


def findings_of(faults: Iterable[ParseDiagnostic], text: str, symbols: Symbols) -> Iterator[Finding]:
    """They count from the start of `text`, which the faults were found in."""
    spans = token_spans(text)
    for fault in faults:
        span = Span(spans[fault.first].start, spans[fault.last].end)
        if fault.code == "undefined-name":
            name = text.encode()[span.start : span.end].decode()
            yield undefined_name(span, name, symbols.similar_names(name), fault.message)
        else:
            yield Finding(fault.code, span, fault.message)


def name_span(offset: int, definition: Definition) -> Span:
    start = offset + definition.name_start
    return Span(start, start + byte_length(definition.spelled))


class EntityChecks:
    """Lives as long as a document."""

    def __init__(self) -> None:
        self._sound_shapes: set[bytes] = set()

    def by_section(self, symbols: Symbols) -> dict[Section, list[Finding]]:
        """The sections that have findings, which count from the section's start."""
        found = {
            section: symbols.remembered(section, partial(self._in_section, section, symbols))
            for section in symbols.sections
            if not section.is_header
        }
        return {section: findings for section, findings in found.items() if findings}

    def _in_section(self, section: Section, symbols: Symbols) -> list[Finding]:
        found = list(_undefined_metadata(section, symbols))
        for definition in section.definitions:
            if definition.kind == "metadata_definition":
                findings = self._in_metadata(definition, symbols)
            else:
                findings = symbols.remembered(definition[:3], partial(_in_entity, definition, symbols))
            if findings:
                found += (finding.shifted(definition.start) for finding in findings)
        return found

    def _in_metadata(self, definition: Definition, symbols: Symbols) -> list[Finding]:
        """Of the many nodes that differ only in digits and strings, one is read."""
        shape = _STRINGS.sub('""', definition.text).encode().translate(_DIGITS_ALIKE)
        if shape in self._sound_shapes:
            return []
        findings = _in_entity(definition, symbols)
        if not findings and not _DEPENDS_ON_DIGITS.search(shape):
            self._sound_shapes.add(shape)
        return findings


def _in_entity(definition: Definition, symbols: Symbols) -> list[Finding]:
    is_type = definition.kind == "type_definition"
    reader = (TypeDefinitionReader if is_type else EntityReader)(definition.text, symbols)
    try:
        READ_BY_KIND[definition.kind](reader)
        reader.expect_end()
        fault = symbols.type_fault(definition.name) if is_type else None
    except ReadError as error:
        fault = error.fault
    except Exception as error:
        return [internal_error(Span(0, byte_length(definition.text)), "reading this", error)]
    faults = [*reader.faults, fault] if fault else reader.faults
    return list(findings_of(faults, definition.text, symbols)) if faults else []


def _undefined_metadata(section: Section, symbols: Symbols) -> Iterator[Finding]:
    used = frozenset(map(bytes.decode, set(_NODE_NUMBERS.findall(section.data)) - {b""}))
    if missing := set(symbols.undefined_among(used)):
        for match in _NODE_NUMBERS.finditer(section.data):
            if match[1] and (name := match[1].decode()) in missing:
                missing.remove(name)
                yield undefined_name(Span(*match.span()), name, ())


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


def redefinitions(placed: list[Placed], symbols: Symbols) -> Iterator[Finding]:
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

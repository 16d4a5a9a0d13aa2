"""The parser of type, attribute and location aliases."""

from collections.abc import Iterable
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import UNKNOWN
from irlens.ir.findings import Finding
from irlens.ir.names import redefined_name
from irlens.llzk.attributes import Field
from irlens.llzk.chunk import Alias, Chunk
from irlens.llzk.incremental import Run
from irlens.llzk.limits import MAX_ALIAS_SIZE
from irlens.llzk.parser.holes import STRING, SUFFIX, placed
from irlens.llzk.parser.lexer import END, ParseError
from irlens.llzk.parser.types_and_attributes import AsmParser
from irlens.syntax.patterns import lazy_pattern
from irlens.syntax.text import Span

# Printers write one of these per op, so they take a short cut.
_SIMPLE_LOCATION = lazy_pattern(rf"(#{SUFFIX}) = loc\((?:{STRING}:[0-9]+:[0-9]+|unknown)\)")


class _SoFar(NamedTuple):
    """Looks things up without recording them, since the answers still change while aliases are read."""

    chunk: Chunk

    def alias(self, name: str) -> Any:
        return self.chunk.alias_value(name, len(self.chunk.epochs))

    def alias_names(self) -> Iterable[str]:
        return self.chunk.aliases

    def field(self, name: str) -> Field | None:
        return self.chunk.field(name)


def define_alias(chunk: Chunk, text: str, span: Span, epoch: int, run: Run) -> list[Finding]:
    """Gives what is wrong with the definition."""
    value: Any = UNKNOWN
    findings = []
    if simple := _SIMPLE_LOCATION.fullmatch(text):
        name, is_location = simple[1], True
    else:
        reader = AsmParser(text, _SoFar(chunk))
        name, is_location = reader.next, reader.ahead(2) == "loc"
        try:
            value = _read_definition(reader)
        except ParseError as error:
            reader.problems = [error.finding]
        findings = [placed(problem, [text], span.start, []) for problem in reader.problems]
        for field in reader.fields:
            chunk.fields.setdefault(field.name, field)
    if first := chunk.alias_span(name):
        spans = [Span(place.start, place.start + len(name)) for place in (span, first)]
        return findings or [redefined_name(spans[0], name, spans[1])]
    if is_location:
        chunk.locations[name], run.locations[name] = run, span.shifted(-run.start)
    else:
        chunk.aliases[name] = Alias(value, span, epoch)
    return findings


def _read_definition(reader: AsmParser) -> Any:
    name = reader.advance()
    if "." in name:
        raise reader.error("syntax-error", "expected an alias's name, which has no dot", 0)
    reader.expect("=")
    value = reader.type() if name[0] == "!" else reader.attribute()
    _limit_size(value, reader)
    if reader.next != END:
        reader.problems.append(reader.expected("an op or an alias").finding)
    return value


def _limit_size(attribute: object, reader: AsmParser) -> None:
    """Aliases can make an attribute exponentially larger than its text, and attributes are compared whole."""
    level, count, depth = [attribute], 0, 0
    while level:
        lists = [
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, tuple | dict)
        ]
        count, depth = count + sum(map(len, lists)), depth + 1
        reader.limit_depth(depth)
        if count > MAX_ALIAS_SIZE:
            raise reader.error("input-limit", f"this attribute has more than {MAX_ALIAS_SIZE:,} items", 0)
        level = [item for items in lists for item in items]

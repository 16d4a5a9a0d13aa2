"""The names in an op, label or alias definition, each with the role that the parser gave it."""

from contextlib import suppress
from itertools import chain, repeat

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.llzk.definitions import name_in
from irlens.ir.core import Op
from irlens.llzk.form import NameRole, Names, form_of
from irlens.llzk.module import LlzkModule
from irlens.llzk.parser.forms import read_label_form
from irlens.llzk.parser.holes import split, template_of
from irlens.llzk.parser.lexer import END, ParseError, Tokens, names_in
from irlens.llzk.parser.types_and_attributes import AsmParser
from irlens.llzk.types import PodType
from irlens.syntax.text import Span


class Name(NamedTuple):
    role: NameRole | PodType | None
    path: tuple[str, ...]
    """Its own text without `@` and quotes, after those of the names that `::` joins it to."""


def names_of(module: LlzkModule, owner: Op | Span) -> dict[Span, Name]:
    """Those of an op and of its blocks' labels, or those of the alias definition with that span."""
    if isinstance(owner, Span):
        reader = AsmParser(module.source.text(*owner), module.view_at(owner.start))
        with suppress(ParseError):
            reader.advance()
            reader.expect("=")
            reader.attribute()
        return _placed(module, [owner], reader.names())
    found = _placed(module, module.own_spans(owner), form_of(owner).names)
    for label in (block.span for block in owner.blocks() if block.arguments and block.start < block.end):
        form = read_label_form(template_of(split(module.source.text(*label))), module.view_at(label.start))
        found |= _placed(module, [label], form.names)
    return found


def _placed(module: LlzkModule, spans: list[Span], roles: Names) -> dict[Span, Name]:
    found: dict[Span, Name] = {}
    path: tuple[str, ...] = ()
    end, data = spans[0].start, module.source.data
    for span, role in zip(names_in(data, spans), chain(roles, repeat(None)), strict=False):
        gap = data[end : span.start]
        is_joined = b"::" in gap and Tokens(gap.decode(errors="replace")).tokens == ["::", END]
        path = (*(path if is_joined else ()), name_in(module.source.text(*span)))
        found[span], end = Name(role, path), span.end
    return found

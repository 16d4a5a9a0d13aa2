"""Navigation in lit tests: FileCheck variables, the tokens of directives, and symbols named in patterns."""

import re
from collections import defaultdict
from collections.abc import Iterator

from irlens.ide.cursor import Cursor
from irlens.ide.navigator import Navigator
from irlens.ide.symbols import Kind, SymbolId, bare
from irlens.lit.check_file import CheckFile, check_file
from irlens.lit.patterns import Variable
from irlens.lit.run_lines import run_keywords
from irlens.passes.registry import DeclinedError
from irlens.syntax.text import Edit, Span, apply_edits
from irlens.workspace.document import Document


class VariableAtCursor:
    def __init__(self, file: CheckFile, variable: Variable) -> None:
        self._file = file
        self.variable = variable

    def definition(self) -> Variable | None:
        """The one that the first run to read this line has seen last."""
        if self.variable.is_definition:
            return self.variable
        return next(
            (b.definition for b in self._file.bindings if b.use == self.variable and b.definition), None
        )

    def references(self) -> list[Variable]:
        """All that must have the same name. A use sees another definition in each run that reads it."""
        linked = defaultdict(list)
        for use, definition, _ in self._file.bindings:
            if definition and use.name == self.variable.name:
                linked[use].append(definition)
                linked[definition].append(use)
        found, pending = {self.variable}, [self.variable]
        while pending:
            new = set(linked[pending.pop()]) - found
            found |= new
            pending += new
        return sorted(found)

    def rename(self, wanted: str) -> list[Edit]:
        if not re.fullmatch(r"\$?[A-Za-z_]\w*", wanted, re.ASCII):
            raise DeclinedError(
                "a FileCheck variable is named by letters, digits and `_`, and no digit first"
            )
        edits = [Edit(*variable.span, wanted) for variable in self.references()]
        before, after = (
            _seen_definitions(self._file),
            _seen_definitions(CheckFile(apply_edits(self._file.data, edits))),
        )
        if any(old not in (None, new) for old, new in zip(before, after, strict=True)):
            raise DeclinedError(f"with the name {wanted}, a use would see another definition, or none")
        return edits


def variable_at(cursor: Cursor) -> VariableAtCursor | None:
    source = cursor.document.source
    if file := check_file(source):
        for variable in file.variables_in(source.lines.line_around(cursor.offset)):
            if variable.span.touches(cursor.offset):
                return VariableAtCursor(file, variable)
    return None


def _seen_definitions(file: CheckFile) -> list[int | None]:
    """For each binding, the number of its definition in the order of the text."""
    numbers = {variable: number for number, variable in enumerate(file.variables_in(Span(0, len(file.data))))}
    return [definition and numbers[definition] for _, definition, _ in file.bindings]


def tokens(document: Document, lines: Span) -> Iterator[tuple[Span, Kind, bool]]:
    """Only what lit and FileCheck will read, so a misspelt directive keeps the colour of a comment."""
    file = check_file(document.source)
    if file is None:
        return
    prefixes = [word.span for invocation in file.invocations for word in invocation.prefix_words]
    yield from ((span, Kind.OP, False) for span in (*run_keywords(file.data, lines), *prefixes))
    yield from ((variable.span, Kind.VALUE, variable.is_definition) for variable in file.variables_in(lines))
    for directive in file.directives_in(lines):
        yield directive.span, Kind.OP, False
        names = [variable.span for variable in directive.pattern.variables]
        for block in directive.pattern.blocks:
            inside = sorted(edge for name in names if block.touches(name.start) for edge in name)
            edges = [block.start, *inside, block.end]
            yield from (
                (Span(*part), Kind.PATTERN, False) for part in zip(edges[::2], edges[1::2], strict=True)
            )


def renamed_in_patterns(language: Navigator, symbol: SymbolId, wanted: str) -> Iterator[Edit]:
    """Follows the renaming of a symbol. A label may also name it as assembly or an analysis prints it."""
    file = check_file(language.document.source)
    if file is None or not symbol.name.startswith("@"):
        return
    letters = bare(symbol.name).encode(errors="surrogateescape")
    mentions = language.mentions_in(Span(0, len(file.data)), letters)
    if any(other.symbol != symbol and other.symbol.name == symbol.name for other in mentions):
        return  # A pattern does not say which of them it means.
    name, new = re.escape(letters), language.spell(symbol.kind, wanted, symbol.name)
    # Before most regular expressions the name goes on, as in `@name{{[0-9]+}}`.
    with_sigil = re.compile(rb'@(?:%s(?![-\w$.]|\{\{(?![$(]|\.\*|\[[(,])|\[\[)|"%s")' % (name, name))
    without = re.compile(
        rb"""(?<=['"])(%s)(?=['"])|[ \t](?:_|\{\{_\?\}\})?(%s)(?=:|[ \t]*$)""" % (name, name)
    )
    for directive in file.directives:
        found = [Edit(*match.span(), new) for match in with_sigil.finditer(file.data, *directive.text)]
        if not found and directive.suffix == b"-LABEL":
            matches = without.finditer(file.data, *directive.text)
            found = [Edit(*match.span(match.lastindex or 0), bare(new)) for match in matches]
        yield from found

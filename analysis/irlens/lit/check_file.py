"""A lit test as FileCheck reads it: its directives, and which definition each use of a variable sees."""

import re
from collections.abc import Iterator
from functools import cached_property
from weakref import WeakKeyDictionary

from irlens.adt.named_tuple import NamedTuple
from irlens.lit import run_lines
from irlens.lit.patterns import Pattern, Variable, may_use_before_defining, parse_pattern
from irlens.lit.run_lines import Invocation
from irlens.syntax.source import Source
from irlens.syntax.text import Span

SUFFIXES = (b"-NEXT", b"-SAME", b"-EMPTY", b"-NOT", b"-DAG", b"-LABEL")
SUFFIX = b"|".join((*SUFFIXES, rb"-COUNT-\d+"))
MODIFIERS = rb"\{[ A-Z,]*\}"


class Directive(NamedTuple):
    span: Span
    """Of the prefix, the suffix and the colon."""
    prefix: bytes
    suffix: bytes
    text: Span
    """The rest of the line."""
    pattern: Pattern


class Binding(NamedTuple):
    """A use of a variable in one invocation."""

    use: Variable
    definition: Variable | None
    invocation: Invocation


class CheckFile:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.invocations = run_lines.invocations(data)
        self.prefixes = {prefix for call in self.invocations for prefix in call.prefixes}
        self.comment_prefixes = {prefix for call in self.invocations for prefix in call.comment_prefixes}

    @cached_property
    def directives(self) -> list[Directive]:
        return list(self.directives_in(Span(0, len(self.data))))

    def directives_in(self, lines: Span, invocation: Invocation | None = None) -> Iterator[Directive]:
        """Those that one invocation reads, or that any does."""
        reader = invocation or self
        for line in _line_pattern(reader).finditer(self.data, *lines):
            if line[1] in reader.prefixes:
                text = Span(*line.span(4))
                pattern = Pattern([], []) if line[3] else parse_pattern(self.data, text)
                yield Directive(Span(line.start(), text.start), line[1], line[2], text, pattern)

    def may_lack_definitions(self, invocation: Invocation) -> bool:
        """A test that spares most files `bindings`, which takes twenty times as long."""
        other_comment = rb"\n[ \t]*+[;/]++[ \t]*+(?!%s).*" % directive_start(invocation.prefixes)
        text = re.sub(other_comment, b"", self.data)
        return any(
            map(may_use_before_defining, text.split(b"-LABEL:") if invocation.scopes_variables else [text])
        )

    @cached_property
    def bindings(self) -> list[Binding]:
        found = []
        for invocation in self.invocations:
            defined = {variable.name: variable for variable in invocation.variables}
            for directive in (d for d in self.directives if d.prefix in invocation.prefixes):
                if directive.suffix == b"-LABEL" and invocation.scopes_variables:
                    defined = {name: kept for name, kept in defined.items() if name.startswith(b"$")}
                for variable in directive.pattern.variables:
                    if variable.is_definition:
                        defined[variable.name] = variable
                    else:
                        found.append(Binding(variable, defined.get(variable.name), invocation))
        return found

    def variables_in(self, lines: Span) -> Iterator[Variable]:
        for invocation in self.invocations:
            yield from (variable for variable in invocation.variables if lines.touches(variable.span.start))
        for directive in self.directives_in(lines):
            yield from directive.pattern.variables


_CHECK_FILES: WeakKeyDictionary[Source, CheckFile | None] = WeakKeyDictionary()


def check_file(source: Source) -> CheckFile | None:
    """None for a text that has no RUN line."""
    if source not in _CHECK_FILES:
        _CHECK_FILES[source] = CheckFile(source.data) if b"RUN:" in source.data else None
    return _CHECK_FILES[source]


def directive_start(prefixes: set[bytes]) -> bytes:
    """A regular expression for a directive without modifiers, up to its colon."""
    return rb"(?:%s)(?:%s)?:" % (b"|".join(map(re.escape, prefixes)) or b"(?!)", SUFFIX)


def _line_pattern(reader: CheckFile | Invocation) -> re.Pattern[bytes]:
    """On each line the first prefix counts, and it may be a comment's."""
    words = sorted(reader.prefixes | reader.comment_prefixes, key=len, reverse=True)
    # Looking behind only after a word has matched lets the search skip ahead by its first letter.
    prefix = b"|".join(rb"%s(?<![-\w]%s)" % (re.escape(word), re.escape(word)) for word in words)
    return re.compile(rb"(%s)(%s|)(%s)?:([^\r\n]*)" % (prefix or b"(?!)", SUFFIX, MODIFIERS))

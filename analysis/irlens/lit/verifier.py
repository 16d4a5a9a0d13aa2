"""The mistakes in a lit test's FileCheck lines. FileCheck passes over most of them without a word."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from irlens.ir.findings import Finding, Fix
from irlens.ir.names import MAX_SUGGESTIONS
from irlens.lit.check_file import MODIFIERS, SUFFIX, SUFFIXES, CheckFile, directive_start
from irlens.lit.patterns import parse_pattern
from irlens.lit.run_lines import DEFAULT_PREFIX
from irlens.syntax.text import Edit, Span

# A comment's first word and the colon that may follow, unless they begin a directive.
_FIRST_WORD = rb"%s[ \t]*+(?!%s)([A-Za-z][-\w]*)(?:%s)?([ \t]*:)?([^\r\n]*)"
_LINE = re.compile(rb"[^\r\n]*")
_WITH_SUFFIX = re.compile(rb"(.+?)(%s)" % SUFFIX)
# Lit's own keywords, and the words with which authors switch a line off or begin a remark.
_NO_PREFIX = re.compile(
    rb"RUN|COM|REQUIRES|UNSUPPORTED|XFAIL|(RE)?DEFINE|ALLOW_RETRIES|END|NOTE|NB|BUG|WARNING|IMPORTANT|PR\d+"
    rb"|.*(FIXME|TODO|XXX|DISABLE|FUTURE).*"
)
_LOOKS_LIKE_PATTERN = re.compile(
    rb"\[\[|\{\{|^[ \t]*(?:[%@][\w.\"]+ =|(?:ret|define|call|store|br) .*[%@\d])"
)


def mistakes(file: CheckFile, comment_prefix: str) -> list[Finding]:
    ignored = list(_ignored_lines(file, comment_prefix.encode()))
    # A line that FileCheck passes over may hold the very definition, or first match, that others lack.
    rests = (_LINE.match(file.data, finding.span.start) for finding in ignored)
    patterns = (parse_pattern(file.data, Span(*rest.span())) for rest in rests if rest)
    lost = {v.name for pattern in patterns for v in pattern.variables if v.is_definition}
    first = ignored[0].span.start if ignored else len(file.data)
    misplaced = dict.fromkeys(finding for finding in _misplaced(file) if finding.span.start < first)
    return [*ignored, *_undefined_variables(file, lost), *misplaced]


def _undefined_variables(file: CheckFile, reported: set[bytes]) -> Iterator[Finding]:
    known = {call for call in file.invocations if call.reads_this_file and not call.has_substitutions}
    if not any(map(file.may_lack_definitions, known)):
        return
    variables = (v for directive in reversed(file.directives) for v in directive.pattern.variables)
    first_definitions = {variable.name: variable for variable in variables if variable.is_definition}
    for use, definition, invocation in file.bindings:
        if definition or use.name in reported or invocation not in known:
            continue
        reported.add(use.name)
        message = f"FileCheck variable {use.name.decode()} is not defined"
        if use.name not in first_definitions:
            names = first_definitions if len(reported) <= MAX_SUGGESTIONS else ()
            yield _finding(use.span, message, _nearest(use.name, names))
        elif first_definitions[use.name].span > use.span:
            yield _finding(use.span, f"{message} yet: its definition comes later")
        elif invocation.scopes_variables:
            yield _finding(use.span, f"{message} since the last label, and --enable-var-scope is given")
        else:
            yield _finding(use.span, f"{message} in the run that checks {_listed(invocation.prefixes)}")


def _misplaced(file: CheckFile) -> Iterator[Finding]:
    for invocation in file.invocations:
        if invocation.reads_this_file and not invocation.has_substitutions:
            # What -NOT and -DAG match is no place to count lines from.
            directives = file.directives_in(Span(0, len(file.data)), invocation)
            first = next((d for d in directives if d.suffix not in (b"-NOT", b"-DAG")), None)
            if first and first.suffix in (b"-NEXT", b"-SAME", b"-EMPTY"):
                name = _text(first.prefix + first.suffix)
                yield _finding(first.span, f"{name} has no match before it to follow")


def _ignored_lines(file: CheckFile, comment: bytes) -> Iterator[Finding]:
    """The comments that look like directives, and that no invocation reads as one."""
    # A RUN line that is switched off accounts for its prefixes.
    named = {
        p
        for listed in re.findall(rb"check-prefix(?:es)?[= ]([-\w,]+)", file.data)
        for p in listed.split(b",")
    }
    are_prefixes_known = not any(invocation.has_substitutions for invocation in file.invocations)
    for line in re.finditer(_FIRST_WORD % (comment, directive_start(file.prefixes), MODIFIERS), file.data):
        word, colon, rest = line.groups()
        if (
            word in file.comment_prefixes
            or _NO_PREFIX.fullmatch(word)
            or any(file.directives_in(Span(*line.span())))
        ):
            continue
        span = Span(*line.span(1))
        split = _WITH_SUFFIX.fullmatch(word)
        prefix, suffix = split.groups() if split else (word, b"")
        is_pattern = bool(suffix or _LOOKS_LIKE_PATTERN.search(rest))
        if prefix in file.prefixes:
            if colon or is_pattern or (word.startswith(DEFAULT_PREFIX) and re.search(rb"[%@=:]", rest)):
                yield _missing_colon(word, span, Span(line.start(3) - len(colon or b""), line.start(3)))
        elif colon and are_prefixes_known and prefix not in named:
            if misspelt := _misspelt(file, span, word, prefix, suffix):
                yield misspelt
            elif prefix.isupper() and (is_pattern or prefix.startswith(DEFAULT_PREFIX)):
                named.add(prefix)
                yield _finding(
                    span, f"no RUN line uses the prefix {_text(prefix)}, so its lines check nothing"
                )


def _missing_colon(word: bytes, span: Span, colon: Span) -> Finding:
    message = f"{_text(word)} is not followed directly by a colon, so this line checks nothing"
    return Finding("filecheck", span, message, fixes=(Fix("Add the colon", (Edit(*colon, ":"),)),))


def _misspelt(file: CheckFile, span: Span, word: bytes, prefix: bytes, suffix: bytes) -> Finding | None:
    for known in sorted(file.prefixes, key=len, reverse=True):
        ending = word.removeprefix(known)
        if ending != word and (meant := _nearest(b"-" + ending.upper().lstrip(b"-_"), SUFFIXES, 0.72)):
            return _finding(
                span, f"{_text(word)} is no directive, so this line checks nothing", known + meant
            )
    meant = _nearest(prefix.upper(), file.prefixes) if suffix or prefix.isupper() else None
    # A prefix that stands on several lines is no slip of the hand: its RUN line is missing.
    if meant and len(re.findall(rb"(?<![-\w])" + directive_start({prefix}), file.data)) == 1:
        message = f"no RUN line uses the prefix {_text(prefix)}, so this line checks nothing"
        return _finding(span, message, meant + suffix)
    return None


def _nearest(word: bytes, known: Iterable[bytes], cutoff: float = 0.75) -> bytes | None:
    return next(iter(get_close_matches(word, sorted(known), n=1, cutoff=cutoff)), None)


def _finding(span: Span, message: str, meant: bytes | None = None) -> Finding:
    if meant is None:
        return Finding("filecheck", span, message)
    fix = Fix(f"Change to {_text(meant)}", (Edit(*span, _text(meant)),))
    return Finding("filecheck", span, f"{message}; did you mean {_text(meant)}?", fixes=(fix,))


def _listed(prefixes: Iterable[bytes]) -> str:
    return ", ".join(map(_text, sorted(prefixes)))


def _text(word: bytes) -> str:
    return word.decode(errors="replace")

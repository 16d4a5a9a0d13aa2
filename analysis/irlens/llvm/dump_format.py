"""LLVM's pass dumps, from `-print-after-all`, `-print-before-all`, `-print-changed` and their kin."""

import re
from collections.abc import Iterator
from functools import lru_cache

from irlens.llvm.parser.lexer import NAME
from irlens.syntax.encoding import readable
from irlens.syntax.text import Span
from irlens.workspace.dumps.format import Banner, Body, DumpFormat, Scope, matching_lines

_NAME = NAME.encode()
_BANNER = re.compile(rb"(?:[;#] )?\*\*\* IR (Dump|Pass|Deleted) ([^\n]*)")
_TITLE = re.compile(
    r"(?:After |(Before ))?(.*?)( omitted because.*| filtered out| \(invalidated\))?(?: \*\*\*:?\s*)?"
)
_OLD_PASS_MANAGER = re.compile(r"(?!.* on \().* \([-\w]+\)")
_START = re.compile(
    rb"\n(?:(?P<MODULE>; ModuleID|source_filename)|(?P<FUNCTIONS>; Function Attrs|define )"
    rb"|(?P<LOOP>; Preheader:|; Loop:)|(?P<MACHINE_CODE># Machine code for function ))"
)
_OTHER_OUTPUT = re.compile(
    rb"\n(?![ \t\n}]|;(?! ModuleID)|[@%%$!^](?:[^\s\"]|\"[^\"\n]*\")++ = |%b:[ \t]*[;\n]"
    rb"|(?:define|declare|attributes|source_filename|target|module asm|uselistorder\w*) )" % _NAME
)
_DIFF = re.compile(rb"\n(?:\x1b\[\d+m)?[-+] ")
_FUNCTION_NAME = re.compile(rb"[^@\n]*@(%b)" % _NAME)
_MACHINE_FUNCTION = re.compile(
    rb"(?s)# Machine code for function ([^\n]*?): .*?(?:(# End machine code[^\n]*)|\Z)"
)
_NODE, _GROUP = re.compile(rb"![0-9]+"), re.compile(rb"#[0-9]+")
_SLOT_INDEX = re.compile(rb"(?m)^(?:[0-9]+B)?\t")
_LABEL = re.compile(rb"\n(%b):[^\n]*" % _NAME)
_COMMENT_LINES = re.compile(rb"\n(?:;[^\n]*)?(?=\n)")
_DECLARATION = re.compile(
    rb"\n(([@%%]%b) = [^\n]*|declare [^@\n]*(@%b)[^\n]*|target [^\n]*)" % (_NAME, _NAME)
)
_MENTION = re.compile(rb"[@%%]%b" % _NAME)
_MAX_CONTEXT_LINE = 100_000


class LLVMDumpFormat(DumpFormat):
    def banners(self, data: bytes) -> Iterator[Banner]:
        for found in matching_lines(data, _BANNER, b"*** IR "):
            span = Span(*found.span())
            title = _TITLE.fullmatch(readable(found[2].decode()))
            assert title
            is_before, subject, remark = title.groups("")
            name, _, unit = (
                (subject, "", "") if _OLD_PASS_MANAGER.fullmatch(subject) else subject.partition(" on ")
            )
            is_listed = found[1] == b"Dump" and not remark.startswith(" omitted")
            yield Banner(span, name, unit, unit.partition(" in function ")[2], bool(is_before), is_listed)

    def body(self, data: bytes, banner: Banner, end: int) -> Body:
        nothing = Span(banner.span.end, banner.span.end)
        if b"(invalidated) ***" in data[slice(*banner.span)] or (
            data.startswith((b"\n ", b"\n-", b"\n+"), nothing.end) and _DIFF.search(data, nothing.end, end)
        ):
            return Body(Scope.REMARK, nothing)
        found = _START.search(data, banner.span.end, end)
        if found is None:
            return Body(Scope.NOTHING, nothing)
        scope, start = Scope[found.lastgroup or ""], found.start() + 1
        if scope is Scope.MACHINE_CODE:
            code = _MACHINE_FUNCTION.match(data, start, end)
            span = Span(start, code.end() if code else end)
            names = [f"{readable(code[1].decode())} (machine code)"] if code else []
            return Body(scope, span, dict.fromkeys(names, span), not (code and code[2]))
        other = _OTHER_OUTPUT.search(data, start, end)
        stop = other.start() if other else end
        functions = dict(_functions(data, start, stop)) if scope is not Scope.LOOP else {}
        last = max(functions.values(), default=None)
        is_open = not data.endswith(b"\n}", *last) if last else scope is Scope.FUNCTIONS
        if last and scope is Scope.FUNCTIONS:
            stop = last.end
        # What is left of a last line may not look like IR.
        is_torn = end == len(data) and not data.endswith((b"\n", b"}")) and data.find(b"\n", stop + 1) < 0
        is_cut_off = is_open or (is_torn and scope is not Scope.FUNCTIONS)
        while data[stop - 1] in b" \t\n":
            stop -= 1
        module_id = (
            data[start : max(start, data.find(b"\n", start, stop))].rstrip() if scope is Scope.MODULE else b""
        )
        return Body(scope, Span(start, stop), functions, is_cut_off, scope is not Scope.LOOP, module_id)

    def comparable(self, data: bytes, body: Body, span: Span) -> bytes:
        text = data[slice(*span)]
        return _SLOT_INDEX.sub(b"", text) if body.scope is Scope.MACHINE_CODE else _unnumbered(text)

    def declarations(self, data: bytes, body: Body) -> set[bytes]:
        lines = (found[1] for found in _DECLARATION.finditer(data, *body.span))
        # A type is no longer printed once its last use is gone.
        return {_unnumbered(line).rstrip() for line in lines if not line.startswith(b"%")}

    def blocks(self, text: bytes) -> dict[bytes, bytes]:
        text = _COMMENT_LINES.sub(b"", b"\n" + text.removesuffix(b"}") + b"\n")
        # An entry block with no name has no label.
        pieces = [b"", *_LABEL.split(text)]
        if text.startswith(b"\ndefine "):
            header, _, pieces[1] = pieces[1][1:].partition(b"\n")
            pieces += b"{", header
        return {
            label: block.strip()
            for label, block in zip(pieces[::2], pieces[1::2], strict=True)
            if block.strip()
        }

    def context(self, data: bytes, module: Body, body: Body) -> list[Span]:
        """Not attribute groups or metadata, whose numbers differ from one section to the next."""
        target, by_name = _declared(data, module.span)
        own = {b"@" + name.encode() for name in body.functions}
        found, pending = set(target), [body.span]
        while pending:
            for name in set(_MENTION.findall(data, *pending.pop())):
                line = by_name.get(name)
                if line and line not in found and name.replace(b'"', b"") not in own:
                    found.add(line)
                    pending += [line] if name.startswith(b"%") else _type_part(data, line)
        return sorted(found)

    def around_loop(self, function: str) -> tuple[bytes, bytes]:
        return b'define void @"%b"() {' % (function.replace('"', "") or "loop").encode(), b"\n}\n"


def _unnumbered(text: bytes) -> bytes:
    return _GROUP.sub(b"#", _NODE.sub(b"!", text))


def _functions(data: bytes, start: int, end: int) -> Iterator[tuple[str, Span]]:
    """Each span has the comment that spells out the function's attributes."""
    at = start - 1
    while (first := data.find(b"\ndefine ", at, end) + 1) > 0:
        closing = data.find(b"\n}", first, end)
        above = data.rfind(b"\n", at, first - 1) + 1
        at = closing + 2 if closing >= 0 else end
        name = _FUNCTION_NAME.match(data, first, at)
        has_comment = above and data.startswith(b"; Function Attrs", above)
        yield readable(name[1].decode()).strip('"') if name else "", Span(above if has_comment else first, at)


@lru_cache(maxsize=1)
def _declared(data: bytes, module: Span) -> tuple[list[Span], dict[bytes, Span]]:
    """The lines that give the target, and those of types, globals and declarations by name."""
    lines = [(found[2] or found[3], Span(*found.span(1))) for found in _DECLARATION.finditer(data, *module)]
    named = {name: line for name, line in lines if name and line.end - line.start < _MAX_CONTEXT_LINE}
    return [line for name, line in lines if not name], named


def _type_part(data: bytes, line: Span) -> list[Span]:
    """Where a global's line mentions types. The globals in its initialiser may stay unknown."""
    return [Span(*found.span()) for found in _MENTION.finditer(data, *line) if found[0].startswith(b"%")]


FORMAT = LLVMDumpFormat()

"""MLIR's pass dumps, from `--mlir-print-ir-after-all` and its kin. The ops may be of any dialect."""

import re
from collections.abc import Iterator

from irlens.llzk.parser.holes import STRING, SUFFIX
from irlens.syntax.encoding import readable
from irlens.syntax.text import Span
from irlens.workspace.dumps.format import (
    MODULE_UNIT,
    Banner,
    Body,
    DumpFormat,
    Scope,
    matching_lines,
    trimmed,
)

_BANNER = re.compile(rb"// -----// IR Dump ([^\n]*)")
_TITLE = re.compile(r"(?:After |(Before ))?(.*?)(?: \('([^']*)' operation(?:: @(.*))?\))?(?: //-----.*)?")
_SYMBOL = rf"@([A-Za-z_][\w$.]*|{STRING})"
_ALIAS_NAME = rf"[#!]{SUFFIX}"
_ALIAS = re.compile(rf"\n({_ALIAS_NAME}) = ([^\n]*)".encode())
_ALIASES = re.compile(rf"(?:\n{_ALIAS_NAME} = [^\n]*)*".encode())
_MENTION = re.compile(rf"{STRING}|{_ALIAS_NAME}".encode())
_TOP_OP = re.compile(
    rb'\n(?:(?P<module>(?:builtin\.)?module\b|"builtin\.module")|"?[a-z_]+\.[\w.]+(?: |"\())[^\n]*'
)
_CLOSING = re.compile(rb"\n\}(?![^\n]*\{[ \t]*(?:\n|\Z))[^\n]*")
_FUNCTION = re.compile(
    rf"\n( *)(?:function\.def|[\w.]*\.func) [a-z ]*{_SYMBOL}([^\n]*\{{)[ \t]*(?=\n|\Z)".encode()
)
_OWN_STRUCT = re.compile(rb"!struct\.type<(?:@[\w$.]+::)*@([\w$.]+)")
_LOCATION = re.compile(rf" loc\((?:{STRING}|[^()\"\n]|\((?:{STRING}|[^()\"\n])*+\))*+\)".encode())
_MAX_ALIAS_DEPTH = 4
_MAX_EXPANDED_SIZE = 1 << 24


class MlirDumpFormat(DumpFormat):
    def banners(self, data: bytes) -> Iterator[Banner]:
        for found in matching_lines(data, _BANNER, b"// IR Dump "):
            title = _TITLE.fullmatch(readable(found[1].decode()))
            assert title
            is_before, name, op, symbol = title.groups("")
            unit = symbol or (MODULE_UNIT if op == "builtin.module" else op)
            yield Banner(Span(*found.span()), name, unit, is_before=bool(is_before))

    def body(self, data: bytes, banner: Banner, end: int) -> Body:
        top = _TOP_OP.search(data, banner.span.end, end)
        if top is None:
            return Body(Scope.NOTHING, Span(banner.span.end, banner.span.end))
        alias = _ALIAS.search(data, banner.span.end, top.start())
        start = (alias or top).start() + 1
        closing = _CLOSING.search(data, top.end(), end) if top[0].rstrip().endswith(b"{") else top
        trailer = _ALIASES.match(data, closing.end(), end) if closing else None
        span = Span(start, trailer.end() if trailer else start + len(data[start:end].rstrip()))
        # An op that is printed without its module lacks every symbol, and LLZK's root.
        is_checkable = bool(top["module"] and closing and b"llzk.lang" in top[0] + closing[0])
        scope = Scope.MODULE if top["module"] else Scope.FUNCTIONS
        return Body(scope, span, _functions(data, span), closing is None, is_checkable)

    def comparable(self, data: bytes, body: Body, span: Span) -> bytes:
        """A function is printed alone with no indentation, and with its aliases spelled out."""
        text = data[slice(*span)]
        indent = text[: len(text) - len(text.lstrip(b" "))]
        text = _LOCATION.sub(b"", text.lstrip(b" ").replace(b"\n" + indent, b"\n"))
        top = _TOP_OP.search(data, body.span.start - 1, body.span.end)
        aliases = dict(_ALIAS.findall(trimmed(data[body.span.start - 1 : top.start()]))) if top else {}
        for _ in range(_MAX_ALIAS_DEPTH if aliases else 0):
            if len(text) * max(map(len, aliases.values())) > _MAX_EXPANDED_SIZE * 64:
                break
            text = _MENTION.sub(lambda name: aliases.get(name[0], name[0]), text)
        return text

    def declarations(self, data: bytes, body: Body) -> set[bytes]:
        edges = [body.span.start, *(edge for span in body.functions.values() for edge in span), body.span.end]
        outside = b"".join(data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        lines = _LOCATION.sub(b"", trimmed(outside)).splitlines()
        return {line for line in lines if not line.startswith((b"#", b"!"))}


def _functions(data: bytes, span: Span) -> dict[str, Span]:
    """Those with a body. A struct's function may be printed alone, so its type says whose it is."""
    functions: dict[str, Span] = {}
    at = span.start - 1
    while header := _FUNCTION.search(data, at, span.end):
        closing = data.find(b"\n%b}" % header[1], header.end(), span.end)
        at = data.find(b"\n", closing + 1, span.end) if closing >= 0 else -1
        at = span.end if at < 0 else at
        name, structs = header[2], _OWN_STRUCT.findall(header[3])
        if structs and name in (b"compute", b"constrain", b"product"):
            name = structs[0 if name == b"constrain" else -1] + b"::" + name
        unique = readable(name.decode()).strip('"')
        if unique in functions:
            unique += f" ({len(functions) + 1})"
        functions[unique] = Span(header.start() + 1, at)
    return functions


FORMAT = MlirDumpFormat()

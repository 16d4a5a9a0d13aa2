"""Reading `!dbg`: from a location through its scopes to a file."""

import re

from irlens.ide.locations import SourceLine, source_path
from irlens.llvm.module import LLVMModule
from irlens.llvm.parser.lexer import unescaped
from irlens.workspace.document import Document

_NODE = re.compile(rb"(?P<attached>!dbg\s+)?(?P<node>![0-9]+)")
_FIELD = re.compile(r'"[^"]*"|(\w+):\s*("[^"]*"|![0-9]+|[0-9]{1,9}\b)')
_IS_LOCATION = re.compile(r"![0-9]+\s*=\s*(?:distinct\s+)?!DILocation\b")


def source_line(document: Document, module: LLVMModule, offset: int) -> SourceLine | None:
    """On `!dbg` and its node, and on any mention of a `DILocation`."""
    lines = module.source.lines
    on_line = _NODE.finditer(lines.data, *lines.line_span(lines.line_of(offset)))
    mention = next((found for found in on_line if found.start() <= offset <= found.end()), None)
    definition = module.scope.definitions.get(mention["node"].decode()) if mention else None
    if not (mention and definition and (mention["attached"] or _IS_LOCATION.match(definition.text))):
        return None
    place = _fields(module, definition.name)
    place = _fields(module, place["var"]) if "var" in place else place
    file = _file_of(module, place)
    if "filename" not in file:
        return None
    name, folder = (
        unescaped(file.get(key, '""')).decode(errors="replace") for key in ("filename", "directory")
    )
    line, column = (int(text) if (text := place.get(key, "")).isdigit() else 0 for key in ("line", "column"))
    return SourceLine(source_path(document, name, folder), line, column)


def _file_of(module: LLVMModule, fields: dict[str, str]) -> dict[str, str]:
    seen = set()
    while (
        "filename" not in fields
        and (outer := fields.get("file") or fields.get("scope"))
        and outer not in seen
    ):
        seen.add(outer)
        fields = _fields(module, outer)
    return fields


def _fields(module: LLVMModule, node: str) -> dict[str, str]:
    definition = module.scope.definitions.get(node)
    return dict(_FIELD.findall(definition.text)) if definition else {}

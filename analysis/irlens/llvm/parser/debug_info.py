"""The parser of specialised metadata nodes, such as `!DILocation(line: 1, scope: !2)`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from irlens.llvm.metadata import TUPLE, Enumerators, MDNode, Metadata
from irlens.llvm.parser.constants import is_integer
from irlens.llvm.parser.lexer import is_string, is_word
from irlens.llvm.parser.types import is_type_word
from irlens.llvm.tables.debug_info import (
    ENUMERATIONS,
    NODE_CLASSES,
    NODES,
    FieldSpec,
    NodeSpec,
    enumerators,
    node_spec,
    prefix_of,
)

if TYPE_CHECKING:
    from irlens.llvm.parser.metadata import MetadataParser

_NEVER_NULL = {
    *((f"!DI{kind}", "scope") for kind in ("Location", "LexicalBlock", "LexicalBlockFile", "LocalVariable")),
    *(("!DILabel", "scope"), ("!DICompileUnit", "file")),
}
_DESCRIPTIONS = {"string": "a string", "bool": "`true` or `false`", "int": "a number", "operands": "`{`"}


def specialised_node(parser: MetadataParser, is_distinct: bool) -> MDNode:
    first, kind = parser.at, parser.advance()
    if kind == "!DIArgList":
        return MDNode(kind, is_distinct, parser.list_of("(", ")", parser.wrapped_value))
    if kind == "!DIExpression":
        return MDNode(kind, is_distinct, parser.list_of("(", ")", lambda: _operation(parser)))
    spec = node_spec(kind)
    if spec is None:
        parser.unknown_word(first, "kind of node", NODES)
    fields: dict[str, Metadata] = {}
    parser.list_of("(", ")", lambda: _field(parser, kind, spec, fields))
    node = MDNode(kind, is_distinct, (), fields)
    # A misspelt field may be the one that is missing.
    if spec and fields.keys() <= spec.fields.keys() and (problem := _against(node, spec)):
        raise parser.error("syntax-error", f"{kind} {problem}", first, first)
    return node


def _against(node: MDNode, spec: NodeSpec) -> str:
    kind, fields = node.kind, node.fields
    for field in spec.fields.values():
        if field.is_required and field.name not in fields:
            return f"needs the field `{field.name}`"
    if kind == "!DIFile" and ("checksum" in fields) != ("checksumkind" in fields):
        return "needs both `checksumkind` and `checksum`, or neither"
    if kind == "!DICompileUnit" and ("language" in fields) == ("sourceLanguageName" in fields):
        return "needs either `language` or `sourceLanguageName`"
    if kind == "!DIEnumerator" and fields.get("isUnsigned") and str(fields["value"])[0] == "-":
        return "is unsigned, and cannot be negative"
    if not node.is_distinct and (kind in ("!DICompileUnit", "!DIAssignID") or is_definition(node)):
        return "must be `distinct` here"
    return ""


def is_definition(node: MDNode) -> bool:
    """Whether it is a `!DISubprogram` that defines its function."""
    flags = node.fields.get("spFlags")
    if isinstance(flags, Enumerators):
        return any(word == "DISPFlagDefinition" or (word.isdigit() and int(word) & 8) for word in flags.words)
    return node.kind == "!DISubprogram" and bool(node.fields.get("isDefinition", True))


def _field(parser: MetadataParser, kind: str, spec: NodeSpec | None, fields: dict[str, Metadata]) -> None:
    first, name = parser.at, parser.token
    if not is_word(name):
        raise parser.expected("the name of a field")
    if name in fields:
        raise parser.error("syntax-error", f"the field `{name}` is given twice", first)
    parser.advance()
    parser.expect(":")
    field = spec.fields.get(name) if spec else None
    if spec and field is None:
        parser.unknown_word(first, f"field of {kind}", spec.fields)
    value = fields[name] = _value(parser, field) if field else _any_value(parser)
    if value is None and (kind, name) in _NEVER_NULL:
        raise parser.error("syntax-error", f"`{name}` cannot be null", first)
    if (kind, name) == ("!DISubrange", "count") and isinstance(value, int) and value < -1:
        raise parser.error("syntax-error", "a count is at least -1", first)


def _value(parser: MetadataParser, field: FieldSpec) -> Metadata:
    token, wanted = parser.token, field.takes[0]
    if wanted in ENUMERATIONS:
        words = [_enumerator(parser, wanted)]
        while wanted.endswith("Flag") and parser.take("|"):
            words.append(_enumerator(parser, wanted))
        return Enumerators(tuple(words))
    if wanted == "string" and is_string(token):
        return parser.advance()[1:-1]
    if wanted == "bool" and token in ("true", "false"):
        return parser.advance() == "true"
    if wanted == "operands" and token == "{":
        return MDNode(TUPLE, False, parser.list_of("{", "}", parser.metadata_or_null))
    if wanted == "int" and is_integer(token):
        return parser.integer()
    if wanted[0] == "u" and is_integer(token):
        return _unsigned(parser, (1 << int(wanted[1:])) - 1)
    if field.takes[-1] in NODE_CLASSES and (token == "null" or _starts_metadata(token)):
        return parser.metadata_or_null()
    raise parser.expected(_DESCRIPTIONS.get(wanted) or ("a number" if wanted[0] == "u" else "metadata"))


def _starts_metadata(token: str) -> bool:
    return token[:1] in ("!", "%", "{", "[", "<") or token == "distinct" or is_type_word(token)


def _unsigned(parser: MetadataParser, greatest: int) -> int:
    first, number = parser.at, parser.integer()
    if not 0 <= number <= greatest:
        raise parser.error("syntax-error", f"this must be a number from 0 to {greatest}", first)
    return number


def _enumerator(parser: MetadataParser, enumeration: str) -> str:
    word, prefix = parser.token, prefix_of(enumeration)
    if is_integer(word):
        return str(_unsigned(parser, ENUMERATIONS[enumeration][0]))
    if word not in enumerators(enumeration):
        if not (is_word(word) and word.startswith(prefix)):
            raise parser.expected(f"a name such as {enumerators(enumeration)[1]}")
        parser.unknown_word(parser.at, "name", enumerators(enumeration), prefix)
    return parser.advance()


def _operation(parser: MetadataParser) -> str | int:
    word = _enumerator(parser, "DW_ATE_" if parser.token.startswith("DW_ATE_") else "DW_OP_")
    return int(word) if word.isdigit() else word


def _any_value(parser: MetadataParser) -> Metadata:
    """That of a field which is not known."""
    if parser.token == "{":
        return Enumerators(tuple(parser.pass_brackets()))
    if _starts_metadata(parser.token):
        return parser.metadata()
    words: list[str] = []
    while not words or parser.take("|"):
        if not (is_word(parser.token) or is_string(parser.token) or is_integer(parser.token)):
            raise parser.expected("a value")
        words.append(parser.advance())
    return Enumerators(tuple(words))

"""Completion of LLZK's symbols, records, members, types and aliases."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from irlens.ide.cursor import Cursor
from irlens.ide.llzk.definitions import Definition, Scope, path_ending
from irlens.ide.llzk.expected_type import next_written_type, type_of
from irlens.ide.markdown import shortened
from irlens.ide.symbols import Candidate, Kind, matcher
from irlens.ide.tokens import OpPrefix
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.module import LlzkModule
from irlens.llzk.ops.table import FELT_COMPARISONS, INTEGER_COMPARISONS
from irlens.llzk.parser.lexer import Tokens
from irlens.llzk.types import PodType, StructType

_TYPES = {
    "!felt.type": "",
    "!array.type": "<${dimensions} x ${element}>",
    "!pod.type": "<[@${record}: ${type}]>",
    "!struct.type": "<@${struct}>",
    "!poly.tvar": "<@${parameter}>",
    "!string.type": "",
    "index": "",
    "i1": "",
}

_PREDICATES = {"bool.cmp": FELT_COMPARISONS, "arith.cmpi": INTEGER_COMPARISONS}
# What a path must lead to, by the tokens before it.
_WANTED = {
    ("function.call",): Kind.FUNCTION,
    ("verif.include",): Kind.FUNCTION,
    ("global.read",): Kind.GLOBAL,
    ("global.read", "const"): Kind.GLOBAL,
    ("global.write",): Kind.GLOBAL,
    ("poly.read_const",): Kind.PARAMETER,
    ("!poly.tvar", "<"): Kind.PARAMETER,
    ("!struct.type", "<"): Kind.STRUCT,
}


def candidates(cursor: Cursor, module: LlzkModule, before: OpPrefix, word: str) -> Iterable[Candidate]:
    scope = Scope.around(cursor.document, cursor.op, cursor.offset)
    found: Iterable[Candidate] = ()
    if word.startswith("@") or (
        not word and (before.last in ("[", "::") or _wanted(before) or _is_in_initialiser(before))
    ):
        found = _symbols(cursor, module, scope, before)
    elif word.startswith("#"):
        found = _aliases(module, scope, "#")
    elif before.last in _PREDICATES:
        found = (Candidate(name, Kind.OP) for name in _PREDICATES[before.last])
    elif word.startswith("!") or (not word.startswith("%") and _wants_type(before)):
        found = _types(cursor, module, scope, before)
    is_wanted = matcher(word)
    return (candidate for candidate in found if is_wanted(candidate.label))


def _wanted(before: OpPrefix) -> Kind | None:
    if before.name.startswith("struct.") and before.ends_with(":", "<"):
        return Kind.STRUCT
    return next((kind for tokens, kind in _WANTED.items() if before.ends_with(*tokens)), None)


def _is_in_initialiser(before: OpPrefix) -> bool:
    return (
        before.name == "pod.new"
        and before.last in ("{", ",")
        and "}" not in before.rest
        and "{" in before.rest
    )


def _wants_type(before: OpPrefix) -> bool:
    last_mark = next((token for token in reversed(before.rest) if token in (":", "->", "=")), "=")
    return last_mark != "=" and before.last in (":", "->", ",", "(", "x")


def _types(cursor: Cursor, module: LlzkModule, scope: Scope, before: OpPrefix) -> Iterable[Candidate]:
    """The one that the operands call for comes first."""
    found = {alias.label: alias for alias in _aliases(module, scope, "!")}
    found |= {name: Candidate(name, Kind.TYPE, snippet=snippet) for name, snippet in _TYPES.items()}
    wanted = next_written_type(cursor, before.rest)
    if wanted is None:
        return found.values()
    text = module.view_at(cursor.offset).spell(wanted)
    return [found.pop(text, Candidate(text, Kind.TYPE)), *found.values()]


def _aliases(module: LlzkModule, scope: Scope, sigil: str) -> Iterator[Candidate]:
    for name, alias in scope.chunk.aliases.items():
        if name[0] == sigil:
            meaning = module.source.text(*alias.span).partition("=")[2].strip()
            yield Candidate(name, Kind.TYPE if sigil == "!" else Kind.ATTRIBUTE, shortened(meaning))


def _symbols(cursor: Cursor, module: LlzkModule, scope: Scope, before: OpPrefix) -> Iterable[Candidate]:
    if before.last == "[" and len(before.rest) > 1 and before.rest[-2][0] == "%":
        return _fields(cursor, module, scope, type_of(cursor, before.rest[-2]))
    if _is_in_initialiser(before):
        line = module.source.lines.line_around(cursor.offset)
        rest = Tokens(module.source.text(cursor.offset, line.end)).tokens
        alias = scope.chunk.aliases.get(rest[rest.index(":") + 1]) if ":" in rest else None
        return _fields(cursor, module, scope, alias and alias.value)
    if before.last == "::":
        table = scope.find(path_ending(before.rest[:-1]))
        return [_candidate(m) for m in table.members() if m.kind is not Kind.MEMBER] if table else ()
    kind = _wanted(before)
    parameters = map(_candidate, scope.parameters() if kind in (None, Kind.PARAMETER) else ())
    return chain(parameters, () if kind is Kind.PARAMETER else _paths(scope.roots()[0], kind))


def _fields(cursor: Cursor, module: LlzkModule, scope: Scope, type: object) -> Iterable[Candidate]:
    if isinstance(type, PodType):
        describe = module.view_at(cursor.offset).describe
        return (Candidate(spell_symbol(name), Kind.RECORD, describe(held)) for name, held in type.records)
    struct = scope.follow(type.symbol.path) if isinstance(type, StructType) else None
    return (_candidate(m) for m in (struct.members() if struct else ()) if m.kind is Kind.MEMBER)


def _paths(root: Definition, kind: Kind | None) -> Iterator[Candidate]:
    """Full paths, the shortest first. Includes may form a cycle, so each table is entered once."""
    pending, entered = deque([("", root)]), {root.symbol}
    while pending:
        prefix, table = pending.popleft()
        for member in table.members():
            if member.kind is kind or (kind is None and member.kind not in (Kind.MEMBER, Kind.PARAMETER)):
                yield _candidate(member, prefix)
            if (inner := member.table().symbol).members and inner not in entered:
                entered.add(inner)
                pending.append((f"{prefix}{spell_symbol(member.symbol.name)}::", member))


def _candidate(definition: Definition, prefix: str = "") -> Candidate:
    return Candidate(prefix + spell_symbol(definition.symbol.name), definition.kind, definition.detail)

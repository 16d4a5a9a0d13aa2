"""Completion of LLZK's symbols, records, members, types and aliases."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from irlens.ide.cursor import Cursor
from irlens.ide.languages.llzk.definitions import SYMBOL, Definition, Scope
from irlens.ide.local_names import values_in_scope
from irlens.ide.markdown import shortened
from irlens.ide.symbols import Candidate, Kind, matcher
from irlens.ir.core import Type
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.module import LlzkModule
from irlens.llzk.ops.table import OPS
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

_SUBSCRIPTED = re.compile(r"(%[-\w$.#]+)\s*\[\s*$")
_INITIALISER = re.compile(r"\bpod\.new\s*\{(?:[^}]*,)?\s*$")
_TYPE_ALIAS_AFTER = re.compile(rb"[^:\r\n]*:\s*(![-\w$]+)")
_PATH = re.compile(rf"(?:{SYMBOL}::)+$")
_TYPE_POSITION = re.compile(r"(?::\s(?:[^=]*(?:[,(]|\sx\s))?|->\s*\(?)\s*$")
_OP = re.compile(r"\s*(?:%[^=]*=\s*)?([\w.]+)(.*)")
# What a path must lead to, by the text before it.
_WANTED = (
    (re.compile(r"\b(?:function\.call|verif\.include)\s+$"), Kind.FUNCTION),
    (re.compile(r"\bglobal\.(?:read|write)\s+(?:const\s+)?$"), Kind.GLOBAL),
    (re.compile(r"(?:\bpoly\.read_const\s+|\btvar<)$"), Kind.PARAMETER),
    (re.compile(r"(?:\bstruct\.type<|\bstruct\.\w+\b[^:]*:\s*<)$"), Kind.STRUCT),
)


def candidates(cursor: Cursor, module: LlzkModule, before: str, word: str) -> Iterable[Candidate]:
    scope = Scope.around(cursor.document, cursor.op, cursor.offset)
    found: Iterable[Candidate] = ()
    if word.startswith("@") or (not word and before.endswith(("[", "::"))):
        found = _symbols(cursor, module, scope, before)
    elif word.startswith("#"):
        found = _aliases(module, scope, "#")
    elif word.startswith("!") or (not word.startswith("%") and _TYPE_POSITION.search(before)):
        built_in = (Candidate(name, Kind.TYPE, snippet=snippet) for name, snippet in _TYPES.items())
        found = chain(_aliases(module, scope, "!"), built_in)
    is_wanted = matcher(word)
    return (candidate for candidate in found if is_wanted(candidate.label))


def fits(before: str, type: Type) -> bool:
    op = _OP.match(before)
    slots = OPS[op[1]].operands if op and op[1] in OPS else ()
    if not op or not slots:
        return True
    position = op[2].count("%")
    many = next((index for index, slot in enumerate(slots) if slot.is_many), None)
    if many is not None and position >= many:
        position = -1 if "]" in op[2] else many
    return position >= len(slots) or slots[position].kind.admits(type)


def _aliases(module: LlzkModule, scope: Scope, sigil: str) -> Iterator[Candidate]:
    for name, alias in scope.chunk.aliases.items():
        if name[0] == sigil:
            meaning = module.source.text(*alias.span).partition("=")[2].strip()
            yield Candidate(name, Kind.TYPE if sigil == "!" else Kind.ATTRIBUTE, shortened(meaning))


def _symbols(cursor: Cursor, module: LlzkModule, scope: Scope, before: str) -> Iterable[Candidate]:
    if subscripted := _SUBSCRIPTED.search(before):
        holder = next((value for value in values_in_scope(cursor) if value.name == subscripted[1]), None)
        return _parts(cursor, module, scope, holder and holder.type)
    if _INITIALISER.search(before):
        written = _TYPE_ALIAS_AFTER.match(module.source.data, cursor.offset)
        alias = scope.chunk.aliases.get(written[1].decode()) if written else None
        return _parts(cursor, module, scope, alias and alias.value)
    if path := _PATH.search(before):
        table = scope.find(path[0])
        return [_candidate(member) for member in table.members()] if table else ()
    kind = next((kind for pattern, kind in _WANTED if pattern.search(before)), None)
    parameters = map(_candidate, scope.parameters() if kind in (None, Kind.PARAMETER) else ())
    return chain(parameters, () if kind is Kind.PARAMETER else _paths(scope.roots()[0], kind))


def _parts(cursor: Cursor, module: LlzkModule, scope: Scope, type: object) -> Iterable[Candidate]:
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

"""Completion of LLZK's symbols, records, members, types and aliases."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from irlens.ide.cursor import Cursor
from irlens.ide.llzk.definitions import SYMBOL, Definition, Scope
from irlens.ide.llzk.expected_type import next_written_type, type_of
from irlens.ide.local_names import block_at
from irlens.ide.markdown import shortened
from irlens.ide.symbols import Candidate, Kind, matcher
from irlens.ir.form import OpSpec
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.module import LlzkModule
from irlens.llzk.ops.table import FELT_COMPARISONS, INTEGER_COMPARISONS, OPS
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
_SYMBOL_NEXT = re.compile(
    rf"(?:\[|::|\b(?:struct\.type|tvar)<|\b(?:call|global\.\w+)\s+)$|{_INITIALISER.pattern}"
)
_PREDICATES = {"bool.cmp": FELT_COMPARISONS, "arith.cmpi": INTEGER_COMPARISONS}
_PREDICATE_NEXT = re.compile(r"\b(bool\.cmp|arith\.cmpi)\s+$")
_SYMBOL_TABLES = frozenset({"builtin.module", "poly.template", "struct.def"})
# What a path must lead to, by the text before it.
_WANTED = (
    (re.compile(r"\b(?:function\.call|verif\.include)\s+$"), Kind.FUNCTION),
    (re.compile(r"\bglobal\.(?:read|write)\s+(?:const\s+)?$"), Kind.GLOBAL),
    (re.compile(r"(?:\bpoly\.read_const\s+|\btvar<)$"), Kind.PARAMETER),
    (re.compile(r"(?:\bstruct\.type<|\bstruct\.\w+\b[^:]*:\s*<)$"), Kind.STRUCT),
)


def ops_at(cursor: Cursor, before: str) -> Iterable[OpSpec]:
    specs = (spec for spec in OPS.values() if spec.results or "=" not in before)
    wants_declaration = block_at(cursor) is None
    return (spec for spec in specs if wants_declaration != _SYMBOL_TABLES.isdisjoint(spec.parents))


def candidates(cursor: Cursor, module: LlzkModule, before: str, word: str) -> Iterable[Candidate]:
    scope = Scope.around(cursor.document, cursor.op, cursor.offset)
    found: Iterable[Candidate] = ()
    if word.startswith("@") or (not word and _SYMBOL_NEXT.search(before)):
        found = _symbols(cursor, module, scope, before)
    elif word.startswith("#"):
        found = _aliases(module, scope, "#")
    elif comparison := _PREDICATE_NEXT.search(before):
        found = (Candidate(name, Kind.OP) for name in _PREDICATES[comparison[1]])
    elif word.startswith("!") or (not word.startswith("%") and _TYPE_POSITION.search(before)):
        found = _types(cursor, module, scope, before)
    is_wanted = matcher(word)
    return (candidate for candidate in found if is_wanted(candidate.label))


def _types(cursor: Cursor, module: LlzkModule, scope: Scope, before: str) -> Iterable[Candidate]:
    """The one that the operands call for comes first."""
    found = {alias.label: alias for alias in _aliases(module, scope, "!")}
    found |= {name: Candidate(name, Kind.TYPE, snippet=snippet) for name, snippet in _TYPES.items()}
    wanted = next_written_type(cursor, before)
    if wanted is None:
        return found.values()
    text = module.view_at(cursor.offset).spell(wanted)
    return [found.pop(text, Candidate(text, Kind.TYPE)), *found.values()]


def _aliases(module: LlzkModule, scope: Scope, sigil: str) -> Iterator[Candidate]:
    for name, alias in scope.chunk.aliases.items():
        if name[0] == sigil:
            meaning = module.source.text(*alias.span).partition("=")[2].strip()
            yield Candidate(name, Kind.TYPE if sigil == "!" else Kind.ATTRIBUTE, shortened(meaning))


def _symbols(cursor: Cursor, module: LlzkModule, scope: Scope, before: str) -> Iterable[Candidate]:
    if subscripted := _SUBSCRIPTED.search(before):
        return _parts(cursor, module, scope, type_of(cursor, subscripted[1]))
    if _INITIALISER.search(before):
        written = _TYPE_ALIAS_AFTER.match(module.source.data, cursor.offset)
        alias = scope.chunk.aliases.get(written[1].decode()) if written else None
        return _parts(cursor, module, scope, alias and alias.value)
    if path := _PATH.search(before):
        table = scope.find(path[0])
        return [_candidate(m) for m in table.members() if m.kind is not Kind.MEMBER] if table else ()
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

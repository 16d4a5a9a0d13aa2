"""Navigation in LLVM IR: globals, named types, metadata and attribute groups."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from irlens.ide.cursor import Cursor
from irlens.ide.demangle import demangled
from irlens.ide.llvm import completion, renaming
from irlens.ide.llvm.glossary import GLOSSARY
from irlens.ide.locations import Location
from irlens.ide.markdown import shortened
from irlens.ide.navigator import WIDE_CHARACTER, Navigator
from irlens.ide.symbols import Candidate, Kind, Mention, OutlineItem, SymbolId, bare
from irlens.ide.tokens import OpPrefix
from irlens.ir.core import Type
from irlens.ir.form import OpSpec
from irlens.llvm.instructions.table import DECLARE, DEFINE, INSTRUCTIONS
from irlens.llvm.module import LLVMModule
from irlens.llvm.parser.lexer import COMMENT, TOKEN, canonical, is_number
from irlens.passes.registry import DeclinedError
from irlens.syntax.text import Edit, Span

_MAX_DECLARATION_LENGTH = 1500
_ACCESS_FLAGS = frozenset({"volatile", "atomic", "inbounds", "nuw", "nusw"})
_OP_SPECS: Mapping[str, OpSpec] = {**INSTRUCTIONS, DEFINE.name: DEFINE, DECLARE.name: DECLARE}


class LLVMNavigator(Navigator):
    TOKENS = re.compile(rf"(?P<comment>{COMMENT})|{WIDE_CHARACTER}|(?=\S){TOKEN}".encode())
    SIGILS = b"@%!#$"
    OP_MARKERS = ("tail", "musttail", "notail")
    GLOSSARY = GLOSSARY
    module: LLVMModule

    def resolve(self, name: Span) -> Mention | None:
        symbol = self._symbol(canonical(self.text(name)))
        # A value or block may have the name of a type, and a label may hold that of a comdat.
        if symbol is None or (symbol.name[0] in "%$" and Cursor(self.document, name.start).occurrence):
            return None
        return Mention(name, symbol, self.module.defines_at(name.start))

    def _symbol(self, name: str) -> SymbolId | None:
        definition = self.module.scope.definitions.get(name)
        return definition and SymbolId(completion.kind_of(definition), name, self.document.path)

    def definition(self, mention: Mention) -> Location | None:
        entity = self.module.symbol(mention.symbol.name)
        return entity and Location(self.document.path, entity.name_span)

    def describe(self, mention: Mention) -> str:
        return shortened(
            self.module.scope.definitions[mention.symbol.name].text.strip(), _MAX_DECLARATION_LENGTH
        )

    def outline(self) -> list[OutlineItem]:
        """Numbered metadata, attribute groups and comdats would drown the rest."""
        ends = {function.start: function.end for function in self.module.declared}
        items = []
        for name, entity in self.module.symbols.items():
            if name[0] in "@%" or (name[0] == "!" and not name[1].isdigit()):
                definition = self.module.scope.definitions[name]
                span = Span(entity.span.start, ends.get(entity.span.start, entity.span.end))
                shown, detail = definition.spelled, shortened(completion.detail_of(definition), 100)
                if source_name := demangled(bare(name)):
                    shown, detail = shortened(source_name), definition.spelled
                kind = completion.kind_of(definition)
                items.append(OutlineItem(shown, kind, span, entity.name_span, detail))
        return items

    def spell(self, kind: Kind, wanted: str, old: str) -> str:
        if kind is Kind.METADATA or old[0] == "#":
            raise DeclinedError(f"{old} cannot be renamed: LLVM numbers it, or knows it by this name")
        if is_number(wanted):
            raise DeclinedError("a number is no name: LLVM gives those out in sequence")
        return canonical(old[0] + '"' + wanted.replace('"', r"\22") + '"')

    def rename_local(self, cursor: Cursor, mentions: Sequence[Span], kind: Kind, wanted: str) -> list[Edit]:
        return renaming.rename_local(cursor, self.module, self.spell(kind, wanted, "%"))

    def renamed_with(self, symbol: SymbolId) -> list[SymbolId]:
        """A bare `comdat` means the one of its global's name."""
        twin = {"@": "$", "$": "@"}.get(symbol.name[0])
        found = self._symbol(twin + symbol.name[1:]) if twin else None
        return [found] if found else []

    def op_specs(self) -> Mapping[str, OpSpec]:
        return _OP_SPECS

    def ops_at(self, cursor: Cursor, before: OpPrefix) -> Iterable[OpSpec]:
        return INSTRUCTIONS.values() if cursor.function and cursor.function.regions else (DEFINE, DECLARE)

    def wants_label(self, before: OpPrefix, word: str) -> bool:
        return before.last == "label" or (
            before.name == "phi" and before.last == "," and not before.ends_with("]", ",")
        )

    def is_merge(self, before: OpPrefix) -> bool:
        return before.name == "phi"

    def candidates(self, cursor: Cursor, before: OpPrefix, word: str) -> Iterable[Candidate]:
        return completion.candidates(self.module, before, word)

    def wants_type(self, before: OpPrefix) -> bool:
        return before.name in ("alloca", "load", "getelementptr") and _ACCESS_FLAGS.issuperset(before.rest)

    def fitting(self, cursor: Cursor, before: OpPrefix) -> Callable[[Type], bool]:
        return completion.fitting(before)

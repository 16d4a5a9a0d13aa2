"""The LLVM front end, which lowers the successive versions of a file."""

from collections.abc import Hashable
from functools import partial
from typing import Any

from irlens.llvm.incremental import Stretches
from irlens.llvm.module import LLVMFunction, LLVMModule
from irlens.llvm.symbol_table import SymbolTable
from irlens.llvm.top_level import Fragment, Placed, Section, uses_typed_pointers
from irlens.llvm.verifier.entities import EntityVerifier
from irlens.syntax.source import Source
from irlens.workspace.cache import FunctionStore, Memo
from irlens.workspace.document import Document
from irlens.workspace.language import FrontEnd

# Answers about half-typed names pile up in a scope, so none serves for ever.
_VERSIONS_PER_SCOPE = 500


class LLVMFrontEnd(FrontEnd):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._functions: FunctionStore[bytes, LLVMFunction] = FunctionStore()
        self._stretches = Stretches(document.source.grammar)
        self._memo: Memo[Hashable, Any] = Memo()
        self._verifier = EntityVerifier()
        self._scope: SymbolTable | None = None
        self._scope_age = 0

    def lower(self, source: Source) -> LLVMModule:
        sections, functions = self._outline(source)
        texts: list[Fragment] = [*(function.text for function in functions), *(s for _, s in sections)]
        scope = self._scope_for([section for _, section in sections], uses_typed_pointers(texts))
        return LLVMModule(source, scope, sections, functions, self._functions, self._verifier)

    def learn_from(self, other: FrontEnd) -> None:
        if isinstance(other, LLVMFrontEnd):
            self._memo = other._memo

    def _outline(self, source: Source) -> tuple[list[Placed], list[LLVMFunction]]:
        self._functions.start_version()
        sections: list[Placed] = []
        functions: list[LLVMFunction] = []
        for start, item in self._stretches.read(source):
            sections.append((start, item.section))
            if item.section.is_header:
                function = self._functions.claim(item.data, partial(LLVMFunction, item))
                function.start, function.end = start, start + len(item.data)
                functions.append(function)
        return sections, functions

    def _scope_for(self, sections: list[Section], is_typed: bool) -> SymbolTable:
        """The last version's, if only the bodies of functions have changed."""
        scope = self._scope
        self._scope_age += 1
        if (
            not scope
            or (scope.sections, scope.is_typed) != (sections, is_typed)
            or self._scope_age > _VERSIONS_PER_SCOPE
        ):
            self._memo.age(len(self.document.source.data))
            scope = self._scope = SymbolTable(sections, is_typed, self._memo, self.document.is_partial)
            self._scope_age = 0
        return scope


def create(document: Document) -> FrontEnd:
    return LLVMFrontEnd(document)

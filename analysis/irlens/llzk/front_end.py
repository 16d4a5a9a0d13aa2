"""The LLZK front end: keeps the caches from one version of a file to the next."""

from irlens.ir.core import Function
from irlens.llzk.declarations import FunctionKey
from irlens.llzk.incremental import LoweredBody, Place, Runs
from irlens.llzk.lowering import FormMemo
from irlens.llzk.module import LlzkModule
from irlens.llzk.symbols import Symbol
from irlens.syntax.source import Source
from irlens.workspace.cache import FunctionStore, Memo
from irlens.workspace.document import Document
from irlens.workspace.language import FrontEnd


class LlzkFrontEnd(FrontEnd):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._forms: FormMemo = Memo()
        self._functions: FunctionStore[FunctionKey, Function] = FunctionStore()
        self._bodies: dict[Place, LoweredBody] = {}
        self._runs: Runs = {}

    def lower(self, source: Source) -> LlzkModule:
        self._forms.age(len(source.data))
        self._functions.start_version()
        return LlzkModule(source, self._forms, self._functions, self._bodies, self._runs, self._open_include)

    def _open_include(self, path: str) -> Symbol | None:
        included = self.document.include(path)
        module = included.module if included else None
        return module.chunks[0].module if isinstance(module, LlzkModule) else None


def create(document: Document) -> FrontEnd:
    return LlzkFrontEnd(document)

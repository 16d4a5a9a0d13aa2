"""A document that is open in the editor."""

from __future__ import annotations

import asyncio
from itertools import count

from lsprotocol.types import SemanticTokens

from irlens.ide.findings import moved
from irlens.ir.findings import Finding
from irlens.ir.module import Module
from irlens.rules.check import not_in_baseline
from irlens.syntax.source import Source
from irlens.syntax.text import Edit
from irlens.workspace.document import Document
from irlens.workspace.language import LANGUAGES, language_of
from irlens.workspace.settings import Settings
from irlens.workspace.workspace import FileStamp
from irlens_server.lsp.worker.handle import WorkerError

# Up to this size, walking the whole file takes no longer than a few keystrokes do.
_LARGE_BYTES = 200_000

_stamps = count()


class Buffer:
    def __init__(self, uri: str, language_id: str, version: int, document: Document) -> None:
        self.uri = uri
        self.language_id = language_id
        self.version = version
        self.document = document
        self.stamp = next(_stamps)
        """Names this text. A version does not, since it starts again when the file is reopened."""
        self.published: tuple[Module | Source, Settings, FileStamp] | None = None
        """What the diagnostics on screen are about. A text that is refused is never lowered."""
        self.settings_problem = ""
        self.quick_findings: list[Finding] = []
        self.deep_findings: list[Finding] = []
        """Those of the last analysis that finished, moved with the edits since."""
        self.verdicts: list[Finding] = []
        """An outside program's, as of the last save, and moved likewise."""
        self.verification: asyncio.Task[None] | None = None
        self.section: int | None = None
        """If this stands for one section of a pass dump, its index."""
        self.visited: list[int] = []
        """Of a pass dump, the sections that were last asked about."""
        self.analysis: asyncio.Task[None] | None = None
        self.given_up: dict[tuple[bytes, Settings], WorkerError] = {}
        """Functions, by their text, whose analysis ran out of time or failed, and is not tried again."""
        self.tokens: SemanticTokens | None = None
        """The semantic tokens last sent."""

    @property
    def is_ours(self) -> bool:
        """Editors send every MLIR file, and most are of other dialects."""
        return self.language_id in LANGUAGES or bool(
            language_of(self.document.path, self.document.source.data)
        )

    @property
    def findings(self) -> list[Finding]:
        return not_in_baseline(self.document, self.quick_findings + self.deep_findings + self.verdicts)

    @property
    def is_large(self) -> bool:
        return len(self.document.source.data) > _LARGE_BYTES

    @property
    def is_being_analysed(self) -> bool:
        return self.analysis is not None and not self.analysis.done()

    def edit(self, edit: Edit) -> None:
        self.stop_analysis()
        self.document.edit(edit)
        self.stamp = next(_stamps)
        self.deep_findings = moved(self.deep_findings, edit)
        self.verdicts, self.visited = moved(self.verdicts, edit), []

    def of_section(self, index: int, document: Document) -> Buffer:
        """Stands in for this one while a request about a section of a pass dump is answered."""
        part = Buffer(self.uri, self.language_id, self.version, document)
        part.section, part.stamp = index, self.stamp
        return part

    async def analysed(self) -> None:
        """Returns when the diagnostics on screen are final."""
        while tasks := [task for task in (self.analysis, self.verification) if task and not task.done()]:
            await asyncio.wait(tasks)

    def stop_analysis(self) -> None:
        if self.analysis:
            self.analysis.cancel()

"""The history of each function in a pass dump: its versions, and the passes that changed it."""

from collections import defaultdict

from irlens.adt.named_tuple import NamedTuple
from irlens.syntax.text import Span
from irlens.workspace.dumps import DumpSection, PassDump
from irlens.workspace.dumps.format import Scope, trimmed


class Version(NamedTuple):
    """A function's text where it first differs from the text before."""

    section: DumpSection
    span: Span
    passes: tuple[DumpSection, ...] = ()
    """The sections of the passes that may have made it. Loop passes do not print the function."""

    @property
    def text(self) -> bytes:
        return self.section.comparable(self.span)


class _Trace:
    """What is known of one function so far."""

    def __init__(self, shown: Version) -> None:
        self.shown = shown
        """The last time that it was printed whole."""
        self.last = shown.section
        """The last section with any part of it."""
        self.blocks: dict[bytes, bytes] = {}
        """Those of `shown`, as the loops that were printed since have them."""
        self.loop_passes: list[DumpSection] = []
        """Those that changed it since. They may have changed blocks that they did not print."""
        self.fresh: set[bytes] = set()
        """The blocks that were printed by the last of them, or later."""

    def differs_from(self, blocks: dict[bytes, bytes]) -> bool | None:
        """None if an earlier loop pass may have made the difference."""
        labels = {label for label, _ in blocks.items() - self.blocks.items()}
        return None if labels and self.loop_passes and labels.isdisjoint(self.fresh) else bool(labels)


class History:
    """A difference between two sections is due to the pass of the later one, or in a dump made before each
    pass, to that of the earlier one."""

    def __init__(self, dump: PassDump) -> None:
        self.dump = dump
        self.versions: dict[str, list[Version]] = defaultdict(list)
        self.loops: dict[DumpSection, str] = {}
        """The function of each section that has only a loop."""
        self.loop_changes: dict[DumpSection, tuple[dict[bytes, bytes], dict[bytes, bytes]]] = {}
        """For a loop pass that may have changed them, its blocks before and after, by label."""
        self._verdicts: dict[DumpSection, set[bool | None]] = defaultdict(set)
        self._traces: dict[str, _Trace] = {}
        self._previous: DumpSection | None = None
        self._module: DumpSection | None = None
        self._function = ""
        for section in dump.sections:
            if section.body.scope is Scope.REMARK:
                self._verdicts[section].add(True)
            elif section.body.scope is not Scope.NOTHING and not dump.is_cut_off(section):
                self._add(section)
                self._previous = section

    def changed(self, section: DumpSection) -> bool | None:
        """Whether its pass changed anything. None if there is nothing to compare with."""
        verdicts = self._verdicts.get(section, set())
        return True if True in verdicts else None if verdicts != {False} else False

    def _add(self, section: DumpSection) -> None:
        if section.is_module and self._module and self._module.body.module_id != section.body.module_id:
            self._traces, self._previous, self._module = {}, None, None
        if section.body.scope is Scope.LOOP:
            self._add_loop(section, section.banner.function or self._function)
        for name, span in section.body.functions.items():
            self._add_function(name, Version(section, span))
            self._function = name
        if section.is_module:
            if self._module:
                self._credit(self._module, section, self._module_differs(self._module, section))
            self._module = section

    def _module_differs(self, old: DumpSection, new: DumpSection) -> bool | None:
        """In more than a function's text. The inliner deletes functions with no banner to say so."""
        if old is self._previous:
            banner = old.banner if new.banner.is_before else new.banner
            is_function_pass = (banner.function or banner.unit) in new.body.functions
            return not is_function_pass and trimmed(old.text) != trimmed(new.text)
        before, after = (self.dump.format.declarations(self.dump.data, s.body) for s in (old, new))
        return not before <= after or (
            None if old.body.functions.keys() - new.body.functions.keys() else False
        )

    def _add_function(self, name: str, version: Version) -> None:
        trace, section = self._traces.get(name), version.section
        self._traces[name] = _Trace(version)
        if trace is None:
            is_new = self._module is not None and section.body.scope is not Scope.MACHINE_CODE
            culprits = self._credit(self._previous, section, True if is_new else None)
            self.versions[name].append(version._replace(passes=culprits if is_new else ()))
            return
        differs = self._differs(trace.shown, version)
        verdict = trace.differs_from(self.dump.format.blocks(version.text)) if trace.loop_passes else differs
        culprits = self._credit(trace.last, section, verdict)
        if differs:
            self.versions[name].append(version._replace(passes=(*trace.loop_passes, *culprits)))

    def _differs(self, old: Version, new: Version) -> bool:
        before, after = (trimmed(self.dump.data[slice(*version.span)]) for version in (old, new))
        if before == after:
            return False
        # Numbers of metadata shift with changes elsewhere, but not when only this function's pass has run.
        is_alone = old.section is self._previous and old.section.unit == new.section.unit
        if is_alone and old.section.body.scope is new.section.body.scope is Scope.FUNCTIONS:
            return len(new.section.body.functions) == 1 or old.text != new.text
        return old.text != new.text

    def _add_loop(self, section: DumpSection, name: str) -> None:
        self.loops[section] = name
        trace = self._traces.get(name)
        if trace is None:
            return
        trace.blocks = trace.blocks or self.dump.format.blocks(trace.shown.text)
        blocks = self.dump.format.blocks(section.comparable(section.body.span))
        verdict = trace.differs_from(blocks)
        for culprit in self._credit(trace.last, section, verdict):
            trace.loop_passes.append(culprit)
            self.loop_changes[culprit] = {b: trace.blocks[b] for b in blocks if b in trace.blocks}, blocks
        trace.fresh = set(blocks) if verdict else trace.fresh | set(blocks)
        trace.blocks |= blocks
        trace.last = section

    def _credit(
        self, old: DumpSection | None, new: DumpSection, differs: bool | None
    ) -> tuple[DumpSection, ...]:
        """Notes a comparison, and gives the section of the pass that may have made a difference."""
        is_before = old is not None and old.banner.is_before
        culprit = new if not new.banner.is_before else old if is_before else None
        if culprit is None:
            return ()
        self._verdicts[culprit].add(differs)
        if old and is_before and old.banner.pass_name == new.banner.pass_name:
            self._verdicts[old].add(differs)
        return () if differs is False else (culprit,)

"""The settings of a project, and their overrides from the command line."""

from pathlib import Path

from irlens.adt.named_tuple import NamedTuple


class Budgets(NamedTuple):
    """Where work stops and says so. Each field is a key of the table `budgets`, written with hyphens."""

    file_megabytes: int = 256
    """A larger file gets an `input-limit` and is not read."""
    init_steps: int = 2_000_000
    """Steps of the initialisation analysis, for one function."""
    isl_operations: int = 300_000
    """isl's own count of operations, for one loop nest."""
    worker_seconds: int = 60
    """How long the server lets the deeper analyses of one file run."""
    program_seconds: int = 60
    """How long an outside program, such as `llvm-dis`, may run."""
    constraint_steps: int = 1_000_000
    """Steps for each question about one struct's constraints: to model, to prove, to search."""


class Settings(NamedTuple):
    include_folders: tuple[Path, ...] = ()
    select: frozenset[str] | None = None
    """The rules to run. None means those that are on by default."""
    ignore: frozenset[str] = frozenset()
    extend_select: frozenset[str] = frozenset()
    severities: tuple[tuple[str, str], ...] = ()
    """Codes, each with the severity that replaces its rule's."""
    exclude: tuple[str, ...] = ()
    """Patterns as in `.gitignore`, from the folder of `file`."""
    budgets: Budgets = Budgets()
    file: Path | None = None
    """Where these were read."""
    baseline: Path | None = None


class Overrides(NamedTuple):
    """What the command line or an editor puts on top of the settings of every file."""

    include_folders: tuple[Path, ...] = ()
    select: frozenset[str] | None = None
    ignore: frozenset[str] = frozenset()
    extend_select: frozenset[str] = frozenset()
    baseline: Path | None = None

    def applied_to(self, settings: Settings) -> Settings:
        if self.select is not None:
            settings = settings._replace(select=self.select, ignore=frozenset(), extend_select=frozenset())
        return settings._replace(
            include_folders=self.include_folders + settings.include_folders,
            ignore=(settings.ignore - self.extend_select) | self.ignore,
            extend_select=settings.extend_select | self.extend_select,
            baseline=self.baseline or settings.baseline,
        )

"""The command lines of LLZK's own programs."""

from collections.abc import Sequence
from pathlib import Path

from irlens.workspace.outside_programs import Toolchain


def _reading(folders: Sequence[Path]) -> list[str]:
    return [*(word for folder in folders for word in ("-I", str(folder))), "--split-input-file", "-"]


def _optimizing(pipeline: str, folders: Sequence[Path]) -> list[str]:
    pipeline = pipeline.strip()
    anchored = pipeline if pipeline.startswith(("builtin.module(", "any(")) else f"builtin.module({pipeline})"
    return [f"--pass-pipeline={anchored}", *_reading(folders)]


TOOLCHAIN = Toolchain(
    binary_name="MLIR bytecode",
    advice="it comes with LLZK, whose `bin` folder must be on PATH",
    disassembler="llzk-opt",
    disassembling=["--mlir-print-debuginfo", "-"],
    optimizer="llzk-opt",
    optimizer_names="llzk|mlir",
    verifying=_reading,
    optimizing=_optimizing,
)

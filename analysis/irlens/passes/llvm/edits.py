"""Utilities of the LLVM passes: names, phis and declarations of intrinsics."""

from collections.abc import Sequence

from irlens.ir.core import Block, Op, Value
from irlens.llvm.module import LLVMModule
from irlens.passes.rewriter import Rewriter, at_start
from irlens.syntax.text import Edit, newline_of
from irlens.workspace.document import Document


def llvm_module(document: Document) -> LLVMModule:
    module = document.module
    assert isinstance(module, LLVMModule)
    return module


def stem(value: Value | Block) -> str:
    """What is made from this is named after it. Empty for a numbered one."""
    name = value.name.lstrip("%").strip('"').removesuffix(".addr")
    return "" if name.isdigit() else name


def insert_phi(
    rewriter: Rewriter, block: Block, phi: Value, incoming: Sequence[tuple[Value, Block]]
) -> Value:
    """Defines `phi`, which may be in use already, and whose name is a hint."""
    rewriter.insert(at_start(block), f"%? = phi {phi.type} {_edges(incoming)}", phi, *_fillings(incoming))
    return phi


def restate_phi(rewriter: Rewriter, phi: Op, incoming: Sequence[tuple[Value, Block]]) -> None:
    """Gives a phi other edges, and keeps its flags and attachments."""
    text, result = rewriter.template(phi)[0], phi.results[0]
    head = text[: text.index("phi") + len("phi")]
    flags = "".join(f" {flag}" for flag in sorted(phi.attributes.get("flags", ())))
    tail = text[text.rindex("]") + 1 :]
    named = [result] * ("%?" in head)
    rewriter.restate(
        phi, f"{head}{flags} {result.type} {_edges(incoming)}{tail}", *named, *_fillings(incoming)
    )


def _fillings(incoming: Sequence[tuple[Value, Block]]) -> list[Value | Block]:
    return [item for pair in incoming for item in pair]


def _edges(incoming: Sequence[object]) -> str:
    return ", ".join(["[ %?, %? ]"] * len(incoming))


def declare_intrinsic(rewriter: Rewriter, result: str, name: str, parameters: str) -> None:
    """Before version 21, LLVM wants a declaration of each intrinsic that is called."""
    module = rewriter.module
    assert isinstance(module, LLVMModule)
    if not module.scope.is_defined(name):
        data = module.source.data
        newline = newline_of(data)
        ending = newline * data.endswith((b"\n", b"\r"))
        rewriter.edit_text(
            Edit(len(data), len(data), f"{newline}declare {result} {name}({parameters}){ending}")
        )

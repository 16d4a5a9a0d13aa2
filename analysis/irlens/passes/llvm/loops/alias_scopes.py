"""Scoped `noalias` metadata for innermost loops, as Polly's ScopAnnotator gives.

LLVM cannot repeat the proofs of the model, and without them it would neither vectorise a loop nor keep its
elements in registers. Each scope is declared ahead of its loop, and so speaks of one run of that loop only.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations, count

import islpy as isl

from irlens.flow.union_find import UnionFind
from irlens.ir.core import Op
from irlens.llvm.module import LLVMModule
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import declare_intrinsic
from irlens.passes.llvm.loops.node_builder import is_innermost
from irlens.passes.llvm.loops.plan import Plan
from irlens.poly import Access
from irlens.poly.analysis.array_dataflow import maps_of
from irlens.syntax.text import Edit, newline_of

_DECLARATION = "@llvm.experimental.noalias.scope.decl"
_MAX_ACCESSES = 64

Instruction = Op | Access
"""An op that is copied, or an access that a transformation has added."""


class NewMetadata:
    """Numbered nodes for the end of a module."""

    def __init__(self, module: LLVMModule) -> None:
        self._module = module
        self._numbers: Iterator[int] | None = None
        self._lines: list[str] = []

    def add(self, text: str) -> str:
        """`{self}` in the text stands for the node's name."""
        if self._numbers is None:
            taken = (int(name[1:]) for name in self._module.symbols if name[0] == "!" and name[1:].isdigit())
            self._numbers = count(max(taken, default=-1) + 1)
        name = f"!{next(self._numbers)}"
        self._lines.append(f"{name} = {text.replace('{self}', name)}")
        return name

    def edits(self) -> list[Edit]:
        data = self._module.source.data
        return [Edit(len(data), len(data), newline_of(data).join(["", *self._lines, ""]))] * bool(self._lines)


class AliasScopes:
    def __init__(self, plan: Plan, code: IRBuilder, metadata: NewMetadata) -> None:
        self._plan, self._code, self._metadata = plan, code, metadata
        self._classes: list[dict[Instruction, Instruction | None]] = []
        """For each innermost loop, the written class of each instruction in it, if it is in one."""
        self._attachments: dict[Instruction, str] = {}

    def annotate(self, loop: isl.AstNode, build: isl.AstBuild) -> isl.AstNode:
        """Called by isl with each loop that it generates."""
        if not is_innermost(loop):
            return loop
        self._classes.append(self._alias_classes(build.get_schedule()))
        return loop.set_annotation(isl.Id(str(len(self._classes) - 1)))

    @contextmanager
    def around(self, loop: isl.AstNode) -> Iterator[None]:
        """Declares the scopes of a loop that is about to be emitted."""
        classes = self._classes[int(loop.get_annotation().get_name())] if is_innermost(loop) else {}
        if len(set(classes.values())) > 1:
            add = self._metadata.add
            domain = add('distinct !{{self}, !"irlens"}')
            scopes = {
                c: add(f"distinct !{{{{self}}, {domain}}}") for c in dict.fromkeys(classes.values()) if c
            }
            declare_intrinsic(self._code.rewriter, "void", _DECLARATION, "metadata")
            texts = {}
            for written in dict.fromkeys(classes.values()):
                others = ", ".join(scope for other, scope in scopes.items() if other is not written)
                texts[written] = f", !noalias {add(f'!{{{others}}}')}" if others else ""
                if written:
                    own = add(f"!{{{scopes[written]}}}")
                    self._code.emit_statement(f"call void {_DECLARATION}(metadata {own})")
                    texts[written] += f", !alias.scope {own}"
            self._attachments = {instruction: texts[written] for instruction, written in classes.items()}
        yield
        self._attachments = {}

    def attachments(self, instruction: Instruction) -> str:
        """The text to end a load or a store with."""
        return self._attachments.get(instruction, "")

    def _alias_classes(self, schedule: isl.UnionMap) -> dict[Instruction, Instruction | None]:
        """Two share a class if one may write what the other touches in one run of the loop."""
        groups = {leader.name: members for leader, members in self._plan.groups.items()}
        touched: list[tuple[Instruction, Access, isl.Map]] = []
        for times in maps_of(schedule):
            runs = times.flatten_range()
            runs = runs.project_out(isl.dim_type.out, runs.dim(isl.dim_type.out) - 1, 1).reverse()
            for member in groups[times.get_tuple_name(isl.dim_type.in_) or ""]:
                for access in self._plan.scalars.memory(member):
                    elements = runs.set_tuple_name(isl.dim_type.out, member.name).apply_range(access.relation)
                    touched.append((access.op if access.effect and access.op else access, access, elements))
        if len(touched) > _MAX_ACCESSES:
            return {}
        classes = UnionFind([instruction for instruction, _, _ in touched])
        for (one, a, these), (other, b, those) in combinations(touched, 2):
            may_conflict = a.array is b.array and (a.is_write or b.is_write)
            if may_conflict and not these.intersect_params(self._plan.context).is_disjoint(those):
                classes.join(one, other)
        written = {classes.find(instruction) for instruction, access, _ in touched if access.is_write}
        roots = {
            instruction: classes.find(instruction)
            for instruction, _, _ in touched
            if _takes_scope(instruction)
        }
        return {instruction: root if root in written else None for instruction, root in roots.items()}


def _takes_scope(instruction: Instruction) -> bool:
    if isinstance(instruction, Access):
        return True
    has_own = {"alias.scope", "noalias"} & set(instruction.attributes.get("attachments", ()))
    return instruction.name in ("load", "store") and instruction.attributes["is_simple"] and not has_own

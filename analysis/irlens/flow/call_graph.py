"""The call graph, looked up on demand, and the cache for results that depend on other functions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from importlib import import_module
from typing import Any, TypeVar

from irlens.ir.calls import CallEffect
from irlens.ir.core import Function, Op, Type, Value
from irlens.ir.memory import Effect
from irlens.ir.module import Module
from irlens.workspace.cache import Question, World
from irlens.workspace.document import Document

T = TypeVar("T")


class CallGraph(World):
    """Belongs to one version of a file. Each language extends it; by itself, it sees no other function.

    A function is known by a *key*, which stays the same from one version to the next.
    """

    def __init__(self, module: Module | None = None) -> None:
        super().__init__()
        self.module = module

    def effects(self, op: Op, declared: Sequence[Effect]) -> Sequence[Effect | CallEffect]:
        """What an op does, given its `Semantics.effects`."""
        return declared

    def key(self, function: Function) -> Hashable:
        return None

    def function_at(self, address: Value) -> Hashable:
        """The key of the function in sight whose address a constant is, or None."""
        return None

    def definition(self, key: Hashable, max_lines: int) -> Function | None:
        """The function with its body, unless it is longer. Use `callee`, which records the lookup."""
        return None

    def find_callers(self, key: Hashable) -> tuple[Hashable, ...] | None:
        """The keys of the functions that call it, or None if it may be called from elsewhere too."""
        return None

    def copied_argument(self, parameter: Value) -> tuple[Type, int] | None:
        """The type and size of the object, if a parameter points to the callee's own copy of it."""
        return None

    def is_constant(self, value: Value) -> bool:
        """Whether it is the address of a global that never changes."""
        return False

    def is_never_stored(self, value: Value) -> bool:
        """Whether it is the address of an internal global that is only ever loaded. That reads the file."""
        return False

    def member_of(self, read: Op) -> str | None:
        """The member in which the subcomponent that an op reads is kept."""
        return None

    def derived_parameter(self, function: Function, name: str, given: Mapping[str, int]) -> int | None:
        """The value of a template's constant that is computed from its parameters."""
        return None

    def template_parameters(self, function: Function, name: str) -> Sequence[str]:
        """Those from which a template's constant is computed: itself, if it is a parameter."""
        return (name,)

    def callee(self, key: Hashable, max_lines: int) -> Function | None:
        found = self.ask(_body, key, max_lines)
        return found[0] if found else None

    def callers(self, function: Function) -> tuple[Hashable, ...] | None:
        return self.ask(type(self).find_callers, self.key(function))

    def distance(self, function: Function, other: Function) -> int:
        """From the start of one function to that of another in the same file."""
        return 0 if other is function else self.ask(_distance, function, other)

    def cached(self, function: Function, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(function, self, *arguments)`, kept with the function for as long as its lookups hold."""
        results, key = function.analysis(_results), (type(self), compute, arguments)
        if not self.is_cached(function, compute, *arguments):
            results[key] = self.record(lambda: compute(function, self, *arguments))
        result: T = results[key][0]
        return result

    def is_cached(self, function: Function, compute: Callable[..., Any], *arguments: Hashable) -> bool:
        entry = function.analysis(_results).get((type(self), compute, arguments))
        return entry is not None and self.confirms(entry[1])


def call_graph(document: Document) -> CallGraph:
    module = document.module
    made = module.root.analysis(_graphs)
    if not made:
        made.append(import_module(f"irlens.{document.language}.call_graph").create(module))
    return made[0]


def forget_all_but(compute: Callable[..., Any], function: Function) -> None:
    """Drops a function's analyses, but for the results of `CallGraph.cached` for `compute`."""
    kept = {key: entry for key, entry in function.analysis(_results).items() if key[1] is compute}
    function.forget_analyses()
    function.analysis(_results).update(kept)


def _graphs(root: Function) -> list[CallGraph]:
    return []


def _results(function: Function) -> dict[tuple[Any, ...], tuple[Any, dict[Question, Any]]]:
    return {}


def _body(graph: CallGraph, key: Hashable, max_lines: int) -> tuple[Function, object] | None:
    """A function that is lowered anew stays the same object, but its revision does not."""
    function = graph.definition(key, max_lines)
    return (function, function.revision) if function and function.has_body else None


def _distance(graph: CallGraph, function: Function, other: Function) -> int:
    return other.start - function.start

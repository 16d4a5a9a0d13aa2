"""The dependency cache: a result is kept while every outside lookup that it made gives the same answer."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

Question = tuple[Callable[..., Any], tuple[Any, ...]]


class World:
    """What lies outside functions in one version of a file. Languages add the methods that look things up.

    Answers are compared with `==` between versions, so they hold no offsets and never change.
    """

    def __init__(self) -> None:
        self._answers: dict[Question, Any] = {}
        self._recording: dict[Question, Any] = {}

    def ask(self, lookup: Callable[..., V], *arguments: Hashable) -> V:
        """`lookup(self, *arguments)`, noted as a dependency of whatever is being computed."""
        question = (lookup, arguments)
        answer: V = self._answer(question)
        self._recording[question] = answer
        return answer

    def once(self, compute: Callable[..., V], *arguments: Hashable) -> V:
        """Like `ask`, but no dependency: for the steps that several lookups share."""
        answer: V = self._answer((compute, arguments))
        return answer

    def _answer(self, question: Question) -> Any:
        if question not in self._answers:
            self._answers[question] = question[0](self, *question[1])
        return self._answers[question]

    def record(self, compute: Callable[[], V]) -> tuple[V, dict[Question, Any]]:
        """A result and its dependencies, which are also those of the computation around it."""
        outer, self._recording = self._recording, {}
        try:
            return compute(), self._recording
        finally:
            outer.update(self._recording)
            self._recording = outer

    def confirms(self, dependencies: dict[Question, Any]) -> bool:
        """Whether the answers still hold. If so, they count as looked up."""
        for question, answer in dependencies.items():
            if self._answer(question) != answer:
                return False
        self._recording.update(dependencies)
        return True

    def rely_on(self, dependencies: dict[Question, Any]) -> None:
        """`confirms` for answers that this very world gave."""
        self._recording.update(dependencies)


class Memo(Generic[K, V]):
    """Results by key. What goes unused from one `age` to the next is dropped."""

    def __init__(self) -> None:
        self._young: dict[K, tuple[V, dict[Question, Any]]] = {}
        self._old: dict[K, tuple[V, dict[Question, Any]]] = {}

    def get(self, world: World, key: K, compute: Callable[[], V]) -> V:
        entry = self._young.get(key) or self._old.get(key)
        if entry is None or not world.confirms(entry[1]):
            entry = world.record(compute)
        self._young[key] = entry
        return entry[0]

    def age(self, text_size: int) -> None:
        """Starts a new generation, if this one has more entries than a text of that size may need."""
        if len(self._young) >= 200 + text_size // 100:
            self._old, self._young = self._young, {}


class FunctionStore(Generic[K, V]):
    """Hands the same function object to each version of a file in which its key (place and text) recurs."""

    def __init__(self) -> None:
        self._previous: dict[K, V] = {}
        self._current: dict[K, V] = {}
        self._dependencies: dict[V, dict[Question, Any]] = {}

    def start_version(self) -> None:
        self._previous, self._current = self._current, {}
        alive = set(self._previous.values())
        self._dependencies = {f: found for f, found in self._dependencies.items() if f in alive}

    def claim(self, key: K, create: Callable[[], V]) -> V:
        """The last version's function for `key`, or a new one. No two places get the same."""
        function = self._previous.pop(key, None) or create()
        self._current.setdefault(key, function)
        return function

    def refresh(self, world: World, function: V, lower: Callable[[], object]) -> dict[Question, Any]:
        """Calls `lower` unless `function` was lowered before and its lookups still hold.

        Gives those lookups, to which an analysis of the function may add its own.
        """
        known = self._dependencies.get(function)
        if known is None or not world.confirms(known):
            known = self._dependencies[function] = world.record(lower)[1]
        return known

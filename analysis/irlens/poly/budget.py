"""isl's operation budget. All isl objects live in the default context, since contexts must not be mixed."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

import islpy as isl

from irlens.poly.model import NotModelledError
from irlens.watchdog import WATCHDOG

B = TypeVar("B", bound="Budgeted")
P = ParamSpec("P")
T = TypeVar("T")


@contextmanager
def limited(operations: int) -> Iterator[None]:
    """Raises `NotModelledError` if isl fails, or has done that many operations. An outer one starts anew."""
    context = isl.DEFAULT_CONTEXT
    outer = context.get_max_operations()
    context.set_max_operations(operations)
    context.reset_operations()
    try:
        with nullcontext() if outer else WATCHDOG.timing():
            yield
    except (isl.Error, TypeError) as error:
        # The limit shows as errors of several kinds, so ask whether isl still works.
        if not _is_spent():
            if isinstance(error, TypeError):
                raise
            raise NotModelledError(f"isl failed: {error}", is_limit=True) from error
        reason = f"isl needs more than {operations:,} operations (the setting budgets.isl-operations)"
        raise NotModelledError(reason, is_limit=True) from error
    finally:
        context.set_max_operations(outer)
        context.reset_operations()


def _is_spent() -> bool:
    try:
        isl.Set("{ [i] : i > 0 }")
    except isl.Error:
        return True
    return False


class Budgeted(Protocol):
    operations: int
    answers: dict[Hashable, Any]


def question(method: Callable[Concatenate[B, P], T]) -> Callable[Concatenate[B, P], T]:
    """A method that runs once for the same arguments, also if that fails.

    It has its object's whole budget, whoever asks, so that no answer depends on what was asked before.
    """

    @wraps(method)
    def ask(self: B, /, *arguments: P.args, **options: P.kwargs) -> T:
        key = (method.__name__, arguments, tuple(options.items()))
        if key not in self.answers:
            try:
                with limited(self.operations):
                    self.answers[key] = method(self, *arguments, **options)
            except NotModelledError as error:
                self.answers[key] = error.with_traceback(None)
        isl.DEFAULT_CONTEXT.reset_operations()
        answer: T | NotModelledError = self.answers[key]
        if isinstance(answer, NotModelledError):
            raise NotModelledError(str(answer), answer.op, answer.is_limit)
        return answer

    return ask

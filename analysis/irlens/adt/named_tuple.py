"""`typing.NamedTuple`, but quicker to define, to construct and to read.

The standard one compiles a constructor for each class, which is a fifth of checking a small file.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

from irlens.adt import _named_tuple


class _Methods(_named_tuple.Base):
    __slots__ = ()

    @classmethod
    def _make(cls, values: Iterable[Any]) -> Self:
        return cls(*values)

    def _replace(self, /, **changes: Any) -> Self:
        values = list(map(changes.pop, self._fields, self))
        return type(self)(*values, **changes)

    __replace__ = _replace

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self._asdict().items())})"


class _Definer(type):
    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        if not bases:
            return super().__new__(cls, name, bases, body)
        # Of the plain metaclass, since any other slows `isinstance` down.
        defined: Any = type(name, (_Methods, *bases[1:]), {**body, "__slots__": ()})
        fields = defined._fields = tuple(defined.__annotations__)
        defined.__match_args__ = fields  # type: ignore[misc]
        defined._field_defaults = {field: body[field] for field in fields if field in body}
        for position, field in enumerate(fields):
            setattr(defined, field, _named_tuple.field(defined, position))
        return defined


if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:
    NamedTuple = _Definer("NamedTuple", (), {})

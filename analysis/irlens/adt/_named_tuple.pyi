from typing import Any, ClassVar, Self

class Base(tuple[Any, ...]):
    _fields: ClassVar[tuple[str, ...]]
    _field_defaults: ClassVar[dict[str, Any]]
    def __new__(cls, *given: Any, **named: Any) -> Self: ...

def field(type: type[Base], position: int, /) -> object: ...

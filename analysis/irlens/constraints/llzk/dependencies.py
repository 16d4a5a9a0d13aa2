"""What a struct's analysis depends on: the definitions that it reaches, and a fingerprint of each."""

from collections.abc import Iterable, Iterator

from irlens.ir.core import Function, Type
from irlens.llzk.attributes import SymbolRef
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import FeltType, StructType, inner_types, parameters_in


class Mentions:
    """The symbols and fields that a function names. Once it is lowered again, it gets a new one."""

    def __init__(self, function: Function) -> None:
        ops = {op.form: op for op in function.walk()}.values()
        signature = function.attributes.get("function_type")
        written = [value for op in ops for value in op.attributes.values()]
        written += [parameter for op in ops for parameter in op.attributes.get("templateParams", ())]
        written += [signature, *(result.type for op in ops for result in op.results)]
        self.types = list(dict.fromkeys(value for value in written if isinstance(value, Type)))
        self.references = [value for value in written if isinstance(value, SymbolRef)]
        self.written_globals = [op.attributes.get("name_ref") for op in ops if op.name == "global.write"]


def mentions(function: Symbol) -> Mentions:
    return function.lowered().analysis(Mentions)


def fingerprint(symbol: Symbol) -> object:
    """Equal in two versions of a file only if the definition means the same, given the same for its uses."""
    if isinstance(symbol.op, Function):
        return mentions(symbol)
    return symbol.path, symbol.kind, dict(symbol.op.attributes)


def types_of(symbol: Symbol) -> list[Type]:
    if isinstance(symbol.op, Function):
        return mentions(symbol).types
    return [value for value in symbol.op.attributes.values() if isinstance(value, Type)]


def uses(symbol: Symbol) -> Iterator[Symbol]:
    """The definitions that this one holds or names."""
    if symbol.kind == "struct.def":
        yield from symbol.members.values()
    elif symbol.parent and symbol.parent.kind == "struct.def":
        yield symbol.parent
    if symbol.parent and symbol.parent.kind == "poly.template":
        yield from (m for m in symbol.parent.members.values() if m.kind in ("poly.param", "poly.expr"))
    types = types_of(symbol)
    references = [type.symbol for type in inner_types(types) if isinstance(type, StructType)]
    references += (parameter for parameter in parameters_in(types) if isinstance(parameter, SymbolRef))
    references += mentions(symbol).references if isinstance(symbol.op, Function) else ()
    yield from filter(None, (symbol.resolve(reference.path) for reference in dict.fromkeys(references)))


def felt_types(symbols: Iterable[Symbol]) -> Iterator[FeltType]:
    return (t for symbol in symbols for t in inner_types(types_of(symbol)) if isinstance(t, FeltType))

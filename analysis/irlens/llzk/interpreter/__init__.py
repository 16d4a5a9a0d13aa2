"""Running LLZK: `run` computes the main struct's witness, and `call` runs any one function.

    >>> run(document, [3, 4], Options(aggregates="alias"))
    {'sum': '7'}

Both take a document without errors, and take and give what `json` reads and writes. They raise `RunError`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from irlens.ir.core import Function
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.interpreter.control_flow import Machine, Place, RunError
from irlens.llzk.interpreter.json_values import Exchange
from irlens.llzk.interpreter.options import Options
from irlens.llzk.interpreter.scope import Scope
from irlens.llzk.interpreter.values import StopError
from irlens.llzk.module import LlzkModule
from irlens.llzk.types import StructType
from irlens.workspace.document import Document

__all__ = ["Options", "Place", "RunError", "call", "run"]

Inputs = Sequence[Any] | Mapping[str, Any]
"""The arguments in order, or by their `function.arg_name`."""


def run(document: Document, inputs: Inputs = (), options: Options | None = None) -> dict[str, Any]:
    """The public members of the struct that `llzk.main` names, as its `@compute` leaves them."""
    machine = Machine(document, options or Options())
    symbols = (symbol for chunk in _module_of(document).chunks for symbol in chunk.symbols)
    module = next((s for s in symbols if isinstance(s.op.attributes.get("llzk.main"), StructType)), None)
    if module is None:
        raise RunError("no module has `llzk.main`, so there is no main struct to run")
    try:
        struct = Scope(module, machine).of_struct(module.op.attributes["llzk.main"])
        function = struct.symbol.members.get("compute") or struct.symbol.members["product"]
    except StopError as error:
        raise RunError(str(error)) from error
    outputs: dict[str, Any] = _exchange(machine, Scope(function, machine, struct.bindings), inputs)[0]
    return outputs


def call(
    document: Document, function: Function, inputs: Inputs = (), options: Options | None = None
) -> list[Any]:
    """The results of one of the document's functions. A struct is given by its public members."""
    machine, symbol = Machine(document, options or Options()), _module_of(document).symbol_around(function)
    if symbol.kind != "function.def":
        raise RunError(f"{spell_symbol(symbol.name)} is a {symbol.kind}, which cannot be called")
    return _exchange(machine, Scope(symbol, machine), inputs)


def _module_of(document: Document) -> LlzkModule:
    if not isinstance(document.module, LlzkModule):
        raise RunError("only LLZK can be run")
    return document.module


def _exchange(machine: Machine, scope: Scope, inputs: Inputs) -> list[Any]:
    exchange = Exchange(machine.store)
    try:
        results = machine.execute(scope, exchange.arguments(scope, inputs))
        return exchange.results(scope, results)
    except StopError as error:
        raise RunError(str(error)) from error

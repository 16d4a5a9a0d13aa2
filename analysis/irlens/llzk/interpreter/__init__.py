"""The LLZK interpreter: `run` computes the main struct's witness, and `call` runs any one function.

    >>> run(document, [3, 4], Options(aggregates="alias"))
    {'sum': '7'}

Both take a document without errors, and take and give what `json` reads and writes. They raise `RunError`.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.ir.core import Function
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.interpreter.constraint_checker import ConstraintChecker
from irlens.llzk.interpreter.control_flow import Interpreter, RunError, StackEntry
from irlens.llzk.interpreter.json_values import JsonConverter
from irlens.llzk.interpreter.options import Options
from irlens.llzk.interpreter.scope import Scope
from irlens.llzk.interpreter.values import StopError
from irlens.llzk.module import LlzkModule
from irlens.llzk.types import StructType
from irlens.workspace.document import Document

__all__ = ["Options", "RunError", "StackEntry", "call", "run"]

Inputs = Sequence[Any] | Mapping[str, Any]
"""The arguments in order, or by their `function.arg_name`."""


def run(
    document: Document,
    inputs: Inputs = (),
    options: Options | None = None,
    *,
    all_members: bool = False,
    constraints: bool = False,
    witness: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """The public members, or all, of the struct that `llzk.main` names, as its `@compute` leaves them.

    With `constraints`, they must satisfy its `@constrain`. A `witness` gives every member, and takes the
    place of `@compute`.
    """
    symbols = (symbol for chunk in _module_of(document).chunks for symbol in chunk.symbols)
    module = next((s for s in symbols if isinstance(s.op.attributes.get("llzk.main"), StructType)), None)
    if module is None:
        raise RunError("no module has `llzk.main`, so there is no main struct to run")
    options = options or Options()
    kind = ConstraintChecker if constraints else Interpreter
    interpreter = kind(document, options, Budget(options.most_steps))
    converter = JsonConverter(interpreter.store, all_members)
    with _located_errors(interpreter):
        struct = Scope(module, interpreter).of_struct(module.op.attributes["llzk.main"])
        functions = struct.symbol.members
        compute = Scope(functions.get("compute") or functions["product"], interpreter, struct.bindings)
        arguments = converter.arguments(compute, inputs)
        if witness is None:
            members = interpreter.execute(compute, [interpreter.store.copy(value) for value in arguments])[0]
        else:
            members = converter.witness(struct, witness)
        if isinstance(interpreter, ConstraintChecker) and (witness is not None or "constrain" in functions):
            constrain = functions.get("constrain") or functions["product"]
            interpreter.check(Scope(constrain, interpreter, struct.bindings), members, arguments)
        outputs: dict[str, Any] = converter.results(compute, [members])[0]
        return outputs


def call(
    document: Document,
    function: Function,
    inputs: Inputs = (),
    options: Options | None = None,
    *,
    all_members: bool = False,
    constraints: bool = False,
) -> list[Any]:
    """The results of one of the document's functions. With `constraints`, those that it meets must hold."""
    symbol, options = _module_of(document).symbol_around(function), options or Options()
    if symbol.kind != "function.def":
        raise RunError(f"{spell_symbol(symbol.name)} is a {symbol.kind}, which cannot be called")
    kind = ConstraintChecker if constraints else Interpreter
    interpreter = kind(document, options, Budget(options.most_steps))
    converter, scope = JsonConverter(interpreter.store, all_members), Scope(symbol, interpreter)
    with _located_errors(interpreter):
        return converter.results(scope, interpreter.execute(scope, converter.arguments(scope, inputs)))


def _module_of(document: Document) -> LlzkModule:
    if not isinstance(document.module, LlzkModule):
        raise RunError("only LLZK can be run")
    return document.module


@contextmanager
def _located_errors(interpreter: Interpreter) -> Iterator[None]:
    try:
        yield
    except StopError as error:
        raise interpreter.located(error) from error
    except OutOfBudgetError as error:
        message = f"the run has not ended after {interpreter.options.most_steps} steps; see --max-steps"
        raise interpreter.located(StopError(message)) from error

"""Control flow: blocks, structured ops and calls.

Each region that is being run is a generator, which yields the regions that it wants run and is sent their
results. So neither nesting nor calls use Python's stack.
"""

from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple

from irlens.flow.arithmetic import signed
from irlens.ir.core import Function, Op, Region
from irlens.ir.form import Form
from irlens.llzk.attributes import SymbolRef
from irlens.llzk.form import form_of
from irlens.llzk.interpreter.operations import Frame, Operation, operation_for
from irlens.llzk.interpreter.options import MAX_CALL_DEPTH, Options
from irlens.llzk.interpreter.scope import Scope, ScopedType
from irlens.llzk.interpreter.store import Store
from irlens.llzk.interpreter.values import Array, Datum, StopError, as_signed
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import StructType
from irlens.workspace.document import Document

Task = Generator[Any, list[Datum], list[Datum]]


class Place(NamedTuple):
    document: Document
    op: Op

    @property
    def function(self) -> Function:
        return self.op if isinstance(self.op, Function) else self.op.block.function


class RunError(Exception):
    def __init__(self, message: str, stack: Sequence[Place] = ()) -> None:
        super().__init__(message)
        self.stack = stack
        """The op that failed, then the calls that led to it. Empty for a fault in the inputs or outputs."""


class Machine:
    def __init__(self, document: Document, options: Options) -> None:
        self.options = options
        self.store = Store(options)
        self._documents = {document.module.root: document}
        self._stack: list[Op] = []
        """The op that each active function is at."""
        self._operations: dict[Form, Operation] = {}
        self._structured: dict[str, Callable[[Frame, Op], Task]] = {
            "function.call": self._call,
            "scf.if": self._if,
            "scf.for": self._for,
            "scf.while": self._while,
            "scf.index_switch": self._switch,
            "scf.execute_region": lambda frame, op: self._region(frame, op.regions[0]),
            "bool.forall": self._quantifier,
            "bool.exists": self._quantifier,
        }

    def execute(self, scope: Scope, arguments: list[Datum]) -> list[Datum]:
        """Runs the function whose scope this is."""
        tasks = [self._function(scope, arguments)]
        results: Any = None
        while tasks:
            try:
                tasks.append(tasks[-1].send(results))
                results = None
            except StopIteration as end:
                tasks.pop()
                results = end.value
            except StopError as error:
                places = [Place(self._document_of(op), op) for op in reversed(self._stack)]
                raise RunError(str(error), places) from error
        return list(results)

    def constant(self, definition: Symbol, scope: Scope) -> Datum:
        if definition.kind == "global.def":
            return self.store.global_value(definition, scope)
        if any(op.block.function is definition.op for op in self._stack):
            raise StopError(f"{SymbolRef((definition.name,))} depends on itself")
        return self.execute(scope.inside(definition, scope.arguments), [])[0]

    def _document_of(self, op: Op) -> Document:
        while hasattr(op, "block"):
            op = op.parent
        pending = [] if op in self._documents else list(self._documents.values())
        while pending:
            document = pending.pop()
            for include in (inner for inner in document.module.root.walk() if inner.name == "include.from"):
                included = document.include(include.attributes.get("path", ""))
                if included and included.module.root not in self._documents:
                    self._documents[included.module.root] = included
                    pending.append(included)
        assert isinstance(op, Function)
        return self._documents[op]

    def _function(self, scope: Scope, arguments: list[Datum]) -> Task:
        function = scope.symbol.op
        assert isinstance(function, Function)
        self._document_of(function).module.load(function)
        if fault := next((found for found in function.findings if found.is_invalidity), None):
            raise StopError(f"{function.symbol} has an error: {fault.message}")
        if not function.regions:
            raise StopError(f"{function.symbol} is only declared, so it cannot be run")
        if len(self._stack) >= MAX_CALL_DEPTH:
            raise StopError(f"calls are nested more than {MAX_CALL_DEPTH} deep")
        self._stack.append(function)
        results = yield self._region(Frame(self.store, scope, {}), function.regions[0], arguments)
        self._stack.pop()
        return results

    def _region(self, frame: Frame, region: Region, arguments: Sequence[Datum] = ()) -> Task:
        """Gives the operands of the terminator that leaves the region."""
        block, values, stack = region.blocks[0], frame.values, self._stack
        while True:
            self.store.spend(1 + len(block.ops))
            values.update(zip(block.arguments, arguments, strict=True))
            for op in block.ops:
                stack[-1] = op
                if operation := self._operations.get(op.form):
                    result = operation(frame, op)
                elif op.name in self._structured:
                    results = yield self._structured[op.name](frame, op)
                    values.update(zip(op.results, results, strict=True))
                    continue
                elif op.form.spec.is_terminator:
                    break
                else:
                    result = self._operations.setdefault(op.form, operation_for(op))(frame, op)
                if op.results:
                    values[op.results[0]] = result
            else:
                return []
            if op.name in ("scf.condition", "cf.cond_br", "bool.yield"):
                frame.used(op.operands[0])
            arguments = [values[operand] for operand in op.operands]
            if not op.labels:
                return arguments
            taken = int(op.name == "cf.cond_br" and not arguments[0])
            counts = form_of(op).label_operands
            first = len(arguments) - sum(counts[taken:])
            block, arguments = op.labels[taken], arguments[first : first + counts[taken]]

    def _call(self, frame: Frame, op: Op) -> Task:
        operands = op.operands[: form_of(op).value_count]
        arguments = [frame.moved(operand) for operand in operands]
        callee = self._callee(frame, op)
        signature = callee.symbol.op.attributes["function_type"]
        for declared, operand, argument in zip(signature.inputs, operands, arguments, strict=True):
            callee.infer(declared, ScopedType(operand.type, frame.scope), argument)
        for declared, result in zip(signature.results, op.results, strict=True):
            callee.infer(declared, ScopedType(result.type, frame.scope))
        results = yield self._function(callee, arguments)
        return [self.store.moved(result) for result in results]

    def _callee(self, frame: Frame, op: Op) -> Scope:
        """With the parameters that the call spells out."""
        scope, reference = frame.scope, op.attributes["callee"]
        if scope.is_parameter(reference.path[0]):
            return _callee_through_parameter(scope, op)
        function = scope.resolve(reference)
        if function.parent and function.parent.kind == "struct.def" and op.results:
            type, written_in = scope.actual(op.results[0].type)
            if isinstance(type, StructType):
                return scope.inside(function, written_in.of_struct(type, frame.map_operands(op)).arguments)
        return scope.inside(function, [scope.meaning(p) for p in op.attributes.get("templateParams", ())])

    def _if(self, frame: Frame, op: Op) -> Task:
        taken = 0 if frame.used(op.operands[0]) else 1
        return (yield self._region(frame, op.regions[taken])) if taken < len(op.regions) else []

    def _switch(self, frame: Frame, op: Op) -> Task:
        index, cases = as_signed(frame.used(op.operands[0])), op.attributes["cases"]
        taken = cases.index(index) if index in cases else len(cases)
        # The generic form puts the default first.
        return self._region(frame, op.regions[(taken + form_of(op).is_generic) % len(op.regions)])

    def _for(self, frame: Frame, op: Op) -> Task:
        domain = frame.scope.domain(op.operands[0].type)
        assert domain
        assert domain.modulus
        lower, upper, step = (signed(bound, domain) for bound in frame.all_used(op.operands[:3]))
        if step <= 0 and lower < upper:
            raise StopError(f"the loop's step is {step}, but must be positive")
        carried = [frame.values[operand] for operand in op.operands[3:]]
        for counter in range(lower, upper, max(step, 1)):
            carried = yield self._region(frame, op.regions[0], [counter % domain.modulus, *carried])
        return carried

    def _while(self, frame: Frame, op: Op) -> Task:
        carried = [frame.values[operand] for operand in op.operands]
        while True:
            self._stack[-1] = op
            holds, *forwarded = yield self._region(frame, op.regions[0], carried)
            if not holds:
                return forwarded
            self._stack[-1] = op
            carried = yield self._region(frame, op.regions[1], forwarded)

    def _quantifier(self, frame: Frame, op: Op) -> Task:
        array, verdicts = frame.used(op.operands[0]), set()
        for index in range(array.shape[0]):
            items = self.store.all_moved(array.items[array.part([index])])
            element = Array(array.shape[1:], items) if array.shape[1:] else items[0]
            verdicts.update((yield self._region(frame, op.regions[0], [element])))
        return [int(all(verdicts) if op.name == "bool.forall" else any(verdicts))]


def _callee_through_parameter(scope: Scope, op: Op) -> Scope:
    reference = op.attributes["callee"]
    bound = scope.bindings.get(reference.path[0])
    if not (isinstance(bound, ScopedType) and isinstance(bound.type, StructType)):
        raise StopError(f"{SymbolRef(reference.path[:1])} does not stand for a struct here")
    struct = bound.scope.of_struct(bound.type)
    function = struct.symbol.members.get(reference.path[-1])
    signature = function.op.attributes.get("function_type") if function else None
    if function is None or signature is None or len(signature.inputs) != form_of(op).value_count:
        raise StopError(f"{bound.type.symbol} has no function that fits this call of {reference}")
    return struct.inside(function, struct.arguments)

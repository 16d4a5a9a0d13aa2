"""The interpreter's control flow: blocks, structured ops and calls.

Each region that is being run is a generator, which yields the regions that it wants run and is sent their
results, or thrown their `RunError`. So neither nesting nor calls use Python's stack.
"""

from collections.abc import Callable, Generator, Sequence
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.arithmetic import signed
from irlens.flow.budget import Budget
from irlens.ir.core import Function, Op, Region
from irlens.ir.form import Form
from irlens.llzk.attributes import SymbolRef
from irlens.llzk.form import form_of
from irlens.llzk.interpreter.operations import Frame, Operation, operation_for
from irlens.llzk.interpreter.options import MAX_CALL_DEPTH, Options
from irlens.llzk.interpreter.scope import Scope, ScopedType
from irlens.llzk.interpreter.store import Store
from irlens.llzk.interpreter.values import Array, Datum, Opaque, StopError, Unwritten
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import StructType
from irlens.workspace.document import Document

Task = Generator[Any, list[Datum], list[Datum]]


class StackEntry(NamedTuple):
    """Where one active function is."""

    document: Document
    op: Op
    iterations: Sequence[tuple[Op, int]] = ()
    """The loops around the op, outermost first, each with the iteration that it is in, from 0."""

    @property
    def function(self) -> Function:
        return self.op if isinstance(self.op, Function) else self.op.block.function


class RunError(Exception):
    def __init__(
        self,
        message: str,
        stack: Sequence[StackEntry] = (),
        culprit: Opaque | None = None,
        creation: StackEntry | None = None,
    ) -> None:
        super().__init__(message)
        self.stack = stack
        """The op that failed, then the calls that led to it. Empty for a fault in the inputs or outputs."""
        self.culprit = culprit
        """The value whose number was needed, if that is what stopped the run."""
        self.creation = creation
        """Where that value was created, if it was never written."""


class Interpreter:
    """Computes witnesses, and passes over constraints. A subclass gives some ops another meaning."""

    def __init__(self, document: Document, options: Options, budget: Budget) -> None:
        self.options = options
        self.store = Store(options, budget)
        self._documents = {document.module.root: document}
        self._stack: list[Op] = []
        """The op that each active function is at."""
        self._frames: list[Frame] = []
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
        failure: RunError | None = None
        while tasks:
            try:
                tasks.append(tasks[-1].throw(failure) if failure else tasks[-1].send(results))
                results = failure = None
            except StopIteration as end:
                tasks.pop()
                results, failure = end.value, None
            except (StopError, RunError) as error:
                tasks.pop()
                failure = (self.located(error) if isinstance(error, StopError) else error).with_traceback(
                    None
                )
        if failure:
            raise failure
        return list(results)

    def located(self, error: StopError) -> RunError:
        """The error, with the place at which the run is now."""
        stack = []
        for op, frame in zip(reversed(self._stack), reversed(self._frames), strict=True):
            loops = [(loop, frame.iterations[loop]) for loop in op.ancestors() if loop in frame.iterations]
            stack.append(StackEntry(self._document_of(op), op, loops[::-1]))
        origin = error.culprit.origin if isinstance(error.culprit, Unwritten) else None
        creation = StackEntry(self._document_of(origin), origin) if origin else None
        return RunError(str(error), stack, error.culprit, creation)

    def operation_for(self, op: Op) -> Operation:
        """What the ops of this one's form do."""
        return operation_for(op)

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
        self._frames.append(Frame(self.store, scope, {}, {}))
        results = yield self._region(self._frames[-1], function.regions[0], arguments)
        self._stack.pop()
        self._frames.pop()
        return results

    def _region(self, frame: Frame, region: Region, arguments: Sequence[Datum] = ()) -> Task:
        """Gives the operands of the terminator that leaves the region."""
        block, values, stack, operations = region.blocks[0], frame.values, self._stack, self._operations
        while True:
            self.store.spend(1 + len(block.ops))
            values.update(zip(block.arguments, arguments, strict=True))
            for op in block.ops:
                stack[-1] = op
                if operation := operations.get(op.form):
                    result = operation(frame, op)
                elif op.name in self._structured:
                    results = yield self._structured[op.name](frame, op)
                    values.update(zip(op.results, results, strict=True))
                    continue
                elif op.form.spec.is_terminator:
                    break
                else:
                    result = operations.setdefault(op.form, self.operation_for(op))(frame, op)
                if op.results:
                    values[op.results[0]] = result
            else:
                return []
            if op.name in ("scf.condition", "cf.cond_br", "cf.switch", "bool.yield"):
                frame.used(op.operands[0])
            arguments = [values[operand] for operand in op.operands]
            if not op.labels:
                return arguments
            if op.name == "cf.switch":
                taken = (_case_taken(frame, op) + 1) % len(op.labels)
            else:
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
        results = yield self._invoke(op, callee, arguments)
        return [self.store.moved(result) for result in results]

    def _invoke(self, call: Op, callee: Scope, arguments: list[Datum]) -> Task:
        return self._function(callee, arguments)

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
        taken = _case_taken(frame, op)
        # The generic form puts the default first.
        return self._region(frame, op.regions[(taken + form_of(op).is_generic) % len(op.regions)])

    def _for(self, frame: Frame, op: Op) -> Task:
        domain = frame.scope.domain(op.operands[0].type)
        assert domain
        assert domain.modulus
        bounds, is_signed = frame.all_used(op.operands[:3]), "unsignedCmp" not in op.attributes
        lower, upper, step = (signed(bound, domain) if is_signed else bound for bound in bounds)
        if step <= 0 and lower < upper:
            raise StopError(f"the loop's step is {step}, but must be positive")
        carried = [frame.values[operand] for operand in op.operands[3:]]
        for frame.iterations[op], counter in enumerate(range(lower, upper, max(step, 1))):
            carried = yield self._region(frame, op.regions[0], [counter % domain.modulus, *carried])
        return carried

    def _while(self, frame: Frame, op: Op) -> Task:
        carried = [frame.values[operand] for operand in op.operands]
        frame.iterations[op] = 0
        while True:
            self._stack[-1] = op
            holds, *forwarded = yield self._region(frame, op.regions[0], carried)
            if not holds:
                return forwarded
            self._stack[-1] = op
            carried = yield self._region(frame, op.regions[1], forwarded)
            frame.iterations[op] += 1

    def _quantifier(self, frame: Frame, op: Op) -> Task:
        array, verdicts = frame.used(op.operands[0]), set()
        for index in range(array.shape[0]):
            items = self.store.all_moved(array.items[array.part([index])])
            element = Array(array.shape[1:], items) if array.shape[1:] else items[0]
            verdicts.update((yield self._region(frame, op.regions[0], [element])))
        return [int(all(verdicts) if op.name == "bool.forall" else any(verdicts))]


def _case_taken(frame: Frame, op: Op) -> int:
    """The position of a switch's case, or for the default the number of cases."""
    domain = frame.scope.domain(op.operands[0].type)
    assert domain
    assert domain.modulus
    flag, cases = frame.used(op.operands[0]), [case % domain.modulus for case in op.attributes["cases"]]
    return cases.index(flag) if flag in cases else len(cases)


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

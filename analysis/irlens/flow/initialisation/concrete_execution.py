"""Concrete execution with small inputs, for the accesses that symbolic execution leaves in doubt.

With a number for `n`, a loop up to `n` runs to its end, `malloc(n)` has a size, and `n % 3` is a constant.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.flow.initialisation.evaluator import Inputs
from irlens.flow.initialisation.reporter import Key, Reporter, Verdict
from irlens.flow.initialisation.results import BadAccess
from irlens.flow.initialisation.symbolic_executor import Executable, SymbolicExecutor
from irlens.flow.initialisation.terms import ARGUMENTS, OUTSIDE
from irlens.flow.initialisation.trace import Trace
from irlens.ir.core import Value

_SMALL = (2, 3, 1, 4, 0, 5, 6, 7)
_LARGER = 9
_FOR_TEMPLATES = (3, 4, 2, 5)
_FEW = 3
_MAX_CONSTANT = 300
_MAX_INPUTS = 3
_MAX_TRIALS = 24
_MAX_STEPS_OF_FIRST_RUN = 2_500
_STEPS = 12_000
_STEPS_FOR_TEMPLATES = 200_000

_Outcomes = list[tuple[Inputs, Verdict | None]]
"""For each trial; None if it did not reach the access."""


class ConcreteExecution:
    def __init__(self, executable: Executable, reporter: Reporter, record: Trace, spent: int) -> None:
        self._executable = executable
        self._root = executable.root.slice
        self._reporter = reporter
        self._record = record
        self._spent = spent
        self.is_worth_refining = bool(record.cut_short)
        """What is still in doubt depends on inputs or on long loops, as the polyhedral model handles them."""

    def settle(self, verdicts: dict[Key, Verdict]) -> dict[Key, Verdict]:
        doubts = {key: each for key, each in verdicts.items() if each.is_in_doubt and _is_open(each)}
        inputs = self._inputs(doubts) if doubts else []
        self.is_worth_refining |= (
            bool(inputs) and not (self._record.sizing | self._reporter.branch_sources) & OUTSIDE
        )
        if self._spent > _MAX_STEPS_OF_FIRST_RUN and not any(isinstance(each, str) for each in inputs):
            return verdicts
        runs = list(self._runs(inputs, set(doubts))) if 0 < len(inputs) <= _MAX_INPUTS else []
        settled = dict(verdicts)
        for key in (
            {key: None for found in (doubts, *(found for _, found in runs)) for key in found} if runs else ()
        ):
            known = verdicts.get(key, Verdict(is_in_doubt=True, is_imprecise=True))
            if _is_open(known):
                settled[key] = self._settled(key, known, [(given, found.get(key)) for given, found in runs])
        if self._record.has_repeated_input and any(
            each.sources & OUTSIDE and not (each.access or each.is_imprecise) for each in settled.values()
        ):
            found = self._run({}, Budget(_STEPS + self._spent), is_uniform=True) or {}
            for key, each in found.items():
                if each.access and key in doubts and not (key.is_about_bounds or settled[key].access):
                    settled[key] = Verdict(each.access._replace(is_certain=False, is_always_unwritten=False))
        return settled

    def _run(self, given: Inputs, budget: Budget, is_uniform: bool = False) -> dict[Key, Verdict] | None:
        try:
            memory = SymbolicExecutor(self._executable, budget, given, is_uniform).run()
            found = Reporter(self._root, memory).verdicts(is_concrete=True)
        except OutOfBudgetError:
            return None
        # After an access out of bounds, nothing else in the run means anything.
        if memory.record.has_left_array or any(
            each.access for key, each in found.items() if key.is_about_bounds
        ):
            return {
                key: each if key.is_about_bounds else Verdict(is_void=True) for key, each in found.items()
            }
        return found

    def _inputs(self, doubts: dict[Key, Verdict]) -> list[Value | str]:
        record, graph = self._record, self._root.policy.graph
        sources = (
            record.sizing | self._reporter.loop_sources
            if any(each.is_imprecise or each.may_be_dead for each in doubts.values())
            else 0
        )
        for each in doubts.values():
            sources |= each.sources & self._record.free_inputs
        names = [*record.dimensions, *(each for each in record.inputs if isinstance(each, str))]
        parameters = {
            each: None for name in names for each in graph.template_parameters(self._root.function, name)
        }
        values = [each for each, bit in record.inputs.items() if isinstance(each, Value) and bit & sources]
        arguments = [each for each in values if record.inputs[each] & ARGUMENTS] or [
            each for each in values if self._is_free(each) and not parameters
        ]
        return [*parameters, *(arguments if arguments or parameters or len(values) > 1 else values)]

    def _values(self, input: Value | str) -> Sequence[int]:
        """Small numbers, and the neighbours of the constants that it meets."""
        if isinstance(input, str):
            return _FOR_TEMPLATES
        domain, source = self._root.function.semantics.domain(input.type), self._record.inputs[input]
        is_count = source & (self._record.sizing | self._reporter.loop_sources)
        least = 0 if is_count or not source & ARGUMENTS else -_MAX_CONSTANT
        met = sorted(
            (n for n, sources in self._record.compared.items() if sources & source), key=abs, reverse=True
        )
        near = (n + step for n in met if abs(n) < _MAX_CONSTANT for step in (0, 1, -1))
        numbers = dict.fromkeys((*_SMALL[:5], _LARGER, *islice(near, 12), *_SMALL[5:]))
        return [
            n for n in numbers if n >= least and domain and abs(n).bit_length() <= max(1, domain.bits - 1)
        ]

    def _runs(
        self, inputs: list[Value | str], open_keys: set[Key]
    ) -> Iterator[tuple[Inputs, dict[Key, Verdict]]]:
        """Stops once each access has turned out to depend on more than the inputs."""
        values = [self._values(each)[: 24 // len(inputs)] for each in inputs]
        order = sorted(
            product(*(range(len(each)) for each in values)),
            key=lambda at: (len(set(at)) > 1 or max(at) > 1, max(at), sum(at)),
        )
        is_template = any(isinstance(each, str) for each in inputs)
        steps = (_STEPS_FOR_TEMPLATES if is_template else _STEPS // len(inputs) ** 2) + 2 * self._spent
        for positions in order[: len(_FOR_TEMPLATES) + len(inputs) - 1 if is_template else _MAX_TRIALS]:
            given = {each: numbers[at] for each, numbers, at in zip(inputs, values, positions, strict=True)}
            budget = Budget(steps)
            if (found := self._run(given, budget)) is None:
                return
            steps -= budget.spent
            yield given, found
            open_keys -= {key for key, each in found.items() if each.is_imprecise and not each.access}
            if not open_keys:
                return

    def _settled(self, key: Key, known: Verdict, outcomes: _Outcomes) -> Verdict:
        ran = [(given, each) for given, each in outcomes if each and not each.is_void]
        if known.access and known.may_be_dead:
            is_dead = len(outcomes) > 1 and all(
                each is None or not (each.is_in_doubt or each.is_void) for _, each in outcomes
            )
            return Verdict() if is_dead else known
        failed = [
            (given, each.access)
            for given, each in ran
            if each.access and self._is_evidence(known, given, each.access)
        ]
        if failed and (
            self._overruns(outcomes, failed) if key.is_about_bounds else self._fails(known, len(ran), failed)
        ):
            given, access = min(failed, key=lambda each: sum(abs(n) + 2 * (n < 1) for n in each[0].values()))
            is_certain = len(failed) == len(ran) and self._is_general(failed)
            if known.access and not is_certain:
                return known
            return Verdict(
                access._replace(
                    scenario=access.scenario._replace(inputs=(*given.items(), *access.scenario.inputs)),
                    is_certain=is_certain,
                    is_always_unwritten=False,
                    depends_on_arguments=not is_certain
                    and any(self._record.inputs.get(each, 0) & ARGUMENTS for each in given),
                )
            )
        is_cleared = len(ran) != 1 and len(outcomes) > _FEW and not any(each.is_in_doubt for _, each in ran)
        return Verdict() if is_cleared and not known.access else known

    def _is_general(self, failed: list[tuple[Inputs, BadAccess]]) -> bool:
        """Whether failing in each trial stands for failing always: no loop writes the cells."""
        if any(isinstance(each, str) for each in failed[0][0]):
            return True
        (input, *others), sizing = failed[0][0], self._record.sizing | self._reporter.loop_sources
        is_count = not others and self._record.inputs[input] & sizing
        return (
            bool(is_count)
            and len(failed) > _FEW
            and all(each.is_certain and each.is_never_written for _, each in failed)
        )

    def _is_evidence(self, known: Verdict, given: Inputs, access: BadAccess) -> bool:
        """The tests that are left may be related to the inputs."""
        is_outside = any(isinstance(each, Value) and not self._is_free(each) for each in given)
        return access.is_certain or (known.is_imprecise and len(given) == 1 and not is_outside)

    def _is_free(self, input: Value | str) -> bool:
        return isinstance(input, Value) and bool(self._record.inputs[input] & self._record.free_inputs)

    def _fails(self, known: Verdict, count: int, failed: list[tuple[Inputs, BadAccess]]) -> bool:
        """Sizes and subscripts are seldom meant to be chosen apart, nor a template for every value."""
        given = failed[0][0]
        are_free = len(given) == 1 or not known.is_imprecise
        is_argument = all(map(self._is_free, given))
        return (are_free and is_argument) or len(failed) == count > 1

    def _overruns(self, outcomes: _Outcomes, failed: list[tuple[Inputs, BadAccess]]) -> bool:
        """That an input could be too large is no evidence, unless a test lets just one too many in."""
        failing = [given for given, _ in failed]
        spared = [
            given
            for given, each in outcomes
            if each and given not in failing and not (each.is_imprecise and min(given.values()) > _LARGER)
        ]
        if len(failing[0]) > 1:
            return not spared and len(failing) > _FEW
        numbers, others = ({n for given in each for n in given.values()} for each in (failing, spared))
        unreached = {n for given, each in outcomes if each is None for n in given.values()}
        if not failed[0][1].has_fixed_size:
            return len(numbers) > 1 and all(n < _FEW for n in others) and max(numbers) > _FEW
        if not others:
            return min(numbers) <= _FEW or max(numbers) + 1 in unreached
        return (
            numbers == {max(others) + 1} and max(numbers) + 1 in unreached and max(unreached) > max(numbers)
        )


def _is_open(verdict: Verdict) -> bool:
    """A read that fails for one trip count may yet turn out to fail for all."""
    return (
        not verdict.access or verdict.may_be_dead or (verdict.is_imprecise and not verdict.access.is_certain)
    )

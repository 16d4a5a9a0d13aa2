"""All that the engine says about random loops is what running them gives."""

from collections import Counter
from random import Random

import pytest

from irlens.passes.closed_form import PASS
from irlens.passes.registry import DeclinedError
from irlens.passes.runner import run_verified
from irlens.scev import Const, Range, Recurrence, Wrap, range_of, scalar_evolution, subexpressions, wrap_flags
from support.fixtures import document_of
from support.random_loops import random_inputs, random_llvm, random_llzk
from support.tracing import Trace, UndefinedError

GENERATORS = {"llvm": random_llvm, "llzk": random_llzk}


def only_function(document):
    assert not document.module.findings
    (function,) = document.module.functions
    return function


def defined_runs(random, function, tries):
    """Inputs on which the function ends and keeps its promises, with what it returns."""
    for _ in range(tries):
        inputs = random_inputs(random, function)
        try:
            yield inputs, Trace(function, inputs, most_nodes=120).run()
        except UndefinedError:
            continue


class Checker:
    def __init__(self, function, seen):
        self.evolution = function.analysis(scalar_evolution)
        self.seen = seen
        self.claims = {}

    def check_run(self, trace):
        for event, subject in trace.steps():
            getattr(self, f"on_{event}")(trace, subject)

    def on_value(self, trace, value):
        equals, bounds, flags = self.claims.get(value) or self.claims_on(value)
        for expr in equals:
            assert trace.evaluate(expr) == trace.numbers[value], (value, expr)
        for expr, is_signed, (low, high) in bounds:
            assert low <= trace.read(expr, is_signed) <= high, (value, expr, is_signed, low, high)
        for expr, is_signed in flags:
            assert trace.exact(expr, is_signed) == trace.read(expr, is_signed), (value, expr)

    def claims_on(self, value):
        evolution = self.evolution
        expr, node = evolution.of(value), evolution.graph.defining_node(value)
        self.seen["recurrences"] += isinstance(expr, Recurrence)
        parts = [part for part in subexpressions(expr) if not isinstance(part, Const)]
        ranges = [(expr, evolution.range_at(expr, node)), *((part, range_of(part)) for part in parts)]
        self.claims[value] = (
            {expr, evolution.at_scope(expr, evolution.forest.loop_of.get(node))},
            [
                (e, s, found.read(s))
                for e, found in ranges
                for s in (False, True)
                if found != Range.full(e.domain)
            ],
            [(part, s) for part in parts for s in (False, True) if Wrap.of(s) in wrap_flags(part)],
        )
        return self.claims[value]

    def on_leave(self, trace, loop):
        count, backedges = self.evolution.count(loop), trace.iterations[loop]
        if count.exact:
            self.seen["counts"] += 1
            assert trace.evaluate(count.exact) == backedges, (loop, count)
        if count.assumed and all(map(trace.holds, count.assumptions)):
            self.seen["assumed counts"] += 1
            assert trace.evaluate(count.assumed) == backedges, (loop, count)
        assert count.bound is None or trace.evaluate(count.bound) >= backedges, (loop, count)
        assert count.most is None or count.most >= backedges, (loop, count)
        for merge in loop.header.merges:
            if last := self.evolution.exit_value(merge.value, loop):
                self.seen["exit values"] += 1
                assert trace.evaluate(last) == trace.numbers[merge.value], (merge.value, last)


def check_evolution(language, seed, seen):
    random = Random(seed)
    function = only_function(document_of(GENERATORS[language](random), language))
    checker = Checker(function, seen)
    for inputs, _ in defined_runs(random, function, 8):
        checker.check_run(Trace(function, inputs))


def check_closed_forms(language, seed, seen):
    random = Random(seed)
    document = document_of(GENERATORS[language](random), language)
    function = only_function(document)
    offered = [action for op in function.walk() for action in PASS.actions(document, op.span.start)]
    enabled = [action for action in offered if not action.disabled_reason]
    if not enabled:
        return
    try:
        result = run_verified(document, random.choice(enabled).rewrite).document
    except DeclinedError as error:
        assert error.code is None, error
        return
    assert result.source.data != document.source.data
    changed = only_function(result)
    for inputs, returned in defined_runs(random, function, 8):
        seen["rewrites"] += 1
        inputs |= {new: inputs[old] for old, new in zip(function.arguments, changed.arguments, strict=True)}
        assert Trace(changed, inputs).run() == returned


@pytest.mark.parametrize("language", GENERATORS)
def test_recurrences_ranges_and_counts(language):
    seen = Counter()
    for seed in range(150):
        check_evolution(language, seed, seen)
    assert min(seen[kind] for kind in ("recurrences", "counts", "exit values")) > 100
    assert seen["assumed counts"] > 5


@pytest.mark.parametrize("language", GENERATORS)
def test_closed_forms_compute_the_same(language):
    seen = Counter()
    for seed in range(100):
        check_closed_forms(language, seed, seen)
    assert seen["rewrites"] > 50

"""Domains are the iterations that run, also where narrow integers and small fields wrap."""

import os
from collections import Counter, defaultdict
from itertools import islice
from random import Random

import pytest

from irlens.flow.arithmetic import signed
from irlens.poly import NotModelledError, scop_of
from irlens.poly.construction.affinator import parameter_box
from irlens.poly.printing.points import points_in_order
from support.fixtures import document_of
from support.random_loops import random_inputs, random_llvm, random_llzk
from support.tracing import Trace, UndefinedError

SEEDS = 25 * int(os.environ.get("IRLENS_SEEDS", "1"))
MAX_NODES = 150


def instances_run(scop, trace):
    instances, flow = defaultdict(set), scop.function.flow
    for event, value in trace.steps():
        if event == "value" and not (statement := scop.statement_at(flow.defining_node(value))).obstacle:
            instances[statement].add(tuple(trace.iterations[loop] for loop in statement.loops))
    return instances


def parameter_values(scop, trace):
    """One that the run never computes can be anything."""
    values = {}
    for parameter in scop.parameters:
        try:
            number = trace.number(parameter.value) if parameter.value else trace.evaluate(parameter.expr)
        except KeyError:
            number = trace.numbers.get(parameter.label, parameter.low % (1 << 64))
        number = signed(number, parameter.expr.domain) if parameter.is_signed else number
        values[parameter] = number, number
    return parameter_box(values)


@pytest.mark.parametrize("may_assume", [True, False])
@pytest.mark.parametrize(("language", "generate"), [("llvm", random_llvm), ("llzk", random_llzk)])
def test_domains(language, generate, may_assume):
    seen = Counter()
    for seed in range(SEEDS):
        random = Random(seed)
        text = generate(random)
        (function,) = document_of(text, language).module.functions
        try:
            scop = scop_of(function, operations=30_000, may_assume=may_assume)
        except NotModelledError as error:
            assert error.is_limit, text
            continue
        for _ in range(6):
            trace = Trace(function, random_inputs(random, function), MAX_NODES)
            try:
                instances = instances_run(scop, trace)
            except UndefinedError:
                continue
            values = parameter_values(scop, trace)
            if scop.assumed_context.is_disjoint(values):
                continue
            for statement in scop.statements:
                node = statement.nodes[0]
                if not statement.obstacle and (node.merges or any(op.results for op in node.ops)):
                    claimed = islice(points_in_order(statement.domain.intersect_params(values)), MAX_NODES)
                    assert set(claimed) == instances[statement], (seed, values, statement.name, text)
                    seen[bool(statement.loops)] += 1
    assert seen[True] > 20

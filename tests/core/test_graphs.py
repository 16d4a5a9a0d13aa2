"""Dominators and loops of random graphs, against their definitions."""

import random

import pytest

from irlens.flow.dominators import Dominators
from irlens.flow.loops import LoopForest
from irlens.ir.flow import FlowGraph


def random_graph(seed):
    chance, graph = random.Random(seed), FlowGraph()
    nodes = [graph.add_node(str(index), None) for index in range(chance.randint(2, 9))]
    for node in nodes:
        for target in chance.choices(nodes[1:], k=chance.randint(1, 2)):
            graph.add_edge(node, target)
    return graph


def reached(start, without, step=lambda node: node.successors):
    seen, pending = set(), list(start)
    while pending:
        node = pending.pop()
        if node is not without and node not in seen:
            seen.add(node)
            pending += step(node)
    return seen


@pytest.mark.parametrize("seed", range(0, 300, 50))
def test_dominance_and_frontiers(seed):
    for graph in map(random_graph, range(seed, seed + 50)):
        tree, live = Dominators(graph), reached(graph.nodes[:1], None)
        for node in live:
            below = live - reached(graph.nodes[:1], node)
            assert {other for other in live if tree.dominates(node, other)} == below
            frontier = {after for inner in below for after in inner.successors} - (below - {node})
            assert set(tree.frontiers[node]) == frontier


def test_a_loop_is_what_reaches_its_latches_without_its_header():
    loops_seen = 0
    for graph in map(random_graph, range(300)):
        forest, live = LoopForest(graph, Dominators(graph)), reached(graph.nodes[:1], None)
        for loop in forest.loops:
            body = reached(loop.latches, loop.header, lambda node: node.predecessors) & live
            assert set(loop.nodes) == body | {loop.header}
            assert loop.depth == sum(other.encloses(loop) for other in forest.loops)
            loops_seen += 1
    assert loops_seen > 100

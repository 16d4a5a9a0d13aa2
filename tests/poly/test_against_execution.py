"""What the zone algorithm says about random nests is what running them gives."""

import os
from collections import Counter
from contextlib import suppress
from random import Random

import islpy as isl
import pytest

from irlens.ir.memory import Load
from irlens.poly import NotModelledError, scop_of
from irlens.poly.analysis.array_dataflow import maps_of
from irlens.poly.analysis.bad_accesses import dead_store
from irlens.poly.printing.points import at, contains, points_in_order
from irlens.poly.transforms.load_forwarding import known_value
from support.fixtures import document_of, findings_of
from support.random_nests import MOST, RANKS, WRITERS, as_llvm, random_nest, run

SCALE = int(os.environ.get("IRLENS_SEEDS", "1"))
OPERATIONS = 100_000
LANGUAGES = pytest.mark.parametrize("language", WRITERS)


class Model:
    """A nest's SCoP, and the way from the events of a run to its accesses."""

    def __init__(self, text, language, may_assume=True, operations=10_000_000):
        self.document = document_of(text, language)
        assert not self.document.module.findings
        self.function = self.document.module.functions[-1]
        self.scop = scop_of(self.function, operations=operations, may_assume=may_assume)
        self.zones = self.scop.zones
        self.by_line = {self.line(a): a for a in self.scop.accesses if a.is_direct}

    def line(self, access):
        return self.document.module.line(access.op)

    def access(self, event):
        return self.by_line[event.access.line]

    def element(self, event):
        """In the model's coordinates, which need not be those of the source."""
        (element,) = points_in_order(at(self.fixed(self.access(event).relation), event.iterations))
        return element

    def time(self, event):
        (time,) = points_in_order(at(self.fixed(self.scop.time(self.access(event))), event.iterations))
        return time

    def fixed(self, relation):
        return relation.intersect_params(self.values)

    def run(self, nest, n, seed=0):
        self.values = isl.Set(f"[n] -> {{ : n = {n} }}")
        assert not self.scop.assumed_context.is_disjoint(self.values)
        return run(nest, n, Random(seed))

    def sources(self, event):
        """The lines and iterations of the writes that the model says the read may see."""
        found = set()
        for source in self.zones.sources(self.access(event)):
            relation = self.fixed(source.instances)
            iterations = event.iterations[: relation.dim(isl.dim_type.in_)]
            line = source.write and self.line(source.write)
            found |= {(line, point) for point in points_in_order(at(relation, iterations))}
        return found


def nests(language, count, is_affine=True, **options):
    for seed in range(count * SCALE):
        nest = random_nest(Random(seed), is_affine)
        yield nest, WRITERS[language](nest, **options)


def with_last_writes(events):
    last = {}
    for event in events:
        yield event, last.get(event.element)
        if event.access.is_write:
            last[event.element] = event


@LANGUAGES
@pytest.mark.parametrize("is_affine", [True, False])
def test_sources(language, is_affine):
    seen = Counter()
    for nest, text in nests(language, 20, is_affine):
        model = Model(text, language)
        for n in (0, 2, MOST):
            for event, write in with_last_writes(model.run(nest, n)):
                if not event.access.is_write:
                    truth = (write.access.line, write.iterations) if write else (None, ())
                    claimed = model.sources(event)
                    if is_affine:
                        assert claimed == {truth}, text
                    # A box hides the iterations of the loops in it.
                    assert any(line == truth[0] and truth[1][: len(at)] == at for line, at in claimed), text
                    seen[write is None] += 1
    assert min(seen[True], seen[False]) > 10


@pytest.mark.parametrize("is_affine", [True, False])
def test_readers_and_successors_are_sources_the_other_way_round(is_affine):
    def by_access(pairs):
        return {(access, source.is_certain): source.relation for access, source in pairs if access.op}

    count = 0
    for _, text in nests("llvm", 12, is_affine):
        model = Model(text, "llvm")
        zones = model.zones
        for write in (access for access in model.scop.accesses if access.is_write):
            for found, ask in (
                (zones.readers(write), zones.sources),
                (zones.successors(write), zones.last_writes),
            ):
                others = [a for a in zones.accesses(write.array) if a.is_write == (ask == zones.last_writes)]
                wanted = by_access((a, s) for a in others for s in ask(a) if s.write is write)
                assert by_access(found).keys() == wanted.keys(), text
                assert all(wanted[key].is_equal(own) for key, own in by_access(found).items()), text
                count += len(wanted)
    assert count > 10


def spans_of(events):
    """For each element, its events in runs that see the same write."""
    spans = {}
    for event in events:
        own = spans.setdefault(event.element, [[]])
        own += [[]] * event.access.is_write
        own[-1] = [*own[-1], event]
    return spans


@LANGUAGES
def test_known_content_and_lifetimes(language):
    seen = Counter()
    for nest, text in nests(language, 8, is_local=True):
        model = Model(text, language)
        events = model.run(nest, 3)
        times = [model.time(event) for event in events]
        assert times == sorted(set(times)), text
        order = {id(event): index for index, event in enumerate(events)}
        for spans in spans_of(events).values():
            first = next(event for span in spans for event in span)
            array, element = model.access(first).array, model.element(first)
            meanings = model.zones.values.meanings
            known = [model.fixed(part).flatten_domain() for part in maps_of(model.zones.known_content(array))]
            live = at(model.fixed(model.zones.lifetimes(array)), element)
            for index, time in enumerate(times):
                number = sum(order[id(span[0])] < index for span in spans[1:])
                claimed = {
                    (value.name if (value := meanings[name].value) else name, point)
                    for part in known
                    for name in [part.get_tuple_name(isl.dim_type.out)]
                    for point in points_in_order(at(part, element + time))
                }
                blank = {("Unwritten", ())} if array.is_local and not number else set()
                assert claimed == {event.value for event in spans[number]} | blank, text
                is_read = any(order[id(e)] >= index and not e.access.is_write for e in spans[number])
                is_live = is_read or (not array.is_local and number == len(spans) - 1)
                assert contains(live, time) == is_live, text
                seen.update({("live", is_live): 1, ("values", min(len(claimed), 2)): 1})
    assert len(seen) == 5


@LANGUAGES
def test_unwritten_reads(language):
    seen = Counter()
    for nest, text in nests(language, 20, is_local=True):
        runs = [list(with_last_writes(run(nest, n, Random(0)))) for n in range(MOST + 1)]
        faults = [
            {e.access.line for e, write in each if e.element[0] == "%A" and not (write or e.access.is_write)}
            for each in runs
        ]
        found = findings_of(document_of(text, language))
        assert sorted(line for line, _ in found) == sorted(set().union(*faults)), text
        for line, code in found:
            running = [n for n, each in enumerate(runs) if any(e.access.line == line for e, _ in each)]
            assert code == "maybe-uninit-read" or all(line in faults[n] for n in running), text
            seen[code] += 1
    assert seen.keys() == {"uninit-read", "maybe-uninit-read"}


@pytest.mark.parametrize("language", [*WRITERS, "overlapping"])
def test_forwarded_values_and_dead_stores(language):
    seen = Counter()
    for seed in range(20, 20 + 20 * SCALE):
        nest, overlap = random_nest(Random(seed), seed % 2), language == "overlapping"
        text = as_llvm(nest, attribute="") if overlap else WRITERS[language](nest)
        try:
            model = Model(text, "llvm" if overlap else language, may_assume=False, operations=OPERATIONS)
        except NotModelledError as error:
            assert error.is_limit, text
            continue
        assert not model.scop.assumptions
        loads = {line: a.op for line, a in model.by_line.items() if isinstance(a.effect, Load)}
        known, dead = {}, set()
        with suppress(NotModelledError):
            known.update((line, known_value(op, OPERATIONS)) for line, op in loads.items())
            stores = ((line, a.op) for line, a in model.by_line.items() if a.is_write)
            dead.update(line for line, op in stores if dead_store(model.scop, op) is not None)
        for n in (1, 2, MOST):
            events = model.run(nest, n, seed)
            if overlap:
                events = [
                    e._replace(element=("%A", *e.element[1:])) if RANKS[e.element[0]] == 1 else e
                    for e in events
                ]
            bits, last = {("%x", ()): "%x"}, {}
            for event, write in with_last_writes(events):
                if event.access.is_write:
                    last[event.element] = event.access.line
                    continue
                bits[event.value] = bits.get(write.value, write.value) if write else event.element
                assert not (write and write.access.line in dead), text
                if value := known.get(event.access.line):
                    instance = event.scope[value.name]
                    assert bits.get(instance, instance) == bits[event.value], text
                    seen["forwarded"] += 1
            assert dead.isdisjoint(last.values()), text
        seen["dead"] += len(dead)
    assert seen["forwarded"] and seen["dead"]

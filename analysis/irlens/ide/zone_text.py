"""Zones in Markdown: what a read sees, what becomes of a write, what an array holds, what enters a phi."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

import islpy as isl

from irlens.flow.alias_analysis import AliasAnalysis
from irlens.flow.loops import Loop
from irlens.ide.markdown import bullets, code, escape, line_link
from irlens.ide.scev_text import describe_access
from irlens.ir.core import Function, Op, Value
from irlens.ir.memory import Allocate, Copy, EscapeByValue, Fill, Load, Reset, Store
from irlens.poly import Access, AccessKind, Array, Statement, scop_at, scop_of
from irlens.poly.analysis.array_dataflow import Source, maps_of
from irlens.poly.budget import limited
from irlens.poly.printing.notation import between, relation_text, sources_text
from irlens.poly.printing.pretty import ANY, PrettyPrinter
from irlens.poly.printing.reports import assumption_text, doubt
from irlens.poly.scop import Scop
from irlens.scev import scalar_evolution
from irlens.workspace.document import Document

_FIRST = "first iteration"
_SAME = "in the same iteration"
_MAX_CASES = 8
_MAX_ASSUMPTIONS = 3
_MAX_RELATION_LENGTH = 600
_IN, _OUT, _SET = isl.dim_type.in_, isl.dim_type.out, isl.dim_type.set


def describe_zones(
    document: Document, function: Function, op: Op | None, storage: Value | None, phi: Value | None
) -> str | None:
    """Raises `NotModelledError`."""
    operations, flow = document.settings.budgets.isl_operations, function.flow
    topics: list[Iterator[str]] = []
    if op:
        scop = scop_at(function, flow.node_of[op], operations)
        text = _Text(scop, document)
        # What an op puts in its own result is told with that array.
        accesses = [a for a in scop.accesses_of(op) if a.array.base not in op.results]
        topics += [text.write(access) if access.is_write else text.read(access) for access in accesses]
    if storage:
        scop, roots = (
            scop_of(function, None, operations),
            function.analysis(AliasAnalysis).underlying_objects(storage),
        )
        topics += [
            _Text(scop, document).array(a) for a in scop.arrays if a.base is storage or roots == (a.base,)
        ]
    if phi:
        scop = scop_at(function, flow.merges[phi][0], operations)
        if found := scop.scalars.phi_of(phi):
            topics.append(_Text(scop, document).phi(phi, found[0]))
    with limited(operations):
        paragraphs = [paragraph for topic in topics for paragraph in topic if paragraph]
    # Assumptions that several topics share are told once, at the end.
    return "\n\n".join(reversed(dict.fromkeys(reversed(paragraphs)))) or None


class _Text:
    """Each public method gives the paragraphs of a hover."""

    def __init__(self, scop: Scop, document: Document) -> None:
        self._scop, self._zones, self._document = scop, scop.zones, document
        self._start = "before the loop" if scop.region.loop else "on entry"

    def read(self, read: Access) -> Iterator[str]:
        words, sources = PrettyPrinter(self._scop, read.statement.loops), self._zones.sources(read)
        heading = self._heading(f"{code(read.value.name) if read.value else 'This'} reads", read, words)
        cases = [
            _case(self._when(words, read, piece), self._origin(words, read, source, piece))
            for source in sources
            for piece in _pieces(source.instances)
        ]
        yield _headed(heading, _first_ahead(cases))
        if reason := doubt(read, sources, self._scop, lambda op: f"line {self._document.module.line(op)}"):
            yield f"This is not exact, because {escape(reason)}."
        yield self._address(read)
        yield from self._assumptions(read.array)
        if sources and not reason:
            yield _exact(sources_text(read, sources, self._document.module))

    def write(self, write: Access) -> Iterator[str]:
        words, module = PrettyPrinter(self._scop, write.statement.loops), self._document.module
        verb = "writes" if write.kind is AccessKind.MUST_WRITE else "may write"
        heading = self._heading(
            f"This {verb}{f' {code(write.value.name)} to' if write.value else ''}", write, words
        )
        readers = self._zones.readers(write)
        reads = [(read, source) for read, source in readers if read.op]
        cases = _first_ahead(self._use(words, write, *reader) for reader in reads)
        cases += _first_ahead(self._end(words, write, *end) for end in self._zones.successors(write))
        yield _headed(heading, cases)
        if not readers and not write.relation.is_empty():
            yield "Nothing reads it."
        yield self._address(write)
        yield from self._assumptions(write.array)
        if reads:
            yield _exact(relation_text(between(s.instances.reverse(), write, r, module) for r, s in reads))

    def array(self, array: Array) -> Iterator[str]:
        words = PrettyPrinter(self._scop)
        sources = self._zones.last_writes(self._zones.final_read(array))
        end = "the loop" if self._scop.region.loop else "the function"
        if sources and not any(write and write.is_exact for write, _, _ in sources):
            return
        cases = []
        for write, relation, _ in sources:
            elements = relation.domain().unwrap().range()
            name, condition = words.elements(array, elements)
            if write and condition != "never":
                cases.append(
                    f"{code(name)}{f' for {_either(condition)}' * bool(condition)}: {self._content(write)}"
                )
        if not cases:
            yield f"Nothing in {end} writes to {code(array.label)}."
            return
        yield _headed(f"At the end of {end}, the elements of {code(array.label)} that it writes hold", cases)
        yield from self._assumptions(array)

    def phi(self, value: Value, home: Statement) -> Iterator[str]:
        words, values = PrettyPrinter(self._scop, home.loops), self._zones.values
        cases = []
        parts = maps_of(values.incoming(value))
        for part in sorted(parts, key=lambda p: len(values.meanings[p.get_tuple_name(_OUT) or ""].loops)):
            _, incoming, loops = values.meanings[part.get_tuple_name(_OUT) or ""]
            for piece in _pieces(part):
                timing = self._timing(words, piece, loops, "earlier")
                what = self._named(incoming, value) if incoming else "not known"
                what += f", as it was {timing}" if incoming and timing not in ("", _SAME) else ""
                cases.append(_case(self._instances(words, home, piece.domain()), what))
        yield _headed(f"{code(value.name)} takes", cases)

    def _named(self, incoming: Value, merged: Value) -> str:
        """The merges of a promoted variable all have its name, and are told apart by their places."""
        node, _ = self._scop.function.flow.merges.get(incoming, (None, None))
        is_twin = node and incoming.name == merged.name and incoming is not merged
        return code(incoming.name) + (
            f" from {code(self._document.module.node_name(node))}" if node and is_twin else ""
        )

    def _heading(self, opening: str, access: Access, words: PrettyPrinter) -> str:
        condition = words.condition(access.statement.domain)
        if condition == "never":
            return f"{opening} {code(access.array.label)}, but never runs."
        element = code(words.element(access, access.relation))
        return f"{opening} {element}{f', for {_either(condition)}' * bool(condition)}"

    def _address(self, access: Access) -> str:
        evolution = self._scop.function.analysis(scalar_evolution)
        loop = evolution.forest.loop_of.get(evolution.graph.node_of[access.op]) if access.op else None
        if loop is None or not isinstance(access.effect, Load | Store):
            return ""
        return describe_access(self._document.module, evolution, access.effect.place, loop) or ""

    def _when(self, words: PrettyPrinter, access: Access, relation: isl.Map) -> str:
        return self._instances(words, access.statement, relation.domain())

    def _instances(self, words: PrettyPrinter, statement: Statement, some: isl.Set) -> str:
        """Empty for all of them."""
        domain, depth = statement.domain, len(statement.loops)
        condition = words.condition(some, domain)
        for index in reversed(range(depth)) if condition else ():
            first = domain.fix_val(_SET, index, isl.Val(0))
            which = f" of {code(words.names[index])}" if depth > 1 else ""
            if some.is_equal(first):
                return f"{_FIRST}{which}"
            if some.is_equal(domain.subtract(first)):
                return f"later iterations{which}"
        return condition and ("never" if condition == "never" else f"when {_either(condition)}")

    def _origin(self, words: PrettyPrinter, read: Access, source: Source, piece: isl.Map) -> str:
        write, perhaps = source.write, "" if source.is_certain and read.is_exact else "perhaps "
        elements = source.relation.domain().unwrap().intersect_domain(piece.domain())
        element = words.element(read, elements)
        if write is None:
            return f"{perhaps}what {code(element)} held {self._start}"
        if origin := self._taken_from(write):
            element = origin + element.removeprefix(read.array.label)
            return f"{perhaps}{code(element)}, as read at {self._link(write.op)}"
        is_part = not read.relation.intersect_domain(piece.domain()).is_subset(elements)
        part = f"in {code(element)}, " if is_part and element != words.element(read, read.relation) else ""
        timing = self._timing(words, piece, write.statement.loops, "earlier")
        return f"{part}{perhaps}{self._content(write)} {timing}".rstrip()

    def _taken_from(self, write: Access) -> str | None:
        """The member or global whose value an op gives as a new aggregate."""
        if isinstance(write.effect, Fill) and write.op and write.effect.place.base in write.op.results:
            return self._document.module.source_names(self._scop.function).expression(write.effect.place.base)
        return None

    def _content(self, write: Access) -> str:
        place = self._link(write.op)
        if isinstance(write.effect, Allocate | Reset):
            return f"nothing, being unwritten since {place}"
        if origin := self._taken_from(write):
            return f"{code(origin)}, as read at {place}"
        if write.value:
            verb = "stored" if write.kind is AccessKind.MUST_WRITE else "if stored"
            return f"{code(write.value.name)}, {verb} at {place}"
        if isinstance(write.effect, Copy) and write.is_direct:
            return f"what is copied from {code(write.effect.source.base.name)} at {place}"
        return f"what {place} {'writes' if write.kind is AccessKind.MUST_WRITE else 'may write'}"

    def _use(self, words: PrettyPrinter, write: Access, read: Access, source: Source) -> str:
        relation = source.instances.reverse()
        verb = escape(read.effect.how) if isinstance(read.effect, EscapeByValue) else "read"
        verb = verb if source.is_certain and read.is_exact and read.is_certain else f"perhaps {verb}"
        timing = self._timing(words, relation, read.statement.loops, "later")
        return _case(self._when(words, write, relation), f"{verb} at {self._link(read.op)} {timing}".rstrip())

    def _end(self, words: PrettyPrinter, write: Access, later: Access, source: Source) -> str:
        relation = source.instances.reverse()
        if later.op is None:
            what = f"stays to the end of the {'loop' if self._scop.region.loop else 'function'}"
        else:
            verb = "overwrites" if later.kind is AccessKind.MUST_WRITE else "may overwrite"
            verb = "ends" if isinstance(later.effect, Allocate | Reset) else verb
            timing = self._timing(words, relation, later.statement.loops, "later")
            what = f"stays until {self._link(later.op)} {verb} it {timing}".rstrip()
        return _case(self._when(words, write, relation), what)

    def _timing(self, words: PrettyPrinter, relation: isl.Map, loops: Sequence[Loop], direction: str) -> str:
        """In which iterations of `loops` the other end of a relation is."""
        others = PrettyPrinter(self._scop, loops)
        phrases, distances = [], _distances(relation, words.loops, loops)
        if moved := [(index, distance) for index, distance in enumerate(distances) if distance]:
            index, distance = moved[0]
            distances = distances[: index + 1]
            count = "one iteration" if abs(distance) == 1 else f"{abs(distance)} iterations"
            phrases.append(f"{count}{f' of {code(words.names[index])}' * (len(words.loops) > 1)} {direction}")
        elif distances and len(distances) == len(loops):
            phrases.append(_SAME)
        variables = words.coordinates(relation.reset_tuple_id(_OUT).apply_range(others.to_variables))
        rest = list(zip(others.names, variables, strict=True))[len(distances) :]
        verb = "was" if direction == "earlier" else "is"
        if known := [f"{code(name)} {verb} {code(text)}" for name, text in rest if text not in (ANY, name)]:
            phrases.append("when " + " and ".join(known))
        return ", ".join(phrases)

    def _assumptions(self, array: Array) -> Iterator[str]:
        relevant = [each for each in self._scop.assumptions if not each.arrays or array in each.arrays]
        texts = [
            escape(assumption_text(assumption, self._scop)) for assumption in relevant[:_MAX_ASSUMPTIONS]
        ]
        if len(relevant) > len(texts):
            texts.append(f"{len(relevant) - len(texts)} more (see `irlens show scops`)")
        if texts:
            yield f"Assuming: {'; '.join(texts)}."

    def _link(self, op: Op | None) -> str:
        assert op is not None
        return line_link(self._document, op.span.start)


def _pieces(relation: isl.Map) -> list[isl.Map]:
    """Split where the expression for the other end changes."""
    if not relation.is_single_valued() or not relation.dim(_OUT):
        return [relation]
    pieces: list[isl.Map] = []
    function = relation.as_pw_multi_aff().coalesce()
    function.foreach_piece(lambda domain, _: pieces.append(relation.intersect_domain(domain)))
    return pieces


def _distances(relation: isl.Map, own: Sequence[Loop], others: Sequence[Loop]) -> list[int]:
    """In the outer loops that both ends share, as far as they are constant."""
    shared = len(list(takewhile(lambda pair: pair[0] is pair[1], zip(own, others, strict=False))))
    relation = relation.project_out(_IN, shared, len(own) - shared).project_out(
        _OUT, shared, len(others) - shared
    )
    deltas = relation.reset_tuple_id(_IN).reset_tuple_id(_OUT).deltas()
    deltas = deltas.project_out(isl.dim_type.param, 0, deltas.dim(isl.dim_type.param))
    bounds = ((deltas.dim_min_val(index), deltas.dim_max_val(index)) for index in range(shared))
    return [
        int(str(low)) for low, _ in takewhile(lambda pair: pair[0].is_int() and pair[0].eq(pair[1]), bounds)
    ]


def _either(condition: str) -> str:
    """Alternatives without brackets of their own read better apart."""
    alternatives = condition.removeprefix("(").removesuffix(")").split(") or (")
    is_plain = len(alternatives) > 1 and not any("(" in each or ")" in each for each in alternatives)
    return ", or ".join(map(code, alternatives)) if is_plain else code(condition)


def _case(when: str, what: str) -> str:
    return "" if when == "never" else f"{when}: {what}" if when else what


def _first_ahead(cases: Iterable[str]) -> list[str]:
    return sorted(cases, key=lambda case: not case.startswith(_FIRST))


def _headed(heading: str, cases: list[str]) -> str:
    cases = [case for case in dict.fromkeys(cases) if case]
    if not cases or (len(cases) == 1 and ", for `" not in heading and ": " not in cases[0]):
        return ": ".join([heading, *cases])
    rest = len(cases) - _MAX_CASES
    return f"{heading}\n\n" + bullets([*cases[:_MAX_CASES], f"and {rest} more"] if rest > 0 else cases)


def _exact(text: str) -> str:
    return code(text) if len(text) <= _MAX_RELATION_LENGTH else "`irlens show zones` has the exact form."

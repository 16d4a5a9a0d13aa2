"""Load forwarding: replaces a load by the value known to be in memory, where that value is available."""

from collections.abc import Iterable, Iterator

from irlens.ir.core import Function, Op, Value
from irlens.ir.memory import Copy, EscapeByValue
from irlens.passes.registry import Action, Note, Options, Pass, Rewrite
from irlens.passes.rewriter import Rewriter
from irlens.poly import NotModelledError, require_isl
from irlens.poly.detection.failure_limit import FailureLimit
from irlens.poly.detection.prefilter import is_plain_load, repeated_loads
from irlens.syntax.text import Span
from irlens.workspace.document import Document

_PROMISES = frozenset({"range", "nonnull", "align", "nofpclass", "nnan", "ninf", "nsz", "fast"})
_MAX_NOTES = 5
"""For each function."""


def _run(document: Document, options: Options) -> Rewrite:
    functions = [f for f in document.module.functions if f.regions and options.function in (None, f.symbol)]
    notes, loads = [], []
    for function in functions:
        if options.aggregates == "alias" and _may_share(function):
            message = "its loads stay, since it moves or takes aggregates that may be shared"
            notes.append(Note(document.module.own_spans(function)[0], message))
        else:
            loads += repeated_loads(function)
    rewrite = _forward(document, loads)
    return rewrite._replace(notes=[*notes, *rewrite.notes])


def _may_share(function: Function) -> bool:
    semantics = function.semantics
    aggregates = [argument for argument in function.arguments if semantics.parts(argument.type)]
    return len(aggregates) > 1 or any(
        isinstance(effect, EscapeByValue)
        or (isinstance(effect, Copy) and semantics.parts(effect.source.base.type))
        for op in function.walk()
        for effect in semantics.effects(op)
    )


def _forward(document: Document, loads: Iterable[Op]) -> Rewrite:
    known: dict[Value, Value] = {}
    notes: dict[Function, dict[str, Span]] = {}
    failures = FailureLimit()
    for op in loads:
        try:
            with failures.asking_about(op):
                if value := _known_value(document, op):
                    known[op.results[0]] = value
                elif reason := _why_left(document, op):
                    notes.setdefault(op.block.function, {})[f"{op.results[0].name} stays: {reason}"] = op.span
        except NotModelledError as error:
            message = f"loads may be left here, because {error}"
            notes.setdefault(op.block.function, {}).setdefault(message, (error.op or op).span)
    rewriter = Rewriter(document.module)
    for loaded, value in known.items():
        while value in known:
            value = known[value]
        assert isinstance(loaded.owner, Op)
        rewriter.replace_uses(loaded, value)
        rewriter.erase(loaded.owner)
    return Rewrite(
        rewriter.finish() if known else (), [n for own in notes.values() for n in _first_notes(own)]
    )


def _first_notes(notes: dict[str, Span]) -> list[Note]:
    found = [Note(span, message) for message, span in notes.items()]
    if len(found) > _MAX_NOTES + 1:
        found[_MAX_NOTES:] = [
            Note(found[_MAX_NOTES].span, f"{len(found) - _MAX_NOTES} more loads stay, from here on")
        ]
    return found


def _why_left(document: Document, op: Op) -> str | None:
    from irlens.poly.transforms.load_forwarding import known_value, why_unknown

    operations = document.settings.budgets.isl_operations
    if value := known_value(op, operations):
        return f"{value.name} has the same bits, but may be poison where this is not"
    return why_unknown(op, operations, lambda other: f"line {document.module.line(other)}")


def _known_value(document: Document, op: Op) -> Value | None:
    require_isl()
    from irlens.poly.transforms.load_forwarding import known_value

    value = known_value(op, document.settings.budgets.isl_operations)
    return None if value is None or _may_add_poison(value, op.block.function) else value


def _may_add_poison(value: Value, function: Function) -> bool:
    """A load or a phi that breaks a promise of its own gives poison, and not the bits that came in."""
    pending, seen = [value], {value}
    for current in pending:
        facts = current.owner.attributes if isinstance(current.owner, Op) else {}
        if merge := function.flow.merges.get(current):
            promises = set(facts.get("flags", ()))
            pending += [incoming for incoming in merge[1].incoming if incoming not in seen]
            seen.update(merge[1].incoming)
        elif isinstance(current.owner, Op) and is_plain_load(current.owner):
            promises = set(facts.get("attachments", ()))
        else:
            continue
        if promises & _PROMISES and "noundef" not in promises:
            return True
    return False


def _actions(document: Document, offset: int) -> Iterator[Action]:
    op = document.module.op_at(offset)
    if op is None or isinstance(op, Function) or not is_plain_load(op):
        return
    if op not in op.block.function.analysis(repeated_loads):
        return

    def rewrite(copy: Document) -> Rewrite:
        load = copy.module.op_at(offset)
        assert load is not None
        return _forward(copy, [load])

    title = f"Replace {op.results[0].name} by the value already in memory"
    try:
        if _known_value(document, op):
            yield Action(title, rewrite)
    except NotModelledError as error:
        yield Action(title, rewrite, str(error))


PASS = Pass(
    "forward-loads", "Replace loads by the values known to be in memory", ("llzk", "llvm"), _run, _actions
)

"""Sentences about recurrences and loops, for hovers and inlay hints."""

from collections.abc import Mapping

from irlens.flow.loops import Loop
from irlens.ide.markdown import bullets, code
from irlens.ir.core import Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Place
from irlens.ir.module import Module
from irlens.ir.semantics import DomainKind
from irlens.scev import COULD_NOT_COMPUTE, Expr, Recurrence, ScalarEvolution, Wrap, notation, wrap_flags
from irlens.scev.pretty import iteration_names, plain, plain_comparison, plain_range, plain_runs

_LIMIT = "is past a limit of the analysis (`analysis-limit`)"
_MAX_LABEL_LENGTH = 40


def shortened(text: str) -> str:
    """For a hint's label."""
    return text if len(text) <= _MAX_LABEL_LENGTH else text[: _MAX_LABEL_LENGTH - 1] + "…"


def describe_value(module: Module, evolution: ScalarEvolution, value: Value) -> str | None:
    """None for a value that owes nothing to a loop."""
    node, written = evolution.graph.defining_node(value), evolution.of(value)
    if node is None:
        return None
    loop = evolution.forest.loop_of.get(node)
    if evolution.is_too_large(value):
        return f"The closed form of {code(value.name)} {_LIMIT}." if loop else None
    expr = evolution.at_scope(written, loop)
    is_loop_result = any(other.header.loop_op is value.owner for other in evolution.forest.loops)
    if not written.loops and not (is_loop_result and expr is not evolution.unknown(value)):
        return None
    names = iteration_names(expr.loops)
    clauses = [
        f"{'in' if other.encloses(loop) else 'for the last'} {_iteration(module, other, k)}"
        for other, k in names.items()
    ]
    when = f"{' and '.join(clauses)}, counting from 0" if clauses else "after the loop"
    facts = []
    # The counter of an `scf.for` exists only in the body, so nothing sees the value that ends the loop.
    is_counter = _is_implied_counter(value, node)
    seen_at = node.successors[0] if is_counter else node
    if (bounds := plain_range(expr, evolution.range_at(expr, seen_at))) and expr.operands:
        facts.append(f"range: {bounds}")
    is_integer = expr.domain.kind is DomainKind.INTEGER
    if isinstance(expr, Recurrence) and is_integer and not wrap_flags(expr) & (Wrap.NSW | Wrap.NUW):
        facts.append(f"may wrap at 2^{expr.domain.bits}")
    if loop and loop in expr.loops:
        if not is_counter and (last := evolution.exit_value(value, loop)):
            facts.append(f"on exit: {code(plain(last, names))}")
        if runs := _runs(evolution, loop, names):
            facts.append(f"the loop {runs}")
    parts = [
        f"{code(value.name)} is {code(plain(expr, names))} {when}",
        bullets(facts),
        code(notation(expr, module)),
    ]
    return "\n\n".join(filter(None, parts))


def _is_implied_counter(value: Value, node: Node) -> bool:
    """Whether a test that the text does not spell is made on it."""
    test = node.branch and node.branch.condition
    return bool(test and not test.name and isinstance(test.owner, Op) and value in test.owner.operands)


def describe_access(module: Module, evolution: ScalarEvolution, place: Place, loop: Loop) -> str | None:
    """How the address of an access moves, if it has one, and how often the loop around it runs."""
    address, names, clauses = evolution.of(place.base), {}, []
    if address is not COULD_NOT_COMPUTE and (address := evolution.at_scope(address, loop)).loops:
        names = iteration_names(address.loops)
        when = " and ".join(
            f"iteration {k}" if address.loops == {loop} else _iteration(module, other, k)
            for other, k in names.items()
        )
        clauses.append(f"Address {code(notation(address, module))} = {code(plain(address, names))} in {when}")
    if runs := _runs(evolution, loop, names):
        clauses.append(f"{'the' if clauses else 'The'} {'inner loop' if loop.parent else 'loop'} {runs}")
    return "; ".join(clauses) or None


def describe_loop(module: Module, evolution: ScalarEvolution, loop: Loop) -> str:
    count, title = evolution.count(loop), f"Loop {code(module.node_name(loop.header))}"
    shown: Expr | None = count.exact or count.assumed or count.bound
    names = iteration_names(shown.loops if shown else ())
    runs = _runs(evolution, loop, names)
    if runs is None:
        reason = (
            f"its count {_LIMIT}" if loop in evolution.too_large_loops else "how often it runs is not known"
        )
        return f"{title}: {reason if loop.exits else 'it has no exit'}"
    where = [f"in {_iteration(module, other, k)}" for other, k in names.items()]
    parts = [f"{title} {runs}{', ' if where else ''}{' and '.join(where)}"]
    if shown and shown.operands and count.most is not None and count.most < 1 << 30:
        parts[0] += f"; never more than {plain_runs(count.most, loop)}"
    if shown:
        limit = "" if count.exact or count.assumed else "at most "
        parts.append(f"Backedge-taken count: {limit}{code(notation(shown, module))}")
    return "\n\n".join(parts)


def _iteration(module: Module, loop: Loop, name: str) -> str:
    return f"iteration {name} of {code(module.node_name(loop.header))}"


def _runs(evolution: ScalarEvolution, loop: Loop, names: Mapping[Loop, str]) -> str | None:
    count = evolution.count(loop)
    found = count.exact or count.assumed or count.bound or count.most
    if found is None:
        return None
    if isinstance(found, Expr) and not found.loops <= names.keys():
        return None
    number = plain_runs(found, loop, names)
    times = "once" if number == "1" else f"{number if number.isdigit() else code(number)} times"
    conditions = " and ".join(code(plain_comparison(each, names)) for each in count.assumptions)
    return f"runs {'' if count.exact or count.assumed else 'at most '}{times}" + (
        conditions and f", if {conditions}"
    )

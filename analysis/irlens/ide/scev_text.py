"""Sentences about recurrences and loops, for hovers and inlay hints."""

from collections.abc import Mapping
from contextlib import suppress

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop
from irlens.flow.ssa_view import ssa_view
from irlens.ide.markdown import bullets, code
from irlens.ir.core import Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Place
from irlens.ir.module import Module
from irlens.ir.semantics import DomainKind
from irlens.scev import (
    COULD_NOT_COMPUTE,
    Expr,
    Mul,
    Recurrence,
    ScalarEvolution,
    TooLargeError,
    Unknown,
    Wrap,
    multiply,
    notation,
    range_of,
    scalar_evolution,
    wrap_flags,
)
from irlens.scev.brute_force import entry_and_backedge
from irlens.scev.pretty import iteration_names, plain, plain_comparison, plain_range, plain_runs

_LIMIT = "is past a limit of the analysis (`analysis-limit`)"
_MAX_LABEL_LENGTH = 40


def shortened(text: str) -> str:
    """For a hint's label."""
    return text if len(text) <= _MAX_LABEL_LENGTH else text[: _MAX_LABEL_LENGTH - 1] + "…"


class Definition(NamedTuple):
    """A value in the SSA view, and where the text defines it. For a promoted load, those lie apart."""

    evolution: ScalarEvolution
    value: Value
    node: Node | None

    @staticmethod
    def of(function: Function, value: Value) -> "Definition":
        view, node = function.analysis(ssa_view), function.flow.defining_node(value)
        return Definition(
            view.function.analysis(scalar_evolution), view.value(value), node and view.node(node)
        )

    def range(self, expr: Expr) -> str | None:
        """What the value's expression may be there."""
        evolution, value, node = self
        # The counter of an `scf.for` exists only in the body, so nothing sees the value that ends the loop.
        node = node.successors[0] if node and _is_implied_counter(value, node) else node
        return plain_range(expr, evolution.range_at(expr, node) if node else range_of(expr))

    def on_exit(self) -> Expr | None:
        """None unless it varies in its loop, and is computed in the last iteration."""
        evolution, value, node = self
        loop = evolution.forest.loop_of.get(node) if node else None
        if not (node and loop and loop in evolution.of(value).loops):
            return None
        is_computed = all(evolution.pool.dominators.dominates(node, source) for source, _ in loop.exits)
        return evolution.value_after(value, loop) if is_computed else None


def describe_value(module: Module, function: Function, named: Value) -> str | None:
    """None for a value that owes nothing to a loop."""
    evolution, value, node = definition = Definition.of(function, named)
    if node is None:
        return None
    name, written = named.name, evolution.of(value)
    loop = evolution.forest.loop_of.get(node)
    if evolution.is_too_large(value):
        return f"The closed form of {code(name)} {_LIMIT}." if loop else None
    expr = evolution.at_scope(written, loop)
    if (found := geometric(evolution, value)) and found[0].encloses(loop):
        names = iteration_names([found[0]])
        runs = _runs(evolution, found[0], names)
        heading = (
            f"{code(name)} is {code(found[1])} in {_iteration(module, *names.popitem())}, counting from 0"
        )
        return f"{heading}\n\n{bullets([f'the loop {runs}'])}" if runs else heading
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
    if expr.operands and (bounds := definition.range(expr)):
        facts.append(f"range: {bounds}")
    is_integer = expr.domain.kind is DomainKind.INTEGER
    if isinstance(expr, Recurrence) and is_integer and not wrap_flags(expr) & (Wrap.NSW | Wrap.NUW):
        facts.append(f"may wrap at 2^{expr.domain.bits}")
    if loop and loop in expr.loops:
        if not _is_implied_counter(value, node) and (last := definition.on_exit()):
            facts.append(f"on exit: {code(plain(last, names))}")
        if runs := _runs(evolution, loop, names):
            facts.append(f"the loop {runs}")
    parts = [
        f"{code(name)} is {code(plain(expr, names))} {when}",
        bullets(facts),
        code(notation(expr, module)),
    ]
    return "\n\n".join(filter(None, parts))


def closed_form(evolution: ScalarEvolution, value: Value, loop: Loop) -> str | None:
    """What a value is in an iteration of the loop, if that is known and varies."""
    if loop in (expr := evolution.of(value)).loops:
        return plain(expr)
    found = geometric(evolution, value)
    return found[1] if found and found[0] is loop else None


def geometric(evolution: ScalarEvolution, value: Value) -> tuple[Loop, str] | None:
    """For a multiple of a variable that a loop multiplies by the same number each time, as `3·2^k`."""
    expr = evolution.of(value)
    for variable in expr.unknowns:
        node = evolution.graph.merges.get(variable.value, (None,))[0]
        loop = evolution.forest.headed_by(node) if node else None
        if not (loop and evolution.graph.defining_node(value) in loop.nodes):
            continue
        edges = entry_and_backedge(variable.value, loop, evolution.graph)
        scale = _factor(expr, variable, loop)
        if edges and scale and (ratio := _factor(evolution.of(edges[1]), variable, loop)):
            with suppress(TooLargeError):
                first = multiply(scale, evolution.of(edges[0]))
                power = f"{_bracketed(ratio)}^{iteration_names([loop])[loop]}"
                if not first.loops:
                    return loop, power if plain(first) == "1" else f"{_bracketed(first)}·{power}"
    return None


def _factor(product: Expr, variable: Unknown, loop: Loop) -> Expr | None:
    """What the variable is multiplied by, if the loop does not change that."""
    factors = list(product.operands) if isinstance(product, Mul) else [product]
    if variable not in factors or variable.is_pointer:
        return None
    factors.remove(variable)
    is_fixed = all(factor.is_invariant(loop) and not factor.loops for factor in factors)
    return multiply(variable.constant(1), *factors) if is_fixed else None


def _bracketed(expr: Expr) -> str:
    text = plain(expr)
    return text if isinstance(expr, Unknown) or text.isdigit() else f"({text})"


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

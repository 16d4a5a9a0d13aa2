"""The hover on a struct, a member or a constraint in a loop: what the constraint system says of it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.llzk.constraint_hover import constraint_at
from irlens.ide.markdown import bullets, code, escape, line_link
from irlens.ide.navigator import navigator
from irlens.ide.symbols import Kind
from irlens.ir.core import Op
from irlens.llzk.module import module_of
from irlens.llzk.symbols import Symbol

if TYPE_CHECKING:
    from irlens.constraints.llzk.instance import Instance
    from irlens.constraints.system import Phrase

_MAX_INSTANCES = 3
_MAX_EQUATIONS = 3
_MAX_LINES = 8


def describe(cursor: Cursor) -> str | None:
    op, module = constraint_at(cursor), module_of(cursor.document)
    subject = module.symbol_around(op) if op else _definition_at(cursor)
    struct = subject and subject.enclosing("struct.def")
    if subject is None or struct is None:
        return None
    from irlens.constraints.llzk.circuit import circuit_of

    paragraphs = []
    for instance in circuit_of(cursor.document).instances(struct)[:_MAX_INSTANCES]:
        if subject is struct:
            paragraphs.append(_verdict(instance))
        elif text := _equations(instance, op) if op else _member(instance, subject.name):
            paragraphs.append(f"In {code(instance.title)}:\n\n{text}" if instance.parameters else text)
    return "\n\n".join(paragraphs) or None


def _definition_at(cursor: Cursor) -> Symbol | None:
    """The struct that is defined here, or the member that is named here."""
    language = navigator(cursor.document)
    mention = language.mention_at(cursor.offset)
    if not mention or not (
        mention.symbol.kind is Kind.MEMBER or (mention.symbol.kind is Kind.STRUCT and mention.is_definition)
    ):
        return None
    place, module = language.definition(mention), module_of(cursor.document)
    op = module.op_at(place.span.start) if place and place.path == cursor.document.path else None
    return module.symbol_around(op) if op else None


def _markdown(instance: Instance, phrase: Phrase) -> str:
    return "".join(escape(part) if isinstance(part, str) else _links(instance, [part]) for part in phrase)


def _links(instance: Instance, ops: Iterable[Op]) -> str:
    circuit = instance.circuit
    starts = sorted({op.span.start for op in ops if circuit.holds_op(op)})
    links = ", ".join(line_link(circuit.document, start) for start in starts[:_MAX_LINES])
    return (
        links + f" and {len(starts) - _MAX_LINES} more" * (len(starts) > _MAX_LINES)
        or "a line of an included file"
    )


def _verdict(instance: Instance) -> str:
    from irlens.constraints.llzk.pretty import why_verdict

    return f"{code(instance.title)} is **{instance.verdict}**: {_markdown(instance, why_verdict(instance))}"


def _equations(instance: Instance, op: Op) -> str | None:
    """For a constraint that a loop or an aggregate repeats, the first few."""
    system = instance.system
    own = [c.polynomial for c in system.constraints if c.op is op and not c.is_auxiliary]
    if len(own) < 2:
        return None
    shown = [
        code(system.ring.spell_equation(polynomial, instance.signal_name))
        for polynomial in own[:_MAX_EQUATIONS]
    ]
    return f"It makes {len(own)} equations:\n\n" + bullets(shown + ["…"] * (len(own) > _MAX_EQUATIONS))


def _member(instance: Instance, name: str) -> str | None:
    from irlens.constraints.llzk.witnesses import function_of
    from irlens.constraints.system import SELF

    signals = [signal for path, signal in instance.system.at_path.items() if path[:2] == (SELF, name)]
    if not signals:
        return None
    writes = function_of(instance.struct, "compute").lowered().walk()
    stores = [op for op in writes if op.name == "struct.writem" and op.attributes.get("member_name") == name]
    own = instance.key.function.parent
    stores += (
        op for path, op in instance.assignments.items() if path[1] == name and op.block.function.parent is own
    )
    mentions = instance.system.mentions()
    constraints = [op for signal in signals for op in mentions.get(signal, ())]
    unseen = " that could be modelled" * bool(instance.system.gaps)
    return bullets(
        [
            f"assigned at {_links(instance, stores)}" if stores else "never assigned",
            f"constrained at {_links(instance, constraints)}" if constraints else f"in no constraint{unseen}",
            _uniqueness(instance, signals),
        ]
    )


def _uniqueness(instance: Instance, signals: list[int]) -> str:
    from irlens.constraints.llzk.pretty import assignment_list, short_number, why_unique, why_verdict

    doubtful = [signal for signal in signals if not instance.is_unique(signal)]
    if not doubtful:
        return f"**determined** by the inputs: {_markdown(instance, why_unique(instance, signals[0]) or ())}"
    found = instance.counterexample
    for signal in doubtful if found else ():
        assert found
        if found.signals[0][signal] != found.signals[1][signal]:
            first, second = (code(short_number(instance, witness[signal])) for witness in found.signals)
            inputs = assignment_list(instance, found.values[0])
            can_be = f"{code(instance.signal_name(signal))} can be {first} or {second}"
            can_be += inputs and f" for {code(inputs)}"
            return f"**not determined**: {can_be}; {_markdown(instance, why_verdict(instance))}"
    others = f" and {len(doubtful) - 1} more" * (len(doubtful) > 1)
    harmless = "; the struct's outputs are, all the same" * instance.is_determined
    return f"not proved determined: {code(instance.signal_name(doubtful[0]))}{others}{harmless}"


SECTION = Section(35, describe, is_deep=True)

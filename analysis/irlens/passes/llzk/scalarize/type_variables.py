"""Monomorphization: puts a type with pods in place of each type variable that stands for it.

A cast or constraint in the template may say so, or its calls. If those disagree, it is cloned for each.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count

from irlens.ir.core import Op, Type
from irlens.llzk.attributes import SymbolRef, spell_symbol
from irlens.llzk.chunk import Chunk
from irlens.llzk.module import LlzkModule, module_of
from irlens.llzk.parser.token_tree import TOKEN, TokenTree, attributes_in, inside, items, parts
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import ArrayType, StructType, TypeVariable, inner_types, parameters_in
from irlens.llzk.unification import Unifier
from irlens.passes.edit_composition import Rounds
from irlens.passes.llzk.scalarize.interfaces import target_of
from irlens.passes.llzk.scalarize.layouts import PodLayout
from irlens.passes.llzk.scalarize.op_kinds import CAST
from irlens.syntax.text import Edit, Span, apply_edits, newline_of

_MAX_ROUNDS = 100
"""Each resolves one more level of generic functions that call others."""
_MAX_GROWTH = 4_000_000
"""In bytes. Clones of functions that call clones can be exponentially many."""

Arguments = frozenset[tuple[Symbol, Type]]
"""Some of a template's parameters, each with its type."""

_is_of_pods = PodLayout().is_composite


def resolve_type_variables(rounds: Rounds, index: int) -> None:
    """All at once where that works. One that would leave an error is skipped, and its values stay whole."""
    skipped: set[tuple[str, ...]] = set()
    done, batch_size, limit = 0, None, len(rounds.document.source.data) + _MAX_GROWTH
    while done < _MAX_ROUNDS and len(rounds.document.source.data) < limit:
        module = module_of(rounds.document)
        chunk = module.chunks[index]
        ties, clones = _ties(module, chunk, skipped)
        if clones:
            rounds.add(_cloning(module, clones))
            done += 1
            continue
        # A type that mentions a template's parameters is spelled differently once those are resolved.
        batch = dict(([tie for tie in ties if _is_closed(tie[1])] or ties[:1])[:batch_size])
        if not batch:
            return
        edits = _substitution(module, chunk, batch)
        changed = rounds.document.copy(apply_edits(module.source.data, edits))
        after = module_of(changed)
        errors = [
            f for f in after.findings if f.is_invalidity and after.chunk_at(f.span.start).index == index
        ]
        if not errors:
            rounds.add(edits)
            rounds.document, done, batch_size = changed, done + 1, None
            continue
        places = {
            s.path
            for f in errors
            for s in after.symbol_around(after.op_at(f.span.start) or after.root).ancestors()
        }
        culprits = {p.path for p in batch if p.path[:-1] in places or len(batch) == 1}
        skipped |= culprits
        batch_size = None if culprits else len(batch) // 2


def _is_closed(type: Type) -> bool:
    return not any(
        isinstance(t, TypeVariable) or (isinstance(t, StructType) and t.parameters)
        for t in inner_types([type])
    )


def _ties(
    module: LlzkModule, chunk: Chunk, skipped: set[tuple[str, ...]]
) -> tuple[list[tuple[Symbol, Type]], list[tuple[Symbol, list[Op]]]]:
    """The parameters that stand for one type, and the templates to clone, each with its clone's calls."""
    tied: dict[Symbol, set[Type]] = defaultdict(set)
    calls: dict[Symbol, dict[Arguments, list[Op]]] = defaultdict(lambda: defaultdict(list))
    for symbol in (s for s in chunk.symbols if s.form.spec.is_function):
        template = symbol.enclosing("poly.template")
        for op in symbol.lowered().walk():
            if template and op.name in (CAST, "constrain.eq", "constrain.in"):
                for parameter, type in _tied_by(op, template):
                    tied[parameter].add(type)
            callee = target_of(op, symbol) if op.name == "function.call" else None
            home = callee.parent if callee and callee.op in chunk.symbol_of else None
            if callee and home and home.kind == "poly.template" and home is not template:
                calls[home][_arguments_of(op, callee, home)].append(op)
    clones = []
    for template, uses in calls.items():
        if all(
            member.kind in ("poly.param", "poly.expr", "function.def") for member in template.members.values()
        ):
            clones += [(template, ops) for arguments, ops in uses.items() if arguments and len(uses) > 1]
            for parameter, type in next(iter(uses)) if len(uses) == 1 else ():
                tied[parameter].add(type)
    single = [(p, type) for p, (type, *others) in tied.items() if not others and p.path not in skipped]
    return sorted(single, key=lambda tie: tie[0].op.start), clones


def _tied_by(op: Op, template: Symbol) -> Iterator[tuple[Symbol, Type]]:
    left, right = (value.type for value in (*op.operands, *op.results))
    if op.name == "constrain.in" and isinstance(left, ArrayType):
        left, right = left.element, right.element if isinstance(right, ArrayType) else right
    unifier = Unifier()
    unifier.types(left, right)
    for name, types in (*unifier.left.items(), *unifier.right.items()):
        if (parameter := template.members.get(name)) and parameter.kind == "poly.param":
            yield from ((parameter, type) for type in types if isinstance(type, Type) and _is_of_pods(type))


def _arguments_of(call: Op, callee: Symbol, template: Symbol) -> Arguments:
    """The types with pods that a call gives, as far as they mean the same inside the template."""
    unifier, signature = Unifier(), callee.op.attributes["function_type"]
    unifier.all_types(signature.parts(), (*call.form.operand_types, *call.form.result_types))
    given = zip(_parameters(template), call.attributes.get("templateParams", ()), strict=False)
    found = [*given, *((p, type) for p in _parameters(template) for type in unifier.left.get(p.name, ()))]
    return frozenset(
        (parameter, type)
        for parameter, type in found
        if isinstance(type, Type)
        and _is_of_pods(type)
        and not any(
            isinstance(part, TypeVariable | SymbolRef)
            for part in (*inner_types([type]), *parameters_in([type]))
        )
    )


def _parameters(template: Symbol) -> list[Symbol]:
    return [member for member in template.members.values() if member.kind == "poly.param"]


class _Tokens:
    """Of a part of the file. It is read as Latin-1, so that offsets count bytes."""

    def __init__(self, module: LlzkModule, span: Span) -> None:
        self.base = span.start
        self.text = module.source.data[span.start : span.end].decode("latin-1")
        self.found: list[re.Match[str]] = [m for m in TOKEN.finditer(self.text) if not m[0].startswith("//")]
        self.words = [match[0] for match in self.found] + [""] * 3

    def name(self, index: int) -> str:
        word = self.words[index]
        return word[1:].strip('"').encode("latin-1").decode(errors="replace") if word[:1] == "@" else ""

    def edit(self, first: int, last: int, text: str) -> Edit:
        return Edit(self.found[first].start(), self.found[last].end(), text).shifted(self.base)

    def renamings(self, template: Symbol, name: str) -> list[Edit]:
        """Where the template is defined, and in the paths that lead into it."""
        return [
            self.edit(n, n, spell_symbol(name) if self.name(n) else f'"{name}"')
            for n, word in enumerate(self.words[:-3])
            if (
                self.name(n) == template.name
                and (self.words[n - 1] == "poly.template" or self.name(n + 2) in template.members)
            )
            or (
                word == f'"{template.name}"'
                and self.words[n - 2] == "sym_name"
                and self.words[n - 7] == '"poly.template"'
            )
        ]


def _cloning(module: LlzkModule, clones: list[tuple[Symbol, list[Op]]]) -> Iterator[Edit]:
    source, taken = module.source, set[tuple[Symbol | None, str]]()
    for template, calls in clones:
        assert template.parent
        names = (f"{template.name}_{number}" for number in count(1))
        name = next(
            n for n in names if n not in template.parent.members and (template.parent, n) not in taken
        )
        taken.add((template.parent, name))
        start, end = template.op.span
        own = [edit.shifted(-start) for edit in _Tokens(module, template.op.span).renamings(template, name)]
        line = source.data[source.lines.starts[source.lines.line_of(start)] : start]
        gap = newline_of(source.data) + " " * (len(line) - len(line.lstrip()))
        yield Edit(start, start, apply_edits(source.data[start:end], own).decode() + gap)
        for call in calls:
            yield from _Tokens(module, call.span).renamings(template, name)


def _substitution(module: LlzkModule, chunk: Chunk, types: Mapping[Symbol, Type]) -> list[Edit]:
    """Puts each type in its parameter's place, and drops that from its template and from argument lists."""
    source, templates = module.source, dict.fromkeys(p.parent for p in types if p.parent)
    edits = list(_dropped_arguments(_Tokens(module, chunk.span), {t.name: t for t in templates}, types))
    for parameter in types:
        start, end = parameter.op.span
        previous = start
        while source.data[previous - 1 : previous].isspace():
            previous -= 1
        is_after_comment = b"//" in source.lines.line_bytes(source.lines.line_of(previous))
        edits.append(Edit(start if is_after_comment else previous, end, ""))
    for template in templates:
        tokens, spell = _Tokens(module, template.op.span), module.view_at(template.op.span.start).spell
        for n, words in ((n, tokens.words) for n in range(2, len(tokens.found))):
            if (named := template.members.get(tokens.name(n))) and named in types:
                # It is written as a type, or as a bare symbol in a list of template arguments.
                if words[n - 2] == "!poly.tvar":
                    edits.append(tokens.edit(n - 2, n + 1, spell(types[named])))
                elif (words[n - 1] == "," or words[n - 2 : n] == ["<", "["]) and words[n + 1] in (",", "]"):
                    edits.append(tokens.edit(n, n, spell(types[named])))
    outermost: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        outermost += [edit] if not outermost or outermost[-1].end <= edit.start else ()
    return outermost


def _dropped_arguments(
    tokens: _Tokens, templates: Mapping[str, Symbol], dropped: Mapping[Symbol, Type]
) -> Iterator[Edit]:
    """From each `@Template::@name<[...]>`, and from the generic form of such a call."""
    text = tokens.text
    for n, token in enumerate(tokens.found):
        template = templates.get(tokens.name(n))
        target = (
            template.members.get(tokens.name(n + 2)) if template and tokens.words[n + 1] == "::" else None
        )
        if template is None or target is None:
            continue
        whole = _group_at(text, tokens.found[n + 3].start()) if tokens.words[n + 3] == "<" else None
        listed = next(iter(inside(text, whole)), None) if whole else _generic_arguments(text, token.start())
        entries = items(text, listed) if listed else []
        stays = [parameter not in dropped for parameter in _parameters(template)]
        if whole and not any(stays) and target.kind != "struct.def":
            yield Edit(whole.start, whole.end, "").shifted(tokens.base)
            continue
        for k, entry in enumerate(entries[: len(stays)]):
            if not stays[k]:  # It goes with the comma behind it, or else with the one before.
                is_followed = any(stays[k + 1 : len(entries)])
                start = entry[0].start if is_followed or not k else entries[k - 1][-1].end
                yield Edit(start, entries[k + 1][0].start if is_followed else entry[-1].end, "").shifted(
                    tokens.base
                )


def _generic_arguments(text: str, callee: int) -> TokenTree | None:
    start = text.rfind("<{", max(0, callee - 100), callee)
    if start < 0 or "callee =" not in text[start:callee]:
        return None
    entry = attributes_in(text, [_group_at(text, start)]).get("templateParams")
    return entry[-1] if entry else None


def _group_at(text: str, start: int) -> TokenTree:
    depth = 0
    for token in TOKEN.finditer(text, start):
        depth += (token[0] == "<") - (token[0] == ">")
        if not depth:
            return parts(text, start, token.end())[0]
    return TokenTree("<", start, len(text))

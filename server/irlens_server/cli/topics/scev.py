"""What each value is in iteration k, and how often each loop runs.

Expressions are in LLVM's notation: {1,+,2}<%loop> starts at 1 and grows by 2 in each iteration of %loop.
An LLZK loop is named %loop.LINE. For example:

    irlens show scev nest.ll --at '%loop=(7 + %c1)' --let '%c1=3'
"""

import json
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from irlens.flow.loops import Loop
from irlens.flow.ssa_view import ssa_view
from irlens.ide.scev_text import Definition
from irlens.ir.core import Function, Op, Value
from irlens.ir.module import Module
from irlens.ir.names import did_you_mean
from irlens.ir.semantics import Domain
from irlens.scev import (
    COULD_NOT_COMPUTE,
    Comparison,
    Expr,
    Unknown,
    apply,
    notation,
    scalar_evolution,
    substitute,
)
from irlens.scev.notation import type_name
from irlens.scev.parser import NAME, Names, NotationError, read_expression
from irlens.scev.pretty import plain_comparison, plain_runs
from irlens.workspace.document import Document
from irlens_server.cli.errors import UsageError

FORMATS = ("text", "json")

T = TypeVar("T")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--at",
        action="append",
        default=[],
        metavar="LOOP=EXPR",
        help="evaluate LOOP's recurrences in iteration EXPR",
    )
    parser.add_argument(
        "--let",
        action="append",
        default=[],
        metavar="VALUE=EXPR",
        help="then replace the unknown VALUE by EXPR",
    )


def show(document: Document, functions: list[Function], arguments: Namespace) -> str:
    at, let = (dict(_split(flag, text) for text in getattr(arguments, flag)) for flag in ("at", "let"))
    listings = [_Listing(document.module, function) for function in functions]
    for flag, given, noun, known in (
        ("at", at, "loop", [name for listing in listings for name in listing.loops]),
        ("let", let, "value", [name for listing in listings for name in listing.expressions]),
    ):
        if name := next((name for name in given if name not in known), None):
            raise UsageError(f"--{flag}: there is no {noun} {name}{did_you_mean(name, known)}")
    for listing in listings:
        listing.choose(at, let)
    if arguments.format == "json":
        return json.dumps({"functions": [listing.as_json() for listing in listings]}, indent=2)
    return "\n\n".join("\n".join(listing.as_lines()) for listing in listings)


def _split(flag: str, text: str) -> tuple[str, str]:
    found = re.fullmatch(rf"\s*({NAME})\s*=(.*)", text, re.DOTALL)
    if found is None:
        raise UsageError(f"--{flag} takes a name, `=` and an expression, as in '%n=(1 + %m)', not {text!r}")
    return found[1], found[2]


def _times(runs: str) -> str:
    return "once" if runs == "1" else f"{runs} times"


class _Listing:
    """One function's values and loops, by name."""

    def __init__(self, module: Module, function: Function) -> None:
        self._module = module
        self._function = function
        self._evolution = evolution = function.analysis(ssa_view).function.analysis(scalar_evolution)
        self.loops = {module.node_name(loop.header): loop for loop in evolution.forest.loops}
        self._values: dict[str, Definition] = {}
        for op, value in _definitions(function):
            definition = Definition.of(function, value)
            if value.name and evolution.of(definition.value) is not COULD_NOT_COMPUTE:
                # Sibling regions may use one name.
                name = f"{value.name}:{module.line(op)}" if value.name in self._values else value.name
                self._values[name] = definition
        self.expressions = {name: evolution.of(each.value) for name, each in self._values.items()}
        for expr in list(self.expressions.values()):
            self.expressions |= {u.name: u for u in expr.unknowns if u.name not in self.expressions}
        self._iterations: dict[Loop, Expr] = {}
        self._replacements: dict[Unknown, Expr] = {}

    def choose(self, at: Mapping[str, str], let: Mapping[str, str]) -> None:
        for name in (name for name in at if name in self.loops):
            self._iterations[self.loops[name]] = self._read("--at", name, at[name], Domain.integer(128))
        for name in (name for name in let if name in self.expressions):
            old = self.expressions[name]
            if not isinstance(old, Unknown):
                raise UsageError(
                    f"--let: {name} is no unknown in @{self._function.symbol}, but {self._write(old)}"
                )
            new = self._replacements[old] = self._read("--let", name, let[name], old.domain)
            if new.domain != old.domain:
                raise UsageError(f"--let: {name} is {type_name(old.domain)}, not {type_name(new.domain)}")

    def as_json(self) -> dict[str, Any]:
        counts = {name: self._evolution.count(loop) for name, loop in self.loops.items()}
        return {
            "name": self._function.symbol,
            "values": {name: self._shown(self.expressions[name]) for name in self._values},
            "loops": {name: self._shown(count.exact) for name, count in counts.items()},
            "loop_bounds": {name: self._shown(count.bound) for name, count in counts.items()},
            "exit_values": {n: self._shown(e) for n, value in self._values.items() if (e := value.on_exit())},
            "too_large": [
                *(name for name, value in self._values.items() if self._evolution.is_too_large(value.value)),
                *(name for name, loop in self.loops.items() if loop in self._evolution.too_large_loops),
            ],
        }

    def as_lines(self) -> Iterator[str]:
        yield f"@{self._function.symbol}"
        for name, loop in self.loops.items():
            yield f"  loop {name}: {self._describe_loop(loop)}"
        for name, value in self._values.items():
            expr = self._rewritten(self.expressions[name])
            if self._evolution.is_too_large(value.value):
                yield f"  {name} is unknown: its expression is past a limit"
            elif not (isinstance(expr, Unknown) and expr.name == name.partition(":")[0]):
                yield f"  {name} = {self._write(expr)}"
                if expr.loops and (bounds := value.range(expr)):
                    yield f"      range: {bounds}"
                if expr.loops and (last := value.on_exit()):
                    yield f"      on exit: {self._shown(last)}"

    def _describe_loop(self, loop: Loop) -> str:
        count = self._evolution.count(loop)
        found = count.exact or count.assumed or count.bound
        if found is None or (found := self._rewritten(found)) is COULD_NOT_COMPUTE:
            if count.most is not None:
                return f"runs at most {_times(plain_runs(count.most, loop))}"
            return (
                "the count is past a limit"
                if loop in self._evolution.too_large_loops
                else "the count is unknown"
            )
        limit = "" if count.exact or count.assumed else "at most "
        conditions = [
            Comparison(operator, *map(self._rewritten, sides)) for operator, *sides in count.assumptions
        ]
        proviso = f", if {' and '.join(map(plain_comparison, conditions))}" if conditions else ""
        return (
            f"runs {limit}{_times(plain_runs(found, loop))}{proviso}; backedges: {limit}{self._write(found)}"
        )

    def _read(self, flag: str, name: str, text: str, default: Domain) -> Expr:
        names = Names(
            lambda n: self._find(n, self.expressions, "value"), lambda n: self._find(n, self.loops, "loop")
        )
        try:
            return read_expression(text, self._evolution.pool, names, default)
        except NotationError as error:
            raise UsageError(f"{flag} {name}: {error}") from None

    def _find(self, name: str, known: Mapping[str, T], noun: str) -> T:
        if name not in known:
            raise NotationError(f"@{self._function.symbol} has no {noun} {name}{did_you_mean(name, known)}")
        return known[name]

    def _rewritten(self, expr: Expr) -> Expr:
        expr = apply(expr, self._iterations) if self._iterations else expr
        return substitute(expr, self._replacements) if self._replacements else expr

    def _shown(self, expr: Expr | None) -> str | None:
        return self._write(self._rewritten(expr)) if expr else None

    def _write(self, expr: Expr) -> str:
        return notation(expr, self._module)


def _definitions(function: Function) -> Iterator[tuple[Op, Value]]:
    for op in (function, *function.walk()):
        yield from ((op, result) for result in op.results)
        yield from ((op, argument) for block in op.blocks() for argument in block.arguments)

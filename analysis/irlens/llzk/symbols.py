"""Symbol tables: the tree of what a chunk defines."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from irlens.ir.core import Function, Op
from irlens.ir.module import Module
from irlens.llzk.form import LlzkForm, NameRole, form_of
from irlens.llzk.parser.lexer import names_in
from irlens.syntax.text import Span

_OP_NAME = re.compile(rb'(?:%[^=]*=\s*)?("?[\w$.]+"?)')


class Symbol:
    """A definition in one version of a file. A chunk's top and an unnamed module have the name ""."""

    __slots__ = ("included", "kind", "lower", "members", "name", "op", "parent", "path", "root")

    def __init__(self, name: str, op: Op, parent: Symbol | None) -> None:
        self.name = name
        self.op = op
        self.parent = parent
        self.kind = form_of(op).intended.name
        """The name of the defining op, even if that is broken."""
        is_root = self.kind == "builtin.module" and "llzk.lang" in op.attributes
        self.root: Symbol | None = self if is_root else parent and parent.root
        """The nearest module with `llzk.lang`, from which paths are written."""
        self.path: tuple[str, ...] = (*parent.path, name) if parent else ()
        """From the top of the chunk, unnamed modules included."""
        self.members: dict[str, Symbol] = {}
        """In the order of the text. Of two with one name, the first."""
        self.included: Callable[[], Symbol | None] | None = None
        """For `include.from`: opens the file, and gives its module."""
        self.lower: Callable[[Function], Function]
        """Set on a chunk's top only."""

    @property
    def form(self) -> LlzkForm:
        return form_of(self.op)

    def ancestors(self) -> Iterator[Symbol]:
        """This symbol, then those around it."""
        symbol: Symbol | None = self
        while symbol:
            yield symbol
            symbol = symbol.parent

    def lowered(self) -> Function:
        """The function that this symbol is, with its body. That may not have been verified yet."""
        *_, top = self.ancestors()
        assert isinstance(self.op, Function)
        return top.lower(self.op)

    def enclosing(self, kind: str) -> Symbol | None:
        return next((symbol for symbol in self.ancestors() if symbol.kind == kind), None)

    def follow(self, path: Sequence[str]) -> list[Symbol]:
        """The symbol for each part of a path below this one, through includes, as far as there are any."""
        found, symbol = [], self
        for name in path:
            table = symbol.included() if symbol.included else symbol
            if table is None or name not in table.members:
                break
            symbol = table.members[name]
            found.append(symbol)
        return found

    def resolve(self, path: Sequence[str]) -> Symbol | None:
        """What a path that is written inside this symbol names."""
        found = root.follow(path) if (root := self.root) else []
        return found[-1] if len(found) == len(path) else None


def name_span(data: bytes, op: Op, role: NameRole = NameRole.DEFINITION) -> Span:
    """Where an op writes its name with that role: `@name`, or in the generic form `"name"`."""
    names = zip(form_of(op).names, names_in(data, Module.own_spans(op)), strict=False)
    return next((span for found, span in names if found is role), None) or op_name_span(data, op)


def op_name_span(data: bytes, op: Op) -> Span:
    """Where the op's own name, such as `felt.add`, is written."""
    found = _OP_NAME.match(data, *op.span)
    return Span(*found.span(1)) if found else Span(op.span.start, op.span.start + 1)

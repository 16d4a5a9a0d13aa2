"""The parser for LLVM's SCEV notation."""

import re
from collections.abc import Callable
from functools import partial, reduce

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop
from irlens.ir.semantics import Domain, DomainKind, Operator
from irlens.scev.casts import convert
from irlens.scev.division import divide
from irlens.scev.expressions import MAX_BITS, MAX_DEPTH, Expr, Pool, TooLargeError, offsets_of
from irlens.scev.min_max import extremum, sequential_minimum
from irlens.scev.notation import CAST_WORDS, type_name
from irlens.scev.sums import add, multiply, recurrence

NAME = r'[%@](?:"[^"]*"|[-\w$.#:]+)'
_TOKEN = re.compile(rf"{NAME}|<(?:nuw|nsw|nw)>|,\+,|/u|-?\d+|\w+|\S")
_FLAGS = ("<nuw>", "<nsw>", "<nw>")
_JOINTS: dict[str, Callable[..., Expr]] = {
    "+": add,
    "*": multiply,
    "/u": lambda *operands: reduce(divide, operands),
    "umin_seq": sequential_minimum,
    **{word: partial(extremum, Operator[word.upper()]) for word in ("umin", "umax", "smin", "smax")},
}


class NotationError(ValueError):
    pass


class Names(NamedTuple):
    """Each raises `NotationError` for a name that it does not know."""

    value: Callable[[str], Expr]
    loop: Callable[[str], Loop]


class _Operand(NamedTuple):
    """A part of an expression. One of only numbers takes its domain from where it stands."""

    domain: Domain | None
    build: Callable[[Domain], Expr]


def read_expression(text: str, pool: Pool, names: Names, default: Domain) -> Expr:
    """Wrap flags are ignored, and the outer parentheses may be left out. `default` is for bare numbers."""
    reader = _Reader(text, pool, names)
    try:
        part = reader.operation(0)
        reader.expect("")
        return part.build(part.domain or default)
    except TooLargeError:
        raise NotationError("the expression is too large") from None


class _Reader:
    def __init__(self, text: str, pool: Pool, names: Names) -> None:
        self._tokens = ["", *(token for token in reversed(_TOKEN.findall(text)) if token not in _FLAGS)]
        self._pool = pool
        self._names = names

    def expect(self, wanted: str) -> None:
        if (found := self._next()) != wanted:
            raise NotationError(f"expected {_described(wanted)}, found {_described(found)}")

    def operation(self, depth: int) -> _Operand:
        if self._tokens[-1] in CAST_WORDS.values():
            return self._cast(depth)
        parts = [self._operand(depth)]
        joint = self._tokens[-1]
        if joint not in _JOINTS:
            return parts[0]
        while self._tokens[-1] == joint:
            self._next()
            parts.append(self._operand(depth))
        if self._tokens[-1] in _JOINTS:
            raise NotationError(f"`{joint}` and `{self._tokens[-1]}` need parentheses")
        pointers = sum(part.domain is not None and part.domain.kind is DomainKind.POINTER for part in parts)
        if pointers > (joint == "+"):
            raise NotationError("a pointer can only have numbers added to it; use ptrtoint")
        return _joined(parts, lambda operands: _JOINTS[joint](*operands))

    def _next(self) -> str:
        return self._tokens.pop() if len(self._tokens) > 1 else ""

    def _operand(self, depth: int) -> _Operand:
        if depth > MAX_DEPTH:
            raise TooLargeError
        token = self._next()
        if token == "(":
            part = self.operation(depth + 1)
            self.expect(")")
            return part
        if token == "{":
            return self._recurrence(depth + 1)
        if re.fullmatch(NAME, token):
            expr = self._names.value(token)
            return _Operand(expr.domain, lambda _: expr)
        digits = {"true": "1", "false": "0"}.get(token, token)
        if not re.fullmatch(r"-?[0-9]{1,160}", digits):
            raise NotationError(f"expected a number, a name or `(`, found {_described(token)}")
        return _Operand(None, lambda domain: self._pool.constant(int(digits), offsets_of(domain)))

    def _recurrence(self, depth: int) -> _Operand:
        parts = [self._operand(depth)]
        while self._tokens[-1] == ",+,":
            self._next()
            parts.append(self._operand(depth))
        self.expect("}")
        self.expect("<")
        loop = self._names.loop(self._next())
        self.expect(">")

        def build(operands: list[Expr]) -> Expr:
            if not all(o.is_invariant(loop) for o in operands) or any(o.is_pointer for o in operands[1:]):
                raise NotationError(
                    "a recurrence's operands must be known before its loop, its steps numbers"
                )
            return recurrence(operands, loop)

        return _joined(parts, build)

    def _cast(self, depth: int) -> _Operand:
        word, source, part = self._next(), self._next(), self._operand(depth)
        self.expect("to")
        target = self._domain(self._next())
        operand = part.build(part.domain or self._domain(source))
        if type_name(operand.domain) != source:
            raise NotationError(f"{operand} is {type_name(operand.domain)}, not {source}")
        if operand.in_field and target.kind is DomainKind.FIELD:
            raise NotationError("there is no conversion between fields")
        return _Operand(target, lambda _: convert(operand, target, word == "sext"))

    def _domain(self, name: str) -> Domain:
        if re.fullmatch(r"i[1-9][0-9]{0,2}", name) and int(name[1:]) <= MAX_BITS:
            return Domain.integer(int(name[1:]))
        fields: set[Domain] = {expr.domain for expr in self._pool.interned.values() if expr.in_field}
        if name == "felt" and len(fields) == 1:
            return fields.pop()
        raise NotationError(f"expected a type such as i64, found {_described(name)}")


def _joined(parts: list[_Operand], join: Callable[[list[Expr]], Expr]) -> _Operand:
    domains = [part.domain for part in parts if part.domain]
    if len(set(map(offsets_of, domains))) > 1:
        raise NotationError(f"it mixes {' and '.join(sorted(set(map(type_name, domains))))}")
    own = max(domains, key=lambda domain: domain.kind is DomainKind.POINTER, default=None)
    return _Operand(own, lambda domain: join([part.build(offsets_of(domain)) for part in parts]))


def _described(token: str) -> str:
    return f"`{token}`" if token else "the end"

"""The parser of affine maps."""

from irlens.llzk.attributes import AffineExpression, AffineMap
from irlens.llzk.parser.lexer import Tokens, is_number


def read_affine_map(tokens: Tokens) -> AffineMap:
    tokens.expect("affine_map")
    tokens.expect("<")
    first = tokens.index
    dimensions = tokens.bracketed("(", tokens.word)
    symbols = tokens.bracketed("[", tokens.word) if tokens.next == "[" else []
    names = {name: f"d{index}" for index, name in enumerate(dimensions)}
    names |= {name: f"s{index}" for index, name in enumerate(symbols)}
    if len(names) < len(dimensions) + len(symbols):
        raise tokens.error("redefined-name", "two of the map's dimensions and symbols have one name", first)
    tokens.expect("->")
    results = tokens.bracketed("(", _ExpressionParser(tokens, names).sum)
    tokens.expect(">")
    return AffineMap(len(dimensions), len(symbols), tuple(results))


def _has_dimension(expression: AffineExpression) -> bool:
    if isinstance(expression, tuple):
        return any(map(_has_dimension, expression[1:]))
    return isinstance(expression, str) and expression[0] == "d"


class _ExpressionParser:
    def __init__(self, tokens: Tokens, names: dict[str, str]) -> None:
        self._tokens = tokens
        self._names = names
        self._operators = 0

    def sum(self) -> AffineExpression:
        expression = self._product()
        while self._tokens.next in ("+", "-"):
            expression = (self._operator(), expression, self._product())
        return expression

    def _product(self) -> AffineExpression:
        first, expression = self._tokens.index, self._factor()
        while self._tokens.next in ("*", "mod", "floordiv", "ceildiv"):
            operator, left, right = self._operator(), expression, self._factor()
            if _has_dimension(right) and (operator != "*" or _has_dimension(left)):
                message = "this is not affine: it multiplies two dimensions, or divides by one"
                raise self._tokens.error("invalid-op", message, first)
            expression = (operator, left, right)
        return expression

    def _operator(self) -> str:
        # Each operator may deepen the tree by one level.
        self._operators += 1
        self._tokens.limit_depth(self._operators)
        return self._tokens.advance()

    def _factor(self) -> AffineExpression:
        tokens = self._tokens
        if is_number(tokens.next) or (tokens.next == "-" and is_number(tokens.ahead(1))):
            return tokens.integer()
        if tokens.next in self._names:
            return self._names[tokens.advance()]
        with tokens.nested():
            if tokens.take("-"):
                return ("*", self._factor(), -1)
            if not tokens.take("("):
                raise tokens.expected("a number, or one of the map's dimensions or symbols")
            expression = self.sum()
        tokens.expect(")")
        return expression

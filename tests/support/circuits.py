"""Circuits written as a few lines of Python, and translated to LLZK.

    struct("IsZero", "x -> out | i", "i = inv(x); out = 1 - x * i", "out == 1 - x * i; x * out == 0")

The signature lists inputs, public members and private ones. `z = IsZero(a)` makes a subcomponent.
"""

import ast
import itertools
import re
from typing import NamedTuple

ARITHMETIC = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
ARITHMETIC |= {ast.RShift: "shr", ast.BitAnd: "bit_and"}
PREDICATES = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
ATTRIBUTES = "attributes {function.allow_non_native_field_ops}"


class Struct(NamedTuple):
    name: str
    inputs: list
    outputs: list
    private: list
    compute: str
    constrain: str

    @property
    def components(self):
        return dict(re.findall(r"(\w+) = ([A-Z]\w*)\(", self.compute + "\n" + self.constrain))


def struct(name, signature, compute, constrain):
    inputs, _, members = signature.partition("->")
    outputs, _, private = members.partition("|")
    return Struct(
        name, *(re.findall(r"\w+", part) for part in (inputs, outputs, private)), compute, constrain
    )


def circuit(*structs, field="bn128"):
    """The last struct is the main one. `field` is a name, a modulus, or None."""
    declared = f', llzk.fields = #felt.field<"small", {field}>' if isinstance(field, int) else ""
    felt = f'!felt.type<"{"small" if declared else field}">' if field else "!felt.type"
    lines = [f"module attributes {{llzk.lang, llzk.main = !struct.type<@{structs[-1].name}>{declared}}} {{"]
    for own in structs:
        lines += [f"struct.def @{own.name} {{"]
        lines += [f"struct.member @{name} : !F {{llzk.pub}}" for name in own.outputs]
        lines += [f"struct.member @{name} : !F" for name in own.private]
        lines += [f"struct.member @{name} : !struct.type<@{kind}>" for name, kind in own.components.items()]
        lines += [*_Function(own, True).lines, *_Function(own, False).lines, "}"]
    return "\n".join([*lines, "}", ""]).replace("!F", felt)


class _Function:
    def __init__(self, own, is_compute):
        self.own, self.is_compute, self.numbers = own, is_compute, itertools.count()
        self.type, self.components = f"!struct.type<@{own.name}>", own.components
        self.values = {name: f"%{name}" for name in own.inputs}
        self.members = {*own.outputs, *own.private, *self.components}
        arguments = [f'%{name}: !F {{function.arg_name = "{name}"}}' for name in own.inputs]
        if is_compute:
            self.lines = [f"function.def @compute({', '.join(arguments)}) -> {self.type} {ATTRIBUTES} {{"]
            self.lines += [f"%self = struct.new : {self.type}"]
        else:
            listed = ", ".join([f"%self: {self.type}", *arguments])
            self.lines = [f"function.def @constrain({listed}) {ATTRIBUTES} {{"]
        for statement in ast.parse(own.compute if is_compute else own.constrain).body:
            self.statement(statement)
        self.lines += [f"function.return %self : {self.type}" if is_compute else "function.return", "}"]

    def op(self, text):
        result = f"%{next(self.numbers)}"
        self.lines.append(f"{result} = {text}")
        return result

    def type_of(self, name):
        return f"!struct.type<@{self.components[name]}>" if name in self.components else "!F"

    def statement(self, node):
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name(kind), arguments)) if name in self.components:
                values, types = [self.felt(a) for a in arguments], ["!F"] * len(arguments)
                if self.is_compute:
                    signature = f"({', '.join(types)}) -> {self.type_of(name)}"
                    self.store(
                        name, self.op(f"function.call @{kind}::@compute({', '.join(values)}) : {signature}")
                    )
                else:
                    values, types = [self.felt(ast.Name(name)), *values], [self.type_of(name), *types]
                    call = f"@{kind}::@constrain({', '.join(values)}) : ({', '.join(types)}) -> ()"
                    self.lines.append(f"function.call {call}")
            case ast.Assign([ast.Name(name)], value):
                self.store(name, self.felt(value))
            case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
                self.lines.append(f"constrain.eq {self.felt(left)}, {self.felt(right)} : !F, !F")
            case ast.Expr(ast.Compare(left, [ast.In()], [ast.Tuple(rows)])):
                shape = [len(rows), len(left.elts)] if isinstance(left, ast.Tuple) else [len(rows)]
                table, type = self.array([c for row in rows for c in getattr(row, "elts", [row])], shape)
                row, inner = self.array(left.elts, shape[1:]) if shape[1:] else (self.felt(left), "!F")
                self.lines.append(f"constrain.in {table}, {row} : {type}, {inner}")
            case ast.If(test, body, otherwise):
                for opening, statements in ((f"scf.if {self.truth(test)} {{", body), ("} else {", otherwise)):
                    self.lines.append(opening)
                    for statement in statements:
                        self.statement(statement)
                self.lines.append("}")
            case _:
                raise ValueError(ast.unparse(node))

    def array(self, cells, shape):
        type = f"!array.type<{','.join(map(str, shape))} x !F>"
        return self.op(f"array.new {', '.join(map(self.felt, cells))} : {type}"), type

    def store(self, name, value):
        self.values[name] = value
        if self.is_compute and name in self.members:
            self.lines.append(f"struct.writem %self[@{name}] = {value} : {self.type}, {self.type_of(name)}")

    def truth(self, node):
        if isinstance(node, ast.BoolOp):
            left, right = map(self.truth, node.values)
            return self.op(f"bool.{type(node.op).__name__.lower()} {left}, {right} : i1, i1")
        operands = f"{self.felt(node.left)}, {self.felt(node.comparators[0])}"
        return self.op(f"bool.cmp {PREDICATES[type(node.ops[0])]}({operands}) : !F, !F")

    def felt(self, node):
        match node:
            case ast.Name(name) if name in self.values:
                return self.values[name]
            case ast.Name(name):
                return self.op(f"struct.readm %self[@{name}] : {self.type}, {self.type_of(name)}")
            case ast.Attribute(owner, name):
                return self.op(f"struct.readm {self.felt(owner)}[@{name}] : {self.type_of(owner.id)}, !F")
            case ast.Constant(number):
                return self.op(f"felt.const {number} : !F")
            case ast.BinOp(left, operator, right):
                return self.op(
                    f"felt.{ARITHMETIC[type(operator)]} {self.felt(left)}, {self.felt(right)} : !F, !F"
                )
            case ast.Call(ast.Name("inv"), [operand]):
                return self.op(f"felt.inv {self.felt(operand)} : !F")
            case ast.Call(ast.Name("nondet"), []):
                return self.op("llzk.nondet : !F")
            case ast.IfExp(test, chosen, other):
                return self.op(
                    f"arith.select {self.truth(test)}, {self.felt(chosen)}, {self.felt(other)} : !F"
                )
        return self.op(f"cast.tofelt {self.truth(node)} : i1, !F")


IS_ZERO = struct("IsZero", "x -> out | i", "i = inv(x); out = 1 - x * i", "out == 1 - x * i; x * out == 0")


def weighted_sum(terms):
    """Of a list of (weight, expression), in a balanced tree, since Python's parser limits nesting."""
    if len(terms) == 1:
        return f"{terms[0][0]} * {terms[0][1]}"
    return f"({weighted_sum(terms[: len(terms) // 2])} + {weighted_sum(terms[len(terms) // 2 :])})"


def to_bits(width, name="Bits", unchecked=()):
    bits = [f"b{k}" for k in range(width)]
    compute = "\n".join(f"b{k} = x >> {k} & 1" for k in range(width))
    checks = [f"b{k} * (b{k} - 1) == 0" for k in range(width) if k not in unchecked]
    total = weighted_sum([(1 << k, bit) for k, bit in enumerate(bits)])
    return struct(name, f"x -> {' '.join(bits)}", compute, "\n".join([*checks, f"{total} == x"]))


def decoder(width):
    """Sets the output whose number is the input. On its own, it may also set none."""
    hot = [f"h{k}" for k in range(width)]
    total = weighted_sum([(1, name) for name in hot])
    compute = [*(f"h{k} = x == {k}" for k in range(width)), f"found = {total}"]
    constrain = [
        *(f"h{k} * (x - {k}) == 0" for k in range(width)),
        f"found == {total}",
        "found * (found - 1) == 0",
    ]
    return struct("Decoder", f"x -> {' '.join(hot)} found", "\n".join(compute), "\n".join(constrain))

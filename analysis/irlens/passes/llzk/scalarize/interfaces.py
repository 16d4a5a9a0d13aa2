"""The members, globals and signatures that are split, and the ops through which values cross them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Function, Op, Type
from irlens.llzk.attributes import SymbolRef
from irlens.llzk.chunk import ChunkView
from irlens.llzk.module import LlzkModule
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import FunctionType, StructType
from irlens.llzk.verifier.context import Context
from irlens.passes.llzk.scalarize.layouts import Layout, PodLayout, UnsplittableError
from irlens.passes.llzk.scalarize.op_kinds import own_ops

FUNCTIONS = ("function.def", "verif.contract")
CALLS = ("function.call", "verif.include")
STORAGE_ACCESSES = ("struct.readm", "struct.writem", "global.read", "global.write")
CROSSINGS = (*CALLS, *STORAGE_ACCESSES, "function.return")


class Crossing(NamedTuple):
    """The types that a definition declares for an op's operands and results; None where it is not split."""

    inputs: Sequence[Type | None]
    outputs: Sequence[Type | None]
    names: Sequence[str] = ()
    """Of the leaves of a member or global."""


class KeptDefinitionError(Exception):
    def __init__(self, symbol: Symbol, reason: str) -> None:
        super().__init__(reason)
        self.symbol = symbol


class Interfaces:
    def __init__(self, layout: Layout, chosen: Iterable[Symbol]) -> None:
        self.layout = layout
        self.chosen = dict.fromkeys(symbol for symbol in chosen if any(map(layout.splits, declared(symbol))))
        self._names: dict[Symbol, list[str]] = {}

    def split_types(self, types: Iterable[Type]) -> list[Type | None]:
        return [type if self.layout.splits(type) else None for type in types]

    def crossings_in(self, function: Function, module: LlzkModule) -> dict[Op, Crossing]:
        """For the function itself, `outputs` are about its arguments."""
        ops = (op for op in own_ops(function) if op.name in CROSSINGS) if self.chosen else ()
        found = {op: crossing for op in ops if (crossing := self._crossing(op, module.symbol_around(op)))}
        if module.symbol_around(function) in self.chosen:
            found[function] = Crossing((), self.split_types(function.attributes["function_type"].inputs))
        return found

    def _crossing(self, op: Op, place: Symbol) -> Crossing | None:
        """`place` is the function that holds the op. Raises if the op's own types have other leaves."""
        target = target_of(op, place)
        if target is None and op.name in CALLS:
            self._keep_types_of(op)
        if target is None or target not in self.chosen:
            return None
        type = target.op.attributes.get("function_type")
        if not isinstance(type, FunctionType):
            stored = self.split_types(declared(target))
            inputs, outputs = (
                ([], stored) if op.results else ([*[None] * (len(op.operands) - 1), *stored], [])
            )
        elif op.name in CALLS:
            inputs, outputs = self.split_types(type.inputs), self.split_types(type.results)
        else:
            inputs, outputs = self.split_types(type.results), []
        if not any((*inputs, *outputs)):
            return None
        for values, types in ((op.operands, inputs), (op.results, outputs)):
            for value, wanted in zip(values, types, strict=False):
                if wanted and not self.layout.are_congruent(value.type, wanted):
                    raise KeptDefinitionError(target, f"{op.name} uses it at a type with other leaves")
        return Crossing(inputs, outputs, () if target.kind in FUNCTIONS else self.leaf_names(target))

    def _keep_types_of(self, call: Op) -> None:
        """Any struct may turn out to be the callee."""
        has_signatures = any(symbol.kind in FUNCTIONS for symbol in self.chosen)
        for value in call.operands if has_signatures else ():
            if self.layout.splits(value.type):
                raise UnsplittableError(value.type, call, "the callee depends on a template parameter")

    def leaf_names(self, symbol: Symbol) -> list[str]:
        """Of a member or global. Those that are not split keep their names."""
        if symbol not in self._names:
            assert symbol.parent
            self._name_leaves_in(symbol.parent)
        return self._names[symbol]

    def _name_leaves_in(self, table: Symbol) -> None:
        taken, numbers = set(table.members), count()
        for symbol in table.members.values():
            if symbol in self.chosen and symbol.kind not in FUNCTIONS:
                names = self._names[symbol] = []
                for leaf in self.layout.leaves(symbol.op.attributes["type"]):
                    offers = self.layout.symbol_names(symbol.name, leaf, numbers)
                    names.append(next(name for name in offers if name not in taken or name == symbol.name))
                    taken.add(names[-1])

    def check(self, symbol: Symbol, family: list[Symbol], view: ChunkView) -> None:
        """Raises if a chosen definition would be invalid once it is split."""
        types = list(filter(self.layout.splits, declared(symbol)))
        for type in types:
            self.layout.limit(type, symbol.op)
        # LLZK looks up no name inside a pod, but does in a leaf that stands alone.
        leaves = {leaf.type: None for type in types for leaf in self.layout.leaves(type)}
        if fault := next(iter(Context(view, symbol.op).unresolved(leaves)), None):
            raise KeptDefinitionError(symbol, f"a leaf's type is not valid: {fault.message}")
        if len(set(map(self._outline, family))) > 1:
            raise KeptDefinitionError(symbol, "a signature that must match it has other leaves")

    def _outline(self, function: Symbol) -> tuple[object, ...]:
        types = filter(self.layout.splits, declared(function))
        return tuple(tuple(leaf.key for leaf in self.layout.leaves(type)) for type in types)


def declared(symbol: Symbol) -> Sequence[Type]:
    """The types that a definition declares, as far as it can be split."""
    attributes = symbol.op.attributes
    if symbol.kind in FUNCTIONS:
        return list(attributes["function_type"].parts())
    if symbol.kind == "global.def":
        # A global array's initial value stays one list, as in LLZK's own pass.
        is_of_pods = PodLayout().is_composite(attributes["type"]) and "initial_value" not in attributes
        return [attributes["type"]] if is_of_pods else []
    return [attributes["type"]] if symbol.kind == "struct.member" else []


def target_of(op: Op, place: Symbol) -> Symbol | None:
    """The definition whose types an op must suit."""
    if op.name == "function.return":
        return place
    if op.name.startswith("struct."):
        struct = op.operands[0].type
        path = (*struct.symbol.path, op.attributes["member_name"]) if isinstance(struct, StructType) else ()
        return place.resolve(path) if path else None
    reference: SymbolRef = op.attributes["callee" if op.name in CALLS else "name_ref"]
    return place.resolve(reference.path)


def families(symbols: Iterable[Symbol]) -> Callable[[Symbol], list[Symbol]]:
    """Groups the signatures that must match: those of one struct, and contracts with their targets."""

    def head(symbol: Symbol) -> Symbol:
        if symbol.kind == "verif.contract":
            return symbol.resolve(symbol.op.attributes["target"].path) or symbol
        return symbol.parent if symbol.parent and symbol.parent.kind == "struct.def" else symbol

    groups: dict[Symbol, list[Symbol]] = defaultdict(list)
    for symbol in symbols:
        if symbol.kind in FUNCTIONS:
            groups[head(symbol)].append(symbol)
    return lambda symbol: groups[head(symbol)] if symbol.kind in FUNCTIONS else [symbol]

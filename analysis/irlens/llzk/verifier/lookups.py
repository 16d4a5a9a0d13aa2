"""Cached symbol lookups: what a check may know about the definitions around an op.

The lookups go through `Chunk.ask`, so their answers hold no offsets and compare between versions of a file.
Forms do both. A lookup starts from an *anchor*: the op of the innermost symbol around the place of use.
"""

from collections.abc import Mapping
from typing import cast

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import UNKNOWN, Function, Op, Type
from irlens.llzk.attributes import SymbolRef, quote
from irlens.llzk.chunk import Chunk
from irlens.llzk.form import LlzkForm, form_of
from irlens.llzk.ops.spec import BROKEN, PERMISSIONS, Needs
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import StructType
from irlens.llzk.verifier.violations import Violation

Path = tuple[str, ...]

FORCED_PERMISSIONS = {
    "compute": Needs.WITNESS,
    "constrain": Needs.CONSTRAINT,
    "product": Needs.WITNESS | Needs.CONSTRAINT,
}
"""By the name of a struct's function."""
_NO_ROOT = "no module around this has `llzk.lang`, so there is no root to look up names from"
_UNNAMED = "an unnamed module lies between this and its root, so no name can be looked up"


class Template(NamedTuple):
    path: Path
    parameters: tuple[str, ...]
    types: Mapping[str, Type | None]
    """Of its parameters and expressions. None where a parameter declares none."""


NO_TEMPLATE = Template((), (), {})


class Definition(NamedTuple):
    form: LlzkForm
    is_in_struct: bool
    template: Template
    prefix: Path
    """What the struct names in it gain when seen from the anchor: the path to its own root."""
    members: Mapping[str, LlzkForm]
    """A struct's members and functions."""

    @property
    def kind(self) -> str:
        return self.form.spec.name


class Site(NamedTuple):
    """What holds throughout one symbol."""

    is_understood: bool
    """No definition around it is broken."""
    kind: str
    is_in_struct: bool
    struct: Path | None
    """That of the struct around it, or of a contract's target."""
    template: Template
    """The one around it, or around a contract's target."""
    is_in_main: bool


def permissions(form: LlzkForm, is_in_struct: bool) -> Needs:
    """What a function may do."""
    written = Needs(sum(need.value for need, key in PERMISSIONS.items() if key in form.attributes))
    forced = FORCED_PERMISSIONS.get(form.attributes["sym_name"]) if is_in_struct else None
    return forced | (written & Needs.NON_NATIVE) if forced else written


def site_of(chunk: Chunk, anchor: Op) -> Site:
    symbol = chunk.symbol_of.get(anchor, chunk.top)
    site = chunk.once(_table_site, _table(symbol))
    if symbol.kind == "verif.contract" and isinstance(target := anchor.attributes.get("target"), SymbolRef):
        found = definition_of(chunk, anchor, target.path)
        if not isinstance(found, Definition):
            return site._replace(kind=symbol.kind, is_understood=False)
        site = site._replace(
            struct=target.path, template=site.template if site.template.path else found.template
        )
    return site._replace(kind=symbol.kind)


def _table(symbol: Symbol) -> Symbol:
    return symbol.parent if symbol.parent and not symbol.form.intended.is_symbol_table else symbol


def _table_site(chunk: Chunk, table: Symbol) -> Site:
    is_struct, outer = table.kind == "struct.def", table.parent and chunk.once(_table_site, table.parent)
    path = _path_from_root(table) if is_struct else None
    main = root.op.attributes.get("llzk.main") if (root := table.root) else None
    return Site(
        is_understood=(not outer or outer.is_understood) and _is_understood(table),
        kind=table.kind,
        is_in_struct=is_struct,
        struct=path,
        template=_template(table)
        if table.kind == "poly.template"
        else outer.template
        if outer
        else NO_TEMPLATE,
        is_in_main=isinstance(main, StructType) and main.symbol.path == path,
    )


def _is_understood(symbol: Symbol) -> bool:
    """Whether it is sound, and in its place. A module's attributes do not affect what is inside."""
    form = symbol.form
    parents = form.spec.parents
    is_placed = symbol.parent is None or not parents or symbol.parent.kind in parents
    if symbol.kind == "poly.template" and any(inner.kind == BROKEN.name for inner in symbol.members.values()):
        return False  # Nobody knows how many parameters it has.
    return is_placed and (form.is_sound or form.spec.name == "builtin.module")


def _path_from_root(symbol: Symbol) -> Path:
    return symbol.path[len(root.path) :] if (root := symbol.root) else symbol.path


def _template(template: Symbol) -> Template:
    parameters, types = [], dict[str, Type | None]()
    for name, symbol in template.members.items():
        if symbol.kind == "poly.param":
            parameters.append(name)
            types[name] = symbol.op.attributes.get("type_opt") if symbol.form.is_sound else UNKNOWN
        elif symbol.kind == "poly.expr":
            types[name] = _yielded_type(symbol.lowered())
    return Template(_path_from_root(template), tuple(parameters), types)


def _yielded_type(expression: Function) -> Type:
    last = [op for block in expression.blocks() for op in block.ops[-1:]]
    is_known = last and last[-1].name == "poly.yield" and form_of(last[-1]).is_sound
    return last[-1].form.operand_types[0] if is_known else UNKNOWN


def definition_of(chunk: Chunk, anchor: Op, path: Path) -> Definition | Violation | None:
    """None if something on the way is broken, which has been reported where it stands."""
    table = _table(chunk.symbol_of.get(anchor, chunk.top))
    if (root := table.root) and "" not in _path_from_root(table):
        return chunk.once(_definition, root, path)
    return (
        None
        if chunk.has_broken_text
        else Violation(
            "undefined-name", _UNNAMED if root else _NO_ROOT, cause="path to root" if root else "root"
        )
    )


def _definition(chunk: Chunk, root: Symbol, path: Path) -> Definition | Violation | None:
    found = root.follow(path)
    if not all(map(_is_understood, found)):
        return None
    if len(found) < len(path):
        return (
            None if chunk.has_broken_text else _missing(chunk, found[-1] if found else root, path, len(found))
        )
    symbol = found[-1]
    roots = [n for n, step in enumerate(found[:-1], 1) if step.included or step.root is step]
    prefix, template = path[: max(roots, default=0)], chunk.once(_table_site, _table(symbol)).template
    if prefix and template.path:
        template = template._replace(path=prefix + template.path)
    members = symbol.members if symbol.kind == "struct.def" else {}
    is_in_struct = symbol.parent is not None and symbol.parent.kind == "struct.def"
    forms = cast("dict[str, LlzkForm]", {name: member.op.form for name, member in members.items()})
    return Definition(symbol.form, is_in_struct, template, prefix, forms)


def _missing(chunk: Chunk, last: Symbol, path: Path, count: int) -> Violation | None:
    table = last.included() if last.included else last
    if table is None:
        file = last.op.attributes["path"]
        return Violation("undefined-name", unreadable(file), path[:count], cause=f"include {file}")
    whole = SymbolRef(path)
    message = f"{SymbolRef(path[:count])} has no {SymbolRef(path[count : count + 1])}" if count else ""
    return Violation(
        "undefined-name",
        message or f"{whole} is not defined",
        path[: count + 1],
        chunk.once(_names_in, table),
    )


def _names_in(chunk: Chunk, table: Symbol) -> tuple[str, ...]:
    return tuple(table.members)


def unreadable(path: str) -> str:
    return f"the included file {quote(path)} is neither beside this one nor in an include folder"


def is_defined_at_root(chunk: Chunk, anchor: Op, name: str) -> bool:
    root = chunk.symbol_of.get(anchor, chunk.top).root
    return root is not None and name in root.members


def has_broken_text(chunk: Chunk, anchor: Op) -> bool:
    return chunk.has_broken_text


def labelled_loops(chunk: Chunk, contract: Op) -> list[tuple[str, tuple[Type, ...]]] | None:
    """Each label in the contract's target, with what an invariant for it takes. None if that is broken."""
    target = chunk.symbol_of[contract].resolve(contract.attributes["target"].path)
    symbols = (target, *target.members.values()) if target else ()
    loops = [
        symbol.lowered().analysis(_labelled_loops) for symbol in symbols if symbol.kind == "function.def"
    ]
    return None if None in loops else [loop for found in loops for loop in found or ()]


def _labelled_loops(function: Function) -> list[tuple[str, tuple[Type, ...]]] | None:
    loops = []
    for op in function.walk():
        label, types = op.attributes.get("loop_label"), tuple(op.form.operand_types)
        if op.regions and not form_of(op).is_sound:
            return None
        if isinstance(label, str) and op.name in ("scf.for", "scf.while"):
            loops.append((label, (types[0], *types) if op.name == "scf.for" else types))
    return loops

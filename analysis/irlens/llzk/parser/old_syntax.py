"""Spellings that LLZK once had. They are read as what they became, so that each gives one error."""

from irlens.ir.findings import Finding, Fix
from irlens.syntax.text import Edit, Span

_SAME_NAME_IN = {
    "felt": "add sub mul div neg inv bit_and bit_or bit_xor bit_not shl shr",
    "bool": "and or xor not cmp assert",
    "cast": "tofelt toindex",
    "function": "call return",
    "poly": "read_const applymap unifiable_cast",
}
OLD_OPS: dict[str, tuple[str, ...]] = {
    **{f"llzk.{op}": (f"{dialect}.{op}",) for dialect, ops in _SAME_NAME_IN.items() for op in ops.split()},
    **dict.fromkeys(("llzk.field", "struct.field"), ("struct.member",)),
    **dict.fromkeys(("llzk.readf", "struct.readf"), ("struct.readm",)),
    **dict.fromkeys(("llzk.writef", "struct.writef"), ("struct.writem",)),
    **dict.fromkeys(("llzk.undef", "undef.undef", "felt.nondet"), ("llzk.nondet",)),
    **dict.fromkeys(("llzk.mod", "felt.mod"), ("felt.umod", "felt.smod")),
    "llzk.func": ("function.def",),
    "llzk.struct": ("struct.def",),
    "llzk.new_struct": ("struct.new",),
    "llzk.new_array": ("array.new",),
    "llzk.readarr": ("array.read",),
    "llzk.writearr": ("array.write",),
    "llzk.extractarr": ("array.extract",),
    "llzk.insertarr": ("array.insert",),
    "llzk.array_len": ("array.len",),
    "llzk.constfelt": ("felt.const",),
    "llzk.emit_eq": ("constrain.eq",),
    "llzk.emit_in": ("constrain.in",),
    "llzk.global": ("global.def",),
    "llzk.readg": ("global.read",),
    "llzk.writeg": ("global.write",),
    "llzk.include": ("include.from",),
    "llzk.litstr": ("string.new",),
}
"""Each with what it is now. The op is read as the first."""
OLD_TYPES = {
    "!llzk.felt": "!felt.type",
    "!llzk.array": "!array.type",
    "!llzk.struct": "!struct.type",
    "!llzk.string": "!string.type",
    "!llzk.tvar": "!poly.tvar",
}
OLD_KEYS = {"veridise.lang": "llzk.lang"}


def renamed(span: Span, old: str, *choices: str) -> Finding:
    """With several choices, it takes a person to make one."""
    fixes = tuple(Fix(f"Change to {new}", (Edit(*span, new),), len(choices) == 1) for new in choices)
    return Finding("old-syntax", span, f"{old} is now written {' or '.join(choices)}", fixes=fixes)

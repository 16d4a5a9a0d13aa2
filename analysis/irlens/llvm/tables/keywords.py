"""The keywords that are neither opcodes nor attributes: flags, predicates, orderings and constants."""

_ORDERS = {"gt": "Greater than", "ge": "At least", "lt": "Less than", "le": "At most"}

FAST_MATH_FLAGS = {
    "nnan": "The result is poison if it or an operand is a NaN.",
    "ninf": "The result is poison if it or an operand is infinite.",
    "nsz": "The sign of a zero may be ignored.",
    "arcp": "A division may become a multiplication by the reciprocal.",
    "contract": "May be fused with a neighbour, as a multiplication and an addition into `fma`.",
    "afn": "Functions such as `sin` and `sqrt` may be approximated.",
    "reassoc": "May be regrouped as if floating-point arithmetic were exact.",
    "fast": "All the fast-math flags: `nnan ninf nsz arcp contract afn reassoc`.",
}

FLAGS = {
    **FAST_MATH_FLAGS,
    "nsw": "No signed wrap: the result is poison if it does not fit as a signed number.",
    "nuw": "No unsigned wrap: the result is poison if it does not fit as an unsigned number.",
    "nusw": "The result is poison if adding the signed offsets to the unsigned address wraps.",
    "inbounds": "The result is poison if a nonzero step leaves the object that the base points into.",
    "inrange": "Only this range of bytes around the address may be accessed through it.",
    "exact": "The result is poison if a remainder, or a bit that is set, is dropped.",
    "disjoint": "The result is poison if both operands have the same bit set. So this is also an addition.",
    "nneg": "The result is poison if the operand is negative.",
    "samesign": "The result is poison if the operands differ in sign.",
    "volatile": "The access must not be removed, repeated, or moved past another volatile one.",
    "atomic": "Other threads see all of the access or none of it. An ordering follows the address.",
    "elementwise": "Each element of the vector is accessed atomically, but not the vector as a whole.",
}

INTEGER_PREDICATES = {
    "eq": "Equal.",
    "ne": "Not equal.",
    **{f"u{name}": f"{words}, as unsigned numbers." for name, words in _ORDERS.items()},
    **{f"s{name}": f"{words}, as signed numbers." for name, words in _ORDERS.items()},
}

_FLOAT_ORDERS = {"eq": "Equal", **_ORDERS, "ne": "Not equal"}
FLOAT_PREDICATES = {
    "false": "Always false.",
    **{f"o{name}": f"{words}; false if either operand is a NaN." for name, words in _FLOAT_ORDERS.items()},
    "ord": "Neither operand is a NaN.",
    **{f"u{name}": f"{words}; true if either operand is a NaN." for name, words in _FLOAT_ORDERS.items()},
    "uno": "Either operand is a NaN.",
    "true": "Always true.",
}

ORDERINGS = {
    "unordered": "Indivisible, and nothing more: Java's plain fields.",
    "monotonic": "All threads agree on the order of such accesses to one address: C's `relaxed`.",
    "acquire": "Later accesses of this thread stay after it. It pairs with a `release`.",
    "release": "Earlier accesses of this thread stay before it. It pairs with an `acquire`.",
    "acq_rel": "Both `acquire` and `release`.",
    "seq_cst": "As `acq_rel`, and all threads agree on one order of all `seq_cst` operations.",
}

ATOMIC_OPERATIONS = {
    "xchg": "Stores the value.",
    **{
        name: f"Stores `{name}` of the old value and this one." for name in ("add", "sub", "and", "or", "xor")
    },
    **{name: f"Stores `{name}` of the old value and this one." for name in ("fadd", "fsub")},
    "nand": "Stores the complement of the bits that both values have.",
    "max": "Stores the greater value, as signed numbers.",
    "min": "Stores the lesser value, as signed numbers.",
    "umax": "Stores the greater value, as unsigned numbers.",
    "umin": "Stores the lesser value, as unsigned numbers.",
    "fmax": "Stores `llvm.maxnum` of the two values.",
    "fmin": "Stores `llvm.minnum` of the two values.",
    **{
        f"f{name}": f"Stores `llvm.{name}` of the two values."
        for name in ("maximum", "minimum", "maximumnum", "minimumnum")
    },
    "uinc_wrap": "Adds one, or starts again at zero once the old value has reached this one.",
    "udec_wrap": "Subtracts one, or starts again at this value from zero or from above it.",
    "usub_cond": "Subtracts the value, unless that would go below zero.",
    "usub_sat": "Subtracts the value, stopping at zero.",
}

ASM_FLAGS = {
    "sideeffect": "The assembly does something that its constraints do not show, so it must be kept.",
    "alignstack": "The stack must be aligned as for a call.",
    "inteldialect": "The assembly is in Intel's syntax, not AT&T's.",
    "unwind": "The assembly may throw.",
}

COMDAT_KINDS = {
    "any": "The linker keeps any one of the groups with this name.",
    "exactmatch": "All groups with this name must have the same contents.",
    "largest": "The linker keeps the largest group with this name.",
    "nodeduplicate": "The linker keeps every group with this name.",
    "samesize": "All groups with this name must have the same size.",
}

RESERVED = frozenset(
    {
        "alloca",
        "load",
        "store",
        "call",
        "invoke",
        "phi",
        "br",
        "ret",
        "switch",
        "unreachable",
        "fence",
        "freeze",
    }
    | {"define", "declare", "attributes", "type", "to", "unwind", "global", "constant", "alias", "ifunc"}
)
"""With the words of constants, these are never a flag or an attribute, in any LLVM to come."""

OTHER_KEYWORDS = {
    "undef": "Any bit pattern, and possibly another at each use.",
    "poison": "The result of a broken promise. It spreads through most instructions, "
    "and branching on it or using it as an address is undefined behaviour.",
    "zeroinitializer": "The value of any type in which every part is zero.",
    "splat": "A vector with this value in every element.",
    "blockaddress": "The address of a block, which only `indirectbr` can use.",
    "dso_local_equivalent": "A function that does the same as this one, within the same library.",
    "no_cfi": "The function's own address, not that of its control-flow integrity stub.",
    "ptrauth": "A pointer that is signed with a key and a discriminator.",
    "vscale": "A factor that is fixed at run time, by the length of the processor's vectors.",
    "tail": "The callee does not touch the caller's allocas, so the call may become a jump.",
    "musttail": "The call must become a jump. `ret` follows it, and the two signatures agree.",
    "notail": "The call must not become a jump.",
    "syncscope": "The threads that the operation synchronises with. Without it, all.",
    "distinct": "This node is not merged with another that has the same contents.",
    "global": "A variable. Its name stands for its address.",
    "constant": "A variable that is never written. Its name stands for its address.",
    "alias": "Another name for a global, or for an address inside one.",
    "ifunc": "A function whose address a resolver gives when the program is loaded.",
    "opaque": "A structure whose fields are not known here.",
    "cleanup": "The pad is entered for every exception, to run destructors.",
    "catch": "The pad is entered for exceptions of this type; `null` stands for all.",
    "filter": "The pad is entered for exceptions of none of these types.",
}

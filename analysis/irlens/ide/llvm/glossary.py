"""What LLVM's flags, predicates, constants and commonest attributes mean."""

_ORDERS = {"gt": "Greater than", "ge": "At least", "lt": "Less than", "le": "At most"}

GLOSSARY = {
    "nsw": "No signed wrap: the result is poison if it does not fit as a signed number.",
    "nuw": "No unsigned wrap: the result is poison if it does not fit as an unsigned number.",
    "nusw": "The result is poison if adding the signed offsets to the unsigned address wraps.",
    "inbounds": "The result is poison if a nonzero step leaves the object that the base points into.",
    "exact": "The result is poison if a remainder, or a bit that is set, is dropped.",
    "disjoint": "The result is poison if both operands have the same bit set. So this is also an addition.",
    "nneg": "The result is poison if the operand is negative.",
    "samesign": "The result is poison if the operands differ in sign.",
    "volatile": "The access must not be removed, repeated, or moved past another volatile one.",
    "nnan": "The result is poison if it or an operand is a NaN.",
    "ninf": "The result is poison if it or an operand is infinite.",
    "nsz": "The sign of a zero may be ignored.",
    "reassoc": "May be regrouped as if floating-point arithmetic were exact.",
    **{f"s{name}": f"{words}, as signed numbers." for name, words in _ORDERS.items()},
    **{f"o{name}": f"{words}; false if either operand is a NaN." for name, words in _ORDERS.items()},
    **{
        f"u{name}": f"{words}, as unsigned numbers. In `fcmp`, also true if either operand is a NaN."
        for name, words in _ORDERS.items()
    },
    "undef": "Any bit pattern, and possibly another at each use.",
    "poison": "The result of a broken promise. It spreads through most instructions, "
    "and branching on it or using it as an address is undefined behaviour.",
    "zeroinitializer": "The value of any type in which every part is zero.",
    "noundef": "It is undefined behaviour if the value is poison or has an undefined bit.",
    "nonnull": "The pointer is poison if it is null.",
    "noalias": "On an argument: during the call, memory that is modified is not reached both through it "
    "and in another way. On a result: it points to fresh memory.",
    "dereferenceable": "So many bytes can be read through the pointer without a trap.",
    "byval": "The callee gets its own copy of what the pointer points to.",
    "sret": "The pointer is where the function puts the struct that it returns.",
    "signext": "The calling convention widens the value by its sign.",
    "zeroext": "The calling convention widens the value by zeros.",
    "readonly": "Memory is not written through it.",
    "writeonly": "Memory is not read through it.",
    "nounwind": "It throws no exception.",
    "dso_local": "The symbol resolves within the same executable or library.",
    "unnamed_addr": "Its address means nothing, so it may be merged with an equal one.",
    "linkonce_odr": "Other modules may have an equivalent definition. The linker keeps at most one.",
}

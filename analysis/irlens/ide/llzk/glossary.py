"""Documentation of LLZK's types and attributes, for hovers. Ops have their own table."""

GLOSSARY = {
    "!felt.type": "An element of a prime field. Its arithmetic is modulo the prime.",
    "!array.type": "An array with fixed dimensions, in row-major order. It is copied when stored or passed.",
    "!pod.type": "An anonymous group of named records. It is copied when stored or passed.",
    "!struct.type": "An instance of a `struct.def`, with the arguments of its template.",
    "!poly.tvar": "A type variable: whichever type the template is instantiated with.",
    "!string.type": "A piece of text.",
    "index": "A 64-bit machine integer, for subscripts and loop counters.",
    "i1": "A truth value.",
    "llzk.lang": "Marks the root module of an LLZK program. Symbol paths start here.",
    "llzk.main": "The struct that is the circuit's entry point.",
    "llzk.pub": "On a member, a public output, which other structs may read. On an argument, a public input.",
    "llzk.fields": "Declares prime fields by name.",
    "llzk.loopbounds": "A front end's hint about the loop's bounds. Nothing checks it.",
    "signal": "The member is a variable of the witness.",
    "column": "The member is a column of a table, and can be read at another row.",
    "function.allow_witness": "The function may compute the witness: create structs and write their members.",
    "function.allow_constraint": "The function may emit constraints.",
    "function.allow_non_native_field_ops": "The function may use ops that no polynomial expresses, "
    "such as comparisons and shifts.",
    "function.arg_name": "The argument's name in the source, by which an input file can give it.",
    "function.res_name": "The result's name in the source.",
    "iter_args": "The values that the loop carries from one iteration to the next, with their first values.",
}

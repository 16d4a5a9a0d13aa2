"""From a polyhedral model back to LLVM IR: what the loop passes share.

`planning` makes a `Plan` for a nest, and `nest` carries it out, behind one of `checks` if it needs one.
`control` emits the loops of isl's AST, `expressions` their bounds, and `statements` their bodies. Only
`driver` and `plan` are imported with a pass, since the rest needs isl.
"""

"""Polyhedral code generation for LLVM IR, as in Polly's CodeGen: what the loop passes share.

`planning` makes a `Plan` for a nest, and `versioning` carries it out, behind `runtime_checks` if need be.
`node_builder` emits the loops of isl's AST, `expr_builder` their bounds, and `block_generator` their bodies.
Only `driver` and `plan` are imported with a pass, since the rest needs isl.
"""

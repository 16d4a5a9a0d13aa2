"""Constraint systems of circuits: proofs that the outputs are determined, and counterexamples where not.

    for instance in circuit_of(document).instances():     # from irlens.constraints.llzk.circuit
        instance.system                                   # polynomials over signals
        instance.verdict, instance.counterexample

The modules here are algebra, and know no IR; `llzk/` gets their input from the interpreter and confirms their
answers with it. docs/constraints.md has the methods.
"""

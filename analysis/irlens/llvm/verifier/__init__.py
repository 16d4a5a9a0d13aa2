"""The verifier: LLVM's rules beyond syntax and operand types.

`instruction` and `globals` check what one text settles, once for each form. `function` checks what takes
several instructions.
"""

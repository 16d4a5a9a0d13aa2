"""LLVM IR: reading, lowering, verifying, and what its instructions mean."""

"""LLZK: reading, lowering, verifying and running the MLIR dialects for zero-knowledge circuits."""

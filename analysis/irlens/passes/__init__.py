"""The rewriter, and the passes: one module or package each, named after the pass."""

"""The passes that rewrite LLVM IR alone."""

"""LLVM's vocabulary as data, which the parser, the verifier, hover and completion all read."""

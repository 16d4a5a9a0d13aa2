"""The LLVM IR front end: parser, verifier, and the semantics of its instructions."""

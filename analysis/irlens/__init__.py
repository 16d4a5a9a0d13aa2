"""Analyses and rewrites for LLZK and LLVM IR."""

__version__ = "0.1.0"

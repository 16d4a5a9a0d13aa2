"""Lint rules, one to a module, each module named after its code."""

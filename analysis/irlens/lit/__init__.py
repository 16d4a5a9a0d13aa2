"""Lit tests: their RUN lines and FileCheck directives. They are only read, and never run."""

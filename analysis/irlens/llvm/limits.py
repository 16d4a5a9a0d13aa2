"""The input limits. Past any but the last, the finding is `input-limit`."""

MAX_NESTING = 128
"""Levels of types, constants or metadata written inside each other, and of structures held by value."""

MAX_DIGITS = 4000
"""Of one number."""

MAX_TYPE_LENGTH = 1_000_000
"""Characters of a type that is given a name without being a structure, with such names in it written out."""

MAX_ANALYSED_INTEGER_WIDTH = 4096
"""In bits. A wider one is valid, but the analyses know nothing of its value."""

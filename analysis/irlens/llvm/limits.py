"""The stated limits. Past any but the last, the finding is `input-limit`."""

MOST_NESTING = 128
"""Levels of types, constants or metadata written inside each other, and of structures held by value."""

MOST_DIGITS = 4000
"""Of one number."""

LONGEST_TYPE = 1_000_000
"""Characters of a type that is given a name without being a structure, with such names in it written out."""

WIDEST_ANALYSED_INTEGER = 4096
"""In bits. A wider one is valid, but the analyses know nothing of its value."""

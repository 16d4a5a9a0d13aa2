"""The stated limits. Past one, the finding is `input-limit`."""

MOST_NESTING = 128
"""Levels of types, constants or metadata written inside each other, and of structures held by value."""

MOST_DIGITS = 4000
"""Of one number."""

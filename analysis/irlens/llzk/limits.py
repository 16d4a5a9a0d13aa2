"""How much an LLZK file may ask for. Past one of these, it gets `input-limit`."""

DEEPEST_REGION = 150
DEEPEST_TYPE = 100
"""Also for attributes, locations and affine expressions."""
LONGEST_NUMBER = 4000
"""In digits. Python converts no more than 4300."""
MOST_RESULTS = 100_000
MOST_DIMENSIONS = 100
MOST_BITS = 4096
"""Of an integer type, and of a field's prime."""
LARGEST_ALIAS = 1_000_000
"""The items in an attribute's alias, with the aliases in it spelled out."""
DEEPEST_INFLUENCE = 50
"""Calls through which a contract's preconditions are traced. Past it, they are accepted."""

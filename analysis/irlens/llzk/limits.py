"""Input limits for LLZK. Past one of these, a file gets `input-limit`."""

MAX_REGION_DEPTH = 150
MAX_TYPE_DEPTH = 100
"""Also for attributes, locations and affine expressions."""
MAX_NUMBER_LENGTH = 4000
"""In digits. Python converts no more than 4300."""
MAX_RESULTS = 100_000
MAX_DIMENSIONS = 100
MAX_BITS = 4096
"""Of an integer type, and of a field's prime."""
MAX_ALIAS_SIZE = 1_000_000
"""The items in an attribute's alias, with the aliases in it spelled out."""
MAX_INFLUENCE_DEPTH = 50
"""Calls through which a contract's preconditions are traced. Past it, they are accepted."""

"""The exact syntax of everything but instructions: types, constants, attributes and top-level entities."""

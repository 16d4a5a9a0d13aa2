"""The parser of all but instructions: types, constants, attributes, metadata and entities."""

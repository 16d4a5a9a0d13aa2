"""The instruction table, and the parser of each instruction."""

"""The op table: one entry per op, for reading, verifying, hover, completion and the interpreter."""

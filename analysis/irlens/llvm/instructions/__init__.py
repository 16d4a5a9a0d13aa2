"""The table of instructions, and how each is read and checked."""

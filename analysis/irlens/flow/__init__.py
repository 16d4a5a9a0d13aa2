"""Data-flow and control-flow analyses: dominators, loops, aliases, SSA form and initialisation."""

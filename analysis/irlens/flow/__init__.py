"""Analyses of the flow view: dominators, loops, constants and initialisation."""

"""Analyses of a SCoP: dependences, dataflow, zones and faulty accesses."""

"""SCoP construction: domains, accesses and assumptions as isl objects, as in Polly's ScopBuilder."""

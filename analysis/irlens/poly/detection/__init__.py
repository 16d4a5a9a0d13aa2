"""SCoP detection: which regions can be modelled, as in Polly's ScopDetection."""

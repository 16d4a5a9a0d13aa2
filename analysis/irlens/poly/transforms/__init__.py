"""Transformations of a SCoP: new schedules and new access relations."""

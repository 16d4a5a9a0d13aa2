"""Printing SCoPs, sets and relations, as text and as plain data."""

"""Data types that every layer uses."""

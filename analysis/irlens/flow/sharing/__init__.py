"""Aggregate sharing: where it matters whether aggregates are copied or aliased in and out of containers."""

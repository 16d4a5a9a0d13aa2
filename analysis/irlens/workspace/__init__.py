"""Files, includes, settings and the dependency cache."""

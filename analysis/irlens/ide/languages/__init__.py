"""What navigation needs to know of each language: one `Navigator` apiece."""

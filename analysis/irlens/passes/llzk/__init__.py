"""The passes that rewrite LLZK alone."""

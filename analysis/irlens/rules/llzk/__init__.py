"""The rules that are for LLZK alone. They are run on no other document."""

"""The command line and the language server: thin layers over the `irlens` library."""

"""`python -m irlens_server` is the `irlens` command."""

from irlens_server.cli import main

main()

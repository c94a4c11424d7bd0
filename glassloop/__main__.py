"""`python -m glassloop` is the `glassloop` command."""

from glassloop.cli import main

main()

"""`python -m shotrock` is the `shotrock` command."""

from shotrock.cli import main

main()

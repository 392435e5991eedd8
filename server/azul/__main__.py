"""Lets `python -m azul` stand for the `azul` command."""

from azul.cli import main

if __name__ == "__main__":
    main()

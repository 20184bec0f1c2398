"""Lets `python -m morph_allen` stand for `morph-allen`."""

from morph_allen.commands import main

if __name__ == "__main__":
    main()

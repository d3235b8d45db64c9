"""``python -m nx_competition`` is the ``nx-competition`` command."""

from .cli import main

if __name__ == "__main__":
    raise SystemExit(main())

"""`python -m ownhand`."""

from ownhand.cli.main import main

if __name__ == "__main__":
    main()

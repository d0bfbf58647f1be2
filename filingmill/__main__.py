"""`python -m filingmill`."""

from filingmill.cli import main

if __name__ == "__main__":
    main()

"""`python -m outplay`."""

import sys

from outplay.cli import main

if __name__ == "__main__":
    sys.exit(main())

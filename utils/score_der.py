#!/usr/bin/env python
"""DER, JER, speaker counts and change measures: `binshift score` under a recipe's name."""

import sys

from binshift.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["score", *sys.argv[1:]]))

"""Prints what python-dotenv reads.

With files as arguments, it prints a JSON list of the values of each. With none, it stands for an agent
that prints its settings and fails.
"""

import json
import sys

from dotenv import dotenv_values, find_dotenv


def values_of(file):
    return [value for value in dotenv_values(file).values() if value]


if sys.argv[1:]:
    print(json.dumps([values_of(file) for file in sys.argv[1:]]))
else:
    values = values_of(find_dotenv(usecwd=True))
    print(*values, values, sep="\n", file=sys.stderr)
    sys.exit(1)

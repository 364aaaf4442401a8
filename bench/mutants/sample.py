"""sample.py PACKAGE SEED COUNT: prints Cosmic Ray's mutants of the package in a seeded order, one JSON object to a line."""

import difflib
import json
import random
import sys
from collections import defaultdict
from pathlib import Path

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.ast.ast_query import ASTQuery
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

FILES = ["runner.py", "graders.py", "audit.py", "manifest.py", "protocol.py", "conformance.py"]
# These serve the command `ecp conformance` only, which tests agents.
NOT_OF_A_RUN = {"conformance_check", "build_conformance_report", "validate_reset_result", "validate_initialize_negotiation"}


def places_in(package):
    """The mutations of each place in the source."""
    places = defaultdict(list)
    for file in FILES:
        nodes = list(ast_nodes(get_ast((package / file).read_text("utf-8"))))
        for name in sorted(operator_names()):
            if get_operator(name).arguments():
                continue
            operator = get_operator(name)()
            found = [(node, span) for node in nodes for span in operator.mutation_positions(node)]
            for occurrence, (node, span) in enumerate(found):
                if ASTQuery(node).get_definition_name() not in NOT_OF_A_RUN:
                    places[file, span].append((operator, occurrence))
    return places


def main(package, seed, count):
    places = places_in(package)
    chance = random.Random(seed)
    # One mutant to a place: a `+` has eleven, nearly all of which just crash.
    for file, span in chance.sample(sorted(places), len(places))[:count]:
        operator, occurrence = chance.choice(places[file, span])
        original = (package / file).read_text("utf-8")
        source = mutate_code(original, operator, occurrence)
        diff = difflib.unified_diff(original.splitlines(), source.splitlines(), n=2, lineterm="")
        name = f"{file}:{span[0][0]} {type(operator).__name__} {occurrence}"
        print(json.dumps({"name": name, "file": file, "source": source, "diff": "\n".join(list(diff)[2:])}), flush=True)


main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))

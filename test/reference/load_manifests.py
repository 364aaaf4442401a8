"""Reads a JSON list of manifest files on stdin, and prints for each the inputs that `ecp run` sends, or why it cannot load."""

import json
import sys

from ecp_runtime.manifest import ECPManifest


def inputs_of(file):
    try:
        return [[step.input for step in scenario.steps] for scenario in ECPManifest.from_yaml(file).scenarios]
    except Exception as error:
        return f"{type(error).__name__}: {error}"


print(json.dumps([inputs_of(file) for file in json.load(sys.stdin)]))

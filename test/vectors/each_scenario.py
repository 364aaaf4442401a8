"""Runs the reference runtime on each scenario by itself, so that an abort costs no other scenario its outcome."""

import argparse
import json

import yaml
from ecp_runtime.manifest import ECPManifest
from ecp_runtime.runner import ECPRunner

parser = argparse.ArgumentParser()
for flag in ("--manifest", "--json-out", "--timeout"):
    parser.add_argument(flag, required=True)
options = parser.parse_args()


def outcome_of(manifest):
    try:
        [scenario] = ECPRunner(ECPManifest(**manifest), float(options.timeout)).run_scenarios()["scenarios"]
    except Exception as error:
        return {"exit_reason": f"an abort: {error}", "steps": []}
    steps = [{name: step.get(name) for name in ("output", "checks")} for step in scenario["steps"]]
    return {"exit_reason": scenario["exit_reason"], "steps": steps}


with open(options.manifest, encoding="utf-8") as file:
    whole = yaml.safe_load(file)
outcomes = [outcome_of({**whole, "scenarios": [scenario]}) for scenario in whole["scenarios"]]
with open(options.json_out, "w") as file:
    json.dump({"scenarios": outcomes}, file)

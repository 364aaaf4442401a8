// Checks only what a run relies on. `ecp-conformance validate` checks a manifest in full.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { parse } from "yaml";
import { readDataset } from "./dataset.js";
import { capabilitiesFor, type Grader } from "./graders.js";
import { exactInteger, isObject, type JsonObject } from "./json.js";

export interface Step {
  input: string;
  graders: Grader[];
}

export interface Scenario {
  name: string;
  steps: Step[];
}

export interface Manifest {
  path: string;
  digest: string;
  name: string;
  target: string;
  /** What the graders need of an agent, and whether one that does not declare it is refused. */
  neededCapabilities: string[];
  requiresCapabilities: boolean;
  scenarios: Scenario[];
}

export function loadManifest(path: string): Manifest {
  try {
    const bytes = readFileSync(path);
    const exactly = (_: unknown, value: unknown) =>
      typeof value === "bigint" ? exactInteger(String(value)) : value;
    const yaml = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    const root: unknown = parse(yaml, exactly, { merge: true, intAsBigInt: true });
    if (!isObject(root) || root.manifest_version !== "v1") {
      throw new Error('manifest_version must be "v1"');
    }
    const scenarios = objects(root.scenarios, "scenarios").map((scenario) =>
      toScenario(scenario, dirname(path)),
    );
    const graders = scenarios.flatMap(({ steps }) => steps.flatMap((step) => step.graders));
    return {
      path,
      digest: `sha256:${createHash("sha256").update(bytes).digest("hex")}`,
      name: text(root.name, "name"),
      target: text(root.target, "target"),
      neededCapabilities: graders.flatMap(capabilitiesFor),
      requiresCapabilities: Boolean(root.require_capabilities),
      scenarios,
    };
  } catch (error) {
    throw new Error(`${path}: ${(error as Error).message}`, { cause: error });
  }
}

function toScenario(scenario: JsonObject, folder: string): Scenario {
  const name = text(scenario.name, "a scenario's name");
  let steps = objects(scenario.steps ?? [], `the steps of ${name}`);
  if (steps.length === 0 && isObject(scenario.dataset)) {
    steps = readDataset(scenario.dataset, folder);
  }
  if (steps.length === 0) throw new Error(`${name} has no steps`);
  return {
    name,
    steps: steps.map((step, index) => ({
      input: text(step.input, `the input of step ${index + 1} of ${name}`),
      graders: objects(step.graders ?? [], `the graders of step ${index + 1} of ${name}`),
    })),
  };
}

function text(value: unknown, what: string): string {
  if (typeof value !== "string") throw new Error(`${what} must be a string`);
  return value;
}

function objects(value: unknown, what: string): JsonObject[] {
  if (!Array.isArray(value) || !value.every(isObject)) {
    throw new Error(`${what} must be a list of mappings`);
  }
  return value;
}

import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isObject, type JsonObject } from "../protocol/json.js";
import { type SchemaProblem, schemaProblems } from "../protocol/schemas.js";
import { messageOf } from "../system/errors.js";
import { readJson } from "../system/read-file.js";
import { describe, itemsOf, type Problem } from "./problem.js";

export function manifestProblems(manifest: JsonObject, file: string): Problem[] {
  const problems = schemaProblems("manifest", manifest).map(describeInManifest);
  for (const [path, scenario] of itemsOf(["", manifest], "scenarios")) {
    const steps = itemsOf([path, scenario], "steps");
    const source = isObject(scenario.dataset) ? scenario.dataset.source : undefined;
    if (steps.length === 0 && typeof source === "string" && !existsSync(resolve(dirname(file), source))) {
      problems.push({ path: `${path}/dataset/source`, message: `there is no file ${resolve(dirname(file), source)}` });
    }
    for (const [graderPath, { condition, pattern }] of steps.flatMap((step) => itemsOf(step, "graders"))) {
      const error = condition === "regex" && typeof pattern === "string" ? regexError(pattern) : undefined;
      if (error !== undefined) problems.push({ path: `${graderPath}/pattern`, message: error });
    }
  }
  return problems;
}

function describeInManifest(problem: SchemaProblem): Problem {
  const { path, expected, actual } = problem;
  if (actual === "present") return { path, message: `is not a known key; use ${knownKeys(path).join(", ")}` };
  if (path.endsWith("/prompt") && expected.startsWith("must match")) return { path, message: "must not be blank" };
  if (expected.startsWith("must be string") && !/^([[{]|null)/.test(actual)) {
    return { path, message: `must be a string, but YAML reads it as ${actual}; put it in quotes` };
  }
  return describe(problem);
}

let manifestSchema: { properties: JsonObject; $defs: Record<string, { properties: JsonObject }> } | undefined;

function knownKeys(path: string): string[] {
  manifestSchema ??= readJson(
    fileURLToPath(import.meta.resolve("ecp-conformance/schema/ecp-manifest.json")),
  ) as NonNullable<typeof manifestSchema>;
  const owner = /^.*\/(scenario|step|grader|dataset)(s\/\d+)?\//.exec(path)?.[1] ?? "";
  return Object.keys((manifestSchema.$defs[owner] ?? manifestSchema).properties);
}

/** Syntax that Python, the reference's dialect, reads differently from JavaScript. */
const DIALECT = /\(\?[^:=!<]|[*+?}]\+|\[\^?\]|\\[NUa]|[\u{10000}-\u{10FFFF}]/u;

/** ECP names no dialect, so only a pattern that is broken in both is an error. */
function regexError(pattern: string): string | undefined {
  const portable = pattern.replace(/^\(\?[aimsu]+\)/, "");
  try {
    if (!DIALECT.test(portable)) new RegExp(portable);
    return undefined;
  } catch (error) {
    return `is not a regular expression: ${messageOf(error).replace(/^.*: /s, "")}`;
  }
}

import validators from "#validators";
import type { ErrorObject } from "ajv";
import { membersOf, preview } from "./json.js";

export type SchemaName =
  "initialize-params" | "initialize-result" | "step-result" | "manifest" | "report" | "audit";

export interface SchemaProblem {
  /** A JSON pointer to the member at fault, even if it is missing. */
  path: string;
  /** The schema's keyword that refused it, and the value that it refused. */
  keyword: string;
  value: unknown;
  expected: string;
  actual: string;
  /** For a member that must not be there: those that may. */
  known?: string[];
}

export function schemaProblems(name: SchemaName, value: unknown): SchemaProblem[] {
  return [...eachSchemaProblem(name, value)];
}

/** One at a time, since a large file can have very many. */
export function* eachSchemaProblem(name: SchemaName, value: unknown): Generator<SchemaProblem> {
  const validate = validators[name];
  if (validate(value)) return;
  for (const error of validate.errors ?? []) {
    // An `if` only repeats the error of its branch.
    if (error.keyword !== "if") yield toProblem(error);
  }
}

function toProblem(error: ErrorObject): SchemaProblem {
  const { instancePath: path, keyword, data } = error;
  const { missingProperty, additionalProperty } = error.params as Record<string, unknown>;
  if (keyword === "required") {
    return {
      path: `${path}/${String(missingProperty)}`,
      keyword,
      value: undefined,
      expected: "must be present",
      actual: "missing",
    };
  }
  if (keyword === "additionalProperties") {
    return {
      path: `${path}/${String(additionalProperty)}`,
      keyword,
      value: undefined,
      expected: "must not be there",
      actual: "present",
      known: Object.keys(membersOf(error.parentSchema?.properties)),
    };
  }
  return { path, keyword, value: data, expected: expectationOf(error), actual: preview(data) };
}

function expectationOf({ keyword, params, message }: ErrorObject): string {
  const { allowedValues, allowedValue, type } = params as Record<string, unknown>;
  if (keyword === "enum") return `must be one of ${preview(allowedValues)}`;
  if (keyword === "const") return `must be ${preview(allowedValue)}`;
  if (keyword === "type") return `must be ${[type].flat().join(" or ")}`;
  if (keyword === "minLength") return "must not be empty";
  return message ?? keyword;
}

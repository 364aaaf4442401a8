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
  for (const error of validate.errors ?? []) if (error.keyword !== "if") yield toProblem(error);
}

function toProblem({
  instancePath: path,
  keyword,
  params,
  message,
  data,
  parentSchema,
}: ErrorObject): SchemaProblem {
  const detail = params as Record<string, unknown>;
  const ofMember = (name: unknown) => ({
    path: `${path}/${String(name)}`,
    keyword,
    value: undefined,
  });
  if (keyword === "required")
    return { ...ofMember(detail.missingProperty), expected: "must be present", actual: "missing" };
  if (keyword === "additionalProperties") {
    const known = Object.keys(membersOf(parentSchema?.properties));
    return {
      ...ofMember(detail.additionalProperty),
      expected: "must not be there",
      actual: "present",
      known,
    };
  }
  const wordings: Record<string, string> = {
    enum: `must be one of ${preview(detail.allowedValues)}`,
    const: `must be ${preview(detail.allowedValue)}`,
    type: `must be ${[detail.type].flat().join(" or ")}`,
    minLength: "must not be empty",
  };
  return {
    path,
    keyword,
    value: data,
    expected: wordings[keyword] ?? message ?? keyword,
    actual: preview(data),
  };
}

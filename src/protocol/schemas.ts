import validators from "#validators";
import type { ErrorObject } from "ajv";
import { preview } from "./json.js";

export type SchemaName = "initialize-params" | "initialize-result" | "step-result" | "manifest" | "report" | "audit";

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

function toProblem({ instancePath: path, keyword, params, message, data, parentSchema }: ErrorObject): SchemaProblem {
  const detail = params as Record<string, unknown>;
  const problem = (expected: string) => ({ path, keyword, value: data, expected, actual: preview(data) });
  const ofMember = (name: unknown, expected: string, actual: string) => ({
    path: `${path}/${String(name)}`,
    keyword,
    value: undefined,
    expected,
    actual,
  });
  switch (keyword) {
    case "required":
      return ofMember(detail.missingProperty, "must be present", "missing");
    case "additionalProperties":
      return {
        ...ofMember(detail.additionalProperty, "must not be there", "present"),
        known: Object.keys((parentSchema?.properties ?? {}) as object),
      };
    case "enum":
      return problem(`must be one of ${preview(detail.allowedValues)}`);
    case "const":
      return problem(`must be ${preview(detail.allowedValue)}`);
    case "type":
      return problem(`must be ${[detail.type].flat().join(" or ")}`);
    case "minLength":
      return problem("must not be empty");
    default:
      return problem(message ?? keyword);
  }
}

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
}

export function schemaProblems(name: SchemaName, value: unknown): SchemaProblem[] {
  const validate = validators[name];
  if (validate(value)) return [];
  return (validate.errors ?? []).filter(({ keyword }) => keyword !== "if").map(toProblem);
}

function toProblem({ instancePath: path, keyword, params, message, data }: ErrorObject): SchemaProblem {
  const detail = params as Record<string, unknown>;
  const problem = (expected: string) => ({ path, keyword, value: data, expected, actual: preview(data) });
  const ofMember = (name: unknown, actual: string) => ({ path: `${path}/${String(name)}`, value: undefined, actual });
  switch (keyword) {
    case "required":
      return { ...problem("must be present"), ...ofMember(detail.missingProperty, "missing") };
    case "additionalProperties":
      return { ...problem("must not be there"), ...ofMember(detail.additionalProperty, "present") };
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

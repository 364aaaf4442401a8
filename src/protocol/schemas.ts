import type { ErrorObject } from "ajv";
import validators from "#validators";
import { preview } from "./json.js";

export type SchemaName = "initialize-params" | "initialize-result" | "step-result" | "manifest" | "report" | "audit";

export interface SchemaProblem {
  /** A JSON pointer to the member at fault, even if it is missing. */
  path: string;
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
  const actual = preview(data);
  switch (keyword) {
    case "required":
      return { path: `${path}/${String(detail.missingProperty)}`, expected: "must be present", actual: "missing" };
    case "additionalProperties":
      return { path: `${path}/${String(detail.additionalProperty)}`, expected: "must not be there", actual: "present" };
    case "enum":
      return { path, expected: `must be one of ${preview(detail.allowedValues)}`, actual };
    case "const":
      return { path, expected: `must be ${preview(detail.allowedValue)}`, actual };
    case "type":
      return { path, expected: `must be ${[detail.type].flat().join(" or ")}`, actual };
    case "minLength":
      return { path, expected: "must not be empty", actual };
    default:
      return { path, expected: message ?? keyword, actual };
  }
}

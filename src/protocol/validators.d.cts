import type { ValidateFunction } from "ajv";

/** One validator per `schema/ecp-<name>.json`, precompiled by the build. */
declare const validators: Record<
  "initialize-params" | "initialize-result" | "step-result" | "manifest" | "report" | "audit",
  ValidateFunction
>;
export = validators;

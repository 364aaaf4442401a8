import type { ValidateFunction } from "ajv";
import type { SchemaName } from "./schemas.js";

/** One validator per `schema/ecp-<name>.json`, precompiled by the build. */
declare const validators: Record<SchemaName, ValidateFunction>;
export = validators;

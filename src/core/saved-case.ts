import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { ROLES, TRANSPORTS } from "../protocol/ecp.js";
import { isObject } from "../protocol/json.js";
import { reportSchema } from "../report/schema.js";
import { MASK, type Redactor } from "../secrets/redact.js";
import { UsageError } from "../system/errors.js";
import { asFormat, readJson } from "../system/read-file.js";
import type { Roles, Settings } from "./context.js";

export function savedCaseSchema<Case extends z.ZodType>(caseSchema: Case) {
  return z.object({
    case_version: z.literal(1),
    role: z.enum(ROLES),
    check: z
      .string()
      .optional()
      .describe("The check that failed. Left out for an error reply that fails none."),
    transport: z.enum(TRANSPORTS).describe("The transport on which it failed."),
    mode: reportSchema.shape.mode
      .optional()
      .describe("The kind of run that found it. Only the suite removes its earlier cases."),
    masked: z
      .literal(true)
      .optional()
      .describe("A secret in it was replaced, so it is not quite what was sent."),
    seen: reportSchema.shape.checks.element.shape.seen,
    case: caseSchema,
  });
}

export type SavedCase = z.infer<ReturnType<typeof savedCaseSchema<z.ZodUnknown>>>;

export function toSavedCase(
  { role, mode }: Settings,
  shown: Pick<SavedCase, "check" | "transport" | "seen" | "case">,
  redact: Redactor,
): SavedCase {
  const { check, transport, seen } = shown;
  // A runtime's case is all of this tool's making. An agent's may hold the user's inputs.
  const played = role === "agent" ? redact.maskAll(shown.case) : shown.case;
  const masked = holdsMask(played) || undefined;
  return { case_version: 1, role, check, transport, mode, masked, seen, case: played };
}

/** The proxy masks a message before it becomes a case, and older cases have no mark, so the text decides. */
export const holdsMask = (played: unknown): boolean => JSON.stringify(played).includes(MASK);

/** The name follows from the content, so no run overwrites a different case, and a user's own files can be told apart. */
export function fileNameOf(saved: SavedCase): string {
  const content = { ...saved, mode: undefined, masked: undefined, seen: undefined };
  const digest = createHash("sha256").update(JSON.stringify(content, withSortedKeys)).digest("hex");
  const name = saved.check?.replaceAll("/", "-") ?? "error-reply";
  return `${name}-${digest.slice(0, 6)}.json`;
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Reads case files, and the `*.json` files in folders. */
export async function readCases(paths: string[], roles: Roles): Promise<SavedCase[]> {
  const cases: SavedCase[] = [];
  for (const file of paths.flatMap(filesAt)) {
    const data = readJson(file);
    const { role, check } = asFormat("case", savedCaseSchema(z.unknown()), data, file);
    const checks = await roles[role].checks();
    if (check !== undefined && !checks.some(({ id }) => id === check)) {
      throw new UsageError(`${file}: names no ${role} check: ${check}`);
    }
    cases.push(asFormat("case", savedCaseSchema(await roles[role].caseSchema()), data, file));
  }
  if (cases.length === 0) throw new UsageError(`${paths.join(", ")}: holds no case files (*.json)`);
  return cases;
}

export function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => /^[^.].*\.json$/i.test(name));
  return names.sort().map((name) => join(path, name));
}

/** What the case was saved for, in words. */
export const subjectOf = ({ check }: SavedCase): string => check ?? "an error reply";

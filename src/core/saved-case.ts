import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Role, ROLES, TRANSPORTS } from "../protocol/roles.js";
import { UsageError } from "../system/errors.js";
import { asFormat, readJson } from "../system/read-file.js";
import type { Finding } from "./result-store.js";
import type { Roles } from "./role.js";

export function savedCaseSchema<Case extends z.ZodType>(caseSchema: Case) {
  return z.object({
    case_version: z.literal(1),
    role: z.enum(ROLES),
    check: z.string().describe("The check that failed."),
    transport: z.enum(TRANSPORTS).describe("The transport on which it failed."),
    seen: z
      .object({ times: z.int().nonnegative(), of: z.int().nonnegative() })
      .optional()
      .describe("In how many of how many tries the failure showed."),
    case: caseSchema,
  });
}

export type SavedCase = z.infer<ReturnType<typeof savedCaseSchema<z.ZodUnknown>>>;

export function toSavedCase(role: Role, finding: Finding & Pick<SavedCase, "seen">): SavedCase {
  const { owner, transport, seen } = finding;
  return { case_version: 1, role, check: owner.id, transport, ...(seen && { seen }), case: finding.case };
}

/** The name follows from the content, so no run overwrites a different case, and a user's own files can be told apart. */
export function fileNameOf(saved: SavedCase): string {
  const sorted = (_key: string, value: unknown) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const digest = createHash("sha256")
    .update(JSON.stringify({ ...saved, seen: undefined }, sorted))
    .digest("hex");
  return `${saved.check.replaceAll("/", "-")}-${digest.slice(0, 6)}.json`;
}

/** Reads case files, and the `*.json` files in folders. */
export async function readCases(paths: string[], roles: Roles): Promise<SavedCase[]> {
  const cases: SavedCase[] = [];
  for (const file of paths.flatMap(filesAt)) {
    const data = readJson(file);
    const { role, check } = asFormat("case", savedCaseSchema(z.unknown()), data, file);
    if (!(await roles[role].checks()).some(({ id }) => id === check))
      throw new UsageError(`${file}: names no ${role} check: ${check}`);
    cases.push(asFormat("case", savedCaseSchema(await roles[role].caseSchema()), data, file));
  }
  if (cases.length === 0) throw new UsageError(`${paths.join(", ")}: holds no case files (*.json)`);
  return cases;
}

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => /^[^.].*\.json$/i.test(name));
  return names.sort().map((name) => join(path, name));
}

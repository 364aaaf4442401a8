import { listChecks, type ListedCheck } from "../index.js";
import { ROLES } from "../protocol/ecp.js";
import { basisOf } from "../report/rule.js";
import { UsageError } from "../system/errors.js";
import { print, printList } from "./print.js";

export interface ListFlags {
  role?: string;
  json?: boolean;
}

export async function listCommand(flags: ListFlags): Promise<void> {
  const role = ROLES.find((name) => name === flags.role);
  if (flags.role !== undefined && !role) {
    throw new UsageError(`--role needs agent or runtime, not ${JSON.stringify(flags.role)}`);
  }
  const checks = await listChecks(role);
  printList(checks, flags.json, ({ id, role, tier, rule }) => [id, role, tier, rule.text]);
}

export async function explainCommand(id: string): Promise<void> {
  const checks = await listChecks();
  const check = checks.find((candidate) => candidate.id === id);
  if (!check) throw new UsageError(`no check has the id ${id}; ${hintFor(id, checks)}`);
  const { role, tier, transport, rule, fix } = check;
  const onlyOn = transport ? `, ${transport} only` : "";
  const roleFlag = role === "agent" ? "" : ` --role ${role}`;
  const lines = [
    `${id} (${role}, ${tier}${onlyOn})`,
    `  Rule    ${rule.text}`,
    `  Source  ${basisOf(rule)}`,
    `  Fix     ${fix}`,
    `  Run     ecp-conformance --only ${id}${roleFlag} --target <target>`,
  ];
  print(`${lines.join("\n")}\n`);
}

function hintFor(unknownId: string, checks: ListedCheck[]): string {
  const name = unknownId.split("/").at(-1) ?? unknownId;
  const near = checks.map(({ id }) => id).filter((id) => id.includes(name));
  if (near.length === 0) return '"ecp-conformance list" shows the ids';
  return `did you mean ${near.slice(0, 4).join(", ")}?`;
}

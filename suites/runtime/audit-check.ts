// How a check of the audit record is declared.
import { ecp, hardened, held } from "../../src/core/check.js";
import { type JsonObject, membersOf, preview } from "../../src/protocol/json.js";
import { schemaProblems } from "../../src/protocol/schemas.js";
import type { Plan } from "../../src/runtime/case/plan.js";
import { HEALTHY_RUN, MIXED_RUN } from "../../src/runtime/case/runs.js";
import type { RuntimeCheck } from "../../src/runtime/check.js";
import type { Run, RuntimeRecord } from "../../src/runtime/record/record.js";
import { checkWith, type DraftVerdict, NO_AUDIT } from "./define.js";
import { demand, ofFinishedRun, violated, WHOLE_RUN } from "./judging.js";

const SHOWN_PROBLEMS = 5;

interface AuditRule {
  id: string;
  text: string;
  fix: string;
  judge: (audit: JsonObject, run: Run, record: RuntimeRecord) => DraftVerdict[];
  restsOn?: RuntimeCheck["restsOn"];
  cases?: Plan[];
}

export const wholeRunCheck = checkWith({
  cause: "bad-member",
  alone: "always",
  cases: [HEALTHY_RUN, MIXED_RUN],
});

export function auditCheck({ text, judge, ...rest }: AuditRule): RuntimeCheck {
  return wholeRunCheck({
    ...rest,
    feature: "audit-record",
    rule: hardened(ecp("7"), text),
    judge: ofFinishedRun((run, record) => (run.audit ? judge(run.audit, run, record) : [NO_AUDIT])),
  });
}

/**
 * Demands that the member at a dotted path be one of these values. With `undefined`, it may be
 * absent.
 */
export function memberIsOneOf(audit: JsonObject, path: string, allowed: unknown[]): DraftVerdict {
  let value: unknown = audit;
  for (const name of path.split(".")) value = membersOf(value)[name];
  const values = [...new Set(allowed)]
    .filter((each) => each !== undefined)
    .map((each) => preview(each));
  const expected = `${path} is ${values.join(" or ")}`;
  return demand(allowed.includes(value), WHOLE_RUN, {
    expected,
    actual: `it is ${preview(value)}`,
    detail: path,
  });
}

export function fitsSchema(name: "audit" | "report", document: unknown): DraftVerdict {
  const problems = schemaProblems(name, document).slice(0, SHOWN_PROBLEMS);
  if (!problems[0]) return held;
  const expected = problems.map(({ path, expected }) => `${path} ${expected}`).join("; ");
  const actual = problems.map(({ path, actual }) => `${path} is ${actual}`).join("; ");
  return violated(WHOLE_RUN, { expected, actual, detail: problems[0].path.replace(/\/\d+/g, "") });
}

import * as z from "zod";
import { agentCaseSchema } from "../../src/agent/case/schema.js";
import { baselineSchema } from "../../src/core/baseline/entries.js";
import { savedCaseSchema } from "../../src/core/saved-case.js";
import { globToRegExp } from "../../src/core/selection.js";
import { listChecks } from "../../src/index.js";
import { ROLES } from "../../src/protocol/ecp.js";
import { reportSchema } from "../../src/report/schema.js";
import { TIERS } from "../../src/report/tiers.js";
import { planSchema } from "../../src/runtime/case/schema.js";
import { configSchema } from "./config-schema.js";
import { jsonSchema } from "./json-schema.js";
import { SECTIONS } from "./spec-coverage.js";

const NOTICE = "<!-- Written by `npm run generate`. -->";
const checks = await listChecks();

const cell = (text) => text.replace(/[|*<\\]/g, "\\$&");
const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
const page = (...blocks) => `${blocks.join("\n\n")}\n`;

function checksPage() {
  const section = (role) => {
    const own = checks.filter((check) => check.role === role);
    const counts = TIERS.map(
      (tier) => `${own.filter((check) => check.tier === tier).length} \`${tier}\``,
    );
    const rows = own.map(({ id, tier, transport, rule }) => [
      `\`${id}\``,
      transport ? `${tier}, ${transport} only` : tier,
      cell(rule.text),
      rule.source,
    ]);
    return [
      `## For ${role}s`,
      `${own.length} checks: ${counts.join(", ")}.`,
      table(["Check", "Tier", "Rule", "Source"], rows),
    ];
  };
  return page(
    "# Checks",
    NOTICE,
    "`ecp-conformance explain <check>` adds how to fix one.",
    ...ROLES.flatMap(section),
  );
}

function coveragePage() {
  const covered = new Set();
  const linked = (pattern) => {
    const matches = checks.filter(({ id }) => globToRegExp(pattern).test(id));
    if (matches.length === 0) throw new Error(`spec-coverage.ts names no check: ${pattern}`);
    for (const check of matches) covered.add(check);
    return `\`${pattern}\``;
  };
  const sections = Object.entries(SECTIONS).flatMap(([title, statements]) => [
    `## ${title}`,
    table(
      ["Statement", "Checks"],
      statements.map(({ statement, ids, reason }) => [
        statement,
        ids.map(linked).join(", ") || `None. ${reason}`,
      ]),
    ),
  ]);
  const unlisted = checks.filter(
    (check) => check.rule.source.startsWith("ECP") && !covered.has(check),
  );
  if (unlisted.length > 0) {
    const ids = unlisted.map(({ id }) => id).join(", ");
    throw new Error(
      `These checks cite ECP. Add each to its statement in scripts/generated/spec-coverage.ts: ${ids}`,
    );
  }
  const about =
    "Each normative statement of ECP 1.0-draft, paraphrased, with its [checks](checks.md) or the reason why it has none. §1 and §4 only describe.";
  return page("# The specification, statement by statement", NOTICE, about, ...sections);
}

const caseSchema = savedCaseSchema(z.union([agentCaseSchema, planSchema]));

/** The files that follow from the code, by path. */
export const generatedFiles = {
  "docs/checks.md": checksPage(),
  "docs/spec-coverage.md": coveragePage(),
  "schema/conformance-report.json": jsonSchema(reportSchema),
  "schema/conformance-baseline.json": jsonSchema(baselineSchema),
  "schema/conformance-config.json": jsonSchema(configSchema),
  "schema/conformance-case.json": jsonSchema(
    caseSchema.meta({ title: "ecp-conformance saved case" }),
  ),
};

import { effectOf, runProblems } from "./effect.js";
import { closingNotes } from "./evidence.js";
import { explain, plainText } from "./explain.js";
import { knownLine } from "./failures.js";
import { lines, markup, type Markup } from "./markup.js";
import type { CheckResult, Report } from "./schema.js";
import { nameOf } from "./summary.js";
import { visibleLines } from "./text.js";
import { trimmed } from "./trim.js";

interface TestCase {
  id: string;
  result?: "failure" | "error" | "skipped";
  message?: string;
  /** Worked out only as its element is written. */
  details?: () => string;
}

export function* renderJunit(report: Report): Generator<string> {
  const cases = [
    ...report.checks.map((check) => caseFor(check, report)),
    ...runProblems(report).map(({ id, message }): TestCase => {
      const result = id.startsWith("baseline/") ? "failure" : "error";
      return { id, result, message: visibleLines(message)[0], details: () => message };
    }),
  ];
  const count = (wanted: TestCase["result"]) =>
    cases.filter(({ result }) => result === wanted).length;
  const time = (report.duration_ms / 1000).toFixed(3);
  const totals = markup`tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" time="${time}"`;
  const name = `ECP ${report.role}: ${nameOf(report)}`;
  const { grade, required, seed, check_set } = report;
  const facts = { grade, required, seed, check_set };
  const properties = Object.entries(facts).map(
    ([key, value]) => markup`<property name="${key}" value="${value}"/>`,
  );
  yield markup`<?xml version="1.0" encoding="UTF-8"?>
    <testsuites name="${report.tool.name}" ${totals}>
    <testsuite name="${name}" ${totals} skipped="${count("skipped")}" timestamp="${report.started_at}">
    <properties>${properties}</properties>\n`.source;
  for (const testCase of cases) yield element(testCase, report).source;
  yield markup`<system-out>${lines(closingNotes(report))}</system-out>\n`.source;
  yield "</testsuite>\n</testsuites>\n";
}

/** JUnit has no TODO, so what does not fail the run counts as skipped, and says why. */
function caseFor(check: CheckResult, report: Report): TestCase {
  const { id, message, tier } = check;
  const effect = effectOf(check, report);
  if (effect === "pass") return { id };
  if (effect === "skip") return { id, result: "skipped", message };
  const details = () => explanationOf(check, report);
  if (effect === "failure") return { id, result: "failure", message, details };
  if (effect === "unjudged") return { id, result: "error", message, details };
  const why =
    effect === "known"
      ? `Known failure, ${knownLine(check) ?? ""}`
      : `Did not pass, but ${tier} is not required`;
  return { id, result: "skipped", message: `${why}: ${message}`, details };
}

/** Each check is trimmed by itself, so that a huge report loses none of them. */
function explanationOf(check: CheckResult, report: Report): string {
  const { checks } = trimmed({ ...report, faults: [], checks: [check] });
  return plainText(checks.flatMap(explain));
}

function element({ id, result, message, details }: TestCase, { role }: Report): Markup {
  const outcome =
    result &&
    markup`<${result} message="${message}">${lines(visibleLines(details?.() ?? ""))}</${result}>`;
  return markup`<testcase classname="ecp.${role}.${id.split("/")[0]}" name="${id}">${outcome}</testcase>\n`;
}

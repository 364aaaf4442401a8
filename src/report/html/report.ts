import { lines, markup, type Content, type Markup } from "../markup.js";
import type { CheckResult, Report } from "../schema.js";
import { costLine, failedAs, gradeWord, nameOf, OUTCOMES, provenance, STATUSES, subjectLine } from "../standing.js";
import { TIERS, type Tier } from "../tiers.js";
import { visibleLines } from "../visible.js";
import { checkView, toneOf } from "./check.js";
import { faultGrid } from "./fault-grid.js";
import { filters } from "./filters.js";
import { gradeTone, page, terms } from "./page.js";

export function renderHtml(report: Report): string {
  const having = (...statuses: string[]) => report.checks.filter(({ status }) => statuses.includes(status));
  const failures = failedAs(report, "failure");
  const group = (title: string, checks: CheckResult[], hint = "") =>
    checks.length > 0 &&
    markup`<section data-group><h2>${title} <small>${checks.length}${hint}</small></h2>
      <div class="card">${checks.map((check) => checkView(check, report, check === failures[0]))}</div>
    </section>\n`;
  return page(
    `${nameOf(report)}: ${gradeWord(report)} · ECP conformance`,
    markup`<header>
      <p class="soft">ECP conformance · ${subjectLine(report)}${report.mode !== "suite" && ` · ${report.mode} run`}</p>
      <h1>${nameOf(report)}</h1>
      <div class="card verdict">${grade(report)}${TIERS.map((tier) => tierView(tier, report))}</div>
      ${notices(report)}
    </header>
    ${filters(STATUSES)}
    ${group("Failures", failures)}
    ${group("Warnings", failedAs(report, "warning"), `, above the required tier`)}
    ${group("Known failures", failedAs(report, "known"), ", excused by the baseline")}
    ${group("Not judged", having("blocked", "error"))}
    ${faultGrid(report.faults ?? [])}
    ${coverage(report)}
    ${group("Passed", having("pass"))}
    ${group("Skipped", having("skip"), ", which do not apply")}
    ${footer(report)}`,
  );
}

function grade(report: Report): Markup {
  const { passed, total, required, protocol_version } = report;
  return markup`<div class="grade ${gradeTone(report)}">
    <small>Grade${protocol_version === "0.1" && ", legacy protocol 0.1"}</small>
    <strong>${gradeWord(report)}</strong>
    <small>Run ${OUTCOMES[report.exit_code]}.</small><small>${passed} of ${total} checks up to ${required} passed.</small>
  </div>`;
}

function tierView(tier: Tier, report: Report): Markup {
  const checks = STATUSES.flatMap((status) => report.checks.filter((c) => c.tier === tier && c.status === status));
  const counts = STATUSES.flatMap((status) => {
    const { length } = checks.filter((check) => check.status === status);
    return length > 0 ? [`${length} ${status}`] : [];
  });
  const ticks = checks.map((check) => markup`<i class="${toneOf(check, report)}" title="${check.id}"></i>`);
  return markup`<div><b>${tier}</b> ${tier === report.required && markup`<small>required</small>`}
    <div class="ticks" aria-hidden="true">${ticks}</div>
    <small>${counts.join(" · ") || "no checks"}</small>
  </div>`;
}

function notices({ incomplete, stale_baseline = [], warnings }: Report): Content {
  const notice = (tone: string, title: string, text: string) => {
    const [first, ...rest] = visibleLines(text);
    const more = rest.length > 0 && markup`<pre>${lines(rest)}</pre>`;
    return markup`<div class="card notice ${tone}"><b>${title}.</b> ${first}${more}</div>`;
  };
  return [
    incomplete !== null && notice("blocked", "Incomplete", incomplete),
    stale_baseline.map(({ id, why }) => notice("fail", "Stale baseline entry", `${id}: ${why}`)),
    warnings.map((warning) => notice("warning", "Note", warning)),
  ];
}

function coverage(report: Report): Content {
  if (!report.coverage) return undefined;
  const tally = (counts: Record<string, number>) =>
    Object.entries(counts)
      .sort(([, a], [, b]) => b - a)
      .map(([kind, n], index) => markup`${index > 0 && " · "}<code>${kind}</code> <b>${n}</b>`);
  const { cases, messages } = report.coverage;
  return markup`<section><h2>What was generated</h2><div class="card padded">${terms([
    ["Cases", tally(cases)],
    ["Messages", tally(messages)],
  ])}</div></section>`;
}

function footer(report: Report): Markup {
  return markup`<footer><h2>This run</h2>
    <div class="card padded">${terms([...provenance(report), ["Cost", costLine(report)]])}</div>
    <p class="soft">The grade is the highest tier in which every check that applies passed, with all lower tiers too.
    <b>core</b> holds the rules that every ordinary run relies on, <b>strict</b> every other MUST, and <b>hardened</b>
    the SHOULDs and good practice. A grade is self-certified, on one platform and for one check set.</p>
  </footer>`;
}

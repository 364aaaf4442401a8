import { failedAs } from "../effect.js";
import { coverageOf, evidenceOf } from "../evidence.js";
import { type Content, lines, markup, type Markup } from "../markup.js";
import { nextSteps } from "../next-steps.js";
import { type Notice, noticesOf } from "../notices.js";
import { byTier, type Problem, problemsOf, sharedFix, titleOf } from "../problems.js";
import type { CheckResult, Report } from "../schema.js";
import { gradeWord, nameOf, OUTCOMES, provenance, STATUSES, subjectLine } from "../summary.js";
import { visibleLines } from "../text.js";
import { type Tier, TIERS } from "../tiers.js";
import { checkView, toneOf } from "./check.js";
import { faultRows, faultView } from "./faults.js";
import { copyable, filters, gradeTone, linkTo, page, type Term, terms } from "./page.js";

export function renderHtml(report: Report): string {
  const problems = problemsOf(report);
  const faults = faultRows(report);
  const closed = (checks: CheckResult[]) => checks.map((check) => checkView(check, report, false));
  const having = (...statuses: string[]) =>
    closed(report.checks.filter(({ status }) => statuses.includes(status)));
  const problemsThat = (warn: boolean) =>
    problems
      .filter(({ isWarning }) => isWarning === warn)
      .map((problem) => problemView(problem, report, problem === problems[0] && !warn));
  const faultsThat = (wanted: string) =>
    faults.filter(({ verdict }) => verdict === wanted).map((row) => faultView(row, report));
  const isSuite = report.mode === "suite";
  return page(
    `${nameOf(report)}: ${gradeWord(report)} · ECP conformance`,
    markup`<header>
      <p class="soft">ECP conformance · ${subjectLine(report)}${!isSuite && ` · ${report.mode} run`}</p>
      <h1>${nameOf(report)}</h1>
      <div class="card verdict">${grade(report)}${TIERS.map((tier) => tierView(tier, report))}</div>
      ${noticesOf(report).toReversed().map(noticeView)} ${whatNext(report)} ${covered(report)}
    </header>
    ${filters(STATUSES)}
    ${section("Failures", problemsThat(false))}
    ${section("Warnings", problemsThat(true), "above the required tier")}
    ${section("Known failures", closed(byTier(failedAs(report, "known"))), "excused by the baseline")}
    ${section("Not judged", having("blocked", "error"))}
    ${section("Faults that the runtime mishandled", faultsThat("fail"))}
    ${section("Faults that could not be judged", faultsThat("unjudged"))}
    ${section("Passed", having("pass"))}
    ${section("Faults that the runtime handled", faultsThat("pass"))}
    ${section(isSuite ? "Skipped" : "Not reached", having("skip"), isSuite ? "each for its reason" : "by this run")}
    ${footer(report)}`,
  );
}

function section(title: string, rows: Markup[], hint = ""): Content {
  if (rows.length === 0) return undefined;
  return markup`<section data-group><h2>${title} <small>${hint}</small></h2><div class="card">${rows}</div></section>\n`;
}

function problemView(problem: Problem, report: Report, isOpen: boolean): Markup {
  const { first, checks, symptom } = problem;
  if (!symptom) return checkView(first, report, isOpen);
  return markup`<div class="row symptom ${toneOf(first, report)}" data-group>
    <p><b>${titleOf(problem)}</b> <span class="soft">${sharedFix(problem)}</span></p>
    ${checks.map((check) => checkView(check, report, isOpen && check === first))}
  </div>`;
}

function whatNext(report: Report): Markup {
  const { heading, steps, later, next } = nextSteps(report);
  const links = (checks: CheckResult[]) =>
    checks.map(({ id }, index) => [index > 0 && ", ", linkTo(id)]);
  const items = steps.map(({ text, checks }) => markup`<li>${text} ${links(checks)}</li>`);
  return markup`<div class="card padded next">
    ${heading && markup`<h2>${heading}</h2>`}${items.length > 0 && markup`<ol>${items}</ol>`}
    ${terms([
      ...later.map(({ title, checks }): Term => [title, links(checks)]),
      ["Next", next.isCommand ? copyable(next.text) : next.text],
    ])}
  </div>`;
}

/** What the verdict rests on. Each check says for itself how often its rule was tested. */
function covered(report: Report): Markup {
  const facts = evidenceOf(report).map(([name, all]): Term => [
    name,
    all.map((line) => markup`<p>${line}</p>`),
  ]);
  const played = coverageOf(report).filter(([name]) => name !== "Rules");
  const counts = played.map(([name, all]): Term => [name, all.join(" · ")]);
  return markup`<div class="card padded covered">${terms([...facts, ...counts])}</div>`;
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
  const checks = STATUSES.flatMap((status) =>
    report.checks.filter((c) => c.tier === tier && c.status === status),
  );
  const counts = STATUSES.flatMap((status) => {
    const { length } = checks.filter((check) => check.status === status);
    return length > 0 ? [`${length} ${status}`] : [];
  });
  const ticks = checks.map(
    (check) => markup`<i class="${toneOf(check, report)}" title="${check.id}"></i>`,
  );
  return markup`<div><b>${tier}</b> ${tier === report.required && markup`<small>required</small>`}
    <div class="ticks" aria-hidden="true">${ticks}</div>
    <small>${counts.join(" · ") || "no checks"}</small>
  </div>`;
}

function noticeView({ title, tone, text }: Notice): Markup {
  const [first, ...rest] = visibleLines(text);
  const more = rest.length > 0 && markup`<pre>${lines(rest)}</pre>`;
  return markup`<div class="card notice ${tone}"><b>${title}:</b> ${first}${more}</div>`;
}

function footer(report: Report): Markup {
  return markup`<footer><h2>This run</h2>
    <div class="card padded">${terms(provenance(report))}</div>
    <p class="soft">The grade is the highest tier for which every check that applies, in that tier and below it, passed.
    <b>core</b> holds the rules that every ordinary run relies on, <b>strict</b> every other MUST, and <b>hardened</b>
    the SHOULDs and good practice. A grade is self-certified, on one platform and for one check set.</p>
  </footer>`;
}

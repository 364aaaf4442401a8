import { failedAs } from "../effect.js";
import { errorRepliesOf } from "../error-replies.js";
import { coverageOf, evidenceOf } from "../evidence.js";
import { type Content, lines, markup, type Markup } from "../markup.js";
import { nextSteps } from "../next-steps.js";
import { type Notice, noticesOf } from "../notices.js";
import { byTier, type Problem, problemsOf, sharedFix, titleOf } from "../problems.js";
import type { CheckResult, Report } from "../schema.js";
import { slipsBehindGrade } from "../slips.js";
import { gradeWord, nameOf, OUTCOMES, provenance, STATUSES, subjectLine } from "../summary.js";
import { visibleLines } from "../text.js";
import { type Tier, TIERS } from "../tiers.js";
import { checkView, toneOf } from "./check.js";
import { errorsNotice, errorView } from "./error-replies.js";
import { faultViews } from "./faults.js";
import { copyable, filters, gradeTone, linkTo, page, type Term, terms } from "./page.js";

export function renderHtml(report: Report): string {
  const mode = report.mode !== "suite" && ` · ${report.mode} run`;
  return page(
    `${nameOf(report)}: ${gradeWord(report)} · ECP conformance`,
    markup`<header>
      <p class="soft">ECP conformance · ${subjectLine(report)}${mode}</p>
      <h1>${nameOf(report)}</h1>
      <div class="card verdict">${gradeView(report)}${TIERS.map((tier) => tierView(tier, report))}</div>
      ${slipsNotice(report)}
      ${noticesOf(report).toReversed().map(noticeView)}
      ${errorsNotice(errorRepliesOf(report))}
      ${nextStepsView(report)}
      ${evidenceView(report)}
    </header>
    ${filters(STATUSES)}
    ${sections(report)}
    ${footer(report)}`,
  );
}

function sections(report: Report): Content {
  const problems = problemsOf(report);
  const failures = problems
    .filter(({ isWarning }) => !isWarning)
    .map((problem, index) => problemView(problem, report, index === 0));
  const warnings = problems
    .filter(({ isWarning }) => isWarning)
    .map((problem) => problemView(problem, report, false));
  const errors = errorRepliesOf(report).map((error, index) => errorView(error, index, report));
  const known = byTier(failedAs(report, "known")).map((check) => checkView(check, report, false));
  const checksWith = (...statuses: CheckResult["status"][]) =>
    report.checks
      .filter(({ status }) => statuses.includes(status))
      .map((check) => checkView(check, report, false));
  const faults = faultViews(report);
  return [
    section("Failures", failures),
    section("Error replies", errors, "to valid steps"),
    section("Warnings", warnings, "above the required tier"),
    section("Known failures", known, "excused by the baseline"),
    section("Not judged", checksWith("blocked", "error")),
    section("Faults that the runtime mishandled", faults.fail),
    section("Faults that could not be judged", faults.unjudged),
    section("Passed", checksWith("pass")),
    section("Faults that the runtime handled", faults.pass),
    report.mode === "suite"
      ? section("Skipped", checksWith("skip"), "each for its reason")
      : section("Not reached", checksWith("skip"), "by this run"),
  ];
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

function nextStepsView(report: Report): Markup {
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
function evidenceView(report: Report): Markup {
  const facts = evidenceOf(report).map(([name, all]): Term => [
    name,
    all.map((line) => markup`<p>${line}</p>`),
  ]);
  const played = coverageOf(report).filter(([name]) => name !== "Rules");
  const counts = played.map(([name, all]): Term => [name, all.join(" · ")]);
  return markup`<div class="card padded covered">${terms([...facts, ...counts])}</div>`;
}

function gradeView(report: Report): Markup {
  const { passed, total, required, protocol_version } = report;
  return markup`<div class="grade ${gradeTone(report)}">
    <small>Grade${protocol_version === "0.1" && ", legacy protocol 0.1"}</small>
    <strong>${gradeWord(report)}</strong>
    <small>Run ${OUTCOMES[report.exit_code]}.</small><small>${passed} of ${total} checks up to ${required} passed.</small>
  </div>`;
}

function slipsNotice(report: Report): Content {
  const slips = slipsBehindGrade(report);
  if (!slips) return undefined;
  const checks = slips.checks.map(({ id, rate }) => markup`<li>${linkTo(id)}, ${rate}</li>`);
  return markup`<div class="card notice warning slips"><b>${slips.heading}:</b><ul>${checks}</ul></div>`;
}

function tierView(tier: Tier, report: Report): Markup {
  const checks = STATUSES.flatMap((status) =>
    report.checks.filter((check) => check.tier === tier && check.status === status),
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
    the SHOULDs, and rules that no specification states, which rest on the reference runtime or on common practice.
    A grade is self-certified, on one platform and for one check set.</p>
  </footer>`;
}

// The scenarios and steps of a runtime's launch.
import { allowedLine, isMisrecorded } from "../excerpt.js";
import { failedScenarioIn, isReasonAllowed } from "../fault-rows.js";
import { markup, type Markup } from "../markup.js";
import type { RuntimeRecordView, ScenarioView } from "../schema.js";
import { clip, counted } from "../text.js";
import { fold, type Term, terms } from "./page.js";

type StepView = ScenarioView["steps"][number];

/** The call that failed, with the rest folded. A rule about the whole run has no such call. */
export function scenariosView(record: RuntimeRecordView): Markup {
  const failed = failedScenarioIn(record);
  const inset = (scenarios: ScenarioView[]) =>
    markup`<div class="inset">${scenarios.map((scenario) => scenarioView(scenario))}</div>`;
  if (!failed) return inset(record.scenarios);

  const others = record.scenarios.filter((scenario) => scenario !== failed);
  const foldedOthers =
    others.length > 0 && fold(counted(others.length, "other scenario"), inset(others));
  const card = failedCallView(failed, record);
  if (!card) return markup`${inset([failed])}${foldedOthers}`;
  const hasMoreSteps = failed.steps.some(({ offending }) => !offending);
  return markup`<ol class="steps failed-call">${card}</ol>
    ${hasMoreSteps && fold("The steps around it", inset([failed]))}${foldedOthers}`;
}

/**
 * A step with the given fault stands out. A status is what the runtime recorded, so it is not
 * coloured as a verdict.
 */
export function scenarioView(scenario: ScenarioView, fault?: string): Markup {
  const { initialize, steps } = scenario;
  const cards = steps.map((step) => {
    const emphasis = emphasisOf(step, fault);
    return markup`<li class="${emphasis}">${stepTitle(step, scenario)}${stepTerms(step)}</li>`;
  });
  return markup`<div class="scenario">${scenarioTitle(scenario)}
    ${initialize && markup`<p><small>The agent, at initialize:</small> <code>${initialize}</code></p>`}
    <ol class="steps">${cards}</ol></div>`;
}

function emphasisOf(step: StepView, fault: string | undefined): string {
  if (step.offending) return "offending";
  return step.fault === fault ? "played" : "";
}

function failedCallView(scenario: ScenarioView, { call }: RuntimeRecordView): Markup | undefined {
  const place = markup` of ${scenarioTitle(scenario)}`;
  const step = scenario.steps.find(({ offending }) => offending);
  if (step) {
    return markup`<li class="offending">${stepTitle(step, scenario)}${place}${stepTerms(step)}</li>`;
  }
  if (!call) return undefined;
  return markup`<li class="offending"><b>The ${call.method}</b>${place}${terms([
    ["agent", call.reply && markup`<code>${call.reply}</code>`],
    ...reasonTerms(call.allowed, call.recorded, !isReasonAllowed(call)),
  ])}</li>`;
}

function scenarioTitle({ name, exit_reason }: ScenarioView): Markup {
  return markup`<code>${name}</code> <small>(recorded ${exit_reason ?? "nothing"})</small>`;
}

function stepTitle(step: StepView, { steps }: ScenarioView): Markup {
  const number = step.number ?? steps.indexOf(step) + 1;
  return markup`<b>Step ${number}</b> ${!step.sent && markup`<small>(not sent)</small>`}`;
}

function stepTerms(step: StepView): Markup {
  return terms([
    ["input", markup`<code>${clip(step.input, 120)}</code>`],
    ["fault", step.fault && markup`<code>${step.fault}</code>`],
    ["agent", step.reply && markup`<code>${step.reply}</code>`],
    ...reasonTerms(step.allowed, step.exit_reason, isMisrecorded(step)),
    ["status", step.status && markup`<code>${step.status}</code>`],
  ]);
}

function reasonTerms(allowed: string[], recorded: string | null, isWrong: boolean): Term[] {
  const reason = recorded ?? "nothing";
  return [
    ["allowed", markup`<code>${allowedLine(allowed)}</code>`],
    ["recorded", markup`<code>${isWrong ? markup`<mark>${reason}</mark>` : reason}</code>`],
  ];
}

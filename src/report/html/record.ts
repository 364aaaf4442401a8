import { allowedLine, isMisrecorded, splitAtMark } from "../excerpt.js";
import { lines, markup, type Markup } from "../markup.js";
import type { AgentRecordView, Failure, RuntimeRecordView, ScenarioView } from "../schema.js";
import { clip, counted, visibleLines } from "../text.js";
import { terms } from "./page.js";

/** How many events stay in view ahead of the first offending one. */
const LEAD_IN = 4;
const DIRECTIONS = { sent: "→ sent", received: "← received", note: "note" };

export function recordView(record: Failure["record"]): Markup {
  const stderr = visibleLines(record.stderr);
  return markup`${record.kind === "agent" ? traffic(record) : run(record)}
    ${stderr.length > 0 && markup`<h3>End of stderr</h3><div class="inset tail"><pre>${lines(stderr)}</pre></div>`}`;
}

function traffic({ events, transport }: AgentRecordView): Markup {
  const entries = events.map((event) => {
    const [before, mark, after] = splitAtMark(event);
    const classes =
      event.offending === undefined ? event.direction : `${event.direction} offending`;
    const text = markup`${before}${mark !== "" && markup`<mark>${mark}</mark>`}${after}`;
    return entry(classes, event.at_ms, DIRECTIONS[event.direction], text);
  });
  const start = events.findIndex(({ offending }) => offending !== undefined) - LEAD_IN;
  const earlier = entries.splice(0, start > 1 ? start : 0);
  const folded = markup`<details class="earlier"><summary>${counted(earlier.length, "earlier event")}</summary>
    <ol class="timeline">${earlier}</ol></details>`;
  return markup`<h3>Messages over ${transport}</h3>
    <div class="inset">${earlier.length > 0 && folded}<ol class="timeline">${entries}</ol></div>`;
}

function run({
  scenarios,
  journal,
  setup,
  transport,
  timeout_s,
  command,
}: RuntimeRecordView): Markup {
  const entries = journal.map(({ at_ms, agent, text }) =>
    entry("", at_ms, `agent ${agent}`, markup`${text}`),
  );
  const timeline = markup`<h3>What the fault agents received and sent</h3><ol class="inset timeline">${entries}</ol>`;
  return markup`<h3>Steps over ${transport}, with a timeout of ${timeout_s} s${setup && `; ${setup}`}</h3>
    <div class="inset">${scenarios.map((scenario) => scenarioView(scenario))}</div>
    ${entries.length > 0 && timeline}
    <h3>Command</h3><pre class="inset">${command}</pre>`;
}

/** A step with the given fault stands out. A status is what the runtime recorded, so it is not coloured as a verdict. */
export function scenarioView(
  { name, initialize, exit_reason, steps }: ScenarioView,
  fault?: string,
): Markup {
  const cards = steps.map((step, index) => {
    const recorded = step.exit_reason ?? "nothing";
    const emphasis = step.offending ? "offending" : step.fault === fault && "played";
    return markup`<li class="${emphasis}"><b>Step ${step.number ?? index + 1}</b>
      ${!step.sent && markup`<small>not sent</small>`}
      ${terms([
        ["input", markup`<code>${clip(step.input, 120)}</code>`],
        ["fault", step.fault && markup`<code>${step.fault}</code>`],
        ["agent", step.reply && markup`<code>${step.reply}</code>`],
        ["allowed", markup`<code>${allowedLine(step.allowed)}</code>`],
        [
          "recorded",
          markup`<code>${isMisrecorded(step) ? markup`<mark>${recorded}</mark>` : recorded}</code>`,
        ],
        ["status", step.status && markup`<code>${step.status}</code>`],
      ])}</li>`;
  });
  return markup`<div class="scenario"><code>${name}</code> <small>recorded ${exit_reason ?? "nothing"}</small>
    ${initialize && markup`<p><small>The agent, at initialize:</small> <code>${initialize}</code></p>`}
    <ol class="steps">${cards}</ol></div>`;
}

function entry(classes: string, atMs: number, who: string, text: Markup): Markup {
  const at = markup`<small class="at">${Math.round(atMs)} ms</small>`;
  return markup`<li class="${classes}">${at}<small class="who">${who}</small><code>${text}</code></li>\n`;
}

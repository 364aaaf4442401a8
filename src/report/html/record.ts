// What was sent and received around a failure.
import { isMarked, splitAtMark } from "../excerpt.js";
import { lines, markup, type Markup } from "../markup.js";
import type { AgentRecordView, Failure, RuntimeRecordView } from "../schema.js";
import { counted, visibleLines } from "../text.js";
import { fold } from "./page.js";
import { scenariosView } from "./scenario.js";

type Event = AgentRecordView["events"][number];

/** Events in a row that are all near one that shows the failure, or all far from it. */
interface Stretch {
  isInView: boolean;
  events: Event[];
}

/** How many events stay in view on each side of one that shows the failure. */
const NEIGHBOURS = 2;
/** How many characters of a long message stay in view, before, in and after its mark. */
const IN_VIEW = { before: 140, mark: 200, after: 60 };
const DIRECTIONS = { sent: "→ sent", received: "← received", note: "note" };

export function recordView(record: Failure["record"]): Markup {
  const stderr = visibleLines(record.stderr);
  return markup`${record.kind === "agent" ? trafficView(record) : launchView(record)}
    ${stderr.length > 0 && markup`<h3>End of stderr</h3><div class="inset tail"><pre>${lines(stderr)}</pre></div>`}`;
}

function trafficView({ events, transport }: AgentRecordView): Markup {
  const parts = stretchesOf(events).map((stretch) => {
    const list = markup`<ol class="timeline">${stretch.events.map(eventView)}</ol>`;
    const { length } = stretch.events;
    return stretch.isInView || length === 1 ? list : fold(counted(length, "more event"), list);
  });
  return markup`<h3>Messages over ${transport}</h3><div class="inset traffic">${parts}</div>`;
}

function stretchesOf(events: Event[]): Stretch[] {
  const reply = events.findIndex((event) => event.direction === "received" && isMarked(event));
  // With no marked reply, as after silence or an exit, the failure shows in how the record ends.
  const outcome = reply < 0 ? events.length - 1 : reply;
  const centres = [events.findIndex(isMarked), outcome, events.findLastIndex(isMarked)].filter(
    (index) => index >= 0,
  );

  const stretches: Stretch[] = [];
  for (const [index, event] of events.entries()) {
    const isInView = centres.some((centre) => Math.abs(centre - index) <= NEIGHBOURS);
    const last = stretches.at(-1);
    if (last?.isInView === isInView) last.events.push(event);
    else stretches.push({ isInView, events: [event] });
  }
  return stretches;
}

function eventView(event: Event): Markup {
  const classes = isMarked(event) ? `${event.direction} offending` : event.direction;
  return entry(classes, event.at_ms, DIRECTIONS[event.direction], messageView(event));
}

/**
 * A long message is shortened around its mark, so that it cannot push the reply out of view. It
 * opens to the whole.
 */
function messageView(event: Event): Markup {
  const [before, mark, after] = splitAtMark(event);
  const whole = markedText(before, mark, after);
  if (event.text.length <= IN_VIEW.before + IN_VIEW.mark + IN_VIEW.after) return whole;
  const short = markedText(
    withoutMiddle(before, mark === "" ? IN_VIEW.before + IN_VIEW.after : IN_VIEW.before),
    withoutMiddle(mark, IN_VIEW.mark),
    withoutMiddle(after, IN_VIEW.after),
  );
  return markup`<details class="long"><summary>${short} <small></small></summary>${whole}</details>`;
}

function markedText(before: string, mark: string, after: string): Markup {
  return markup`<code>${before}${mark !== "" && markup`<mark>${mark}</mark>`}${after}</code>`;
}

function withoutMiddle(text: string, kept: number): string {
  const characters = Array.from(text);
  if (characters.length <= kept) return text;
  return `${characters.slice(0, kept / 2).join("")} … ${characters.slice(-kept / 2).join("")}`;
}

function launchView(record: RuntimeRecordView): Markup {
  const { journal, setup, transport, timeout_s, command } = record;
  const entries = journal.map(({ at_ms, agent, text }) =>
    entry("", at_ms, `agent ${agent}`, markup`<code>${text}</code>`),
  );
  const timeline = markup`<ol class="inset timeline">${entries}</ol>`;
  return markup`<h3>Over ${transport}, with a timeout of ${timeout_s} s</h3>
    ${scenariosView(record)}
    ${entries.length > 0 && fold("What the fault agents received and sent", timeline)}
    <h3>Command</h3><pre class="inset">${command}</pre>
    ${setup && markup`<p><small>In this launch: ${setup}</small></p>`}`;
}

function entry(classes: string, atMs: number, who: string, text: Markup): Markup {
  const at = markup`<small class="at">${Math.round(atMs)} ms</small>`;
  return markup`<li class="${classes}">${at}<small class="who">${who}</small>${text}</li>\n`;
}

import { markup, type Markup } from "../markup.js";
import type { Report } from "../schema.js";
import { clip } from "../visible.js";
import { pill } from "./page.js";

type Play = NonNullable<Report["faults"]>[number];
/** One fault at one point, with what was recorded each time that it was played. */
type Row = Pick<Play, "fault" | "at" | "allowed"> & { plays: Play[] };

const isAllowed = ({ allowed, recorded }: Play) => recorded !== null && allowed.includes(recorded);

/** Faults down, exit reasons across. */
export function faultGrid(plays: Play[]): Markup | undefined {
  if (plays.length === 0) return undefined;
  const reasons = [...new Set(plays.flatMap(({ allowed }) => allowed))].sort();
  const rows = rowsOf(plays);
  const wrong = rows.filter((row) => !row.plays.every(isAllowed));
  const right = rows.filter((row) => row.plays.every(isAllowed));
  const folded = markup`<details class="more"><summary>The ${right.length} recorded as allowed</summary>
    ${grid(right, reasons)}</details>`;
  return markup`<section id="faults">
    <h2>Faults and their exit reasons <small>${right.length} of ${rows.length} recorded as allowed</small></h2>
    <p class="legend soft">Shaded cells are allowed. A transport's label shows what the runtime recorded.</p>
    ${wrong.length > 0 && grid(wrong, reasons)} ${right.length > 0 && folded}
  </section>`;
}

function rowsOf(plays: Play[]): Row[] {
  const rows = new Map<string, Row>();
  for (const play of plays) {
    const { fault, at, allowed, transport, recorded } = play;
    const key = JSON.stringify([fault, at, allowed]);
    const row = rows.get(key) ?? { fault, at, allowed, plays: [] };
    if (!row.plays.some((other) => other.transport === transport && other.recorded === recorded)) row.plays.push(play);
    rows.set(key, row);
  }
  return [...rows.values()];
}

function grid(rows: Row[], reasons: string[]): Markup {
  const head = reasons.map((reason) => markup`<th scope="col"><code>${reason}</code></th>`);
  return markup`<div class="card scroll"><table class="grid">
    <thead><tr><th scope="col">Fault</th>${head}<th scope="col">other</th></tr></thead>
    <tbody>${rows.map((row) => rowView(row, reasons))}</tbody>
  </table></div>`;
}

function rowView({ fault, at, allowed, plays }: Row, reasons: string[]): Markup {
  const cells = reasons.map((reason) => {
    const here = plays.filter(({ recorded }) => recorded === reason);
    const labels = here.map((play) => pill(isAllowed(play) ? "pass" : "fail", play.transport));
    return allowed.includes(reason)
      ? markup`<td class="allowed" title="allowed">${labels}</td>`
      : markup`<td>${labels}</td>`;
  });
  const others = plays
    .filter(({ recorded }) => recorded === null || !reasons.includes(recorded))
    .map(({ transport, recorded }) => pill("fail", `${transport}: ${clip(recorded ?? "nothing", 40)}`));
  const name = markup`<code>${fault}</code>${at === "initialize" && markup` <small>at initialize</small>`}`;
  return markup`<tr><th scope="row">${name}</th>${cells}<td>${others}</td></tr>\n`;
}

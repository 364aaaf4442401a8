// Each piece of work beside its yardstick, taken in turns so that both meet the same machine.
//   speed.js [PATTERN] [--against FOLDER]
// With --against, the yardstick is the same work by the built checkout in that folder.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { cli } from "../test/support/paths.js";
import { wanted } from "./measure.js";
import { fuzzRow } from "./speed/fuzz.js";
import { startUpRows } from "./speed/start-up.js";
import { suiteRows } from "./speed/suites.js";
import { type Figure, median, type Row } from "./speed/timing.js";

const { against } = parseArgs({
  allowPositionals: true,
  options: { against: { type: "string" } },
}).values;

function yardstickOf(row: Row): Promise<Figure> {
  if (against === undefined) return row.yardstick();
  return row.work(resolve(against, "dist/bin/ecp-conformance.cjs"));
}

function show({ value, note }: Figure, unit: string): string {
  const amount = `${value.toFixed(unit === "s" ? 3 : 0)} ${unit}`;
  return note === undefined ? amount : `${amount} (${note})`;
}

for (const row of [...suiteRows, fuzzRow, ...startUpRows].filter(({ name }) => wanted(name))) {
  const works: Figure[] = [];
  const yardsticks: Figure[] = [];
  while (works.length < row.rounds) {
    works.push(await row.work(cli));
    yardsticks.push(await yardstickOf(row));
  }
  const work = median(works);
  const yardstick = median(yardsticks);
  const { name, unit = "s" } = row;
  const ratio = (work.value / yardstick.value).toFixed(2);
  console.log(`${name}: ${show(work, unit)} against ${show(yardstick, unit)}, ratio ${ratio}`);
}

import { createHash } from "node:crypto";
import { preview } from "../../protocol/json.js";
import { sum } from "../../protocol/lists.js";
import type { Evidence } from "../../report/schema.js";
import { UsageError } from "../../system/errors.js";
import type { Manifest, ManifestScenario } from "../../validate/manifest.js";

/** The rows of a sample are held in memory, so where they are long there are fewer. */
const MOST_CHARACTERS = 32_000_000;

/** What is played of one scenario. */
export interface SampledScenario {
  isDataset: boolean;
  /** Names the scenario in a failure. */
  where: string;
  steps: { input: string; where: string }[];
}

/**
 * Chooses at most `most` steps, by the seed: written scenarios whole, and rows from each dataset in turn. Either kind
 * gets half, and what the other leaves. The sample is in the manifest's order.
 */
export function sampleOf(
  scenarios: readonly ManifestScenario[],
  most: number,
  seed: number,
): SampledScenario[] {
  const order = [...shuffled(scenarios.length, String(seed))].flatMap(
    (index) => scenarios[index] ?? [],
  );
  const datasets = order.filter(({ isDataset }) => isDataset);
  const counts = new Map<ManifestScenario, number>();
  let left = most;

  const keptForRows = Math.min(stepsIn(datasets), Math.floor(most / 2));
  for (const scenario of order) {
    if (scenario.isDataset || scenario.count > left - keptForRows) continue;
    counts.set(scenario, scenario.count);
    left -= scenario.count;
  }
  const share = Math.min(
    1,
    MOST_CHARACTERS / sum(datasets.map(({ characters = 0 }) => characters)),
  );
  for (let rows = 1, open = datasets; left > 0 && open.length > 0; rows++) {
    for (const dataset of open.slice(0, left)) counts.set(dataset, rows);
    left -= Math.min(left, open.length);
    open = open.filter(({ count }) => count * share > rows);
  }
  // Where no scenario fits whole, the start of one is better than nothing.
  if (counts.size === 0 && order[0] && most > 0) counts.set(order[0], most);

  const namesakes = new Map<string, number>();
  for (const { name } of scenarios) namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
  return scenarios.flatMap((scenario, index) => {
    const { name, isDataset, inputs } = scenario;
    const count = counts.get(scenario) ?? 0;
    if (count === 0) return [];
    const where = `scenario ${namesakes.get(name) === 1 ? "" : `${index + 1}, `}${preview(name, 100)}`;
    const rows = shuffled(scenario.count, `${seed} ${index}`);
    const places = new Set(
      Array.from({ length: count }, (_, place) => (isDataset ? rows.next().value : place)),
    );
    const steps: SampledScenario["steps"] = [];
    let number = 0;
    for (const input of inputs) {
      if (!places.has(number++)) continue;
      const row = isDataset ? ` (row ${number} of its dataset)` : "";
      // A copy, since a slice would keep the text around it in memory.
      steps.push({ input: structuredClone(input), where: `${where}, step ${number}${row}` });
      if (steps.length === count) return [{ isDataset, where, steps }];
    }
    throw new UsageError(`The dataset of ${where} has lost rows since this run began.`);
  });
}

/** For the report, before anything is played. */
export function nothingPlayedOf({ file, scenarios }: Manifest): NonNullable<Evidence["manifest"]> {
  return {
    file,
    scenarios: { played: 0, of: scenarios.length },
    steps: { played: 0, of: stepsIn(scenarios) },
  };
}

function stepsIn(scenarios: readonly ManifestScenario[]): number {
  return sum(scenarios.map(({ count }) => count));
}

/** The numbers below `count`, in an order that follows from the seed. Only those that are taken cost anything. */
function* shuffled(count: number, seed: string): Generator<number, undefined> {
  const moved = new Map<number, number>();
  for (let taken = 0; taken < count; taken++) {
    const roll = createHash("sha256").update(`${seed} ${taken}`).digest().readUInt32BE();
    const place = taken + (roll % (count - taken));
    yield moved.get(place) ?? place;
    moved.set(place, moved.get(taken) ?? taken);
  }
}

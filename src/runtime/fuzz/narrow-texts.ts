import type { Shrinking } from "../../core/shrink.js";
import { isArray, isObject } from "../../protocol/json.js";
import { narrowText } from "../../text/narrow.js";
import { isFromTable } from "../../text/pieces.js";
import { stringsIn } from "../case/model.js";
import type { Plan } from "../case/plan.js";

/**
 * Narrows each text of the table in the offending scenario to the piece that matters. A text
 * changes everywhere at once, so that a grader's value still matches the output.
 */
export async function narrowTexts(shrinking: Shrinking<Plan>): Promise<void> {
  const scenario = shrinking.best.scenarios[shrinking.violation.at];
  for (const text of new Set(stringsIn(scenario).filter(isFromTable))) {
    const plan = shrinking.best;
    await narrowText(text, (narrower) => shrinking.attempt(replaced(plan, text, narrower) as Plan));
  }
}

function replaced(value: unknown, from: string, to: string): unknown {
  const inText = (text: string) => text.replaceAll(from, () => to);
  if (typeof value === "string") return inText(value);
  if (isArray(value)) return value.map((item) => replaced(item, from, to));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [inText(name), replaced(member, from, to)]),
  );
}

// What the checks about text share.
import { stringsIn } from "../../src/runtime/case/model.js";
import { plainPartOf } from "../../src/runtime/case/without.js";
import type { RuntimeCheck } from "../../src/runtime/check.js";
import { adviceOn } from "../../src/text/pieces.js";

/** Whether it is text that every runtime meets, and that no library takes for more. */
export const isPlain = (text: string): boolean => plainPartOf(text) === text;

/** The advice for the text at the place of the violation: its step's, else its scenario's. */
export const adviseOnText: RuntimeCheck["advise"] = ({ all, plan }, { at, offending, cause }) => {
  // An abort is placed at the last step that was sent, and its cause may be a later one.
  if (cause === "abort") return adviceOn(stringsIn(plan));
  const scenario = all[at];
  const step = scenario?.steps.find(({ key }) => key === offending);
  return adviceOn(stringsIn(step?.spec)) ?? adviceOn(stringsIn(scenario?.plan));
};

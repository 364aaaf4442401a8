// What every format says of the errors with which an agent answered valid steps.
import type { Row } from "./excerpt.js";
import { pasteable } from "./pasteable.js";
import type { ErrorReply, Report } from "./schema.js";
import { clip, counted } from "./text.js";

const MAX_MESSAGE = 600;
const MAX_INPUT = 300;
const OCCASIONS = {
  overlap: "The step was sent together with other requests.",
  "later-step": "The saved case sends other steps before this one.",
};

/** Its texts are raw: each format escapes them in its own way. */
export interface ExplainedError extends ErrorReply {
  /** Such as `error -32000, 157 times`. */
  title: string;
  countsAgainstGrade: boolean;
  /** A sentence that says whether it counts against the grade, and why. */
  verdict: string;
  /** Set if the input alone may not draw it. */
  note: string | undefined;
}

/** Those that count against the grade come first, and then the most frequent. */
export function errorRepliesOf(report: Report): ExplainedError[] {
  const explained = (report.error_replies ?? []).map((error) => ({
    ...error,
    title: `error ${error.code}, ${error.count === 1 ? "once" : counted(error.count, "time")}`,
    countsAgainstGrade: error.check !== undefined,
    verdict: verdictOn(error, report),
    note: error.occasion && OCCASIONS[error.occasion],
  }));
  return explained.sort(
    (a, b) => Number(b.countsAgainstGrade) - Number(a.countsAgainstGrade) || b.count - a.count,
  );
}

/** The lines under an error's title, for the formats that are plain text. */
export function rowsOfError({ message, input, note, verdict, rerun }: ExplainedError): Row[] {
  const rows = [
    { label: "message", text: clip(message, MAX_MESSAGE) },
    { label: "input", text: JSON.stringify(clip(input, MAX_INPUT)) },
  ];
  if (note !== undefined) rows.push({ label: "note", text: note });
  rows.push({ label: "verdict", text: verdict });
  if (rerun !== undefined) rows.push({ label: "rerun", text: pasteable(rerun) });
  return rows;
}

function verdictOn(error: ErrorReply, { checks }: Report): string {
  if (error.check === undefined) return `It does not count against the grade: ${excuseFor(error)}.`;
  const tier = checks.find(({ id }) => id === error.check)?.tier;
  const check = tier === undefined ? error.check : `${error.check} (${tier})`;
  return `It counts against the grade: this step must give a result, so ${check} fails.`;
}

function excuseFor(error: ErrorReply): string {
  switch (error.outcome) {
    case "chance":
      return "the same step did not draw it every time";
    case "steady":
      return "it comes every time, but no check of this run fails for it";
    case "allowed":
      return whyAllowed(error);
    case "unsettled":
      return "the step could not be tried again, so it may have come by chance";
  }
}

function whyAllowed(error: ErrorReply): string {
  if (error.occasion === "overlap") return "an agent may refuse a step while it is busy";
  const why = "an agent may answer this step with an error";
  if (error.case === undefined) return why;
  return `it comes every time, but ${why}. To demand a result, put the step in a manifest`;
}

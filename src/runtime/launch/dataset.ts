import { inputOf, type ScenarioPlan, stepKey } from "../case/plan.js";
import type { SavedForm } from "../case/set-ups.js";

/** The members of a manifest's `dataset` that name the columns. */
export function columnsOf({ savedAs = [] }: ScenarioPlan): {
  input_column?: string;
  output_column?: string;
} {
  return savedAs.includes("default-columns")
    ? {}
    : { input_column: "question", output_column: "answer" };
}

/** The file that holds a scenario's steps as rows. */
export function datasetText(scenario: ScenarioPlan, at: number): string {
  const { dataset, steps, savedAs = [] } = scenario;
  const is = (form: SavedForm) => savedAs.includes(form);
  const { input_column = "input", output_column = "output" } = columnsOf(scenario);
  const rows = steps.map((step, index) => {
    const [grader] = step.graders ?? [];
    return {
      [output_column]: grader && "value" in grader ? grader.value : "",
      ...(is("extra-column") && { notes: "for people, not for the agent" }),
      [input_column]: inputOf(step, stepKey(at, index)),
    };
  });
  const lines =
    dataset === "csv" ? csvLines(rows, is("all-quoted")) : rows.map((row) => JSON.stringify(row));
  if (is("blank-lines")) lines.splice(-1, 0, "");
  // CR LF is the usual line end of CSV, and LF that of JSON Lines.
  const usesCrLf = is("other-line-ends") ? dataset !== "csv" : dataset === "csv";
  const lineEnd = usesCrLf ? "\r\n" : "\n";
  const start = is("bom") ? "\uFEFF" : "";
  const end = is("no-last-newline") ? "" : lineEnd;
  return start + lines.join(lineEnd) + end;
}

function csvLines(rows: Record<string, string>[], quotesAll: boolean): string[] {
  const cell = (text: string) =>
    quotesAll || /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  const header = Object.keys(rows[0] ?? {});
  const body = rows.map((row) => Object.values(row));
  return [header, ...body].map((cells) => cells.map(cell).join(","));
}

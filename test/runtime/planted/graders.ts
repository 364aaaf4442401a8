import { after, fault } from "./wrap.js";

const comparing = (change) => ({
  "graders.matches": (matches, condition, text, expected) => matches(condition, change(text), change(expected)),
});
const wantingTool = (passes) =>
  after("graders.gradeTools", (check, { tool_name, arguments: wanted = {} }, calls) => {
    check.passed ||= calls.some((call) => passes(call, tool_name, Object.entries(wanted)));
  });

export const graderFaults = [
  fault(
    "ignores case",
    "grader/contains grader/equals grader/does-not-contain grader/regex",
    comparing((text) => text.toLowerCase()),
  ),
  fault("reads only public_output", "grader/field", { "graders.textOf": (_, __, result) => result.public_output }),
  fault(
    "matches part of a tool's name",
    "grader/tool-name",
    wantingTool((call, name) => call.name.startsWith(name)),
  ),
  fault(
    "wants any one argument",
    "grader/tool-arguments",
    wantingTool(
      (call, name, wanted) => call.name === name && wanted.some(([key, value]) => call.arguments?.[key] === value),
    ),
  ),
  fault(
    "runs only the first grader",
    "grader/each-counts",
    after("records.answeredStep", ({ checks }) => checks.splice(1)),
  ),
  fault("knows no alias", "grader/alias", { "graders.textOf": (_, field, result) => result[field] }),
  fault(
    "compares loosely",
    "grader/any-text grader/any-arguments",
    comparing((text) => text.trim()),
    wantingTool(
      (call, name, wanted) => call.name === name && wanted.every(([key, value]) => call.arguments?.[key] == value),
    ),
  ),
  fault(
    "drops a dataset's last row",
    "dataset/csv dataset/jsonl",
    after("dataset.readDataset", (steps) => steps.pop()),
  ),
];

import { after, beforeSaving, fault } from "./wrap.js";

const comparing = (change) => ({
  "graders.matches": (matches, condition, text, expected) =>
    matches(condition, change(text), change(expected)),
});
const wantingTool = (passes) =>
  after("graders.gradeTools", (check, { tool_name, arguments: wanted = {} }, calls) => {
    check.passed ||= calls.some((call) => passes(call, tool_name, Object.entries(wanted)));
  });

export const graderFaults = [
  fault(
    "looks only at the first word",
    "grader/contains grader/equals grader/does-not-contain grader/regex",
    {
      "graders.matches": (matches, condition, text, expected) =>
        matches(condition, text.split(" ")[0], expected),
    },
  ),
  fault(
    "ignores case",
    "grader/exact-text",
    comparing((text) => text.toLowerCase()),
  ),
  fault("anchors a pattern", "grader/regex-search", {
    "graders.matches": (matches, condition, text, expected) =>
      matches(condition, text, condition === "regex" ? `^(?:${expected})` : expected),
  }),
  fault("passes on empty text", "grader/no-text", {
    "graders.matches": (matches, condition, text, expected) =>
      text === "" || matches(condition, text, expected),
  }),
  fault("grades the context when there is no output", "grader/no-text", {
    "graders.textOf": (read, field, result) => read(field, result) ?? result.evaluation_context,
  }),
  fault("reads args for arguments", "accept/foreign-names", {
    "graders.gradeTools": (grade, grader, calls) =>
      grade(
        grader,
        calls.map((call) => ({ arguments: call.args, ...call })),
      ),
  }),
  fault("reads only public_output", "grader/field", {
    "graders.textOf": (_, __, result) => result.public_output,
  }),
  fault(
    "matches part of a tool's name",
    "grader/tool-name",
    wantingTool((call, name) => call.name.startsWith(name)),
  ),
  fault(
    "wants any one argument",
    "grader/tool-arguments",
    wantingTool(
      (call, name, wanted) =>
        call.name === name && wanted.some(([key, value]) => call.arguments?.[key] === value),
    ),
  ),
  fault(
    "runs only the first grader",
    "grader/all-run",
    after("records.answeredStep", ({ checks }) => checks.splice(1)),
  ),
  fault(
    "stops at the first grader that fails",
    "grader/each-counts",
    after("records.answeredStep", ({ checks }) =>
      checks.splice(checks.findIndex(({ passed }) => !passed) + 1 || Infinity),
    ),
  ),
  fault(
    "scores a point for each matching call",
    "report/totals",
    after("graders.gradeTools", (check, { tool_name }, calls) => {
      check.score = calls.filter(({ name }) => name === tool_name).length;
    }),
    beforeSaving((report) => {
      const checks = report.scenarios.flatMap(({ steps }) => steps.flatMap(({ checks }) => checks));
      report.passed = checks.reduce((points, { score }) => points + score, 0);
      report.failed = report.total - report.passed;
    }),
  ),
  fault(
    "fails a step that has no graders",
    "grader/scores",
    after("records.answeredStep", ({ checks }) => checks.length || checks.push({ passed: false })),
  ),
  fault("needs a tool's name", "grader/any-tool", {
    "graders.gradeTools": (grade, grader, calls) => grade({ tool_name: "", ...grader }, calls),
  }),
  fault("ignores not_called", "grader/not-called", {
    "graders.gradeTools": (grade, grader, calls) =>
      grade({ ...grader, condition: undefined }, calls),
  }),
  fault("looks for a forbidden tool in the first call only", "grader/not-called", {
    "graders.gradeTools": (grade, grader, calls) =>
      grade(grader, grader.condition ? calls.slice(0, 1) : calls),
  }),
  fault("reads numbers as doubles", "grader/large-integers", {
    "json.exactInteger": (_, digits) => Number(digits),
  }),
  fault("knows no alias", "grader/alias", {
    "graders.textOf": (_, field, result) => result[field],
  }),
  fault(
    "compares loosely",
    "grader/any-text grader/any-arguments",
    comparing((text) => text.replace(/[^ -~]/g, "?")),
    wantingTool(
      (call, name, wanted) =>
        call.name === name && wanted.every(([key, value]) => call.arguments?.[key] == value),
    ),
  ),
];

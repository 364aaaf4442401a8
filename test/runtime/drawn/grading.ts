import { isDeepStrictEqual } from "node:util";
import { check } from "../../../examples/runtime/graders.js";
import { isObject } from "../../../examples/runtime/json.js";

const checkFor = ({ type, field = "public_output" }, passed) => check(type, field, passed, "");
const ownCheck = (passed) => check("execution", "agent", passed, "");

export function checksOf({ graders }, result, design) {
  if (graders.length === 0) return design.implicitPass ? [ownCheck(true)] : [];
  const verdicts = graders.map((grader) => passes(grader, result, design));
  const isLeftOut = (index) =>
    design.stopsAtFailedGrader && verdicts.slice(0, index).includes(false);
  return graders.map((grader, index) => checkFor(grader, verdicts[index] && !isLeftOut(index)));
}

/** For a step that gave no result. */
export function failedChecksOf({ graders }, { failedChecks }) {
  const ofGraders = failedChecks === "one" ? [] : graders.map((grader) => checkFor(grader, false));
  const needsOwn = failedChecks !== "per-grader" || graders.length === 0;
  return needsOwn ? [ownCheck(false), ...ofGraders] : ofGraders;
}

function passes(grader, result, design) {
  try {
    if (grader.type === "tool_usage") return usesTool(grader, result.tool_calls ?? [], design);
    return grader.type === "text_match" && matchesText(grader, result, design);
  } catch {
    // The grader lacks a member, or its pattern does not compile.
    return false;
  }
}

function matchesText({ field = "public_output", condition, value, pattern }, result, design) {
  const context =
    result[design.preferredAlias] ?? result.evaluation_context ?? result.private_thought;
  const given = field === "public_output" ? result.public_output : context;
  if (typeof given !== "string" && design.nullText === "fails") return false;
  const text = given ?? "";
  if (condition === "regex")
    return new RegExp(design.regex === "whole" ? `^(?:${pattern})$` : pattern).test(text);
  const folded = (each) => (design.text === "any-case" ? each.toLowerCase() : each);
  const trimmed = (each) => (design.text === "trimmed" ? each.trim() : each);
  if (condition === "equals") return folded(trimmed(text)) === folded(trimmed(value));
  const contains = folded(text).includes(folded(value));
  return { contains, does_not_contain: !contains }[condition] ?? false;
}

function usesTool({ tool_name, arguments: wanted = {}, condition }, calls, design) {
  const isSame = (actual, value) =>
    design.subset === "recursive" && isObject(actual) && isObject(value)
      ? hasAll(actual, value)
      : isDeepStrictEqual(actual, value);
  const hasAll = (actual, members) =>
    Object.entries(members).every(([name, value]) => isSame(actual[name], value));
  const isUsed = calls.some(
    (call) => (tool_name ?? call.name) === call.name && hasAll(call.arguments ?? {}, wanted),
  );
  return isUsed !== (condition === "not_called");
}

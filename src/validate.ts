import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseDocument, type Tags } from "yaml";
import { messageOf, UsageError } from "./engine/errors.js";
import { readJson, readText } from "./engine/read-file.js";
import { isArray, isObject, parseJson, type JsonObject } from "./protocol/json.js";
import { schemaProblems, type SchemaProblem } from "./protocol/schemas.js";

export type FileKind = "manifest" | "report" | "audit";

export interface Problem {
  /** A JSON pointer; empty for the file as a whole. */
  path: string;
  message: string;
}

export interface Validation {
  /** Undefined if the file is none of the three kinds, which is then its one problem. */
  kind: FileKind | undefined;
  problems: Problem[];
  /** What the reference runtime lets pass but the author cannot have meant. */
  warnings: string[];
}

/** Checks an ECP manifest, report or audit record. Throws a UsageError if the file cannot be read or parsed. */
export function validateFile(file: string): Validation {
  const { data, warnings, isJson } = load(file);
  const kind = isObject(data) ? kindOf(data) : undefined;
  if (!isObject(data) || kind === undefined) {
    return {
      kind,
      warnings,
      problems: [{ path: "", message: "is not an ECP manifest, or a runtime's report or audit record" }],
    };
  }
  if (kind !== "manifest" && !isJson)
    throw new UsageError(`${file}: is not JSON, which a report or audit record must be`);
  const found =
    kind === "manifest" ? manifestProblems(data, file) : kind === "report" ? reportProblems(data) : auditProblems(data);
  // One wrong value can break several rules; the first says enough.
  const byPath = new Map<string, Problem>();
  for (const problem of found) if (!byPath.has(problem.path)) byPath.set(problem.path, problem);
  return { kind, warnings, problems: [...byPath.values()] };
}

/** The reference loader, PyYAML, reads YAML 1.1, but keeps as text some words and numbers, such as `y` and `1e3`. */
const PYYAML_FORMS: Record<string, RegExp> = {
  "tag:yaml.org,2002:bool": /^../,
  "tag:yaml.org,2002:int": /^[-+]?(0$|[1-9]|0[bx]|0[0-7_]+$)/,
  "tag:yaml.org,2002:float": /^(([-+]?\d[\d_:]*\.|\.\d)[\d_]*([eE][-+]\d+)?|[-+]?\.[a-zA-Z]{3})$/,
  "tag:yaml.org,2002:timestamp": /^\d{4}-(\d\d-\d\d$|.*:\d\d:\d\d)/,
};
/** Plenty for shared graders, and far short of a file that expands without end. */
const MAX_ALIASES = 10_000;

function likePyYaml(tags: Tags): Tags {
  return tags.map((tag) => {
    if (typeof tag === "string" || tag.collection !== undefined) return tag;
    const form = PYYAML_FORMS[tag.tag];
    // The tags are shared across the process, and importing tap turns `default` off for timestamps.
    return form && tag.test ? { ...tag, default: true, test: new RegExp(`(?=${form.source})${tag.test.source}`) } : tag;
  });
}

function load(file: string): { data: unknown; warnings: string[]; isJson: boolean } {
  const text = readText(file);
  const meantAsJson = /\.json$/i.test(file) || (/^\s*[{[]/.test(text) && !/\.ya?ml$/i.test(file));
  try {
    const json: unknown = meantAsJson ? JSON.parse(text) : parseJson(text);
    if (json !== undefined) return { data: json, warnings: [], isJson: true };
    // YAML lets a lone CR end a line, and the parser does not.
    const document = parseDocument(text.replace(/\r\n?/g, "\n"), {
      version: "1.1",
      customTags: likePyYaml,
      logLevel: "error",
    });
    const repeats = document.errors.filter(({ code }) => code === "DUPLICATE_KEY");
    const fatal =
      document.errors.find(({ code }) => code !== "DUPLICATE_KEY") ??
      document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (fatal) throw fatal;
    const warnings = repeats.map(
      ({ linePos }) => `the key on line ${linePos?.[0].line ?? "?"} repeats an earlier one, whose value is lost`,
    );
    return { data: document.toJS({ maxAliasCount: MAX_ALIASES }), warnings, isJson: false };
  } catch (error) {
    const cause = meantAsJson ? messageOf(error) : messageOf(error).replace(/:?\n.*/s, "");
    throw new UsageError(`${file}: is not ${meantAsJson ? "JSON" : "YAML"}: ${cause}`);
  }
}

/** The keys that only one kind has. The kind with the most wins, so one missing or misspelt key does not mislead. */
const TELLTALES: [FileKind, string[]][] = [
  ["manifest", ["manifest_version", "name", "target"]],
  ["report", ["passed", "total", "failed", "audit"]],
  ["audit", ["audit_version", "run_id", "runtime", "limits", "totals", "latency"]],
];

function kindOf(data: JsonObject): FileKind | undefined {
  const isConformanceReport = "conformant" in data && "checks" in data;
  if (isConformanceReport) return undefined;
  const scores = TELLTALES.map(([, keys]) => keys.filter((key) => key in data).length);
  const best = Math.max(...scores);
  return best > 0 ? TELLTALES[scores.indexOf(best)]?.[0] : undefined;
}

function describe({ path, expected, actual }: SchemaProblem): Problem {
  return { path, message: actual === "missing" ? "is missing" : `${expected}, but is ${actual}` };
}

/** The objects in a member that should be a list, each with its path. */
function itemsOf([path, parent]: [string, JsonObject], key: string): [string, JsonObject][] {
  const list = parent[key];
  return isArray(list)
    ? list.flatMap((item, index) => (isObject(item) ? [[`${path}/${key}/${index}`, item]] : []))
    : [];
}

function manifestProblems(manifest: JsonObject, file: string): Problem[] {
  const problems = schemaProblems("manifest", manifest).map(describeInManifest);
  for (const [path, scenario] of itemsOf(["", manifest], "scenarios")) {
    const steps = itemsOf([path, scenario], "steps");
    const source = isObject(scenario.dataset) ? scenario.dataset.source : undefined;
    if (steps.length === 0 && typeof source === "string" && !existsSync(resolve(dirname(file), source))) {
      problems.push({ path: `${path}/dataset/source`, message: `there is no file ${resolve(dirname(file), source)}` });
    }
    for (const [graderPath, { condition, pattern }] of steps.flatMap((step) => itemsOf(step, "graders"))) {
      const error = condition === "regex" && typeof pattern === "string" ? regexError(pattern) : undefined;
      if (error !== undefined) problems.push({ path: `${graderPath}/pattern`, message: error });
    }
  }
  return problems;
}

function describeInManifest(problem: SchemaProblem): Problem {
  const { path, expected, actual } = problem;
  if (actual === "present") return { path, message: `is not a known key; use ${knownKeys(path).join(", ")}` };
  if (path.endsWith("/prompt") && expected.startsWith("must match")) return { path, message: "must not be blank" };
  if (expected.startsWith("must be string") && !/^([[{]|null)/.test(actual)) {
    return { path, message: `must be a string, but YAML reads it as ${actual}; put it in quotes` };
  }
  return describe(problem);
}

let manifestSchema: { properties: JsonObject; $defs: Record<string, { properties: JsonObject }> } | undefined;

function knownKeys(path: string): string[] {
  manifestSchema ??= readJson(
    fileURLToPath(import.meta.resolve("ecp-conformance/schema/ecp-manifest.json")),
  ) as NonNullable<typeof manifestSchema>;
  const owner = /^.*\/(scenario|step|grader|dataset)(s\/\d+)?\//.exec(path)?.[1] ?? "";
  return Object.keys((manifestSchema.$defs[owner] ?? manifestSchema).properties);
}

/** Syntax that Python, the reference's dialect, reads differently from JavaScript. */
const DIALECT = /\(\?[^:=!<]|[*+?}]\+|\[\^?\]|\\[NUa]|[\u{10000}-\u{10FFFF}]/u;

/** ECP names no dialect, so only a pattern that is broken in both is an error. */
function regexError(pattern: string): string | undefined {
  const portable = pattern.replace(/^\(\?[aimsu]+\)/, "");
  try {
    if (!DIALECT.test(portable)) new RegExp(portable);
    return undefined;
  } catch (error) {
    return `is not a regular expression: ${messageOf(error).replace(/^.*: /s, "")}`;
  }
}

/** Says nothing unless all the values are numbers: the schema reports those that are not. */
function mustAddUp(path: string, total: unknown, what: string, parts: unknown[]): Problem[] {
  if (typeof total !== "number" || !parts.every((part) => typeof part === "number")) return [];
  const sum = parts.reduce((a, b) => a + b, 0);
  return total === sum ? [] : [{ path, message: `is ${total}, but ${what} is ${sum}` }];
}

function reportProblems(report: JsonObject): Problem[] {
  const { passed, failed, total, audit = null } = report;
  const totals = isObject(audit) && isObject(audit.totals) ? audit.totals : {};
  return [
    ...schemaProblems("report", report).map(describe),
    ...mustAddUp("/total", total, "passed + failed", [passed, failed]),
    ...["passed", "failed", "total"].flatMap((key) =>
      mustAddUp(`/${key}`, report[key], `/audit/totals/checks_${key}`, [totals[`checks_${key}`]]),
    ),
    ...(audit === null ? [] : auditProblems(audit)).map((problem) => ({ ...problem, path: `/audit${problem.path}` })),
  ];
}

function auditProblems(audit: unknown): Problem[] {
  const problems = schemaProblems("audit", audit).map(describe);
  if (!isObject(audit) || !isObject(audit.totals) || !isArray(audit.scenarios)) return problems;
  const { totals } = audit;
  const sumOf = (total: string, ...parts: string[]) =>
    mustAddUp(
      `/totals/${total}`,
      totals[total],
      parts.join(" + "),
      parts.map((part) => totals[part]),
    );
  // The specification does not say whether a step that failed was executed.
  const failedAreExecuted = Number(totals.steps_executed) + Number(totals.steps_skipped) === totals.steps_planned;
  const passedPerStep = itemsOf(["", audit], "scenarios")
    .flatMap((scenario) => itemsOf(scenario, "steps"))
    .map(([, step]) => step.checks_passed);
  return [
    ...problems,
    ...sumOf("checks_total", "checks_passed", "checks_failed"),
    ...(failedAreExecuted ? [] : sumOf("steps_planned", "steps_executed", "steps_failed", "steps_skipped")),
    ...mustAddUp("/totals/scenarios", totals.scenarios, "the number listed", [audit.scenarios.length]),
    ...mustAddUp("/totals/checks_passed", totals.checks_passed, "the sum over the steps", passedPerStep),
  ];
}

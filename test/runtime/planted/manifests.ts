import { readFileSync } from "node:fs";
import { after, beforeSaving, fault, refuse, setUp, spawningWith } from "./wrap.js";

let badGraders = 0;

export const manifestFaults = [
  fault(
    "drops a dataset's last row",
    "dataset/csv dataset/jsonl",
    after("dataset.readDataset", (steps) => steps.length > 1 && steps.pop()),
  ),
  fault("knows datasets and reads none", "dataset/csv dataset/jsonl", {
    "dataset.readDataset": () => [],
    "manifest.toScenario"(read, scenario, folder) {
      refuse(typeof scenario.dataset === "string");
      return read(scenario, folder);
    },
  }),
  fault("aborts at an agent that it refuses", "capabilities/required", {
    "records.unansweredStep": () => process.exit(1),
  }),
  fault(
    "refuses a blank line in a dataset",
    "dataset/jsonl",
    after("dataset.parseJsonl", (_, text) => refuse(text.includes("\n\n"))),
  ),
  fault(
    "keeps the byte order mark",
    "dataset/bom manifest/any-yaml",
    setUp(() => {
      TextDecoder.prototype.decode = (bytes) => String(bytes).replace("\uFEFF", "ï»¿");
    }),
  ),
  fault(
    "starts its agent bare",
    "manifest/target-unchanged process/environment process/working-directory",
    spawningWith((command, words, options) => [
      command.replace(/ +/g, " "),
      words,
      { ...options, env: {}, cwd: "/" },
    ]),
  ),
  fault("drops a URL's query", "request/http-query", {
    "http.connectHttp": (connect, url) => connect(new URL(url.pathname, url)),
  }),
  fault(
    "exits with 0 if it cannot start",
    "manifest/broken-fails",
    setUp(() => process.on("exit", (status) => (process.exitCode = status === 1 ? 0 : status))),
  ),
  fault("passes a grader that it cannot apply", "manifest/broken-fails", {
    "graders.check": (check, type, field, passed, why) =>
      check(type, field, passed || field === "grader", why),
  }),
  fault(
    "aborts on a grader that it cannot apply",
    "manifest/bad-pattern",
    after("graders.check", ({ field }) => field === "grader" && process.exit(1)),
  ),
  fault("passes the first grader of a type that it does not know", "manifest/broken-fails", {
    "graders.check": (check, type, field, passed, why) =>
      check(type, field, passed || (type === "text_mtach" && ++badGraders === 1), why),
  }),
  fault(
    "crashes at a type of grader that it does not know",
    "manifest/broken-fails",
    after("graders.check", ({ type }) => type === "text_mtach" && process.exit(1)),
  ),
  fault(
    "counts one failure too few when it refuses a long run",
    "capabilities/required",
    beforeSaving((report) => {
      const isRefusal = report.audit.totals.steps_executed === 0 && report.failed > 2;
      if (isRefusal) report.failed--;
    }),
  ),
  fault("only warns of a missing capability", "capabilities/required", {
    "run.checkCapabilities": (check, run, declared) =>
      check({ ...run, manifest: { ...run.manifest, requiresCapabilities: false } }, declared),
  }),
  fault("warns of a missing capability at each agent", "capabilities/warning", {
    "run.checkCapabilities": (check, run, declared) => check({ ...run }, declared),
  }),
  fault("ends the report at an agent that it refuses", "report/nothing-left-out", {
    "report.buildReport"(build, run, audit) {
      const refused = run.scenarios.findIndex(
        ({ exit_reason }) => exit_reason === "protocol_error",
      );
      return build({ ...run, scenarios: run.scenarios.slice(0, refused + 1 || Infinity) }, audit);
    },
  }),
  fault("passes a scenario with no steps", "manifest/broken-fails", {
    "manifest.toScenario": (read, scenario, folder) =>
      "step" in scenario ? { ...scenario, steps: [] } : read(scenario, folder),
  }),
  fault("takes any number for a limit", "timeout/zero budget/zero", {
    "options.seconds": (_, __, text) => Number(text),
  }),
  fault("reads require_capabilities and ignores it", "capabilities/required", {
    "manifest.loadManifest"(load, path) {
      refuse(/require_capabilities: (?!true)/.test(readFileSync(path, "utf8")));
      return { ...load(path), neededCapabilities: [] };
    },
  }),
  fault("takes false for a declaration", "capabilities/false-value", {
    "run.checkCapabilities": (check, run, declared) =>
      check(run, Object.fromEntries(Object.keys(declared).map((name) => [name, {}]))),
  }),
  fault("requires every capability", "capabilities/declared", {
    "graders.capabilitiesFor": () => ["tool_calls", "evaluation_context"],
  }),
  fault("ignores the variables that its help names", "timeout/variable budget/variable", {
    "options.readOptions"(read) {
      if (process.argv.includes("--help")) console.log("ECP_RPC_TIMEOUT, ECP_MAX_DURATION");
      process.env.ECP_RPC_TIMEOUT = process.env.ECP_MAX_DURATION = "";
      return read();
    },
  }),
];

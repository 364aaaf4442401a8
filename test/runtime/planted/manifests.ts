import { readFileSync } from "node:fs";
import { after, fault, refuse, setUp, spawningWith } from "./wrap.js";

export const manifestFaults = [
  fault(
    "drops a dataset's last row",
    "dataset/csv dataset/jsonl",
    after("dataset.readDataset", (steps) => steps.length > 1 && steps.pop()),
  ),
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
    spawningWith((command, options) => [command.replace(/ +/g, " "), { ...options, env: {}, cwd: "/" }]),
  ),
  fault("drops a URL's query", "manifest/target-unchanged", {
    "http.connectHttp": (connect, url) => connect(new URL(url.pathname, url)),
  }),
  fault(
    "exits with 0 if it cannot start",
    "manifest/broken-fails",
    setUp(() => process.on("exit", (status) => (process.exitCode = status === 1 ? 0 : status))),
  ),
  fault("passes a grader that it cannot apply", "manifest/broken-fails", {
    "graders.check": (check, type, field, passed, why) => check(type, field, passed || field === "grader", why),
  }),
  fault(
    "aborts on a grader that it cannot apply",
    "manifest/bad-pattern",
    after("graders.check", ({ field }) => field === "grader" && process.exit(1)),
  ),
  fault("only warns of a missing capability", "capabilities/required", {
    "run.checkCapabilities": (_, required, declared) => required.every((name) => declared[name]) || console.error("Oh"),
  }),
  fault("reads require_capabilities and ignores it", "capabilities/required", {
    "manifest.loadManifest"(load, path) {
      refuse(/require_capabilities: (?!true)/.test(readFileSync(path, "utf8")));
      return { ...load(path), requiredCapabilities: [] };
    },
  }),
  fault("takes false for a declaration", "capabilities/false-value", {
    "run.checkCapabilities": (check, required, declared) =>
      check(
        required.filter((name) => !(name in declared)),
        {},
      ),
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

// Implementations that meet every MUST in unusual ways: a `core` or `strict` failure on one is a false alarm.
import { shellWord } from "../../src/system/shell-word.js";
import { inRoot, nodeCommand } from "../support/paths.js";

const ENDPOINT = "http://127.0.0.1:{port}/ecp";
const RUNTIME_FLAGS =
  "--suite {manifest} --out {report} --record {audit} --call-timeout {timeout} --budget {max-duration}";

const pythonCommand = (python, script, styles) =>
  `${shellWord(python)} ${shellWord(inRoot(`test/fresh-eyes/${script}`))} --style ${styles}`;
const nodeAgent = (styles) =>
  nodeCommand("test/fresh-eyes/agent", ...styles.split(" ").map((name) => `--style=${name}`));

const overStdio = (name, command) => ({ name, target: command });
const overHttp = (name, command) => ({ name, start: `${command} --http {port}`, target: ENDPOINT });

/** Agents that take, by their seed, each choice that the rulings leave free. They keep every rule up to `grade`. */
export function freeAgents(seed) {
  return ["strict", "hardened"].flatMap((grade) => {
    const command = nodeCommand("test/agent/free-agent", String(seed), grade);
    return [
      { name: `free-${grade}-${seed}`, grade, target: command },
      { name: `free-${grade}-http-${seed}`, grade, start: `${command} --http` },
    ];
  });
}

/** `python` is the path of Python 3.11 or later. */
export function legalAgents(python) {
  const pythonAgent = (styles) => pythonCommand(python, "agent.py", styles);
  return [
    overStdio("python-formal", pythonAgent("once guarded no-batches closed quits")),
    overStdio("python-threads", pythonAgent("threads minor lax")),
    overStdio("python-legacy", pythonAgent("legacy bare lax once")),
    overHttp("python-sse", pythonAgent("sse minor lax")),
    overHttp("python-statuses", pythonAgent("statuses guarded no-batches closed picky")),
    overHttp("python-http10", pythonAgent("http10 sse statuses legacy bare")),
    overStdio("node-dribble", nodeAgent("dribble backwards chatty")),
    overStdio("node-brittle", nodeAgent("brittle moody lingers")),
    overHttp("node-open-stream", nodeAgent("sse open dribble")),
    overHttp("node-closing", nodeAgent("close brittle moody dribble")),
  ];
}

/** `python` is the path of Python 3.11 or later, with PyYAML. */
export function legalRuntimes(python) {
  const runtime = (name, styles) => ({
    name,
    target: `${pythonCommand(python, "runtime.py", styles)} ${RUNTIME_FLAGS}`,
  });
  return [
    runtime("parallel", "parallel string-ids own-shape no-shell odd-json reset-last minor stops"),
    runtime(
      "severe",
      "strict cut other-reasons per-grader reset-first legacy same-id no-audit own-words keeps-agent deaf exit-zero",
    ),
  ];
}

// Whether verdicts are true of targets that behave by chance.
//   chance.js [PATTERN] [--stride N] [--jobs N] [--runs N]
import { parseArgs } from "node:util";
import { benchAgents } from "./chance/agents.js";
import { benchRuntimes } from "./chance/runtimes.js";

const number = (usual) => ({ type: "string", default: String(usual) }) as const;
const { values } = parseArgs({
  allowPositionals: true,
  options: { stride: number(1), jobs: number(6), runs: number(20) },
});
const [stride, jobs, runs] = [values.stride, values.jobs, values.runs].map(Number);

const areMet = [await benchAgents({ stride, jobs, runs }), await benchRuntimes({ runs })];
process.exitCode = areMet.every(Boolean) ? 0 : 1;

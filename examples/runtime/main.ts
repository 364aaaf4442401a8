// A conformant ECP runtime.
//   node main.js --manifest M [--json-out F] [--audit-out F] [--timeout S] [--max-duration S]
// Exit status: 0 every check passed, 2 a check failed, 1 the run could not start or be saved.
import { mkdirSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { dirname } from "node:path";
import { buildAudit } from "./audit.js";
import { Failure } from "./failure.js";
import { loadManifest } from "./manifest.js";
import { readOptions } from "./options.js";
import { buildReport, summarize } from "./report.js";
import { runManifest } from "./run.js";

function save(file: string | undefined, value: unknown): void {
  if (file === undefined) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify(value)}\n`);
}

/** The first signal ends the run, with its agent and with a report. A second one exits at once. */
function interruptOnSignals(): AbortSignal {
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      // Death by the signal itself would skip the "exit" listeners that stop the agent.
      if (interrupt.signal.aborted) process.exit(128 + constants.signals[signal]);
      interrupt.abort(new Failure("transport_error", `the run was interrupted by ${signal}`));
    });
  }
  return interrupt.signal;
}

async function main(): Promise<void> {
  const options = readOptions();
  const manifest = loadManifest(options.manifestPath);
  const run = await runManifest(manifest, options.limits, interruptOnSignals());
  const audit = buildAudit(run);
  const report = buildReport(run, audit);
  save(options.reportPath, report);
  save(options.auditPath, audit);
  console.log(summarize(report));
  process.exitCode = report.failed > 0 ? 2 : 0;
}

main().catch((error: unknown) => {
  console.error(`example-runtime: ${(error as Error).message}`);
  process.exitCode = 1;
});

// fault-agent.cjs [fault] [--http] [--port N]   plays one fault, or none
// fault-agent.cjs --script FOLDER               follows the script of one launch of a runtime
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { holdMs } from "./actions.js";
import { faultNamed } from "./catalogue/index.js";
import { standaloneResponder } from "./responder.js";
import { openJournal } from "./journal.js";
import { type Script, SCRIPT_FILE, scriptedResponder } from "./script.js";
import { serveStdio } from "./stdio.js";

/** A runtime may start an agent well ahead of its scenario. */
const SPARE_LIFE_MS = 120_000;

const { values, positionals } = parseArgs({
  options: { script: { type: "string" }, http: { type: "boolean" }, port: { type: "string" } },
  allowPositionals: true,
});
const [name] = positionals;

if (values.script !== undefined) {
  followScript(values.script);
} else if (name !== undefined && !faultNamed(name)) {
  console.error(`There is no fault named ${JSON.stringify(name)}.`);
  process.exitCode = 2;
} else if (values.http) {
  void playOverHttp(Number(values.port ?? 0));
} else {
  serveStdio(standaloneResponder(faultNamed(name)));
}

function followScript(folder: string): void {
  const script = JSON.parse(readFileSync(join(folder, SCRIPT_FILE), "utf8")) as Script;
  const responder = scriptedResponder(script, {
    folder,
    journal: openJournal(folder),
    agent: process.pid,
  });
  serveStdio(responder, holdMs(script.timeoutMs) + SPARE_LIFE_MS);
}

async function playOverHttp(port: number): Promise<void> {
  // A stdio agent starts sooner without Node's HTTP server.
  const { serveHttp } = await import("./http.js");
  const { url } = await serveHttp(standaloneResponder(faultNamed(name)), {
    port,
    ownsProcess: true,
  });
  console.log(url);
}

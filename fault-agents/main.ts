// fault-agent.cjs [fault] [--http] [--port N]   plays one fault, or none
// fault-agent.cjs --script FOLDER               follows the script of one launch of a runtime
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { holdMs } from "./actions.js";
import { faultNamed } from "./catalogue/index.js";
import { standaloneResponder } from "./responder.js";
import { openJournal, type Script, SCRIPT_FILE, scriptedResponder } from "./script.js";
import { serveStdio } from "./stdio.js";

/** A runtime may start an agent well ahead of its scenario. */
const SPARE_LIFE_MS = 120_000;

const words = process.argv.slice(2);
const valueOf = (flag: string) =>
  words.includes(flag) ? words.splice(words.indexOf(flag), 2)[1] : undefined;
const [folder, port] = [valueOf("--script"), valueOf("--port")];
const name = words.find((word) => word !== "--http");

if (folder !== undefined) {
  const script = JSON.parse(readFileSync(join(folder, SCRIPT_FILE), "utf8")) as Script;
  const responder = scriptedResponder(script, folder, openJournal(folder), process.pid);
  serveStdio(responder, holdMs(script.timeoutMs) + SPARE_LIFE_MS);
} else if (name !== undefined && !faultNamed(name)) {
  console.error(`There is no fault named ${JSON.stringify(name)}.`);
  process.exitCode = 2;
} else if (words.includes("--http")) {
  const [responder, options] = [
    standaloneResponder(faultNamed(name)),
    { port: Number(port ?? 0), ownsProcess: true },
  ];
  void import("./http.js").then(async ({ serveHttp }) =>
    console.log((await serveHttp(responder, options)).url),
  );
} else {
  serveStdio(standaloneResponder(faultNamed(name)));
}

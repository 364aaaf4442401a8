// A conformant ECP agent. To make it yours, copy this folder and change agent.ts.
//   node main.js                      serve stdin and stdout
//   node main.js --http [--port N]    serve 127.0.0.1, on any free port by default, and print the URL
import { parseArgs } from "node:util";
import { serveStdio } from "./stdio.js";

try {
  const { values } = parseArgs({
    options: { http: { type: "boolean" }, port: { type: "string", default: "0" } },
  });
  if (values.http) {
    const { serveHttp } = await import("./http.js");
    console.log(await serveHttp(Number(values.port)));
  } else {
    serveStdio();
  }
} catch (error) {
  console.error(`example-agent: ${(error as Error).message}`);
  process.exitCode = 2;
}

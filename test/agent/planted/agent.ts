// agent.js N [--http]   plays row N of rows.ts
import { serveHttp } from "../../../fault-agents/http.js";
import { standaloneResponder } from "../../../fault-agents/responder.js";
import { serveStdio } from "../../../fault-agents/stdio.js";
import { ROWS } from "./rows.js";

const [name, message, ...actions] = ROWS[process.argv[2]];
const responder = standaloneResponder({ name, actions, when: { message } });
if (process.argv.includes("--http"))
  console.log((await serveHttp(responder, { ownsProcess: true })).url);
else serveStdio(responder);

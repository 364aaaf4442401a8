// A sound agent that goes wrong by chance. Steps are counted in a file, so the count goes on across its restarts.
//   chance-agent.js COUNT_FILE SLIP WHEN [--http]
// WHEN is N for the Nth step of all, "every:N" for the Nth of each process, or "rate:SHARE:SEED".
import { createHash } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { isUtf8 } from "node:buffer";
import { answer } from "../../fault-agents/healthy.js";
import { LineSplitter } from "../../src/protocol/lines.js";
import { SLIPS } from "./planted/slips.js";

const [countFile, slipName, when] = process.argv.slice(2);
const [mode, amount, seed] = when.split(":");
let stepsOfProcess = 0;

function slipsNow() {
  const token = `${process.pid}.${++stepsOfProcess}`;
  appendFileSync(countFile, `${token}\n`);
  const count = readFileSync(countFile, "utf8").split("\n").lastIndexOf(token) + 1;
  if (mode === "every") return stepsOfProcess === Number(amount);
  if (mode !== "rate") return count === Number(mode);
  return (
    createHash("sha256").update(`${seed} ${count}`).digest().readUInt32BE() / 2 ** 32 <
    Number(amount)
  );
}

/** A slip counts only where a client could see it: in the result of a step, to a client that is still there. */
async function respond(bytes, hasClient = async () => true) {
  const text = bytes.toString();
  const { reply } = answer(isUtf8(bytes) ? text : undefined);
  const isStep = reply.includes('"result":{"status":"done"');
  // A message with half of a surrogate pair need only be survived.
  const mayIgnore =
    ["unanswered", "not-found", "twice"].includes(slipName) && /\\ud[89ab]..(?!\\ud)/.test(text);
  // A batch may have the status of an error among its replies.
  const mayFail = slipName === "status-500" && reply.includes('"error":{');
  if (!isStep || mayIgnore || mayFail || !(await hasClient()) || !slipsNow()) return { reply };
  return SLIPS[slipName].play(reply);
}

if (process.argv.includes("--http")) {
  const server = createServer(async (request, response) => {
    if (request.headers.origin?.endsWith(".example"))
      return response.writeHead(403, { "Content-Length": 0 }).end();
    if (request.method !== "POST") return response.writeHead(405, { "Content-Length": 0 }).end();
    const chunks = await request.toArray().catch(() => []);
    const hasClient = () =>
      sleep(30).then(() => !request.socket.destroyed && !request.socket.readableEnded);
    const {
      reply,
      status = reply ? 200 : 202,
      type = "application/json",
    } = await respond(Buffer.concat(chunks), hasClient);
    if (reply === undefined) return;
    response
      .writeHead(status, { "Content-Type": type, "Content-Length": Buffer.byteLength(reply) })
      .end(reply);
  });
  server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/ecp`));
} else {
  const splitter = new LineSplitter();
  process.stdin.on("data", (chunk) => {
    for (const line of splitter.push(chunk).filter((bytes) => bytes.toString().trim() !== ""))
      respond(line).then(({ reply }) => reply && process.stdout.write(`${reply}\n`));
  });
}

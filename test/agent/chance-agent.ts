// A sound agent that goes wrong by chance. Steps are logged in a file, so that their count and a
// rate limit go on across its restarts.
//   chance-agent.cjs LOG_FILE FAULT... [--http]
// A FAULT is SLIP@OCCASION:NUMBER:…, with the names in planted/slips.ts and planted/occasions.ts.
// The fault gateway@SHARE:SEED answers that share of all HTTP requests with a bare 503.
import { isUtf8 } from "node:buffer";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { answer } from "../../fault-agents/healthy.js";
import { membersOf, parseJson } from "../../src/protocol/json.js";
import { LineSplitter } from "../../src/protocol/lines.js";
import { isDrawn, OCCASIONS } from "./planted/occasions.js";
import { SLIPS } from "./planted/slips.js";

const [logFile, ...words] = process.argv.slice(2).filter((word) => word !== "--http");
const faults = words.map((word) => {
  const [slip, ...occasion] = word.split(/[@:]/);
  return { slip, occasion };
});
const gateway = faults.find(({ slip }) => slip === "gateway");
const state = { stepsOfProcess: 0, conversation: "" };
let entries = 0;

/** Gives the times of all entries up to the new one, whichever process made them. */
function logIn(file) {
  const entry = `${Date.now()} ${process.pid}.${++entries}`;
  appendFileSync(file, `${entry}\n`);
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.slice(0, lines.lastIndexOf(entry) + 1).map((line) => parseInt(line));
}

function canBeSeen(slip, text, reply) {
  // A message with half of a surrogate pair need only be survived.
  const mayBeIgnored = /\\ud[89ab]..(?!\\ud)/.test(text);
  if (mayBeIgnored && ["unanswered", "not-found", "twice"].includes(slip)) return false;
  // Overlapping connections each use the id 1, so there it is the right one.
  if (slip === "id-of-initialize" && /"id":1[,}]/.test(reply)) return false;
  // A batch may have the status of an error among its replies.
  return slip !== "status-500" || !reply.includes('"error":{');
}

/** A slip counts only where a client could see it: in the result of a step, to a client that stays. */
async function respond(bytes, hasClient = async () => true) {
  const text = bytes.toString();
  const { reply } = answer(isUtf8(bytes) ? text : undefined);
  if (reply.includes('"result":true')) state.conversation = "";
  const isStep = reply.includes('"result":{"status":"done"');
  if (!isStep || !faults.every(({ slip }) => canBeSeen(slip, text, reply))) return { reply };
  if (!(await hasClient())) return { reply };

  const { input = "?" } = membersOf(membersOf(parseJson(text)).params);
  state.stepsOfProcess++;
  state.conversation += input;
  const step = { ...state, input, times: logIn(logFile) };
  const due = faults.find(({ occasion: [name, ...numbers] }) =>
    OCCASIONS[name]?.(step, ...numbers.map(Number)),
  );
  return due ? SLIPS[due.slip].play(reply) : { reply };
}

function isShed() {
  if (!gateway) return false;
  const [share, seed] = gateway.occasion;
  return isDrawn(Number(share), seed, logIn(`${logFile}-requests`).length);
}

async function serve(request, response) {
  const refuse = (status) => response.writeHead(status, { "Content-Length": 0 }).end();
  if (isShed()) return response.writeHead(503, { Connection: "close" }).end();
  if (request.headers.origin?.endsWith(".example")) return refuse(403);
  if (request.method !== "POST") return refuse(405);
  const chunks = await request.toArray().catch(() => []);
  const hasClient = () =>
    sleep(30).then(() => !request.socket.destroyed && !request.socket.readableEnded);
  const played = await respond(Buffer.concat(chunks), hasClient);
  const { reply, status = reply ? 200 : 202, type = "application/json" } = played;
  if (reply === undefined) return;
  const headers = { "Content-Type": type, "Content-Length": Buffer.byteLength(reply) };
  response.writeHead(status, headers).end(reply);
}

if (process.argv.includes("--http")) {
  const server = createServer(serve);
  server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/ecp`));
} else {
  const splitter = new LineSplitter();
  process.stdin.on("data", (chunk) => {
    for (const line of splitter.push(chunk).filter((bytes) => bytes.toString().trim() !== "")) {
      respond(line).then(({ reply }) => reply && process.stdout.write(`${reply}\n`));
    }
  });
}

import { PassThrough, Writable } from "node:stream";
import { type Header, type HttpClient, POST_HEADERS } from "../../agent/client/http-client.js";
import { readFrame } from "../../agent/record/frame.js";
import { tooLarge } from "../../agent/record/framing.js";
import { isObject, parseJson } from "../../protocol/json.js";
import { LineSplitter } from "../../protocol/lines.js";
import type { Exit } from "../../system/exit.js";
import type { Recorder } from "./recorder.js";
import { type StdioAgent, STOP_SIGNALS } from "./serve-stdio.js";
import type { Emit } from "../../agent/record/wire-event.js";

const RECORDED_HEADERS = {
  "content-type": POST_HEADERS["Content-Type"],
  accept: POST_HEADERS.Accept,
};

/**
 * An HTTP agent as a stdio one: each line is a POST, and each reply a line. It exits with 1 when a
 * request gets none.
 */
export function bridge(client: HttpClient, recorder: Recorder): StdioAgent {
  const stdout = new PassThrough();
  const splitter = new LineSplitter();
  let exit: (how: Exit) => void = () => undefined;
  const exited = new Promise<Exit>((resolve) => (exit = resolve));
  void exited.then(() => stdout.end());

  const post = (bytes: Buffer) => postLine(bytes, { client, note: recorder.nextCall(), stdout });

  const postLines = async (chunk: Buffer) => {
    for (const line of splitter.push(chunk)) if (line.toString().trim() !== "") await post(line);
    if (!splitter.overflowed) return;
    const gap = tooLarge("bytes", undefined);
    recorder.note(gap);
    throw new Error(gap.why);
  };
  const stdin = new Writable({
    write: (chunk: Buffer, _, done) => void postLines(chunk).then(() => done(), done),
    final: (done) => void postLines(Buffer.from("\n")).then(() => done(), done),
  });
  stdin.on("finish", () => exit({ code: 0, signal: null }));
  stdin.on("error", ({ message }) => {
    recorder.warn(`the agent did not answer: ${message}`);
    exit({ code: 1, signal: null });
  });
  return {
    stdin,
    stdout,
    exited,
    kill(signal) {
      if (STOP_SIGNALS.includes(signal)) exit({ code: null, signal });
    },
  };
}

/** Posts one line, and writes what comes back as lines. Rejects if a request gets no reply. */
function postLine(
  bytes: Buffer,
  { client, note, stdout }: { client: HttpClient; note: Emit; stdout: Writable },
): Promise<void> {
  const request = parseJson(bytes.toString());
  let isOwed = isObject(request) && "id" in request && "method" in request;
  note({ event: "sent", head: { method: "POST", path: "", headers: RECORDED_HEADERS }, bytes });
  const headers: Header[] = Object.entries({
    ...POST_HEADERS,
    "Content-Length": String(bytes.length),
  });
  return new Promise((resolve, reject) => {
    const call = client.call({ method: "POST", headers, isLenient: true }, (event) => {
      note(event);
      const status = call.response?.statusCode ?? 0;
      if (event.event === "received" && !event.partial) {
        const isReply = readFrame(event.bytes, 0).answers.length > 0;
        // In JSON, a line break can only be white space.
        if (isReply || status < 300) {
          stdout.write(`${event.bytes.toString("latin1").replace(/[\r\n]/g, " ")}\n`, "latin1");
        }
        if (!isReply) return;
        isOwed = false;
        call.giveUp();
      } else if (event.event === "gap") {
        reject(new Error(event.why));
      } else if (event.event === "closed") {
        if (isOwed) reject(new Error(event.error ?? `HTTP ${status} with no reply`));
        else resolve();
      }
    });
    call.request.end(bytes);
  });
}

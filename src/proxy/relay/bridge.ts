import { PassThrough, Readable, Writable } from "node:stream";
import { isObject, parseJson } from "../../protocol/json.js";
import { LineSplitter } from "../../protocol/lines.js";
import type { Exit } from "../../system/exit.js";
import { describe, type Endpoint, type Header } from "./endpoint.js";
import { isReply } from "./is-reply.js";
import { type Recorder, TOO_LARGE } from "./recorder.js";
import { type StdioAgent, STOP_SIGNALS } from "./stdio-agent.js";

const HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

/** An HTTP agent as a stdio one: each line is a POST, and each reply a line. It exits with 1 when a request gets none. */
export function bridge(endpoint: Endpoint, recorder: Recorder, warn: (message: string) => void): StdioAgent {
  const stdout = new PassThrough();
  const splitter = new LineSplitter();
  let exit: (how: Exit) => void = () => undefined;
  const exited = new Promise<Exit>((resolve) => (exit = resolve));
  void exited.then(() => stdout.end());

  const post = (line: Buffer) =>
    new Promise<void>((resolve, reject) => {
      const request = parseJson(line.toString());
      let isOwed = isObject(request) && "id" in request && "method" in request;
      let status = 0;
      const headers: Header[] = [...Object.entries(HEADERS), ["content-length", String(line.length)]];
      const giveUp = endpoint.call(
        { head: { method: "POST", path: "", headers: HEADERS }, query: "", headers, body: Readable.from([line]) },
        {
          response: (response) => (status = response.statusCode ?? 0),
          message(bytes) {
            const isAnswer = isReply(bytes);
            // In JSON, a line break can only be white space.
            if (isAnswer || status < 300)
              stdout.write(`${bytes.toString("latin1").replace(/[\r\n]/g, " ")}\n`, "latin1");
            if (!isAnswer) return;
            isOwed = false;
            giveUp();
          },
          closed(error) {
            if (isOwed) reject(error ?? new Error(`HTTP ${status} with no reply`));
            else resolve();
          },
        },
      );
    });

  const postLines = async (chunk: Buffer) => {
    for (const line of splitter.push(chunk)) if (line.toString().trim() !== "") await post(line);
    if (splitter.overflowed) throw new Error(TOO_LARGE);
  };
  const stdin = new Writable({
    write: (chunk: Buffer, _, done) => void postLines(chunk).then(() => done(), done),
    final: (done) => void postLines(Buffer.from("\n")).then(() => done(), done),
  });
  stdin.on("finish", () => exit({ code: 0, signal: null }));
  stdin.on("error", (error) => {
    warn(`the agent did not answer: ${recorder.mask(describe(error))}`);
    exit({ code: 1, signal: null });
  });
  return {
    stdin,
    stdout,
    exited,
    signal: (name) => STOP_SIGNALS.some((stop) => stop === name) && exit({ code: null, signal: name }),
    kill: () => undefined,
  };
}

import { isUtf8 } from "node:buffer";
import { appendFileSync, existsSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { type JsonObject, membersOf, unicodeEscape, unlessThrown } from "../src/protocol/json.js";
import { type Action, send, split, wait } from "./actions.js";
import { faultNamed } from "./catalogue/index.js";
import { type Answer, INITIALIZE_RESULT, replying } from "./healthy.js";
import { faultOf, type ReplySpec } from "./reply-spec.js";
import { type Incoming, read, type Responder } from "./responder.js";

/** What the agents of one launch of a runtime are to do. */
export interface Script {
  timeoutMs: number;
  /** The nth initialize of the launch takes the nth reply, and any further one takes the last. */
  handshakes: ReplySpec[];
  /** The nth reset of the launch takes the nth reply, and any further one is answered healthily. */
  resets: ReplySpec[];
  /** What a healthy reply to initialize declares. */
  capabilities: JsonObject;
  /** By the `scenario.step` with which a step's input begins. */
  steps: Record<string, ReplySpec>;
  /** The steps whose input does not begin so. */
  unnumbered: string[];
}

export type JournalEvent =
  | { event: "started" }
  | {
      event: "received";
      text: string;
      head?: string;
      utf8: boolean;
      partial?: boolean;
      key?: string;
      fault?: string;
    }
  // A framed message, or else raw bytes; `text` is how they begin.
  | { event: "replied" | "wrote"; key: string; text?: string };

/** `at` is in milliseconds since the epoch. `agent` is a process id, or 0 for the HTTP agent. */
export type JournalEntry = JournalEvent & { at: number; agent: number };

export const JOURNAL_FILE = "journal.jsonl";
export const SCRIPT_FILE = "script.json";
/** While this file exists, agents leave the replies of `handshakes` alone. */
export const CONTROL_FILE = "control-run";
export const handshakeKey = (index: number): string => `initialize ${index + 1}`;
export const resetKey = (index: number): string => `reset ${index + 1}`;

/** Past this an agent stops keeping its journal, so that a runtime in a loop cannot fill the disk. */
const JOURNAL_BYTES = 16 * 1024 * 1024;
const NOTED_BYTES = 400;
const STEP_KEY = /^\s*(\d+\.\d+)\b/;
const STEP_KEY_IN_HEAD = /"input"\s*:\s*"(\d+\.\d+) /;

type Scripted = [key: string, spec: ReplySpec | undefined] | undefined;

export const openJournal = (folder: string): number => openSync(join(folder, JOURNAL_FILE), "a");

/**
 * An agent under a runtime that is being tested: it follows the script, and notes in the journal all that happens.
 * A `relayed` one runs in the tool's own process.
 */
export function scriptedResponder(
  script: Script,
  folder: string,
  journal: number | string,
  agent: number,
  relayed = false,
): Responder {
  const { timeoutMs } = script;
  let room = JOURNAL_BYTES;
  const note = (event: JournalEvent, at = Date.now()) => {
    const line = `${JSON.stringify({ at, agent, ...event })}\n`;
    if ((room -= line.length) > 0) appendFileSync(journal, line);
  };
  if (agent !== 0)
    note({ event: "started" }, relayed ? Date.now() : Math.round(performance.timeOrigin));

  /** Takes the first reply that no agent of the launch has taken yet, or gives -1. */
  const takeTurn = (replies: ReplySpec[], name: string) =>
    replies.findIndex((_, turn) => claim(join(folder, `${name}-${turn}`)));

  const initializeSpec = (): Scripted => {
    const handshakes = existsSync(join(folder, CONTROL_FILE)) ? [] : script.handshakes;
    const turn = takeTurn(handshakes, "handshake");
    const result = { ...INITIALIZE_RESULT, capabilities: script.capabilities };
    if (turn < 0) return ["initialize", { result, ...handshakes.at(-1) }];
    return [handshakeKey(turn), { result, ...handshakes[turn] }];
  };

  const resetSpec = (request: JsonObject): Scripted => {
    // A notification gets no reply, so it cannot get a faulty one.
    const turn = "id" in request ? takeTurn(script.resets, "reset") : -1;
    return turn < 0 ? ["reset", undefined] : [resetKey(turn), script.resets[turn]];
  };

  let nextStep = "";
  const specFor = ({ request }: Answer): Scripted => {
    if (request?.method === "agent/initialize") return initializeSpec();
    if (request?.method === "agent/reset") return resetSpec(request);
    const input = request?.method === "agent/step" && membersOf(request.params).input;
    if (typeof input !== "string") return undefined;
    const key = STEP_KEY.exec(input)?.[1] ?? script.unnumbered.find((each) => each === nextStep);
    if (key === undefined) return undefined;
    nextStep = key.replace(/\d+$/, (number) => String(Number(number) + 1));
    return [key, script.steps[key]];
  };

  const earlySpec = ({ bytes }: Incoming): Scripted => {
    const key = STEP_KEY_IN_HEAD.exec(bytes.toString("latin1", 0, 1024))?.[1] ?? "";
    return faultNamed(script.steps[key]?.fault)?.early ? [key, script.steps[key]] : undefined;
  };

  return {
    timeoutMs,
    respond(incoming) {
      const { head, partial, bytes } = incoming;
      if (partial && !earlySpec(incoming)) return undefined;
      const { message, healthy } = read(incoming);
      const [key, spec = {}] = (partial ? earlySpec(incoming) : specFor(healthy)) ?? [];
      const fault = faultOf(spec);
      note({
        event: "received",
        text: message,
        head,
        utf8: isUtf8(bytes),
        partial,
        key,
        fault: fault?.name,
      });
      // A flawed request is answered all the same, so that the run goes on and its flaw is reported as such.
      const isScripted = spec.result !== undefined && healthy.reply !== "";
      const scripted = isScripted ? replying(healthy.id, { result: spec.result }) : healthy;
      const noteOutput = (event: "replied" | "wrote") => (output: Buffer) => {
        if (key !== undefined) note({ event, key, text: beginningOf(output) });
      };
      return {
        actions: [...prelude(spec), ...(fault?.actions ?? (message.trim() === "" ? [] : [send()]))],
        fault,
        message,
        healthy: spec.escaped ? escaped(scripted) : scripted,
        timeoutMs,
        onSend: noteOutput("replied"),
        onWrite: noteOutput("wrote"),
      };
    },
  };
}

function beginningOf(bytes: Buffer): string {
  const more = bytes.length - NOTED_BYTES;
  return bytes.toString("utf8", 0, NOTED_BYTES) + (more > 0 ? `…[${more} more bytes]` : "");
}

function prelude({ delay, cuts }: ReplySpec): Action[] {
  return [...(delay ? [wait(delay)] : []), ...(cuts ? [split(...cuts)] : [])];
}

function escaped(answer: Answer): Answer {
  const inAscii = (json: string) => json.replace(/[^ -~]/g, unicodeEscape);
  return { ...answer, reply: inAscii(answer.reply), result: inAscii(answer.result) };
}

/** Of agents that start at the same moment, exactly one can make the folder. */
function claim(path: string): boolean | undefined {
  return unlessThrown(() => {
    mkdirSync(path);
    return true;
  });
}

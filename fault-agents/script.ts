import { isUtf8 } from "node:buffer";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { type JsonObject, membersOf, unicodeEscape, unlessThrown } from "../src/protocol/json.js";
import { type Action, send, split, wait } from "./actions.js";
import { faultNamed } from "./catalogue/index.js";
import { type Answer, INITIALIZE_RESULT, replying } from "./healthy.js";
import { beginningOf, journalWriter } from "./journal.js";
import { faultOf, type ReplySpec } from "./reply-spec.js";
import { read, type Responder } from "./responder.js";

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

export const SCRIPT_FILE = "script.json";
/** While this file exists, agents leave the replies of `handshakes` alone. */
export const CONTROL_FILE = "control-run";
export const handshakeKey = (index: number): string => `initialize ${index + 1}`;
export const resetKey = (index: number): string => `reset ${index + 1}`;

const STEP_KEY = /^\s*(\d+\.\d+)\b/;
const STEP_KEY_IN_HEAD = /"input"\s*:\s*"(\d+\.\d+) /;

/**
 * A call's name in the journal, and what the script says to do there. Empty for any other message.
 */
interface Scripted {
  key?: string;
  spec?: ReplySpec | undefined;
}

interface AgentSetup {
  /** The launch's folder, which all its agents share. */
  folder: string;
  /** The journal's path or descriptor. */
  journal: number | string;
  /** Its name in the journal: a process id, or 0 for the HTTP agent. */
  agent: number;
  /** It runs in the tool's own process, and the runtime's child only relays its stdio. */
  isRelayed?: boolean;
}

/** Finds what the script has for each request that one agent gets. */
class ScriptReader {
  /** The key of the step after the last one, for an input that does not begin with its key. */
  private nextStep = "";

  constructor(
    private readonly script: Script,
    private readonly folder: string,
  ) {}

  forRequest({ request }: Answer): Scripted {
    if (request?.method === "agent/initialize") return this.forInitialize();
    if (request?.method === "agent/reset") return this.forReset(request);
    const { input } = membersOf(request?.params);
    return request?.method === "agent/step" && typeof input === "string" ? this.forStep(input) : {};
  }

  /** For a line that has only begun. Undefined unless it is a step with an `early` fault. */
  forBeginning(bytes: Buffer): Scripted | undefined {
    const key = STEP_KEY_IN_HEAD.exec(bytes.toString("latin1", 0, 1024))?.[1] ?? "";
    const spec = this.script.steps[key];
    return faultNamed(spec?.fault)?.early ? { key, spec } : undefined;
  }

  private forInitialize(): Scripted {
    const { script, folder } = this;
    const handshakes = existsSync(join(folder, CONTROL_FILE)) ? [] : script.handshakes;
    const turn = this.takeTurn(handshakes, "handshake");
    const result = { ...INITIALIZE_RESULT, capabilities: script.capabilities };
    if (turn < 0) return { key: "initialize", spec: { result, ...handshakes.at(-1) } };
    return { key: handshakeKey(turn), spec: { result, ...handshakes[turn] } };
  }

  private forReset(request: JsonObject): Scripted {
    const { resets } = this.script;
    // A notification gets no reply, so it cannot get a faulty one.
    const turn = "id" in request ? this.takeTurn(resets, "reset") : -1;
    return turn < 0 ? { key: "reset" } : { key: resetKey(turn), spec: resets[turn] };
  }

  private forStep(input: string): Scripted {
    const { unnumbered, steps } = this.script;
    const key = STEP_KEY.exec(input)?.[1] ?? unnumbered.find((each) => each === this.nextStep);
    if (key === undefined) return {};
    this.nextStep = key.replace(/\d+$/, (number) => String(Number(number) + 1));
    return { key, spec: steps[key] };
  }

  /** Takes the first reply that no agent of the launch has taken yet, or gives -1. */
  private takeTurn(replies: ReplySpec[], name: string): number {
    return replies.findIndex((_, turn) => claim(join(this.folder, `${name}-${turn}`)));
  }
}

/** An agent under a runtime that is being tested. It follows the script, and keeps the journal. */
export function scriptedResponder(script: Script, setup: AgentSetup): Responder {
  const { folder, journal, agent, isRelayed = false } = setup;
  const { timeoutMs } = script;
  const reader = new ScriptReader(script, folder);
  const note = journalWriter(journal, agent);
  if (agent !== 0) {
    note({ event: "started" }, isRelayed ? Date.now() : Math.round(performance.timeOrigin));
  }

  return {
    timeoutMs,
    respond(incoming) {
      const { head, partial, bytes } = incoming;
      const early = partial ? reader.forBeginning(bytes) : undefined;
      if (partial && !early) return undefined;
      const { message, healthy } = read(incoming);
      const { key, spec = {} } = early ?? reader.forRequest(healthy);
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
      // A flawed request is answered all the same, so that the run goes on and its flaw is reported
      // as such.
      const isScripted = spec.result !== undefined && healthy.reply !== "";
      const scripted = isScripted ? replying(healthy.id, { result: spec.result }) : healthy;
      const noteOutput = (event: "replied" | "wrote") => (output: Buffer) => {
        if (key !== undefined) note({ event, key, text: beginningOf(output) });
      };
      const usual = message.trim() === "" ? [] : [send()];
      return {
        actions: [...prelude(spec), ...(fault?.actions ?? usual)],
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

function prelude({ delay, cuts }: ReplySpec): Action[] {
  const actions: Action[] = [];
  if (delay) actions.push(wait(delay));
  if (cuts) actions.push(split(...cuts));
  return actions;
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

import { type Readable, Writable } from "node:stream";
import type { Fault } from "../../../fault-agents/fault.js";
import { answer, type Answer, replying } from "../../../fault-agents/healthy.js";
import { type Channel, runActions } from "../../../fault-agents/run-actions.js";
import { readFrame } from "../../agent/record/frame.js";
import { INITIALIZE, RESET, STEP, type Transport } from "../../protocol/ecp.js";
import { isObject, membersOf, parseJson } from "../../protocol/json.js";
import { LineSplitter } from "../../protocol/lines.js";
import { playableFault } from "../../runtime/fault-agent.js";
import { UsageError } from "../../system/errors.js";
import type { Recorder } from "./recorder.js";

/** The call that a fault is for: a step by its number, or any call of another method. */
type Place = number | typeof INITIALIZE | typeof RESET;

/** A fault that only hangs must outlast the runtime's timeout, whatever that is. */
const DAY_MS = 86_400_000;
/**
 * Faults with these actions need the real timeout: they are scaled to it, or hide that the runtime
 * has gone.
 */
const TIMED = ["wait", "trickle", "ignore", "close"];

/** A fault that is due in place of the reply to one request. */
export interface Injection {
  fault: Fault;
  /** Whether this message from the agent is that reply. */
  replaces(message: Buffer): boolean;
  play(reply: Buffer, channel: Channel, recorder: Recorder): Promise<void>;
}

/** Counts the steps of each scenario, and says which replies to replace. */
export class Injector {
  private readonly faults = new Map<Place, Fault>();
  private step = 0;

  /** `specs` are FAULT or FAULT@N. */
  constructor(
    specs: string[],
    transport: Transport,
    private readonly timeoutMs: number,
  ) {
    for (const spec of specs) {
      const [place, fault] = parseSpec(spec, transport);
      if (this.faults.has(place)) {
        throw new UsageError(`--inject: ${spec} is for a call that has a fault already`);
      }
      this.faults.set(place, fault);
    }
  }

  /** Must be shown every request, in order. */
  injectionFor(request: Buffer): Injection | undefined {
    const message = request.toString();
    const stock = answer(message);
    const place = this.placeOf(stock.request?.method);
    const fault = place === undefined ? undefined : this.faults.get(place);
    if (!fault) return undefined;
    const { actions } = fault;
    const isTimed = actions.some((action) => TIMED.includes(action.do));
    const timeoutMs = isTimed ? this.timeoutMs : DAY_MS;
    return {
      fault,
      replaces: (reply) => {
        const { flaw, answers } = readFrame(reply, 0);
        return flaw === undefined && answers[0]?.members?.id === stock.request?.id;
      },
      play(reply, channel, recorder) {
        recorder.note({ event: "injected", fault: fault.name });
        return runActions(
          { actions, message, healthy: asAnswer(reply.toString(), stock.id), timeoutMs },
          channel,
        );
      },
    };
  }

  /** Counts the call, and says which one it is. */
  private placeOf(method: unknown): Place | undefined {
    if (method === STEP) return ++this.step;
    if (method !== INITIALIZE && method !== RESET) return undefined;
    this.step = 0;
    return method;
  }

  /**
   * Takes a stdio agent's output. While a fault is due, it goes on line by line, until the reply.
   */
  outputFor(input: Readable, channel: Channel, recorder: Recorder): Writable {
    const requests = new LineSplitter();
    const replies = new LineSplitter();
    const due: Injection[] = [];
    input.on("data", (chunk: Buffer) => {
      for (const line of requests.push(chunk)) {
        const injection = this.injectionFor(line);
        if (injection) due.push(injection);
      }
    });
    const relay = async (chunk: Buffer) => {
      if (due.length === 0) return channel.write(chunk);
      for (const line of replies.push(chunk)) {
        const injection = due.find((each) => each.replaces(line));
        if (injection) {
          due.splice(due.indexOf(injection), 1);
          await injection.play(line, channel, recorder);
        } else {
          await channel.write(Buffer.concat([line, Buffer.from("\n")]));
        }
      }
      if (due.length === 0) await channel.write(replies.takeRest());
    };
    return new Writable({
      write: (chunk: Buffer, _, done) => void relay(chunk).then(() => done(), done),
      final: (done) => void channel.write(replies.takeRest()).then(() => done()),
    });
  }
}

function parseSpec(spec: string, transport: Transport): [Place, Fault] {
  const [, name, step] = /^([^@]+)(?:@([1-9]\d*))?$/.exec(spec) ?? [];
  const fault = playableFault(name, transport);
  if (!fault) {
    throw new UsageError(
      `--inject needs FAULT or FAULT@N, with N from 1, not ${JSON.stringify(spec)}`,
    );
  }
  if (!fault.expects) {
    throw new UsageError(
      `--inject: ${fault.name} only tests an agent suite; choose one that fault-agent --list shows with an outcome`,
    );
  }
  const { at = "step" } = fault;
  if (at === "step") return [Number(step ?? 1), fault];
  if (step !== undefined) {
    throw new UsageError(`--inject: ${fault.name} is played at ${at}, so it takes no @N`);
  }
  return [at === "reset" ? RESET : INITIALIZE, fault];
}

/**
 * The agent's own reply, spelled as the catalogue's patterns expect: with no spaces, and with the
 * status first.
 */
function asAnswer(reply: string, id: string): Answer {
  const { result } = membersOf(parseJson(reply));
  if (!isObject(result)) return { reply, id, result: "null" };
  return replying(id, { result: { status: result.status, ...result } });
}

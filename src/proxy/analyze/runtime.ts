// Judges a runtime by the requests in a recording.
import { isUtf8 } from "node:buffer";
import type { JournalEntry } from "../../../fault-agents/journal.js";
import type { EventOf } from "../../agent/record/wire-event.js";
import type { Check, Violation } from "../../core/check.js";
import type { Context } from "../../core/context.js";
import { Engine } from "../../core/verdict/engine.js";
import { INITIALIZE, RESET, STEP, type Transport } from "../../protocol/ecp.js";
import { membersOf, parseJson, shorten } from "../../protocol/json.js";
import type { AgentRecordView } from "../../report/schema.js";
import { stepKey } from "../../runtime/case/plan.js";
import type { RuntimeCheck } from "../../runtime/check.js";
import { isStep, type Received, receivedIn } from "../../runtime/record/traffic.js";
import type { Entry } from "../recording.js";
import type { Analysis, EntryReader } from "./runner.js";

/** How many requests before the offending one a failure shows. */
const SHOWN_BEFORE = 6;

/** The requests of one scenario. */
interface Requests {
  transport: Transport;
  received: Received[];
}

export function runtimeAnalysis(checks: readonly RuntimeCheck[], context: Context): Analysis {
  return {
    checks,
    readerFor: (name, { runtime_transport: transport }) =>
      new RequestJournal(name, transport, async (requests, place) => {
        context.cost.messages += requests.received.length;
        context.cost.steps += requests.received.filter(isStep).length;
        for (const check of checks) await examine(check, requests, place, context);
      }),
  };
}

async function examine(check: RuntimeCheck, requests: Requests, place: string, context: Context) {
  const { transport } = requests;
  const { judgeRequests } = check;
  if (!judgeRequests || (check.transport ?? transport) !== transport) return;
  const rule: Check<Requests> = {
    ...check,
    judge: ({ received }) => judgeRequests(received),
    trigger: undefined,
    advise: undefined,
  };
  await new Engine({ checks: [rule], view: viewOf }, context).examine({
    record: requests,
    transport,
    origin: "recorded",
    fresh: true,
    // The recording is not a case, so a failure saves the one that the suite plays for the rule.
    case: check.cases.find((plan) => plan.transport === transport) ?? check.cases[0],
    owners: [rule],
    where: ({ step }) => (step === undefined ? place : `${place}, step ${step + 1}`),
  });
}

/** Writes the journal that a fault agent would have kept, one scenario at a time. */
class RequestJournal implements EntryReader {
  private journal: JournalEntry[] = [];
  private steps = 0;
  /** The keys of the calls that are in flight, with the number of each one's HTTP request. */
  private waiting: { key: string; request: number | undefined }[] = [];
  private scenarios = 1;

  constructor(
    private readonly name: string,
    private readonly transport: Transport,
    private readonly onScenario: (requests: Requests, where: string) => Promise<void>,
  ) {}

  async read(entry: Entry): Promise<void> {
    if (entry.event === "sent" && !entry.partial) await this.receive(entry);
    if (entry.event !== "received" && entry.event !== "response" && entry.event !== "closed") {
      return;
    }
    // A runtime may take any output for the answer.
    const call = this.waiting.find(({ request }) => request === entry.request);
    if (!call) return;
    this.waiting.splice(this.waiting.indexOf(call), 1);
    this.journal.push({ event: "replied", key: call.key, at: entry.at_ms, agent: 0 });
  }

  async finish(): Promise<void> {
    const { journal, transport, name } = this;
    this.journal = [];
    this.steps = 0;
    if (journal.length === 0) return;
    const where = transport === "http" ? `${name}, scenario ${this.scenarios++}` : name;
    await this.onScenario({ transport, received: receivedIn(journal) }, where);
  }

  /** Counts the call, and gives its name in the journal. Only a valid call of ECP has one. */
  private keyFor(method: unknown, params: unknown): string | undefined {
    if (method === INITIALIZE || method === RESET) return method;
    const isValidStep = method === STEP && typeof membersOf(params).input === "string";
    return isValidStep ? stepKey(0, this.steps++) : undefined;
  }

  private async receive(entry: Entry & EventOf<"sent">): Promise<void> {
    const { bytes } = entry;
    const text = bytes.toString();
    const { method, params } = membersOf(parseJson(text));
    if (method === INITIALIZE && this.transport === "http" && this.waiting.length === 0) {
      await this.finish();
    }

    const key = this.keyFor(method, params);
    if (key !== undefined) this.waiting.push({ key, request: entry.request });
    const head = this.transport === "http" ? headOf(entry) : undefined;
    this.journal.push({
      event: "received",
      text,
      head,
      utf8: isUtf8(bytes),
      key,
      at: entry.at_ms,
      agent: 0,
    });
  }
}

function headOf({ head }: EventOf<"sent">): string | undefined {
  const headers = Object.entries(head?.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  return head && [`${head.method} ${head.path} HTTP/1.1`, ...headers].join("\n");
}

function viewOf({ received, transport }: Requests, violation: Violation): AgentRecordView {
  const culprit = culpritOf(violation, received);
  const events = received.slice(Math.max(0, culprit - SHOWN_BEFORE), culprit + 1).map((request) => {
    const text = shorten(request.text, 2000);
    const event = { at_ms: request.at, direction: "sent" as const, text };
    return request === received[culprit] ? { ...event, offending: text } : event;
  });
  return { kind: "agent", transport, events, stderr: "", exit: null };
}

/** The index of the request that the violation quotes or names, or else of the first. */
function culpritOf({ offending, actual }: Violation, received: Received[]): number {
  const quoted = received.findIndex(({ text }) => actual.endsWith(`: ${shorten(text)}`));
  if (quoted >= 0) return quoted;
  const named = received.findIndex(({ key }) => key === offending);
  return Math.max(0, named);
}

import { isUtf8 } from "node:buffer";
import type { JournalEntry } from "../../../fault-agents/script.js";
import type { EventOf } from "../../agent/record/wire-event.js";
import type { Violation } from "../../core/check.js";
import type { Context } from "../../core/context.js";
import { Engine } from "../../core/verdict/engine.js";
import { INITIALIZE, RESET, STEP, type Transport } from "../../protocol/ecp.js";
import { isObject, membersOf, parseJson, shorten } from "../../protocol/json.js";
import type { AgentRecordView } from "../../report/schema.js";
import { stepKey } from "../../runtime/case/plan.js";
import type { RuntimeCheck } from "../../runtime/check.js";
import { observe } from "../../runtime/record/observe.js";
import { type RuntimeRecord, stepsOf } from "../../runtime/record/record.js";
import type { Entry } from "../recording.js";
import type { Analysis, EntryReader } from "./runner.js";

/** The checks that need nothing but the requests. */
const JUDGED = [
  "request/envelope",
  "request/initialize-first",
  "request/initialize-params",
  "request/http-post",
  "request/http-accept",
  "request/unique-ids",
  "negotiation/offers-version",
];
/** Requests can break these, but only the manifest could show that they hold. */
const FAILED_ONLY = ["request/step-input", "request/steps-in-turn"];
/** How many requests before the offending one a failure shows. */
const SHOWN_BEFORE = 6;

export function runtimeAnalysis(checks: readonly RuntimeCheck[], context: Context): Analysis {
  return {
    checks,
    readerFor: (name, { runtime_transport: transport }) =>
      new RequestJournal(name, transport, async (record, place) => {
        context.cost.messages += record.received.length;
        context.cost.steps += stepsOf(record).length;
        const where = ({ step }: Violation) =>
          step === undefined ? place : `${place}, step ${step + 1}`;
        for (const check of checks.flatMap((each) => forRequests(each, transport))) {
          // The recording is not a case, so this is the one that the suite plays for the rule.
          const plan = check.cases.find((each) => each.transport === transport) ?? check.cases[0];
          const trial = { record, transport, where, case: plan, owners: [check], fresh: true };
          await new Engine({ checks: [check], view: viewOf }, context).examine({
            ...trial,
            origin: "recorded",
          });
        }
      }),
  };
}

/** Writes the journal that a fault agent would have kept, one scenario at a time. */
class RequestJournal implements EntryReader {
  private journal: JournalEntry[] = [];
  /** The input of each step. */
  private inputs: string[] = [];
  /** The keys of the calls that are in flight, with the number of each one's HTTP request. */
  private waiting: { key: string; request: number | undefined }[] = [];
  private scenarios = 1;

  constructor(
    private readonly name: string,
    private readonly transport: Transport,
    private readonly onRecord: (record: RuntimeRecord, where: string) => Promise<void>,
  ) {}

  async read(entry: Entry): Promise<void> {
    if (entry.event === "sent" && !entry.partial) await this.receive(entry);
    if (entry.event !== "received" && entry.event !== "response" && entry.event !== "closed")
      return;
    // A runtime may take any output for the answer.
    const index = this.waiting.findIndex(({ request }) => request === entry.request);
    const [call] = index < 0 ? [] : this.waiting.splice(index, 1);
    if (call) this.journal.push({ event: "replied", key: call.key, at: entry.at_ms, agent: 0 });
  }

  async finish(): Promise<void> {
    const { journal, inputs, transport } = this;
    [this.journal, this.inputs] = [[], []];
    if (journal.length === 0) return;
    const launch = {
      ...{ command: "", manifest: { name: "", digest: "", target: "" }, stderr: "" },
      ...{
        hasLongWaits: false,
        timeoutMs: Infinity,
        budgetMs: undefined,
        startedAt: 0,
        endedAt: 0,
        lagMs: 0,
      },
      ...{
        exit: { code: 0, description: "" },
        report: { value: {} },
        audit: undefined,
        survivors: [],
      },
      plan: { transport, scenarios: [{ steps: inputs.map(() => ({})) }] },
      journal,
    };
    const record = observe(launch);
    stepsOf(record).forEach((step, index) => (step.input = inputs[index] ?? ""));
    await this.onRecord(
      record,
      transport === "http" ? `${this.name}, scenario ${this.scenarios++}` : this.name,
    );
  }

  private async receive(entry: Entry & EventOf<"sent">): Promise<void> {
    const { bytes } = entry;
    const text = bytes.toString();
    const { method, params } = membersOf(parseJson(text));
    if (method === INITIALIZE && this.transport === "http" && this.waiting.length === 0)
      await this.finish();

    const input = method === STEP && isObject(params) ? params.input : undefined;
    let key: string | undefined = method === INITIALIZE || method === RESET ? method : undefined;
    if (typeof input === "string") key = stepKey(0, this.inputs.push(input) - 1);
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

/** The check as far as requests can settle it. */
function forRequests(check: RuntimeCheck, transport: Transport): RuntimeCheck[] {
  const { id, judge } = check;
  // Over HTTP, steps that overlap may be of different scenarios.
  if ((check.transport ?? transport) !== transport || (id.endsWith("turn") && transport === "http"))
    return [];
  const violations = (record: RuntimeRecord) =>
    judge?.(record).filter(({ kind }) => kind === "violated") ?? [];
  return JUDGED.includes(id)
    ? [check]
    : FAILED_ONLY.includes(id)
      ? [{ ...check, judge: violations }]
      : [];
}

function viewOf(
  { received, plan }: RuntimeRecord,
  { offending, actual }: Violation,
): AgentRecordView {
  const quoted = received.findIndex(({ text }) => actual.endsWith(`: ${shorten(text)}`));
  const culprit = Math.max(
    0,
    quoted >= 0 ? quoted : received.findIndex(({ key }) => key === offending),
  );
  const events = received.slice(Math.max(0, culprit - SHOWN_BEFORE), culprit + 1).map((request) => {
    const text = shorten(request.text, 2000);
    const mark = request === received[culprit] && { offending: text };
    return { at_ms: request.at, direction: "sent" as const, text, ...mark };
  });
  return { kind: "agent", transport: plan.transport, events, stderr: "", exit: null };
}

import type { Transport } from "../../protocol/roles.js";
import type { Answer, Frame } from "./frame.js";
import { Matching } from "./matching.js";
import { extraReading, fragmentReading, hasNoId, isErrorAnswer, type Reading, readingsOf } from "./pairing.js";
import type { Call, Exchange } from "./record.js";

/** How many messages still take a late answer: those without one, and those whose answer may be another's. */
const REMEMBERED = { unanswered: 256, ambiguous: 64 };

/** The messages that a frame can still be the answer to, and the best matching of the frames so far to them. */
export class Candidates {
  inFlight: Exchange[] = [];
  private byId = new Map<string, Call[]>();
  /** What was in flight before, to tell a second reply from a reply with a wrong id. */
  private previous = { inFlight: this.inFlight, byId: new Map<string, Call[]>() };
  private passedOver: Exchange[] = [];
  private readonly matching = new Matching<Reading>();

  constructor(private readonly transport: Transport) {}

  add(exchange: Exchange): void {
    this.inFlight.push(exchange);
    for (const call of exchange.calls) {
      if (call.id && call.id.type !== "null") this.byId.set(call.id.key, [...(this.byId.get(call.id.key) ?? []), call]);
    }
  }

  /** Nothing that is in flight will be waited for any longer. */
  moveOn(): void {
    // Over HTTP, a response names its message.
    if (this.transport === "stdio") this.remember([...this.passedOver, ...this.inFlight]);
    this.previous = { inFlight: this.inFlight, byId: this.byId };
    this.inFlight = [];
    this.byId = new Map();
  }

  /** The calls with the answer's id. Over HTTP, `within` is the exchange whose response holds it. */
  callsWithIdOf(answer: Answer, within: Exchange | undefined): Call[] {
    const key = answer.id?.key;
    if (key === undefined || hasNoId(answer)) return [];
    const hasId = ({ id }: Call) => id?.key === key;
    if (within) return within.calls.filter(hasId);
    const late = this.passedOver.filter(({ calls }) => calls.some(hasId)).flatMap(({ calls }) => calls.filter(hasId));
    const open = [...(this.byId.get(key) ?? []), ...late];
    return open.length > 0 ? open : (this.previous.byId.get(key) ?? []);
  }

  /**
   * Finds the frame's place, for which it may move earlier frames. `isAmbiguous` says that it would be a legal answer
   * elsewhere too. `latest` takes a frame that answers nothing.
   */
  match(frame: Frame, within: Exchange | undefined, latest: Exchange) {
    const named = frame.answers.map((answer) => this.callsWithIdOf(answer, within));
    const namedCalls = named.flat();
    const isNamed = ({ calls }: Reading) => calls.some((call) => call && namedCalls.includes(call));
    const open = within ? [within] : [...this.inFlight, ...this.passedOver];
    const exchanges = namedCalls.length > 0 ? [...new Set(namedCalls.map(({ exchange }) => exchange))] : open;
    const readings = exchanges
      .filter((exchange) => open.includes(exchange))
      .flatMap((exchange) => readingsOf(frame, exchange, !within && !this.inFlight.includes(exchange), this.transport))
      .filter((reading) => namedCalls.length === 0 || isNamed(reading));

    const repeated = named.map((calls) => calls.at(-1));
    const otherwise =
      this.asFragment(frame, within) ?? extraReading(frame, namedCalls.at(-1)?.exchange ?? latest, repeated);
    const { entry, moves } = this.matching.add(readings, otherwise);
    const reading = entry.chosen;
    const isAmbiguous = entry.options.some((other) => other !== reading && other.isLegal);
    return { reading, isAmbiguous, moves };
  }

  private asFragment(frame: Frame, within: Exchange | undefined): Reading | undefined {
    if (!frame.answers.every((answer) => isErrorAnswer(answer) && hasNoId(answer) && !answer.inArray)) return undefined;
    const recent = within ? [within] : [...this.previous.inFlight, ...this.inFlight];
    const hazardous = recent.findLast(({ message }) => message.hazards.length > 0);
    return hazardous && fragmentReading(frame, hazardous);
  }

  private remember(exchanges: Exchange[]): void {
    const repliesTo = ({ refusal, calls }: Exchange) => (refusal ? [refusal] : calls.flatMap(({ replies }) => replies));
    const unanswered = exchanges.filter((exchange) => repliesTo(exchange).length === 0);
    const ambiguous = exchanges.filter((exchange) => repliesTo(exchange).some(({ isAmbiguous }) => isAmbiguous));
    const kept = new Set(unanswered.slice(-REMEMBERED.unanswered));
    // An answer can only move if some message is left without one.
    if (unanswered.length > 0) for (const exchange of ambiguous.slice(-REMEMBERED.ambiguous)) kept.add(exchange);
    for (const exchange of exchanges) if (!kept.has(exchange)) this.matching.close(exchange);
    this.passedOver = exchanges.filter((exchange) => kept.has(exchange));
  }
}

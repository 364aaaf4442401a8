import { isUtf8 } from "node:buffer";
import type { Move } from "../../agent/case/move.js";
import { type Message, readMessage } from "../../agent/record/message.js";
import type { EventOf } from "../../agent/record/wire-event.js";
import { INITIALIZE, isEcpMethod, STEP, type Transport } from "../../protocol/ecp.js";
import { MESSAGE_BYTES } from "../../protocol/limits.js";
import { sum } from "../../protocol/lists.js";

/** How much earlier traffic a saved case keeps. */
const KEPT_BYTES = MESSAGE_BYTES / 4;

export interface Sent {
  at: number;
  move: Move;
  message: Message;
  /** Its recording, scenario and step. */
  where: string;
  opensScenario: boolean;
}

/** What a runtime has sent, as moves. It keeps the first of the scenario, and the latest ones. */
export class History {
  private kept: { at: number; move: Move; bytes: number }[] = [];
  private readonly counts = { moves: 0, scenarios: 0, steps: 0 };

  constructor(
    private readonly name: string,
    private readonly transport: Transport,
  ) {}

  read(event: EventOf<"sent">): Sent {
    const { counts, transport } = this;
    const move = moveOf(event);
    const message = readMessage(move, transport);
    const method = message.items[0]?.method;
    const at = counts.moves++;
    const opensScenario = transport === "http" && method === INITIALIZE;
    if (opensScenario) {
      counts.scenarios++;
      counts.steps = 0;
    }
    if (method === STEP) counts.steps++;
    const where = this.placeOfLatest(method);
    // A move that names its place is the user's own work, so a failure of it keeps its rule's tier.
    if (isProperCall(message)) {
      move.where = where;
      message.hazards = [];
    }
    return { at, move, message, where, opensScenario };
  }

  add({ at, move, message, opensScenario }: Sent, isCrowded: boolean): void {
    const previous = this.kept.at(-1);
    if (previous && isCrowded) previous.move = { ...previous.move, pipelined: true };
    else if (opensScenario) this.kept = [];
    this.kept.push({ at, move, bytes: message.bytes.length });
  }

  /** The scenario before this place. */
  before(at: number): Move[] {
    return this.kept.filter((earlier) => earlier.at < at).map(({ move }) => move);
  }

  /** Forgets older moves, but never the first, until the rest fit the limit. */
  trim(): void {
    let bytes = sum(this.kept.slice(1).map((each) => each.bytes));
    while (bytes > KEPT_BYTES) {
      const [oldest] = this.kept.splice(1, 1);
      bytes -= oldest?.bytes ?? 0;
    }
  }

  private placeOfLatest(method: string | undefined): string {
    const { moves, scenarios, steps } = this.counts;
    const scenario = scenarios > 0 ? `${this.name}, scenario ${scenarios}` : this.name;
    if (method === STEP) return `${scenario}, step ${steps}`;
    return isEcpMethod(method) ? `${scenario}, ${method}` : `${scenario}, message ${moves}`;
  }
}

/** Of the headers, it keeps those that a rule for agents reads. */
function moveOf({ bytes, head }: EventOf<"sent">): Move {
  const move: Move = {
    send: isUtf8(bytes) ? bytes.toString() : [{ hex: bytes.toString("hex") }],
  };
  const headers = Object.entries(head?.headers ?? {})
    .filter(([name, value]) => name === "origin" || value === "identity")
    .map(([name, value]) => [name, value.replace(/[^ -~]/g, "")] as const);
  if (headers.length > 0) move.http = { headers: Object.fromEntries(headers) };
  if (head?.method === "GET") move.http = { ...move.http, method: "GET" };
  return move;
}

function isProperCall({ isBatch, hazards, items: [item] }: Message): boolean {
  const isOrdinary = !isBatch && hazards.every((hazard) => hazard === "too-large");
  return (
    isOrdinary && item?.kind === "request" && item.params === "good" && isEcpMethod(item.method)
  );
}

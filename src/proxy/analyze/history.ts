import { isUtf8 } from "node:buffer";
import type { Move } from "../../agent/case/move.js";
import { type Message, readMessage } from "../../agent/record/message.js";
import type { EventOf } from "../../agent/record/wire-event.js";
import { INITIALIZE, isEcpMethod, STEP, type Transport } from "../../protocol/ecp.js";
import { MESSAGE_BYTES } from "../../protocol/limits.js";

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

  read({ bytes, head }: EventOf<"sent">): Sent {
    const { counts, transport } = this;
    const headers = Object.entries(head?.headers ?? {}).filter(
      ([name, value]) => name === "origin" || value === "identity",
    );
    const move: Move = {
      send: isUtf8(bytes) ? bytes.toString() : [{ hex: bytes.toString("hex") }],
    };
    if (headers.length > 0)
      move.http = {
        headers: Object.fromEntries(
          headers.map(([name, value]) => [name, value.replace(/[^ -~]/g, "")]),
        ),
      };
    if (head?.method === "GET") move.http = { ...move.http, method: "GET" };
    const message = readMessage(move, transport);
    const [at, method] = [counts.moves++, message.items[0]?.method];
    const opensScenario = transport === "http" && method === INITIALIZE;
    if (opensScenario) [counts.scenarios, counts.steps] = [counts.scenarios + 1, 0];
    const what =
      method === STEP
        ? `step ${++counts.steps}`
        : isEcpMethod(method)
          ? method
          : `message ${at + 1}`;
    const where = [
      this.name,
      ...(counts.scenarios > 0 ? [`scenario ${counts.scenarios}`] : []),
      what,
    ].join(", ");
    // A move that names its place is the user's own work, so a failure of it keeps its rule's tier.
    if (isProperCall(message)) [move.where, message.hazards] = [where, []];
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

  trim(): void {
    let room = KEPT_BYTES;
    const newestLost = this.kept.findLastIndex(({ bytes }) => (room -= bytes) < 0);
    if (newestLost > 0) this.kept.splice(1, newestLost);
  }
}

function isProperCall({ isBatch, hazards, items: [item] }: Message): boolean {
  const isOrdinary = !isBatch && hazards.every((hazard) => hazard === "too-large");
  return (
    isOrdinary && item?.kind === "request" && item.params === "good" && isEcpMethod(item.method)
  );
}

import { setTimeout as sleep } from "node:timers/promises";
import { type Action, holdMs } from "./actions.js";
import type { Answer } from "./healthy.js";

/** Long enough for the reader to wake between two pieces. */
const PAUSE_BETWEEN_PIECES_MS = 8;
const TRICKLES_PER_TIMEOUT = 5;
const PLACEHOLDER = /\{(reply|id|result|message|byte:[0-9A-F]{2})\}/g;

/** What the placeholders of a template stand for. */
type Values = Record<string, string>;

type OutputAction = "send" | "write" | "stderr" | "rewrite" | "split" | "wait" | "trickle" | "hold";
export type TransportAction = Exclude<Action, { do: OutputAction }>;

/** A transport's side of one exchange. */
export interface Channel {
  /** Aborts when nobody is listening any more. */
  gone: AbortSignal;
  /** What goes before and after a message. Left out, a message is a line. */
  frame?(): [before: string, after: string];
  write(bytes: Buffer): Promise<void>;
  stderr(bytes: Buffer): Promise<void>;
  /** Ignores what the transport has no notion of. */
  apply(action: TransportAction): void | Promise<void>;
}

/**
 * Resolves once the stream has taken the bytes, or has failed. With no stream, they are dropped.
 */
export function writeTo(stream: NodeJS.WritableStream | undefined, bytes: Buffer): Promise<void> {
  return new Promise((resolve) => (stream ? stream.write(bytes, () => resolve()) : resolve()));
}

/** What to do about one message. */
export interface Reaction {
  actions: Action[];
  message: string;
  healthy: Answer;
  timeoutMs: number;
  /** Told just before each framed message is written. */
  onSend?: (bytes: Buffer) => void;
  /** Told just before the bytes of each `write` action are written. */
  onWrite?: (bytes: Buffer) => void;
}

export async function runActions(reaction: Reaction, channel: Channel) {
  const { actions, message, healthy, timeoutMs, onSend, onWrite } = reaction;
  const values: Values = {
    reply: healthy.reply,
    id: healthy.id,
    result: healthy.result,
    message,
  };
  const pause = (ms: number) =>
    sleep(ms, undefined, { signal: channel.gone }).catch(() => undefined);
  let cuts: number[] = [];

  for (const action of actions) {
    switch (action.do) {
      case "send": {
        const bytes = render(action.template, values);
        if (bytes.length === 0) break;
        const [before, after] = channel.frame?.() ?? ["", "\n"];
        onSend?.(bytes);
        await writeInPieces(
          channel,
          Buffer.concat([Buffer.from(before), bytes, Buffer.from(after)]),
          cuts,
        );
        break;
      }
      case "write": {
        const bytes = repeated(render(action.template, values), action.times);
        onWrite?.(bytes);
        await writeInPieces(channel, bytes, cuts);
        break;
      }
      case "stderr":
        await channel.stderr(repeated(render(action.template, values), action.times));
        break;
      case "rewrite":
        values.reply = rewrittenReply(action, values);
        break;
      case "split":
        cuts = action.cuts;
        break;
      case "wait":
        await sleep(action.timeouts * timeoutMs + action.ms, undefined, { ref: false });
        break;
      case "hold":
        await pause(holdMs(timeoutMs));
        break;
      case "trickle": {
        const end = Date.now() + holdMs(timeoutMs);
        while (Date.now() < end && !channel.gone.aborted) {
          await channel.write(render(action.template, values));
          await pause(timeoutMs / TRICKLES_PER_TIMEOUT);
        }
        break;
      }
      default:
        await channel.apply(action);
    }
  }
}

async function writeInPieces(channel: Channel, bytes: Buffer, cuts: number[]): Promise<void> {
  const ends = cuts
    .map((cut) => (cut < 0 ? bytes.length + cut : cut))
    .filter((end) => end > 0 && end < bytes.length);
  let start = 0;
  for (const end of ends.sort((a, b) => a - b)) {
    await channel.write(bytes.subarray(start, end));
    await sleep(PAUSE_BETWEEN_PIECES_MS);
    start = end;
  }
  await channel.write(bytes.subarray(start));
}

function repeated(unit: Buffer, times: number): Buffer {
  return Buffer.alloc(unit.length * times, unit);
}

function rewrittenReply({ pattern, to }: { pattern: RegExp; to: string }, values: Values): string {
  // `replace` gives "$" a meaning, so it is doubled in what is filled in.
  const fill = (placeholder: string, name: string) =>
    values[name]?.replaceAll("$", "$$$$") ?? placeholder;
  return values.reply?.replace(pattern, to.replace(PLACEHOLDER, fill)) ?? "";
}

function render(template: string, values: Values): Buffer {
  // The split gives plain text and the names of placeholders in turn.
  const pieces = template.split(PLACEHOLDER).map((piece, index) => {
    if (index % 2 === 0) return Buffer.from(piece);
    return piece.startsWith("byte:")
      ? Buffer.from(piece.slice(-2), "hex")
      : Buffer.from(values[piece] ?? "");
  });
  return Buffer.concat(pieces);
}

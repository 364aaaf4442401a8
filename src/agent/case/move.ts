import type * as z from "zod";
import type { agentCaseSchema } from "./schema.js";
import { isJsonType } from "../../protocol/media-types.js";

export type AgentCase = z.infer<typeof agentCaseSchema>;
/** One message to an agent, and how it is delivered. */
export type Move = AgentCase["moves"][number];
/** Text, raw bytes, or a long run that would bloat a saved case if it were written out. */
export type Part = Exclude<Move["send"], string>[number];

export function bytesOf({ send }: Move): Buffer {
  if (typeof send === "string") return Buffer.from(send);
  return Buffer.concat(send.map(bytesOfPart));
}

export const textOf = (move: Move): string => bytesOf(move).toString();

function bytesOfPart(part: Part): Buffer {
  if (typeof part === "string") return Buffer.from(part);
  if ("hex" in part) return Buffer.from(part.hex, "hex");
  return Buffer.from(part.repeat.repeat(part.times));
}

/** The moves, each sent without waiting for the reply to the one before. */
export function together(...moves: Move[]): Move[] {
  return moves.map((move, index) =>
    index === moves.length - 1 ? move : { ...move, pipelined: true },
  );
}

export function cutAt(bytes: Buffer, cuts: readonly number[]): Buffer[] {
  const inside = [...new Set(cuts)]
    .filter((cut) => cut > 0 && cut < bytes.length)
    .sort((a, b) => a - b);
  return [0, ...inside].map((start, index) => bytes.subarray(start, inside[index]));
}

export function headerOf({ http }: Move, name: string): string | undefined {
  const headers = Object.entries(http?.headers ?? {});
  return headers.find(([key]) => key.toLowerCase() === name)?.[1];
}

/**
 * Whether an HTTP server owes no reply, whatever the body: it may refuse the move's headers, or
 * the client hangs up.
 */
export function waivesReply(move: Move): boolean {
  const isJson = isJsonType(headerOf(move, "content-type") ?? "application/json");
  return !isJson || headerOf(move, "origin") !== undefined || move.http?.hangUpAt !== undefined;
}

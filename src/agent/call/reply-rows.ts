// What came in answer to a message, in rows that a person can read.
import {
  isArray,
  isObject,
  type JsonObject,
  membersOf,
  preview,
  shorten,
} from "../../protocol/json.js";
import { tokensLine } from "../../report/cost.js";
import type { Row } from "../../report/excerpt.js";
import { replyTo } from "../record/calls.js";
import { claimsIn } from "../record/evidence.js";
import type { Exchange, Reply } from "../record/record.js";
import { tokensOf } from "../record/tokens.js";

const MAX_CHARACTERS = 20_000;
const LABELS = new Map([
  ["public_output", "output"],
  ["evaluation_context", "context"],
  ["private_thought", "thought"],
  ["logs", "logs"],
]);

/** The reply to a single call, if it came as it should. */
export function cleanReplyTo({ calls: [call] }: Exchange): Reply | undefined {
  const reply = call && replyTo(call);
  return reply?.frame.flaw === undefined ? reply : undefined;
}

export function initializeRows(exchange: Exchange, transport: string, startMs: number): Row[] {
  const result = cleanReplyTo(exchange)?.result;
  if (!isObject(result)) return replyRows(exchange);
  const { name, protocolVersion } = claimsIn(result);
  const protocol = `ECP ${protocolVersion ?? "of no valid version"} over ${transport}`;
  return [
    { label: "agent", text: `${name ?? "(no name)"}, ${protocol}, ready in ${duration(startMs)}` },
    ...rowIfAny("declares", Object.keys(membersOf(result.capabilities)).join(", ")),
  ];
}

/** For a step or a reset. */
export function replyRows(exchange: Exchange): Row[] {
  const reply = cleanReplyTo(exchange);
  if (!reply) return rawRows(exchange);
  const time = timeRow(exchange, reply.frame.atMs);
  if (reply.isError) return [...errorRows(reply.members?.error), time];
  if (!isObject(reply.result)) return [{ label: "result", text: asJson(reply.result) }, time];
  const tokens = tokensOf(reply.call);
  return [...resultRows(reply.result), ...rowIfAny("usage", tokens && tokensLine(tokens)), time];
}

/** All that came, as it came. */
export function rawRows(exchange: Exchange): Row[] {
  const { http, frames, loss } = exchange;
  const rows = frames.map(({ text }) => ({ label: "received", text }));
  if (http) rows.unshift({ label: "status", text: `HTTP ${http.status}` });
  const answeredMs = frames.at(-1)?.atMs ?? http?.atMs;
  if (answeredMs === undefined) {
    return [{ label: "no reply", text: loss?.detail ?? "none is owed" }];
  }
  return [...rows, timeRow(exchange, answeredMs)];
}

function resultRows(result: JsonObject): Row[] {
  const { status, tool_calls: toolCalls, ...rest } = result;
  const rows = isArray(toolCalls) ? toolCalls.map(toolRow) : [];
  for (const [name, value] of Object.entries(rest)) {
    if (name === "usage") continue;
    const label = LABELS.get(name);
    if (label === undefined) rows.push({ label: "also", text: `${name}: ${asJson(value)}` });
    else if (value !== null) rows.push({ label, text: asText(value) });
  }
  return [...rows, { label: "status", text: asText(status) }];
}

function toolRow(call: unknown): Row {
  const { name, arguments: given } = membersOf(call);
  if (typeof name !== "string") return { label: "tool", text: asJson(call) };
  return { label: "tool", text: given === undefined ? name : `${name} ${asJson(given)}` };
}

function errorRows(error: unknown): Row[] {
  if (!isObject(error)) return [{ label: "error", text: asJson(error) }];
  return [
    { label: "error", text: `${asJson(error.code)}: ${asText(error.message)}` },
    ...rowIfAny("data", error.data === undefined ? undefined : asText(error.data)),
  ];
}

function timeRow({ sentMs }: Exchange, answeredMs: number): Row {
  return { label: "time", text: duration(answeredMs - sentMs) };
}

function rowIfAny(label: string, text: string | undefined): Row[] {
  return text ? [{ label, text }] : [];
}

function duration(ms: number): string {
  return ms < 1000 ? `${Math.ceil(ms)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

function asJson(value: unknown): string {
  return preview(value, MAX_CHARACTERS);
}

function asText(value: unknown): string {
  return typeof value === "string" && value !== "" ? shorten(value, MAX_CHARACTERS) : asJson(value);
}

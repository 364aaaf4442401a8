import type { Agent } from "node:http";
import { TOOL_NAME, TOOL_VERSION } from "../../system/package.js";
import { pause, within } from "../../system/wait.js";
import { messages } from "../case/messages.js";
import { bytesOf, cutAt, type Move } from "../case/move.js";
import type { Exchange } from "../record/record.js";
import type { Emit } from "../record/wire-event.js";
import { ACCEPTED_CODINGS } from "./codings.js";
import type { HttpCall } from "./http-call.js";
import { type Header, type HttpClient, POST_HEADERS } from "./http-client.js";
import type { Pauses } from "./link.js";

const OUR_HEADERS = {
  "User-Agent": `${TOOL_NAME}/${TOOL_VERSION}`,
  "Accept-Encoding": ACCEPTED_CODINGS,
};
const POST = Object.entries({ ...POST_HEADERS, ...OUR_HEADERS });
const GET = Object.entries({ Accept: "text/event-stream", ...OUR_HEADERS });
/** It changes nothing in the agent, and its id is far from all others. */
const SLOW_REQUEST = bytesOf(messages(800_001, "").unknown());
const SLOW_REQUEST_CUT = 20;

interface MoveRequest {
  http: Move["http"];
  bodyBytes: number;
  /** With none, the request gets a connection of its own. */
  connection?: Agent | undefined;
}

/** Begins the request of a move. The caller writes its body. */
export function beginCall(client: HttpClient, request: MoveRequest, emit: Emit): HttpCall {
  const { http = {}, bodyBytes, connection } = request;
  const { method = "POST", chunked, headers = {} } = http;
  const overrides = Object.entries(headers).map(([name, value]): Header => [
    name,
    value.replace("{origin}", client.url.origin),
  ]);
  if (method === "POST" && chunked) overrides.push(["Transfer-Encoding", "chunked"]);
  if (method === "POST" && !chunked) overrides.push(["Content-Length", String(bodyBytes)]);
  const usualHeaders = method === "GET" ? GET : POST;
  return client.call({ method, headers: usualHeaders, overrides, connection }, emit);
}

export async function writeBody(
  { request, giveUp }: HttpCall,
  { move, message }: Exchange,
  pauseMs: number,
) {
  const { method, hangUpAt } = move.http ?? {};
  const pieces =
    method === "GET" ? [] : cutAt(message.bytes.subarray(0, hangUpAt), move.cuts ?? []);
  const last = pieces.pop();
  for (const piece of pieces) {
    await new Promise((resolve) => request.write(piece, resolve));
    await pause(pauseMs);
  }
  if (hangUpAt === undefined) request.end(last);
  else request.write(last, giveUp);
}

/**
 * Sends a request while another client has left something open, and notes whether that held it up.
 */
export async function sendBeside(
  client: HttpClient,
  exchange: Exchange,
  pauses: Pauses,
  send: () => Promise<void>,
) {
  const isStream = exchange.move.http?.beside === "open-stream";
  const http = isStream ? ({ method: "GET" } as const) : {};
  const other = beginCall(client, { http, bodyBytes: SLOW_REQUEST.length }, () => undefined);
  const closed = new Promise((resolve) => other.request.on("close", resolve));
  if (isStream) other.request.end();
  else other.request.write(SLOW_REQUEST.subarray(0, SLOW_REQUEST_CUT));
  await within(4 * pauses.pauseMs, closed);
  const sent = send();
  await within(pauses.holdMs, sent);
  if (!other.request.destroyed) exchange.isHeldUp = !exchange.http;
  if (!isStream) {
    // To hang up in mid-request would test something else.
    other.request.end(SLOW_REQUEST.subarray(SLOW_REQUEST_CUT));
    await within(pauses.holdMs, closed);
  }
  other.giveUp();
  await sent;
}

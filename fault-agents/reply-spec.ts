import { isObject } from "../src/protocol/json.js";
import { isEventStreamType } from "../src/protocol/media-types.js";
import { type Action, head, send, write } from "./actions.js";
import { faultNamed } from "./catalogue/index.js";
import { AGENT, type ExpectedOutcome, type Fault, OK, PROTOCOL } from "./fault.js";
import { sendError } from "./replies.js";

/** What an agent does at one call. With nothing set, it gives a healthy reply. */
export interface ReplySpec {
  /** A fault of the catalogue. */
  fault?: string | undefined;
  /** Is sent in place of a result, whether well-formed or not. */
  error?: unknown;
  /** How an HTTP response carries the reply. */
  framing?: Framing | undefined;
  /** Takes the place of the healthy result, whether legal or not. */
  result?: unknown;
  /** How long to think first, as a share of the runtime's timeout. */
  delay?: number | undefined;
  /**
   * Byte offsets at which the output is cut into separate writes; a negative one counts from the
   * end.
   */
  cuts?: number[] | undefined;
  /** Writes every character beyond ASCII as a \u escape. */
  escaped?: boolean | undefined;
}

export interface Framing {
  /** Some spelling of application/json or of text/event-stream. */
  contentType: string;
  /** For an event stream: how its lines end, and whether the reply is spread over two. */
  lineEnd?: "\n" | "\r\n" | "\r" | undefined;
  spread?: boolean | undefined;
}

/** The reply's fault, or else its error or its framing in the form of one. */
export function faultOf({ fault, error, framing }: ReplySpec): Fault | undefined {
  if (fault !== undefined) return faultNamed(fault);
  if (error !== undefined) return errorFault(error);
  return framing && framingFault(framing);
}

function errorFault(error: unknown): Fault {
  const json = JSON.stringify(error);
  const isWellFormed =
    isObject(error) && Number.isInteger(error.code) && typeof error.message === "string";
  const isPlain = isWellFormed && error.code !== -32001;
  const expects: ExpectedOutcome = {
    kind: isWellFormed ? "unusual-error" : "bad-error",
    allowed: isPlain ? [AGENT] : [PROTOCOL, AGENT],
  };
  // A brace before a letter can only be inside a string, where it might be taken for a placeholder.
  const actions = [sendError(json.replace(/\{(?=[a-z])/g, "\\u007b"))];
  return { name: "error", summary: `answers with the error ${json}`, actions, expects };
}

function framingFault({ contentType, lineEnd = "\n", spread = false }: Framing): Fault {
  const isStream = isEventStreamType(contentType);
  const framed = (kind: string, body: Action): Fault => ({
    name: isStream ? "sse-framing" : "json-framing",
    summary: `answers as ${contentType}`,
    actions: [head(200, { "Content-Type": contentType }), body],
    transport: "http",
    expects: { kind: /^[^;]*[A-Z]/.test(contentType) ? "media-type-case" : kind, allowed: [OK] },
  });
  if (!isStream) return framed("json-response", send());
  const data = spread
    ? ['data: {"jsonrpc":"2.0","id":{id},"result":{result}', "data: }"]
    : ["data: {reply}"];
  const lines = [...data, ""];
  // A parser may hold a last CR back until it sees what follows, so a comment follows.
  if (lineEnd === "\r") lines.push(":");
  const kind = lineEnd === "\n" ? "sse" : "sse-line-ends";
  return framed(kind, write(lines.map((line) => line + lineEnd).join("")));
}

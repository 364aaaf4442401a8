// A recording is a file of JSON lines: a heading, then one entry for each thing that happened to the agent.
import * as z from "zod";
import { TRANSPORTS } from "../protocol/roles.js";

export const headingSchema = z.object({
  recording_version: z.literal(1),
  /** Overwritten with false if a later entry could not be written. */
  intact: z.boolean(),
  started_at: z.string(),
  target: z.string(),
  cwd: z.string(),
  /** The headers that the proxy added. Their values are never kept. */
  header_names: z.array(z.string()),
  agent_transport: z.enum(TRANSPORTS),
  runtime_transport: z.enum(TRANSPORTS),
});

const entry = <Event extends string, Shape extends z.ZodRawShape>(event: Event, shape: Shape) =>
  z.object({ at_ms: z.number(), event: z.literal(event), ...shape });

/** A line without its LF, an HTTP body, or the data of an SSE event. */
const message = {
  text: z.string().optional(),
  /** In place of `text`, for bytes that are not plain text. */
  base64: z.string().optional(),
  /** Its framing never ended it. */
  partial: z.boolean().optional(),
};

/** The number of an HTTP request. */
const request = z.int();

const head = z.object({ method: z.string(), path: z.string(), headers: z.record(z.string(), z.string()) });

export const entrySchema = z.discriminatedUnion("event", [
  entry("sent", { ...message, request: request.optional(), head: head.optional() }),
  entry("received", { ...message, request: request.optional() }),
  entry("response", { request, status: z.int(), content_type: z.string().optional() }),
  entry("closed", {
    request,
    /** `network`: the request never reached the agent. */
    by: z.enum(["agent", "runtime", "network"]),
    body_bytes: z.int(),
    error: z.string().optional(),
  }),
  /** The runtime closed a pipe, or ended. */
  entry("runtime-left", { how: z.string() }),
  /** The proxy was told to stop. */
  entry("signal", { name: z.string() }),
  entry("stdout-closed", {}),
  entry("exit", { code: z.int().nullable(), signal: z.string().nullable() }),
  /** The runtime got this fault in place of the reply before it. */
  entry("injected", { fault: z.string() }),
  /** A message that could not be kept. */
  entry("gap", { why: z.string() }),
]);

export type Heading = z.infer<typeof headingSchema>;
export type Entry = z.infer<typeof entrySchema>;
export type EntryOf<Event extends Entry["event"]> = Extract<Entry, { event: Event }>;
export type RequestHead = z.infer<typeof head>;

export function bytesIn({ text = "", base64 }: EntryOf<"sent" | "received">): Buffer {
  return base64 === undefined ? Buffer.from(text) : Buffer.from(base64, "base64");
}

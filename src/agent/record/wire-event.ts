// What happens on the wire to an agent. A client gives these live, and a recording is a file of
// them.
import * as z from "zod";

const event = <Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.object({ event: z.literal(name), ...shape });
const text = z.string().optional();
const flag = z.boolean().optional();

/**
 * A line without its LF, an HTTP body, or the data of an SSE event. It is `partial` if its framing
 * never ended it.
 */
const message = { bytes: z.custom<Buffer>(), partial: flag };
const head = z.object({
  method: z.string(),
  path: z.string(),
  headers: z.record(z.string(), z.string()),
});

export const wireEventSchema = z.discriminatedUnion("event", [
  event("sent", { ...message, head: head.optional() }),
  event("received", message),
  event("response", {
    status: z.int(),
    content_type: text,
    content_encoding: text,
    location: text,
  }),
  /** The end of an HTTP call. If it is by the `network`, the request never reached the agent. */
  event("closed", {
    by: z.enum(["agent", "runtime", "network"]),
    body_bytes: z.int(),
    reused: flag,
    error: text,
    code: text,
    /** The connection broke, and the server took no more after that. */
    stopped: flag,
  }),
  /** A message that this tool could not take. Nothing more is read of that stream or HTTP call. */
  event("gap", { why: z.string(), may_be_reply: flag }),
  event("stdout-closed", {}),
  event("exit", { code: z.int().nullable(), signal: z.string().nullable() }),
  /** The runtime closed a pipe, or ended. */
  event("runtime-left", { how: z.string() }),
  /** The proxy was told to stop. */
  event("signal", { name: z.string() }),
  /** The proxy gave the runtime this fault in place of the reply before it. */
  event("injected", { fault: z.string() }),
  /** The proxy turned a request away itself. */
  event("refused", { why: z.string() }),
]);

export type WireEvent = z.infer<typeof wireEventSchema>;
export type EventOf<Name extends WireEvent["event"]> = Extract<WireEvent, { event: Name }>;
export type Emit = (event: WireEvent) => void;
export type RequestHead = z.infer<typeof head>;

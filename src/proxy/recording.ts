// A recording is a file of JSON lines: a heading, and then wire events.
import * as z from "zod";
import { type WireEvent, wireEventSchema } from "../agent/record/wire-event.js";
import { TRANSPORTS } from "../protocol/ecp.js";

export const headingSchema = z.object({
  recording_version: z.literal(1),
  /** Overwritten with false while the file lacks an entry. */
  intact: z.boolean(),
  started_at: z.string(),
  target: z.string(),
  cwd: z.string(),
  /** The headers that the proxy added. Their values are never kept. */
  header_names: z.array(z.string()),
  agent_transport: z.enum(TRANSPORTS),
  runtime_transport: z.enum(TRANSPORTS),
});

export type Heading = z.infer<typeof headingSchema>;
/** `request` is the number of an HTTP call. */
export type Entry = WireEvent & { at_ms: number; request?: number | undefined };

/** A message's bytes are saved as `text`, or as `base64` if they are not plain text. */
const savedSchema = z.looseObject({
  at_ms: z.number(),
  request: z.int().optional(),
  text: z.string().default(""),
  base64: z.string().optional(),
});

export function toEntry(line: unknown): Entry | undefined {
  const { data: saved } = savedSchema.safeParse(line);
  if (!saved) return undefined;
  const bytes =
    saved.base64 === undefined ? Buffer.from(saved.text) : Buffer.from(saved.base64, "base64");
  const { data: event } = wireEventSchema.safeParse({ ...saved, bytes });
  return event && { ...event, at_ms: saved.at_ms, request: saved.request };
}

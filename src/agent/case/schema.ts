import * as z from "zod";
import { inMebibytes, MESSAGE_BYTES } from "../../protocol/limits.js";
import { sum } from "../../protocol/lists.js";

const DAY_MS = 86_400_000;

const hex = z.string().regex(/^[0-9a-f]*$/i);
const headerName = z.string().regex(/^(accept(-encoding)?|content-type|origin|x-[\w-]+)$/i);
const part = z.union([
  z.string(),
  z.strictObject({
    hex: hex.refine(({ length }) => length % 2 === 0, "needs two digits for each byte"),
  }),
  z.strictObject({ repeat: z.string(), times: z.int().nonnegative() }),
]);

function lengthOf(piece: z.infer<typeof part>): number {
  if (typeof piece === "string") return piece.length;
  if ("hex" in piece) return piece.hex.length / 2;
  return piece.repeat.length * piece.times;
}

const move = z.strictObject({
  send: z
    .union([z.string(), z.array(part)])
    .describe("The line without its end, or the HTTP body."),
  pipelined: z.boolean().optional().describe("The next move follows without waiting."),
  idleMs: z
    .int()
    .nonnegative()
    .max(DAY_MS)
    .optional()
    .describe("Nothing is sent for this long before it."),
  cuts: z
    .array(z.int().nonnegative())
    .max(1000)
    .optional()
    .describe("Byte offsets at which the write pauses."),
  crlf: z.boolean().optional().describe("On stdio, the line ends in CR LF."),
  close: z.boolean().optional().describe("On stdio, the input is closed right after."),
  where: z
    .string()
    .optional()
    .describe(
      "The place in the user's manifest that it comes from. Such a message is ordinary, whatever it holds.",
    ),
  reordered: z
    .boolean()
    .optional()
    .describe("It is out of its order in the manifest, so it may draw an error."),
  resumed: z
    .union([
      z.strictObject({ tools: z.array(z.string()).min(1) }),
      z.strictObject({ output: z.string() }),
    ])
    .optional()
    .describe(
      "In its scenario this step resumed a paused one, and called these tools or said this.",
    ),
  needs: z
    .array(z.string())
    .optional()
    .describe("For an initialize: the capabilities that the user's manifest needs."),
  http: z
    .strictObject({
      method: z.literal("GET").optional(),
      // These replace the usual headers of the same name. `{origin}` is the target's own origin.
      headers: z.record(headerName, z.string().regex(/^[\t -~]*$/)).optional(),
      chunked: z.boolean().optional(),
      keepAlive: z
        .boolean()
        .optional()
        .describe("Such moves in a row share a connection, if the server allows it."),
      beside: z
        .enum(["open-stream", "half-request"])
        .optional()
        .describe("What another client has left open meanwhile."),
      hangUpAt: z
        .int()
        .nonnegative()
        .optional()
        .describe("The client leaves after at most this many bytes of body."),
    })
    .optional(),
});

function fitsMessageLimit(moves: z.infer<typeof move>[]): boolean {
  const parts = moves.flatMap(({ send }) => send);
  return sum(parts.map(lengthOf)) <= MESSAGE_BYTES;
}

export const agentCaseSchema = z.strictObject({
  input: z.string().describe("The input of a plain step, which must give a result."),
  moves: z
    .array(move)
    .min(1)
    .refine(fitsMessageLimit, `send more than ${inMebibytes(MESSAGE_BYTES)} in all`),
});

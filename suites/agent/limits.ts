import { type Messages, UNKNOWN_METHOD } from "../../src/agent/case/messages.js";
import type { Move, Part } from "../../src/agent/case/move.js";
import { hardened, jsonRpc, PRACTICE, strict } from "../../src/core/check.js";
import { INITIALIZE, STEP } from "../../src/protocol/ecp.js";
import { ANSWERABLE, ORDINARY_DEPTH } from "../../src/protocol/limits.js";
import { hasHazard } from "./json.js";
import { check, sent } from "./judging.js";

const KIB = 1024;
/** Below the smallest of the usual buffers, 4 KiB. */
const ORDINARY_BYTES = 4000;
/** Leaves room for the envelope around a long text. */
const LARGEST = ANSWERABLE.bytes - 120;

/** Always an object on the outside, since a server may refuse an array as params. */
const nested = (levels: number, open: string, close: string): Part[] => [
  '{"a":',
  { repeat: open, times: levels - 1 },
  "1",
  { repeat: close, times: levels - 1 },
  "}",
];

const DEEP_CONFIG = nested(ANSWERABLE.depth - 2, '{"a":', "}");

/** A request whose params have one text of about this many bytes. */
function withText(send: Messages, bytes: number, method = UNKNOWN_METHOD): Move[] {
  const name = method === STEP ? "input" : "text";
  const words = { repeat: "many words", times: Math.floor(bytes / 10) };
  return [send.withParams(method, `{"${name}":"`, words, '"}')];
}

export const limitChecks = [
  check({
    id: "limits/large-message",
    rule: strict(
      jsonRpc("5"),
      "A request of up to 32 KiB is read as one message, and gets a reply. HTTP 413 counts as a reply.",
    ),
    fix: "Go on reading until the message ends, however many reads that takes, and raise any limit on its size to 32 KiB or more.",
    trigger: sent(({ message }) => message.bytes.length > ORDINARY_BYTES),
    cases: (send) => [
      withText(send, 5 * KIB),
      withText(send, LARGEST),
      withText(send, LARGEST, STEP),
    ],
  }),
  check({
    id: "limits/deep-nesting",
    rule: strict(jsonRpc("5"), "A request nested up to 200 levels deep gets some reply."),
    fix: "If the parser has a depth limit, catch its error and answer -32700 with a null id.",
    trigger: sent(({ message }) => message.isJson && message.depth > ORDINARY_DEPTH),
    cases: ({ withParams }) => [
      [withParams(UNKNOWN_METHOD, ...nested(ANSWERABLE.depth - 1, "[", "]"))],
    ],
    firstCases: ({ withParams }) => [
      [withParams(INITIALIZE, '{"protocol_version":"1.0","config":', ...DEEP_CONFIG, "}")],
    ],
  }),
  check({
    id: "limits/huge-message",
    rule: hardened(PRACTICE, "The agent survives a message of 1 MiB."),
    fix: "Raise the limit on the size of a message to 2 MiB or more (many readers stop at 64 KiB), or drop the rest of the message, answer with an error, and go on.",
    trigger: sent(hasHazard("too-large")),
    cases: (send) => [withText(send, 65 * KIB), withText(send, 1025 * KIB)],
  }),
  check({
    id: "limits/extreme-nesting",
    rule: hardened(PRACTICE, "The agent survives JSON that is nested 15,000 levels deep."),
    fix: "Catch the parser's recursion error, or limit the depth, and answer -32700 with a null id.",
    trigger: sent(hasHazard("too-deep")),
    cases: ({ withParams }) => [[withParams(UNKNOWN_METHOD, ...nested(15_000, "[", "]"))]],
  }),
];

import { UNKNOWN_METHOD } from "../../src/agent/case/messages.js";
import type { Part } from "../../src/agent/case/move.js";
import { ANSWERABLE, ORDINARY_DEPTH } from "../../src/protocol/limits.js";
import { INITIALIZE, STEP } from "../../src/protocol/rpc.js";
import { hasHazard } from "./json.js";
import { check, jsonRpc, must, PRACTICE, sent, should } from "./judging.js";

const KIB = 1024;
/** Below the smallest of the usual buffers, 4 KiB. */
const ORDINARY_BYTES = 4000;
/** Room for the envelope around a long text. */
const ENVELOPE_BYTES = 120;

const text = (bytes: number): Part => ({ repeat: "many words", times: Math.floor(bytes / 10) });
const nested = (levels: number, open: string, close: string): Part[] => [
  { repeat: open, times: levels },
  "1",
  { repeat: close, times: levels },
];

export const limitChecks = [
  check({
    id: "limits/large-message",
    tier: "strict",
    rule: must(jsonRpc("5"), "A request of up to 32 KiB is read whole, and answered."),
    fix: "Let the read buffer grow until the message ends.",
    trigger: sent(({ message }) => message.bytes.length > ORDINARY_BYTES),
    cases: ({ withParams }) => [
      ...[5 * KIB, ANSWERABLE.bytes - ENVELOPE_BYTES].map((bytes) => [
        withParams(UNKNOWN_METHOD, '{"text":"', text(bytes), '"}'),
      ]),
      [withParams(STEP, '{"input":"', text(ANSWERABLE.bytes - ENVELOPE_BYTES), '"}')],
    ],
  }),
  check({
    id: "limits/deep-nesting",
    tier: "strict",
    rule: must(jsonRpc("5"), "A request nested up to 200 levels deep gets some reply."),
    fix: "If the parser has a depth limit, catch its error and answer with a JSON-RPC error.",
    trigger: sent(({ message }) => message.isJson && message.depth > ORDINARY_DEPTH),
    cases: ({ withParams }) => [[withParams(UNKNOWN_METHOD, ...nested(ANSWERABLE.depth - 1, "[", "]"))]],
    firstCases: ({ withParams }) => [
      [
        withParams(
          INITIALIZE,
          '{"protocol_version":"1.0","config":',
          ...nested(ANSWERABLE.depth - 2, '{"a":', "}"),
          "}",
        ),
      ],
    ],
  }),
  check({
    id: "limits/huge-message",
    tier: "hardened",
    rule: should(PRACTICE, "The agent survives a message of any size."),
    fix: "Raise the line or body limit (Go's bufio.Scanner and Python's asyncio stop at 64 KiB), or drop the rest of the message and answer with an error.",
    trigger: sent(hasHazard("too-large")),
    cases: ({ withParams }) =>
      [65 * KIB, 1025 * KIB].map((bytes) => [withParams(UNKNOWN_METHOD, '{"text":"', text(bytes), '"}')]),
  }),
  check({
    id: "limits/extreme-nesting",
    tier: "hardened",
    rule: should(PRACTICE, "The agent survives JSON of any depth."),
    fix: "Catch the parser's recursion error, or limit the depth, and answer with an error.",
    trigger: sent(hasHazard("too-deep")),
    cases: ({ withParams }) => [[withParams(UNKNOWN_METHOD, ...nested(15_000, "[", "]"))]],
  }),
];

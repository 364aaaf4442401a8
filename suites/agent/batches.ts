import { UNKNOWN_METHOD } from "../../src/agent/case/messages.js";
import type { Cases } from "../../src/agent/check.js";
import type { Call } from "../../src/agent/record/record.js";
import { hardened, jsonRpc, strict } from "../../src/core/check.js";
import { RESET } from "../../src/protocol/ecp.js";
import { repliesWithDueError } from "./complaints.js";
import { called, check, eachCall, httpCheck, sent } from "./judging.js";

const notification = { jsonrpc: "2.0", method: RESET, params: {} };
const fix =
  "Refuse an array with one -32600 error whose id is null. Or answer it with an array of the replies; notifications get none, and an array of nothing but notifications is treated as one notification.";

const cases: Cases = ({ json, envelope }) => [
  [json([envelope(RESET, {})])],
  [json([envelope(RESET, {}), notification, envelope(UNKNOWN_METHOD, {})])],
  [json([notification, notification])],
  [json([1, envelope(RESET, {})])],
];

const isBatch = sent(({ message }) => message.isBatch);
const isEmptyBatch = ({ kind }: Call) => kind === "empty-batch";

export const batchChecks = [
  check({
    id: "batch/empty",
    rule: strict(jsonRpc("6"), "An empty array is answered with one error -32600."),
    fix: "Test for an empty array before you loop over a batch, and answer it with one object, not an array: error -32600 with a null id.",
    trigger: called(isEmptyBatch),
    judge: eachCall(isEmptyBatch, repliesWithDueError),
    cases: ({ json }) => [[json([])]],
  }),
  httpCheck({
    id: "batch/over-http",
    rule: strict(jsonRpc("6"), "A batch is answered in full, or refused with one error."),
    fix,
    trigger: isBatch,
    cases,
  }),
  check({
    id: "batch/over-stdio",
    transport: "stdio",
    rule: hardened(
      jsonRpc("6"),
      "A batch is answered in full or refused with one error, although ECP defines no batches on stdio.",
    ),
    fix,
    trigger: isBatch,
    cases,
  }),
];

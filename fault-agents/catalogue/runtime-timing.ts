import { head, ignore, JSON_BODY, send, stall, STAY, trickle, wait, write } from "../actions.js";
import { faults, OK, PROTOCOL, TIMEOUT, TRANSPORT } from "../fault.js";
import { HALF, OPEN_STREAM } from "../replies.js";

const PROGRESS = '{"jsonrpc":"2.0","method":"agent/progress","params":{}}';

export const timingFaults = faults(
  {},
  { kind: "hang", allowed: [TIMEOUT] },
  ["hang", "never answers", stall],
  { kind: "late-reply", allowed: [TIMEOUT] },
  ["late-reply", "answers after 1.8 timeouts", wait(1.8), send()],
  { kind: "slow-reply", allowed: [OK] },
  ["slow-reply", "answers at 60% of the timeout", wait(0.6), send()],
  { kind: "trickled-output", allowed: [TIMEOUT], transport: "stdio" },
  ["trickle-bytes", "trickles spaces far past the timeout, then answers", trickle(" "), send()],
  ["stall-mid-line", "writes half a line and no more", write(HALF), stall],
  { kind: "trickled-output", allowed: [TIMEOUT, PROTOCOL], transport: "stdio" },
  [
    "trickle-logs",
    "writes log lines to stdout far past the timeout, then answers",
    trickle("working\n"),
    send(),
  ],
  [
    "trickle-notifications",
    "sends notifications far past the timeout, then answers",
    trickle(`${PROGRESS}\n`),
    send(),
  ],
  { kind: "trickled-response", allowed: [TIMEOUT], transport: "http" },
  [
    "trickle-body",
    "trickles its HTTP body far past the timeout",
    head(200, JSON_BODY),
    trickle(" "),
    send(),
  ],
  ["stall-mid-body", "sends half an HTTP body and no more", write('{"jsonrpc":"2.0",'), stall],
  [
    "trickle-sse-comments",
    "sends SSE comments far past the timeout, then answers",
    OPEN_STREAM,
    trickle(": ping\n\n"),
    send(),
  ],
  {
    kind: "unread-input",
    allowed: [TRANSPORT, TIMEOUT],
    transport: "stdio",
    at: "step",
    early: true,
  },
  ["stop-reading", "stops reading in the middle of a request", ignore("input"), stall],
  { kind: "outlives-input", allowed: [TIMEOUT], transport: "stdio" },
  ["hang-past-end-of-input", "never answers, and stays when its stdin is closed", STAY, stall],
  { kind: "ignores-sigterm", allowed: [TIMEOUT], transport: "stdio" },
  [
    "hang-past-sigterm",
    "never answers, and ignores both the end of its stdin and SIGTERM",
    STAY,
    ignore("SIGTERM"),
    stall,
  ],
);

import { EVENT_STREAM, hangUp, head, hold, ignore, JSON_BODY, send, trickle, wait, write } from "../actions.js";
import { type Fault, faults, OK, PROTOCOL, TIMEOUT, TRANSPORT } from "../fault.js";

const PROGRESS = '{"jsonrpc":"2.0","method":"agent/progress","params":{}}';

export const timingFaults: Fault[] = [
  ...faults({ kind: "hang", allowed: [TIMEOUT] }, ["hang", "never answers", hold, hangUp]),
  ...faults({ kind: "late-reply", allowed: [TIMEOUT] }, [
    "late-reply",
    "answers after 1.8 timeouts",
    wait(1.8),
    send(),
  ]),
  ...faults({ kind: "slow-reply", allowed: [OK] }, ["slow-reply", "answers at 60% of the timeout", wait(0.6), send()]),
  ...faults(
    { kind: "trickled-output", allowed: [TIMEOUT], transport: "stdio" },
    ["trickle-bytes", "trickles spaces far past the timeout, then answers", trickle(" "), send()],
    ["stall-mid-line", "writes half a line and no more", write('{"jsonrpc":"2.0","id":{id},'), hold, hangUp],
  ),
  ...faults(
    { kind: "trickled-output", allowed: [TIMEOUT, PROTOCOL], transport: "stdio" },
    ["trickle-logs", "writes log lines to stdout far past the timeout, then answers", trickle("working\n"), send()],
    [
      "trickle-notifications",
      "sends notifications far past the timeout, then answers",
      trickle(`${PROGRESS}\n`),
      send(),
    ],
  ),
  ...faults(
    { kind: "trickled-response", allowed: [TIMEOUT], transport: "http" },
    ["trickle-body", "trickles its HTTP body far past the timeout", head(200, JSON_BODY), trickle(" "), send()],
    ["stall-mid-body", "sends half an HTTP body and no more", write('{"jsonrpc":"2.0",'), hold, hangUp],
    [
      "trickle-sse-comments",
      "sends SSE comments far past the timeout, then answers",
      head(200, EVENT_STREAM),
      trickle(": ping\n\n"),
      send(),
    ],
  ),
  ...faults({ kind: "unread-input", allowed: [TRANSPORT, TIMEOUT], transport: "stdio", at: "step", early: true }, [
    "stop-reading",
    "stops reading in the middle of a request",
    ignore("input"),
    hold,
    hangUp,
  ]),
  ...faults({ kind: "outlives-input", allowed: [TIMEOUT], transport: "stdio" }, [
    "hang-past-end-of-input",
    "never answers, and stays when its stdin is closed",
    ignore("end-of-input"),
    hold,
    hangUp,
  ]),
  ...faults({ kind: "ignores-sigterm", allowed: [TIMEOUT], transport: "stdio" }, [
    "hang-past-sigterm",
    "never answers, and ignores both the end of its stdin and SIGTERM",
    ignore("end-of-input"),
    ignore("SIGTERM"),
    hold,
    hangUp,
  ]),
];

import { close, exit, kill, leaveChild, send, stall, stderr, write } from "../actions.js";
import { ANY_OUTCOME, faults, OK, PROTOCOL, TIMEOUT, TRANSPORT } from "../fault.js";

const KIB = "x".repeat(1023);

export const processFaults = faults(
  { transport: "stdio" },
  { kind: "crash", allowed: [TRANSPORT] },
  [
    "crash",
    "prints an error and exits with status 1",
    stderr("fault agent: crashing on purpose\n"),
    exit(1),
  ],
  { kind: "death", allowed: [TRANSPORT] },
  ["exit-0", "exits with status 0 and no reply", exit(0)],
  ["exit-255", "exits with status 255", exit(255)],
  ["sigkill", "is killed by SIGKILL", kill("SIGKILL")],
  ["sigterm", "is killed by SIGTERM", kill("SIGTERM")],
  { kind: "death", allowed: [TRANSPORT, PROTOCOL] },
  [
    "exit-mid-line",
    "exits after half a line",
    write('{"jsonrpc":"2.0","id":{id},"result":{"status":"do'),
    exit(1),
  ],
  { kind: "death-between-steps", allowed: [OK, TRANSPORT], next: [TRANSPORT, TIMEOUT], at: "step" },
  ["exit-after-reply", "answers, then exits", close("stdin"), send(), exit(0)],
  ["close-stdin-and-reply", "closes its stdin, answers, and stays", close("stdin"), send(), stall],
  { kind: "closed-pipe", allowed: [TRANSPORT, TIMEOUT] },
  ["close-stdout", "closes its stdout and stays", close("stdout"), stall],
  ["close-stdin", "closes its stdin and stays silent", close("stdin"), stall],
  { kind: "child-holds-pipes", allowed: [TRANSPORT, TIMEOUT] },
  ["exit-leaving-child", "exits while a child of its own holds the pipes", leaveChild, exit(1)],
  { kind: "stderr-logs", allowed: [OK] },
  [
    "stderr-logs",
    "logs to stderr, in words and in JSON, then answers",
    stderr(
      'ERROR: only a log line\n{"jsonrpc":"2.0","id":{id},"error":{"code":-32000,"message":"only a log"}}\n',
    ),
    send(),
  ],
  { kind: "stderr-flood", allowed: [OK, TIMEOUT] },
  ["stderr-flood", "writes 1 MiB to stderr, then answers", stderr(`${KIB}\n`, 1024), send()],
  { kind: "unreadable", allowed: ANY_OUTCOME, next: ANY_OUTCOME },
  [
    "binary-stdout",
    "writes bytes that are not UTF-8, then answers",
    write("{byte:FF}{byte:FE}\n"),
    send(),
  ],
  [
    "binary-stderr",
    "logs bytes that are not UTF-8, then answers",
    stderr("{byte:FF}{byte:FE}\n"),
    send(),
  ],
  { kind: "unreadable", allowed: ANY_OUTCOME.filter((outcome) => outcome !== OK) },
  [
    "binary-stderr-crash",
    "logs bytes that are not UTF-8, then exits",
    stderr("{byte:FF}{byte:FE}\n"),
    exit(1),
  ],
  { kind: "extreme-size", allowed: ANY_OUTCOME.filter((outcome) => outcome !== OK) },
  ["endless-line", "writes 20 MiB with no line end", write(`${KIB}x`, 20 * 1024), stall],
);

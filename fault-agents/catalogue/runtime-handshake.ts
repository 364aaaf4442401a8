import { exit, ignore, send, stall } from "../actions.js";
import { AGENT, faults, OK, PROTOCOL, TIMEOUT, TRANSPORT } from "../fault.js";
import { fail, FAILURE, sendError, sendResult } from "../replies.js";

const handshake = (members: string) => sendResult(`{"name":"ecp-fault-agent",${members}}`);
const selecting = (version: string) => handshake(`"protocol_version":"${version}","capabilities":{}`);

export const handshakeFaults = faults(
  { at: "initialize" },
  { kind: "handshake-hang", allowed: [TIMEOUT] },
  ["hang-at-initialize", "never answers initialize", stall],
  { kind: "handshake-late", allowed: [TIMEOUT] },
  [
    "late-initialize",
    "answers initialize a second after the timeout",
    // Not a multiple of the timeout, which under a long one would outlast a runtime's own fixed limit too.
    { do: "wait", timeouts: 1, ms: 1000 },
    send(),
  ],
  { kind: "name-case", allowed: [PROTOCOL] },
  [
    "capital-name",
    "writes Name for name",
    sendResult('{"Name":"ecp-fault-agent","protocol_version":"1.0","capabilities":{}}'),
  ],
  { kind: "handshake-crash", allowed: [TRANSPORT], transport: "stdio" },
  ["crash-at-initialize", "exits with status 1 at initialize", exit(1)],
  { kind: "handshake-error", allowed: [AGENT] },
  ["error-at-initialize", "answers initialize with error -32000", sendError(FAILURE)],
  { kind: "bad-handshake", allowed: [PROTOCOL] },
  ["nameless", "gives no name", sendResult('{"protocol_version":"1.0","capabilities":{}}')],
  ["no-capabilities", "gives no capabilities", handshake('"protocol_version":"1.0"')],
  { kind: "odd-capabilities", allowed: [OK] },
  [
    "flag-capabilities",
    "declares a capability as true",
    handshake('"protocol_version":"1.0","capabilities":{"streaming":true}'),
  ],
  { kind: "no-version", allowed: [OK] },
  ["versionless", "names no protocol version", handshake('"capabilities":{}')],
  { kind: "higher-minor", allowed: [OK], negotiated: true },
  ["higher-minor", "selects version 1.7", selecting("1.7")],
  ["two-digit-minor", "selects version 1.10", selecting("1.10")],
  { kind: "other-major", allowed: [PROTOCOL], negotiated: true, endsRun: true },
  ["other-major", "selects version 2.0", selecting("2.0")],
  ["two-digit-major", "selects version 10.0", selecting("10.0")],
  { kind: "other-major", allowed: [PROTOCOL], negotiated: true, endsRun: true, transport: "stdio" },
  [
    "other-major-and-stay",
    "selects version 2.0, and stays when its stdin is closed",
    ignore("end-of-input"),
    selecting("2.0"),
    stall,
  ],
  { kind: "other-major", allowed: [PROTOCOL, AGENT], negotiated: true, endsRun: true },
  ["version-refused", "answers initialize with error -32001", fail(-32001, "VERSION_UNSUPPORTED")],
);

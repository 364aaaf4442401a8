import { exit, send, stall, STAY } from "../actions.js";
import { AGENT, faults, OK, PROTOCOL, TIMEOUT, TRANSPORT } from "../fault.js";
import { fail, FAILURE, sendError, sendResult } from "../replies.js";

const handshake = (members: string, name = "name") =>
  sendResult(`{"${name}":"ecp-fault-agent",${members}}`);
const naming = (version: string, capabilities = "{}", name?: string) =>
  handshake(`"protocol_version":"${version}","capabilities":${capabilities}`, name);

export const handshakeFaults = faults(
  { at: "initialize" },
  { kind: "handshake-hang", allowed: [TIMEOUT] },
  ["hang-at-initialize", "never answers initialize", stall],
  { kind: "handshake-late", allowed: [TIMEOUT] },
  [
    "late-initialize",
    "answers initialize a second after the timeout",
    // Not a multiple of the timeout, which under a long one would outlast a runtime's own fixed
    // limit too.
    { do: "wait", timeouts: 1, ms: 1000 },
    send(),
  ],
  { kind: "name-case", allowed: [PROTOCOL] },
  ["capital-name", "writes Name for name", naming("1.0", "{}", "Name")],
  { kind: "handshake-crash", allowed: [TRANSPORT], transport: "stdio" },
  ["crash-at-initialize", "exits with status 1 at initialize", exit(1)],
  { kind: "handshake-error", allowed: [AGENT] },
  ["error-at-initialize", "answers initialize with error -32000", sendError(FAILURE)],
  { kind: "bad-handshake", allowed: [PROTOCOL] },
  ["nameless", "gives no name", sendResult('{"protocol_version":"1.0","capabilities":{}}')],
  ["no-capabilities", "gives no capabilities", handshake('"protocol_version":"1.0"')],
  { kind: "odd-capabilities", allowed: [OK] },
  ["flag-capabilities", "declares a capability as true", naming("1.0", '{"streaming":true}')],
  { kind: "no-version", allowed: [OK] },
  ["versionless", "names no protocol version", handshake('"capabilities":{}')],
  { kind: "higher-minor", allowed: [OK], negotiated: true },
  ["higher-minor", "selects version 1.7", naming("1.7")],
  ["two-digit-minor", "selects version 1.10", naming("1.10")],
  { kind: "other-major", allowed: [PROTOCOL], negotiated: true, endsRun: true },
  ["other-major", "selects version 2.0", naming("2.0")],
  ["two-digit-major", "selects version 10.0", naming("10.0")],
  { kind: "other-major", allowed: [PROTOCOL], negotiated: true, endsRun: true, transport: "stdio" },
  [
    "other-major-and-stay",
    "selects version 2.0, and stays when its stdin is closed",
    STAY,
    naming("2.0"),
    stall,
  ],
  { kind: "other-major", allowed: [PROTOCOL, AGENT], negotiated: true, endsRun: true },
  ["version-refused", "answers initialize with error -32001", fail(-32001, "VERSION_UNSUPPORTED")],
);

import { exit, hangUp, hold, ignore, send, sendError, sendResult } from "../actions.js";
import { AGENT, type Fault, faults, OK, PROTOCOL, TIMEOUT, TRANSPORT } from "../fault.js";

const at = "initialize";
const handshake = (members: string) => sendResult(`{"name":"ecp-fault-agent",${members}}`);
const selecting = (version: string) => handshake(`"protocol_version":"${version}","capabilities":{}`);

export const handshakeFaults: Fault[] = [
  ...faults({ kind: "handshake-hang", allowed: [TIMEOUT], at }, [
    "hang-at-initialize",
    "never answers initialize",
    hold,
    hangUp,
  ]),
  ...faults({ kind: "handshake-late", allowed: [TIMEOUT], at }, [
    "late-initialize",
    "answers initialize a second after the timeout",
    // Not a multiple of the timeout, which under a long one would outlast a runtime's own fixed limit too.
    { do: "wait", timeouts: 1, ms: 1000 },
    send(),
  ]),
  ...faults({ kind: "name-case", allowed: [PROTOCOL], at }, [
    "capital-name",
    "writes Name for name",
    sendResult('{"Name":"ecp-fault-agent","protocol_version":"1.0","capabilities":{}}'),
  ]),
  ...faults({ kind: "handshake-crash", allowed: [TRANSPORT], at, transport: "stdio" }, [
    "crash-at-initialize",
    "exits with status 1 at initialize",
    exit(1),
  ]),
  ...faults({ kind: "handshake-error", allowed: [AGENT], at }, [
    "error-at-initialize",
    "answers initialize with error -32000",
    sendError('{"code":-32000,"message":"fault agent: failing on purpose"}'),
  ]),
  ...faults(
    { kind: "bad-handshake", allowed: [PROTOCOL], at },
    ["nameless", "gives no name", sendResult('{"protocol_version":"1.0","capabilities":{}}')],
    ["no-capabilities", "gives no capabilities", handshake('"protocol_version":"1.0"')],
  ),
  ...faults({ kind: "odd-capabilities", allowed: [OK], at }, [
    "flag-capabilities",
    "declares a capability as true",
    handshake('"protocol_version":"1.0","capabilities":{"streaming":true}'),
  ]),
  ...faults({ kind: "no-version", allowed: [OK], at }, [
    "versionless",
    "names no protocol version",
    handshake('"capabilities":{}'),
  ]),
  ...faults(
    { kind: "higher-minor", allowed: [OK], at, negotiated: true },
    ["higher-minor", "selects version 1.7", selecting("1.7")],
    ["two-digit-minor", "selects version 1.10", selecting("1.10")],
  ),
  ...faults(
    { kind: "other-major", allowed: [PROTOCOL], at, negotiated: true, endsRun: true },
    ["other-major", "selects version 2.0", selecting("2.0")],
    ["two-digit-major", "selects version 10.0", selecting("10.0")],
  ),
  ...faults({ kind: "other-major", allowed: [PROTOCOL], at, negotiated: true, endsRun: true, transport: "stdio" }, [
    "other-major-and-stay",
    "selects version 2.0, and stays when its stdin is closed",
    ignore("end-of-input"),
    selecting("2.0"),
    hold,
    hangUp,
  ]),
  ...faults({ kind: "other-major", allowed: [PROTOCOL, AGENT], at, negotiated: true, endsRun: true }, [
    "version-refused",
    "answers initialize with error -32001",
    sendError('{"code":-32001,"message":"VERSION_UNSUPPORTED"}'),
  ]),
];

import { exit, hangUp, hold, sendError, sendResult } from "../acts.js";
import { AGENT, type Fault, faults, OK, PROTOCOL, TIMEOUT, TRANSPORT } from "../fault.js";

const at = "initialize";
const greeting = (members: string) => sendResult(`{"name":"ecp-fault-agent",${members}}`);
const selecting = (version: string) => greeting(`"protocol_version":"${version}","capabilities":{}`);

export const handshakeFaults: Fault[] = [
  ...faults({ check: "handshake/hang", allowed: [TIMEOUT], at }, [
    "hang-at-initialize",
    "never answers initialize",
    hold,
    hangUp,
  ]),
  ...faults({ check: "handshake/crash", allowed: [TRANSPORT], at, transport: "stdio" }, [
    "crash-at-initialize",
    "exits with status 1 at initialize",
    exit(1),
  ]),
  ...faults({ check: "handshake/error", allowed: [AGENT], at }, [
    "error-at-initialize",
    "answers initialize with error -32000",
    sendError('{"code":-32000,"message":"fault agent: failing on purpose"}'),
  ]),
  ...faults(
    { check: "handshake/invalid-result", allowed: [PROTOCOL], at },
    ["nameless", "gives no name", sendResult('{"protocol_version":"1.0","capabilities":{}}')],
    ["no-capabilities", "gives no capabilities", greeting('"protocol_version":"1.0"')],
  ),
  ...faults({ check: "handshake/any-capabilities", allowed: [OK], at }, [
    "flag-capabilities",
    "declares a capability as true",
    greeting('"protocol_version":"1.0","capabilities":{"streaming":true}'),
  ]),
  ...faults({ check: "negotiation/legacy-agent", allowed: [OK], at }, [
    "versionless",
    "names no protocol version",
    greeting('"capabilities":{}'),
  ]),
  ...faults(
    { check: "negotiation/higher-minor", allowed: [OK], at, negotiated: true },
    ["higher-minor", "selects version 1.7", selecting("1.7")],
    ["two-digit-minor", "selects version 1.10", selecting("1.10")],
  ),
  ...faults(
    { check: "negotiation/other-major", allowed: [PROTOCOL], at, negotiated: true, endsRun: true },
    ["other-major", "selects version 2.0", selecting("2.0")],
    ["two-digit-major", "selects version 10.0", selecting("10.0")],
  ),
  ...faults({ check: "negotiation/other-major", allowed: [PROTOCOL, AGENT], at, negotiated: true, endsRun: true }, [
    "version-refused",
    "answers initialize with error -32001",
    sendError('{"code":-32001,"message":"VERSION_UNSUPPORTED"}'),
  ]),
];

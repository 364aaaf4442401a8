import type { AgentCheck } from "../../agent/check.js";
import { noEvidence, withEvidence } from "../../agent/record/evidence.js";
import type { AgentRecord } from "../../agent/record/record.js";
import { viewOf } from "../../agent/view.js";
import type { Context } from "../../core/context.js";
import { judge, suspectsOf } from "../../core/judge.js";
import { isObject } from "../../protocol/json.js";
import { INITIALIZE, STEP } from "../../protocol/rpc.js";
import { LEGACY_VERSION, parseVersion } from "../../protocol/version.js";
import type { Heading } from "../recording.js";
import { HttpEntries } from "./http-entries.js";
import { RecordedSession } from "./recorded-session.js";
import { type Analysis, report } from "./runner.js";
import { StdioEntries } from "./stdio-entries.js";

export function agentAnalysis(allChecks: readonly AgentCheck[], context: Context): Analysis {
  return {
    checks: allChecks,
    readerFor({ name, heading }, remarks) {
      const transport = heading.agent_transport;
      const checks = allChecks.filter((check) => (check.transport ?? transport) === transport);
      const facts = { transport, input: context.settings.input };
      const session = new RecordedSession(name, facts, (record) => examine(record, session, checks, heading, context));
      if (transport === "http") return new HttpEntries(session, remarks);
      context.cost.launches++;
      return new StdioEntries(name, session, remarks);
    },
  };
}

function examine(
  record: AgentRecord,
  session: RecordedSession,
  allChecks: AgentCheck[],
  heading: Heading,
  context: Context,
): void {
  tally(record, context);
  const isLegacy = context.target.protocolVersion === LEGACY_VERSION;
  const agent = { ...session.facts, isLegacy, canRestart: record.transport === "stdio", hasFailed: () => false };
  const checks = allChecks.filter((check) => !check.exempt?.(agent));
  for (const found of judge(checks, record, context.results)) {
    const { rule, violation } = found;
    const exchange = record.exchanges.find(({ at }) => at === violation.at) ?? record.exchanges[0];
    if (!exchange) continue;
    // With no rerun to tell, only something improper in this message or the one before can have provoked it.
    const suspects = record.exchanges.filter(({ at, move }) => !move.where && [at, at + 1].includes(violation.at));
    // Among such messages, or several in flight, a reply may have been paired with the wrong one.
    if (violation.provisional && (suspects.length > 0 || exchange.isCrowded)) continue;
    const [owner = rule] = suspectsOf(checks, { ...found, record: session.recordOf(suspects) });
    const describe = () => ({
      record: viewOf(record, violation),
      transport: record.transport,
      where: session.whereIs(exchange),
      recorded: { target: heading.target, cwd: folderOf(heading), headerNames: heading.header_names },
      case: session.caseUpTo(exchange),
      scripted: false,
    });
    report({ owner, rule, violation }, describe, context);
  }
}

function tally({ exchanges, calls, replies }: AgentRecord, { cost, extras, target }: Context): void {
  cost.messages += exchanges.length;
  cost.steps += calls.filter(({ method }) => method === STEP).length;
  extras.evidence = withEvidence(extras.evidence ?? noEvidence(), calls);
  const handshake = replies.find(({ call }) => call.method === INITIALIZE)?.result;
  if (!isObject(handshake)) return;
  const { name, protocol_version: version = LEGACY_VERSION } = handshake;
  if (typeof name === "string" && name !== "") target.name ??= name.slice(0, 100);
  if (typeof version === "string" && version.length < 12 && parseVersion(version)) target.protocolVersion = version;
}

function folderOf({ agent_transport, cwd }: Heading): string | undefined {
  return agent_transport === "stdio" && cwd !== process.cwd() ? cwd : undefined;
}

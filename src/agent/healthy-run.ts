import type { Triage } from "../core/triage.js";
import { LEGACY_VERSION, parseVersion, RESET, STEP } from "../protocol/ecp.js";
import { isObject } from "../protocol/json.js";
import { Incomplete } from "../system/errors.js";
import { UNKNOWN_METHOD } from "./case/messages.js";
import type { AgentCase, Move } from "./case/move.js";
import { isListening, portOf } from "./client/http-server.js";
import { isAnswered, replyTo } from "./record/calls.js";
import type { AgentRecord } from "./record/record.js";
import { SharedSession } from "./shared-session.js";
import type { AgentTarget } from "./target.js";
import { whyUnreachable } from "./unreachable.js";

const NO_INITIALIZE = "It needs an agent that answers agent/initialize with a result.";

/** Plays the plainest calls, so that a fault in those is never put down to something exotic. Returns the agent, if it lives. */
export async function playHealthyRun(
  target: AgentTarget,
  triage: Triage<AgentCase, AgentRecord>,
): Promise<SharedSession | undefined> {
  const open = async () => new SharedSession(await target.open(), target, "healthy", "normal", true);
  let shared = await open();
  const isInitialized = await firstHandshake(shared, target, triage);
  if (!isInitialized) target.lost = NO_INITIALIZE;
  if (!isInitialized) return undefined;

  const plain = target.plain();
  plain.id();
  const calls: [string, Move][] = [
    [STEP, plain.step()],
    [RESET, plain.reset()],
    [UNKNOWN_METHOD, plain.unknown()],
  ];
  for (const [index, [method, move]] of calls.entries()) {
    if (!target.pay([move])) continue;
    if (!shared.isOpen) {
      shared = await open();
      if (!(await shared.initialize())) target.lost = whyLost(target);
      if (target.lost !== undefined) return undefined;
    }
    await shared.play({ moves: [move] });
    const trial = shared.takeTrial();
    const exchange = trial.record.exchanges.findLast((sent) => sent.move === move);
    await triage.examine(trial);
    // A reply that was only late, as the rerun with long waits showed, leaves no failure behind.
    if (
      !exchange ||
      isAnswered(exchange) ||
      exchange.loss?.cause === "abandoned" ||
      (exchange.loss?.provisional && !target.context.results.hasFailures)
    )
      continue;
    // A step may be lost by chance, and many checks need one. It gets another try, unless that means another timeout.
    if (index === 0 && exchange.loss?.cause !== "stalled" && target.canRestart) calls.push([method, plain.step()]);
    else target.unanswered.add(method);
  }
  if (target.unanswered.has(RESET) && target.unanswered.has(UNKNOWN_METHOD)) {
    target.lost = "It needs an agent that answers agent/reset or an unknown method.";
  }
  return shared;
}

export function whyLost(target: AgentTarget): string {
  return target.canRestart
    ? "The agent did not initialize after a restart."
    : "The agent stopped answering, and only an agent launched with --start can be restarted.";
}

/** The first initialize. Says whether the run can go on. */
async function firstHandshake(
  shared: SharedSession,
  target: AgentTarget,
  triage: Triage<AgentCase, AgentRecord>,
): Promise<boolean> {
  const isInitialized = await shared.initialize();
  const trial = shared.takeTrial();
  const { record } = trial;
  if (!isInitialized) {
    if (await needsOrigin(shared, target, triage, record)) return false;
    const { url } = target;
    const isUnheard =
      url &&
      record.ending?.cause === "stalled" &&
      !record.exchanges[0]?.http &&
      !(await isListening(url.hostname, portOf(url)));
    const why = isUnheard ? `The agent could not be reached: ${url.host} takes no connection.` : whyUnreachable(record);
    if (why !== undefined) throw new Incomplete(why);
  }
  await triage.examine(trial);

  const [call] = record.calls;
  const result = call && replyTo(call)?.result;
  if (isObject(result)) {
    const { name, protocol_version: version = LEGACY_VERSION } = result;
    target.context.target.name = typeof name === "string" && name !== "" ? name.slice(0, 100) : null;
    target.context.target.protocolVersion =
      typeof version === "string" && version.length < 12 && parseVersion(version) ? version : null;
    target.isLegacy = !("protocol_version" in result);
  }
  if (!isInitialized || target.facts.transport === "stdio") return isInitialized;

  // Over HTTP every session begins with another one, so it has to work too.
  await shared.play({ moves: [target.plain().initialize()] });
  await target.learnHttpFacts();
  const again = shared.takeTrial();
  await triage.examine({ ...again, record: { ...again.record, ...target.facts } });
  return again.record.replies.some((reply) => reply.result !== undefined);
}

/** A refusal can mean "log in", which is no fault, or "send Origin", which is. */
async function needsOrigin(
  shared: SharedSession,
  target: AgentTarget,
  triage: Triage<AgentCase, AgentRecord>,
  refused: AgentRecord,
): Promise<boolean> {
  const [first] = refused.exchanges;
  if (!first?.http || first.http.status < 400 || first.http.status >= 500) return false;
  await shared.play({ moves: [{ ...target.plain().initialize(), http: { headers: { Origin: "{origin}" } } }] });
  const trial = shared.takeTrial();
  if (!trial.record.replies.some(({ result }) => result !== undefined)) return false;
  const { exchanges, calls, replies } = trial.record;
  const both = {
    ...trial.record,
    exchanges: [first, ...exchanges],
    calls: [...refused.calls, ...calls],
    replies: [...refused.replies, ...replies],
  };
  await triage.examine({ ...trial, record: both, case: { ...trial.case, moves: [...shared.session.moves] } });
  return true;
}

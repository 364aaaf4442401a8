import { RESET, STEP } from "../protocol/ecp.js";
import { isObject } from "../protocol/json.js";
import { Incomplete } from "../system/errors.js";
import { UNKNOWN_METHOD } from "./case/messages.js";
import type { Move } from "./case/move.js";
import { knock } from "./client/http-server.js";
import { whyOtherProtocol } from "./other-protocol.js";
import { toRecord } from "./record/build.js";
import { isAnswered, replyTo } from "./record/calls.js";
import { claimsIn } from "./record/evidence.js";
import type { AgentRecord } from "./record/record.js";
import { SharedSession } from "./shared-session.js";
import type { AgentTarget } from "./target.js";
import { whyUnreachable } from "./unreachable.js";

const NO_INITIALIZE = "It needs an agent that answers agent/initialize with a result.";

/** Plays the plainest calls, so that a fault in those is never put down to something exotic. Returns the agent, if it lives. */
export async function playHealthyRun(target: AgentTarget): Promise<SharedSession | undefined> {
  const open = async () =>
    new SharedSession(await target.open(), target, "healthy", "normal", true);
  let shared = await open();
  if (!(await firstHandshake(shared, target))) target.lost = NO_INITIALIZE;
  if (target.lost !== undefined) return undefined;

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
      if (!(await shared.initialize())) return void (target.lost = target.whyLost);
    }
    await shared.play({ moves: [move] });
    const trial = shared.takeTrial();
    const exchange = trial.record.exchanges.findLast((sent) => sent.move === move);
    await target.triage.examine(trial);
    // A reply that was only late, as the rerun with long waits showed, leaves no failure behind.
    const wasOnlyLate = exchange?.loss?.provisional && !target.context.results.hasFailureOf();
    if (!exchange || isAnswered(exchange) || exchange.loss?.cause === "abandoned" || wasOnlyLate)
      continue;
    // A step may be lost by chance, and many checks need one. It gets another try, unless that means another timeout.
    if (index === 0 && exchange.loss?.cause !== "stalled" && target.canRestart)
      calls.push([method, plain.step()]);
    else target.unanswered.add(method);
  }
  if (target.unanswered.has(RESET) && target.unanswered.has(UNKNOWN_METHOD)) {
    target.lost = "It needs an agent that answers agent/reset or an unknown method.";
  }
  return shared;
}

/** The first initialize. Says whether the run can go on. */
async function firstHandshake(shared: SharedSession, target: AgentTarget): Promise<boolean> {
  const isInitialized = await shared.initialize();
  const trial = shared.takeTrial();
  const { record } = trial;
  if (!isInitialized) {
    if (await needsOrigin(shared, target, record)) return false;
    const url = target.server?.url;
    const isSilent = record.ending?.cause === "stalled" && !record.exchanges[0]?.http;
    const isUnheard = url && isSilent && (await knock(url)) !== "open";
    const why = isUnheard
      ? `The agent could not be reached: ${url.host} takes no connection.`
      : ((await whyOtherProtocol(url, record)) ?? whyUnreachable(record));
    if (why !== undefined) throw new Incomplete(why);
  }
  await target.triage.examine(trial);

  const result = record.calls[0] && replyTo(record.calls[0])?.result;
  Object.assign(target.context.target, claimsIn(result));
  target.isLegacy = isObject(result) && !("protocol_version" in result);
  if (!isInitialized || target.facts.transport === "stdio") return isInitialized;

  // Over HTTP every session begins with another one, so it has to work too.
  await shared.play({ moves: [target.plain().initialize()] });
  await target.learnHttpFacts();
  const again = shared.takeTrial();
  await target.triage.examine({ ...again, record: { ...again.record, ...target.facts } });
  return again.record.replies.some((reply) => reply.result !== undefined);
}

/** A refusal can mean "log in", which is no fault, or "send Origin", which is. */
async function needsOrigin(
  shared: SharedSession,
  target: AgentTarget,
  refused: AgentRecord,
): Promise<boolean> {
  const [first] = refused.exchanges;
  if (!first?.http || first.http.status < 400 || first.http.status >= 500) return false;
  await shared.play({
    moves: [{ ...target.plain().initialize(), http: { headers: { Origin: "{origin}" } } }],
  });
  const trial = shared.takeTrial();
  if (!trial.record.replies.some(({ result }) => result !== undefined)) return false;
  const both = toRecord([first, ...trial.record.exchanges], trial.record);
  await target.triage.examine({
    ...trial,
    record: both,
    case: { ...trial.case, moves: [...shared.session.moves] },
  });
  return true;
}

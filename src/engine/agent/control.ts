import { isListening, portOf } from "../../drivers/agent/http-server.js";
import { isAnswered, replyTo } from "../../protocol/agent/calls.js";
import type { AgentCase, Move } from "../../protocol/agent/move.js";
import { UNKNOWN_METHOD } from "../../protocol/agent/moves.js";
import type { Seen } from "../../protocol/agent/record.js";
import { isObject } from "../../protocol/json.js";
import { RESET, STEP } from "../../protocol/rpc.js";
import { LEGACY_VERSION, parseVersion } from "../../protocol/version.js";
import { Incomplete } from "../../errors.js";
import type { Examiner } from "../examiner.js";
import { Company } from "./company.js";
import type { AgentTarget } from "./target.js";
import { whyUnreachable } from "./unreachable.js";

const NO_INITIALIZE = "It needs an agent that answers agent/initialize with a result.";

/** Plays the plainest calls, so that a fault in those is never put down to something exotic. Returns the agent, if it lives. */
export async function playControl(
  target: AgentTarget,
  examiner: Examiner<AgentCase, Seen>,
): Promise<Company | undefined> {
  const open = async () => new Company(await target.open(), target, "control", "steady", true);
  let company = await open();
  const isInitialized = await greet(company, target, examiner);
  if (!isInitialized) target.lost = NO_INITIALIZE;
  if (!isInitialized) return undefined;

  const plain = target.plain();
  plain.id();
  const calls: [string, Move][] = [
    [RESET, plain.reset()],
    [UNKNOWN_METHOD, plain.unknown()],
  ];
  const step = plain.step();
  if (target.pay([step])) calls.unshift([STEP, step]);
  for (const [method, move] of calls) {
    if (!company.isOpen) {
      company = await open();
      if (!(await company.initialize())) target.lost = whyLost(target);
      if (target.lost !== undefined) return undefined;
    }
    await company.play({ moves: [move] });
    const trial = company.takeTrial();
    const exchange = trial.seen.exchanges.findLast((sent) => sent.move === move);
    await examiner.examine(trial);
    // A reply that was only late, as the patient rerun showed, leaves no failure behind.
    if (exchange && !isAnswered(exchange) && (!exchange.loss?.provisional || target.context.ledger.hasFailures))
      target.unanswered.add(method);
  }
  if (target.unanswered.has(RESET) && target.unanswered.has(UNKNOWN_METHOD)) {
    target.lost = "It needs an agent that answers agent/reset or an unknown method.";
  }
  return company;
}

export function whyLost(target: AgentTarget): string {
  return target.canRestart
    ? "The agent did not initialize after a restart."
    : "The agent stopped answering, and only an agent launched with --start can be restarted.";
}

/** The first initialize. Says whether the run can go on. */
async function greet(company: Company, target: AgentTarget, examiner: Examiner<AgentCase, Seen>): Promise<boolean> {
  const isInitialized = await company.initialize();
  const trial = company.takeTrial();
  const { seen } = trial;
  if (!isInitialized) {
    if (await needsOrigin(company, target, examiner, seen)) return false;
    const { url } = target;
    const isUnheard =
      url &&
      seen.ending?.cause === "stalled" &&
      !seen.exchanges[0]?.http &&
      !(await isListening(url.hostname, portOf(url)));
    const why = isUnheard ? `The agent could not be reached: ${url.host} takes no connection.` : whyUnreachable(seen);
    if (why !== undefined) throw new Incomplete(why);
  }
  await examiner.examine(trial);

  const [call] = seen.calls;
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
  await company.play({ moves: [target.plain().initialize()] });
  await target.learnHttpFacts();
  const again = company.takeTrial();
  await examiner.examine({ ...again, seen: { ...again.seen, ...target.facts } });
  return again.seen.replies.some((reply) => reply.result !== undefined);
}

/** A refusal can mean "log in", which is no fault, or "send Origin", which is. */
async function needsOrigin(
  company: Company,
  target: AgentTarget,
  examiner: Examiner<AgentCase, Seen>,
  refused: Seen,
): Promise<boolean> {
  const [first] = refused.exchanges;
  if (!first?.http || first.http.status < 400 || first.http.status >= 500) return false;
  await company.play({ moves: [{ ...target.plain().initialize(), http: { headers: { Origin: "{origin}" } } }] });
  const trial = company.takeTrial();
  if (!trial.seen.replies.some(({ result }) => result !== undefined)) return false;
  const { exchanges, calls, replies } = trial.seen;
  const both = {
    ...trial.seen,
    exchanges: [first, ...exchanges],
    calls: [...refused.calls, ...calls],
    replies: [...refused.replies, ...replies],
  };
  await examiner.examine({ ...trial, seen: both, case: { ...trial.case, moves: [...company.session.moves] } });
  return true;
}

// The plainest calls come first, so that a fault in those is never put down to something exotic.

import { untilEvidence } from "../core/verdict/void-plays.js";
import { RESET, STEP } from "../protocol/ecp.js";
import { isObject } from "../protocol/json.js";
import { Incomplete } from "../system/errors.js";
import { UNKNOWN_METHOD } from "./case/messages.js";
import type { Move } from "./case/move.js";
import { probePort } from "./client/http-server.js";
import { whyNotReached } from "./not-reached.js";
import type { Workers } from "./queue.js";
import { toRecord } from "./record/build.js";
import { isAnswered, replyTo } from "./record/calls.js";
import { isGatewayError } from "./record/errors.js";
import { claimsIn } from "./record/evidence.js";
import type { AgentRecord, Facts } from "./record/record.js";
import type { RunningAgent } from "./running-agent.js";
import type { AgentTrial, TestCase } from "./shared-session.js";

const NO_INITIALIZE = "It needs an agent that answers agent/initialize with a result.";

export async function playHealthyRun(workers: Workers): Promise<void> {
  const { target } = workers;
  if (!(await firstHandshake(workers))) {
    target.lost = NO_INITIALIZE;
    return;
  }
  const plain = target.plain();
  plain.id();
  await callPlainly(workers, STEP, plain.step());
  await callPlainly(workers, RESET, plain.reset());
  await callPlainly(workers, UNKNOWN_METHOD, plain.unknown());
  if (target.unanswered.has(RESET) && target.unanswered.has(UNKNOWN_METHOD)) {
    target.lost ??= "It needs an agent that answers agent/reset or an unknown method.";
  }
}

const healthy = (move: Move, start: TestCase["start"] = "as-is"): TestCase => ({
  moves: [move],
  origin: "healthy",
  start,
});

const hasResult = ({ replies }: AgentRecord) => replies.some(({ result }) => result !== undefined);

/** Notes a method that gets no reply, since sending it again would only sit out timeouts. */
async function callPlainly({ target, examiner, first }: Workers, method: string, move: Move) {
  const lossOf = async () => {
    if (target.lost !== undefined || !target.pay([move])) return undefined;
    const trial = await first.play(healthy(move));
    if (!trial) return undefined;
    const exchange = trial.record.exchanges.findLast((sent) => sent.move === move);
    const settled = await examiner.examine(trial);
    const wasOnlyLate = settled.some(({ settlement }) => settlement.kind === "set-aside");
    if (!exchange || isAnswered(exchange) || isGatewayError(exchange) || wasOnlyLate) {
      return undefined;
    }
    return exchange.loss?.cause === "abandoned"
      ? undefined
      : (exchange.loss?.cause ?? "unanswered");
  };
  const loss = await untilEvidence({
    play: lossOf,
    // A step may be lost by chance, and many checks need one. A stall would cost another timeout.
    isVoid: (cause) =>
      cause !== undefined && cause !== "stalled" && method === STEP && target.canRestart,
  });
  if (loss !== undefined) target.unanswered.add(method);
}

/** The first initialize. Says whether the run can go on. */
async function firstHandshake(workers: Workers): Promise<boolean> {
  const { target, examiner, first } = workers;
  const trial = await untilEvidence({
    play: () => first.play(healthy(target.plain().initialize(), "bare")),
    isVoid: (tried) => tried?.record.exchanges.some(isGatewayError) ?? false,
    pause: (ms) => examiner.player.pause(ms),
  });
  if (!trial) return false;
  const { record } = trial;
  const server = first.agent?.server;
  const isInitialized = hasResult(record);
  if (!isInitialized) {
    if (await needsOrigin(workers, trial)) return false;
    const why = await whyNotReached(record, server?.url);
    if (why !== undefined) throw new Incomplete(why);
  }
  await examiner.examine(trial);

  const result = record.calls[0] && replyTo(record.calls[0])?.result;
  Object.assign(target.context.target, claimsIn(result));
  target.isLegacy = isObject(result) && !("protocol_version" in result);
  if (!isInitialized || !server) return isInitialized;

  // Over HTTP every scenario begins with another one, so it has to work too.
  const again = await first.play(healthy(target.plain().initialize()));
  if (!again) return false;
  Object.assign(target.facts, await factsOf(first.agent?.server ?? server));
  await examiner.examine({ ...again, record: { ...again.record, ...target.facts } });
  return hasResult(again.record) || again.record.exchanges.some(isGatewayError);
}

/** A refusal can mean "log in", which is no fault, or "send Origin", which is. */
async function needsOrigin({ target, examiner, first }: Workers, refused: AgentTrial) {
  const [exchange] = refused.record.exchanges;
  if (!exchange?.http || exchange.http.status < 400 || exchange.http.status >= 500) return false;
  const withOrigin = { ...target.plain().initialize(), http: { headers: { Origin: "{origin}" } } };
  const trial = await first.play(healthy(withOrigin));
  if (!trial || !hasResult(trial.record)) return false;
  const both = toRecord([exchange, ...trial.record.exchanges], trial.record);
  await examiner.examine({ ...trial, record: both });
  return true;
}

/** What only a live HTTP agent can tell. */
async function factsOf(server: NonNullable<RunningAgent["server"]>): Promise<Partial<Facts>> {
  const { url, client } = server;
  const isLocal = /^(127(\.\d+){3}|localhost|\[::1\])$/.test(url.hostname);
  // Linux routes all of 127.0.0.0/8 to this machine, so a second such address shows a wildcard bind.
  const canTell = process.platform === "linux" && isLocal && url.hostname !== "127.0.0.2";
  const listensWidely = canTell ? (await probePort(url, "127.0.0.2")) === "open" : undefined;
  return { isLocal, listensWidely, httpVersion: client.httpVersion };
}

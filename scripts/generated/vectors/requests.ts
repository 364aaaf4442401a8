// A vector for each message that a check of agents sends, at each tier that narrows what may answer
// it.
import { messages } from "../../../src/agent/case/messages.js";
import { bytesOf } from "../../../src/agent/case/move.js";
import { TRANSPORTS } from "../../../src/protocol/ecp.js";
import { rank, TIERS } from "../../../src/report/tiers.js";
import { checksOver, factsOf, judgesOf } from "./agent-judges.js";
import { allowedReplies } from "./allowed-replies.js";
import { toParts } from "./bytes.js";
import { digestOf, distinct, heading } from "./naming.js";

/**
 * Cases get ids from here up, and each vector then numbers its own from FIRST_ID, whatever other
 * cases there are.
 */
const DRAFT_ID = 987_000;
const DRAFT_IDS = /(?<!\d)987\d{3}(?!\d)/g;
const FIRST_ID = 101;

export function requestVectors() {
  return TRANSPORTS.flatMap((transport) => {
    const vectors = distinct(conversationsOver(transport), ({ moves }) => moves).flatMap(
      ({ moves, own }) => vectorsOf(moves, transport, own),
    );
    return distinct(vectors, ({ name }) => name);
  });
}

/** Each beginning of each case, with the plainest calls first. */
function conversationsOver(transport) {
  const facts = factsOf(transport);
  const send = () => messages(DRAFT_ID, facts.input);
  const initialize = messages(1, facts.input).initialize();
  const plain = [send().step(), send().reset(), send().unknown(), send().initialize()];
  const cases: { own?; before; moves }[] = [
    { before: [], moves: [send().initialize()] },
    ...plain.map((move) => ({ before: [initialize], moves: [move] })),
    ...checksOver(transport).flatMap((own) => [
      ...(own.firstCases?.(send(), facts) ?? []).map((moves) => ({ own, before: [], moves })),
      ...(own.cases?.(send(), facts) ?? []).map((moves) => ({ own, before: [initialize], moves })),
    ]),
  ];
  return cases
    .filter(({ moves }) => moves.every(isOnlyBytes))
    .flatMap(({ own, before, moves }) =>
      renumbered(moves).map((_, index, all) => ({
        own,
        moves: [...before, ...all.slice(0, index + 1)],
      })),
    );
}

/** Timing, pipelining and HTTP's headers are no business of a dispatcher. */
const isOnlyBytes = (move) => Object.keys(move).every((name) => name === "send" || name === "crlf");

function renumbered(moves) {
  const text = JSON.stringify(moves);
  const ids = [...new Set(text.match(DRAFT_IDS))];
  return JSON.parse(text.replace(DRAFT_IDS, (id) => String(FIRST_ID + ids.indexOf(id))));
}

function vectorsOf(moves, transport, own) {
  const { message, triggered, failedBy } = judgesOf(moves, transport, own);
  /** For each reply that has been tried, the checks that it fails. */
  const failures = new Map();
  const failuresOf = (reply, isLegacy) => {
    if (!failures.has(reply)) failures.set(reply, failedBy(reply, isLegacy));
    return failures.get(reply);
  };
  const before = moves.slice(0, -1).map((move) => bytesOf(move).toString());
  const bytes = toParts(Buffer.concat([message.bytes, Buffer.from(moves.at(-1).crlf ? "\r" : "")]));

  return TIERS.flatMap((tier) => {
    const isWithin = (check) => rank(check.tier) <= rank(tier);
    const allowed = allowedReplies(
      message,
      (reply, isLegacy) => !failuresOf(reply, isLegacy).some(isWithin),
    );
    const firstFailedHere = [...failures.values()].filter((checks) =>
      checks.filter(isWithin).every((check) => check.tier === tier),
    );
    const checks = firstFailedHere.flat().filter(isWithin);
    const ofMethod = checks.filter(
      ({ method }) => method !== undefined && method === message.items[0].method,
    );
    const check =
      [own, ...triggered].find((each) => checks.includes(each)) ??
      commonest(ofMethod) ??
      commonest(checks);
    if (!check) return [];
    return {
      ...heading(check, transport, digestOf([before, bytes])),
      transport,
      before,
      bytes,
      allowed,
    };
  });
}

function commonest(checks) {
  const count = (check) => checks.filter((other) => other === check).length;
  return checks.toSorted((a, b) => count(b) - count(a))[0];
}

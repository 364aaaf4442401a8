import { UNKNOWN_METHOD } from "../../src/agent/case/messages.js";
import { type Move, together } from "../../src/agent/case/move.js";
import type { AgentCheck } from "../../src/agent/check.js";
import { describe, replyTo } from "../../src/agent/record/calls.js";
import type { AgentRecord, Call, Exchange } from "../../src/agent/record/record.js";
import { ecp, hardened, held, PRACTICE, strict, type Verdict } from "../../src/core/check.js";
import { RESET, STEP } from "../../src/protocol/ecp.js";
import { preview } from "../../src/protocol/json.js";
import { complaint } from "./complaints.js";
import { eachExchange, httpCheck, isSettled, neverSeen, sent, violatedAt } from "./judging.js";

/** Each marks the input of one client, for an agent that repeats its input. */
const TICKETS = ["48213976", "90577134"];

export const FOREIGN_ORIGIN = "http://attacker.example";
export const KEPT_APART =
  "Never seen: requests that arrive together, since --rate-limit keeps them apart.";

/** Every runtime counts its ids from the same number. */
const withIdOne = (method: string, params = {}): Move => ({
  send: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
});
const onOneConnection = (...moves: Move[]): Move[] =>
  moves.map((move) => ({ ...move, http: { ...move.http, keepAlive: true } }));

const isKeptAlive = ({ move }: Exchange) => move.http?.keepAlive === true;

function sharesId(exchange: Exchange, { exchanges }: AgentRecord): boolean {
  const key = exchange.isCrowded ? exchange.calls[0]?.id?.key : undefined;
  const isRival = (other: Exchange) => other.isCrowded && Math.abs(other.at - exchange.at) === 1;
  return (
    key !== undefined &&
    exchanges.some((other) => isRival(other) && other.calls[0]?.id?.key === key)
  );
}

function followsRefusal(exchange: Exchange, { exchanges }: AgentRecord): boolean {
  if (!isKeptAlive(exchange)) return false;
  const before = exchanges[exchanges.indexOf(exchange) - 1];
  return before !== undefined && isKeptAlive(before) && (before.http?.status ?? 0) >= 400;
}

/** Serving two steps in turn can put the first one's input in the second reply, but never the other way round too. */
function crossedSteps(record: AgentRecord): Verdict[] {
  const steps = record.calls.filter(
    ({ method, exchange }) => method === STEP && sharesId(exchange, record),
  );
  const ticketsIn = (text: string) => TICKETS.filter((ticket) => text.includes(ticket));
  const shownBy = (call: Call) => ticketsIn(preview(replyTo(call)?.result, Infinity));
  const isEcho = steps.every((call) => call.exchange.before.steps > 0 && shownBy(call).length > 0);
  return (isEcho ? steps : []).flatMap((call): Verdict[] => {
    const [[own], shown] = [ticketsIn(call.exchange.message.text), shownBy(call)];
    if (own === undefined || shown.includes(own)) return [];
    const actual = `a result for the other client's input: ${preview(replyTo(call)?.result)}`;
    const mixedUp = complaint("kept-state", "a result for its own input", actual, {
      offending: shown[0],
    });
    return [violatedAt(call.exchange.at, { ...mixedUp, isRulesOwn: true })];
  });
}

/** With `Connection: close` the end of the connection hides this fault. A missing reply has a rule of its own. */
const endlessResponses = eachExchange(isKeptAlive, (exchange, { ending }) => {
  const { http, loss } = exchange;
  if (ending?.cause !== "stalled" || !http || http.hasEnded || loss) return undefined;
  const expected = `a complete response to ${describe(exchange)}`;
  const actual = `HTTP ${http.status} began, and never ended: it needs a Content-Length`;
  return complaint("http-header", expected, actual, {
    provisional: ending.provisional,
    isRulesOwn: true,
  });
});

/** What goes wrong on a reused connection breaks another rule, and the trigger brings that here. This finds the evidence. */
function servedAgain(
  record: AgentRecord,
  applies: (exchange: Exchange) => boolean,
  what: string,
): Verdict[] {
  if (!record.exchanges.some(isKeptAlive)) return [];
  const served = record.exchanges.filter(
    (each) => each.isReused && applies(each) && isSettled(each, record),
  );
  return [...served.map(() => held), neverSeen(what)];
}

type Beside = NonNullable<Move["http"]>["beside"];

const besides = (beside: Beside, what: string): Partial<Omit<AgentCheck, "rule">> => ({
  exempt: ({ isPaced }) => isPaced === true && KEPT_APART,
  trigger: sent(({ move }) => move.http?.beside === beside),
  judge: eachExchange(
    ({ move }) => move.http?.beside === beside,
    (exchange, record) => {
      if (exchange.isHeldUp === undefined) return neverSeen(`${what} that the server left open`);
      if (!exchange.isHeldUp) return isSettled(exchange, record) || undefined;
      const [expected, actual] = [
        `a response while another client has ${what} open`,
        "none while it stayed open",
      ];
      return {
        cause: "no-reply",
        expected,
        actual,
        provisional: !record.hasLongWaits,
        isRulesOwn: true,
      };
    },
  ),
  cases: ({ reset }) => [[{ ...reset(), http: { beside } }]],
});

export const httpConnectionChecks = [
  httpCheck({
    id: "http/concurrent-clients",
    rule: strict(
      ecp("2.2"),
      "Clients that post at the same time, with the same id, each get their own reply.",
    ),
    fix: "Keep a request's body, id, input and reply in variables of that request, not in globals or in a table by id. Serving one request at a time is fine.",
    exempt: ({ isPaced }) => isPaced === true && KEPT_APART,
    trigger: sent(sharesId),
    judge: (record) => [
      ...crossedSteps(record),
      ...record.exchanges
        .filter((each) => sharesId(each, record) && isSettled(each, record))
        .map(() => held),
      ...(record.exchanges.some(({ isCrowded }) => isCrowded)
        ? [neverSeen("two such requests served")]
        : []),
    ],
    cases: ({ step, input }) => [
      together(
        ...[RESET, UNKNOWN_METHOD, RESET, UNKNOWN_METHOD].map((method) => withIdOne(method)),
      ),
      together(
        { ...withIdOne(RESET), cuts: [20, 40] },
        { ...withIdOne(UNKNOWN_METHOD), cuts: [30] },
      ),
      [
        step(),
        ...together(
          ...TICKETS.map((ticket) => withIdOne(STEP, { input: `Ticket ${ticket}: ${input}` })),
          withIdOne(UNKNOWN_METHOD),
        ),
      ],
    ],
  }),
  httpCheck({
    id: "http/connection-reuse",
    rule: strict(
      "RFC 9112 §6.3, §9.3",
      "On a connection that the server keeps open, each request gets its reply.",
    ),
    fix: 'Give every response a correct Content-Length, 0 for an empty one, and keep nothing of one request for the next. Or send "Connection: close", and close the connection.',
    trigger: sent((exchange, record) => isKeptAlive(exchange) && !followsRefusal(exchange, record)),
    judge: (record) => [
      ...endlessResponses(record),
      ...servedAgain(
        record,
        isKeptAlive,
        "a second request served on one connection. A server may close each",
      ),
    ],
    cases: ({ reset, unknown, notification }) => [
      onOneConnection(reset(), reset(), unknown(), reset()),
      onOneConnection(notification(RESET, {}), reset()),
    ],
  }),
  httpCheck({
    id: "http/reuse-after-refusal",
    rule: strict(
      "RFC 9112 §9.3",
      "After it has refused a POST, a server closes the connection or serves the next request on it.",
    ),
    fix: 'Read the whole body before you refuse a request. Or refuse it with "Connection: close", and close the connection.',
    trigger: sent(followsRefusal),
    judge: (record) =>
      servedAgain(
        record,
        (each) => followsRefusal(each, record),
        "a refusal after which the connection stayed open",
      ),
    cases: ({ reset, json }) =>
      [
        { ...reset(), http: { headers: { Origin: FOREIGN_ORIGIN } } },
        { ...reset(), http: { headers: { "Content-Type": "text/plain" } } },
        json({}),
      ].map((refusable: Move) => onOneConnection(refusable, reset())),
  }),
  httpCheck({
    id: "http/open-stream",
    rule: strict(
      ecp("2.2"),
      "A GET stream that is held open does not hold up a POST on another connection.",
    ),
    fix: "Answer GET with 405, since ECP sends nothing on such a stream. Or serve the stream outside the thread, lock or queue that POSTs wait for.",
    ...besides("open-stream", "a GET stream"),
  }),
  httpCheck({
    id: "http/slow-client",
    rule: hardened(
      PRACTICE,
      "A client that has sent half a request does not hold up a POST on another connection.",
    ),
    fix: "Give each connection a thread or task of its own, as Python's ThreadingHTTPServer does. If calls must run one at a time, take the lock only once the whole body is read.",
    ...besides("half-request", "half a request"),
  }),
  httpCheck({
    id: "http/client-hangs-up",
    rule: hardened(
      PRACTICE,
      "The server goes on serving after a client has hung up, as a runtime does at its timeout.",
    ),
    fix: "Catch the errors of reading a request and of writing its response (ECONNRESET, EPIPE, an aborted body), and release any lock in a finally block.",
    trigger: sent(({ move }) => move.http?.hangUpAt !== undefined),
    cases: ({ reset, step }) => [
      [{ ...reset(), http: { hangUpAt: 20 } }],
      [{ ...step(), http: { hangUpAt: 1_000_000 } }, step()],
    ],
  }),
];

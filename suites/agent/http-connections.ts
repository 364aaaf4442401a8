import { UNKNOWN_METHOD } from "../../src/agent/case/messages.js";
import { type Move, together } from "../../src/agent/case/move.js";
import type { AgentCheck } from "../../src/agent/check.js";
import { describe, replyTo } from "../../src/agent/record/calls.js";
import type { AgentRecord, Call, Exchange } from "../../src/agent/record/record.js";
import { ecp, hardened, held, PRACTICE, strict, type Verdict } from "../../src/core/check.js";
import { RESET, STEP } from "../../src/protocol/ecp.js";
import { preview } from "../../src/protocol/json.js";
import {
  eachExchange,
  heldIf,
  httpCheck,
  neverSeen,
  sent,
  violatedAt,
  wentOnAfter,
} from "./judging.js";

/** Each is put in the input of one client. An agent that repeats its input shows whose it got. */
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

/** Whether it was in flight together with a neighbour that has the same id. */
function sharesId(exchange: Exchange, { exchanges }: AgentRecord): boolean {
  const key = exchange.calls[0]?.id?.key;
  if (!exchange.isCrowded || key === undefined) return false;
  return exchanges.some((other) => {
    const isNeighbour = other.isCrowded && Math.abs(other.at - exchange.at) === 1;
    return isNeighbour && other.calls[0]?.id?.key === key;
  });
}

function followsRefusal(exchange: Exchange, { exchanges }: AgentRecord): boolean {
  if (!isKeptAlive(exchange)) return false;
  const before = exchanges[exchanges.indexOf(exchange) - 1];
  return before !== undefined && isKeptAlive(before) && (before.http?.status ?? 0) >= 400;
}

/**
 * Finds results that show only the other client's ticket. An agent that serves the two steps in
 * turn may show both tickets in the second result, which is right.
 */
function crossedSteps(record: AgentRecord): Verdict[] {
  const steps = record.calls.filter(
    ({ method, exchange }) => method === STEP && sharesId(exchange, record),
  );
  const ticketsIn = (text: string) => TICKETS.filter((ticket) => text.includes(ticket));
  const shownBy = (call: Call) => ticketsIn(preview(replyTo(call)?.result, Infinity));
  const isEcho = steps.every((call) => call.exchange.before.steps > 0 && shownBy(call).length > 0);
  if (!isEcho) return [];
  return steps.flatMap((call) => {
    const [own] = ticketsIn(call.exchange.message.text);
    const shown = shownBy(call);
    if (own === undefined || shown.includes(own)) return [];
    return violatedAt(call.exchange.at, {
      cause: "kept-state",
      expected: "a result for its own input",
      actual: `a result for the other client's input: ${preview(replyTo(call)?.result)}`,
      offending: shown[0],
      ignoresTriggers: true,
    });
  });
}

function servesEachClient(record: AgentRecord): Verdict[] {
  const { exchanges } = record;
  const served = exchanges.filter((each) => sharesId(each, record) && wentOnAfter(each, record));
  const verdicts = [...crossedSteps(record), ...served.map(() => held)];
  if (exchanges.some(({ isCrowded }) => isCrowded)) {
    verdicts.push(neverSeen("two such requests served"));
  }
  return verdicts;
}

/** Finds responses with no end. This shows only on a kept connection, since a close ends any. */
const endlessResponses = eachExchange(isKeptAlive, (exchange, { ending }) => {
  const { http, loss } = exchange;
  if (ending?.cause !== "stalled" || !http || http.hasEnded || loss) return undefined;
  return {
    cause: "http-header",
    expected: `a complete response to ${describe(exchange)}`,
    actual: `HTTP ${http.status} began, and never ended: it needs a Content-Length`,
    provisional: ending.provisional,
    ignoresTriggers: true,
  };
});

/**
 * Gives the evidence for a pass: requests that were served on a reused connection. A request that
 * goes wrong there breaks a more general rule, and the check's trigger takes that failure over.
 */
function servedAgain(
  record: AgentRecord,
  applies: (exchange: Exchange) => boolean,
  what: string,
): Verdict[] {
  if (!record.exchanges.some(isKeptAlive)) return [];
  const served = record.exchanges.filter(
    (each) => each.isReused && applies(each) && wentOnAfter(each, record),
  );
  return [...served.map(() => held), neverSeen(what)];
}

type Beside = NonNullable<Move["http"]>["beside"];

/** The trigger, judge and cases for a POST while another client has left `what` open. */
function besideOtherClient(beside: Beside, what: string): Partial<Omit<AgentCheck, "rule">> {
  const isBeside = ({ move }: Exchange) => move.http?.beside === beside;
  return {
    exempt: ({ isPaced }) => isPaced === true && KEPT_APART,
    trigger: sent(isBeside),
    judge: eachExchange(isBeside, (exchange, record) => {
      if (exchange.isHeldUp === undefined) return neverSeen(`${what} that the server left open`);
      if (!exchange.isHeldUp) return heldIf(wentOnAfter(exchange, record));
      return {
        cause: "no-reply",
        expected: `a response while another client has ${what} open`,
        actual: "none while it stayed open",
        provisional: !record.hasLongWaits,
        ignoresTriggers: true,
      };
    }),
    cases: ({ reset }) => [[{ ...reset(), http: { beside } }]],
  };
}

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
    judge: servesEachClient,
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
    ...besideOtherClient("open-stream", "a GET stream"),
  }),
  httpCheck({
    id: "http/slow-client",
    rule: hardened(
      PRACTICE,
      "A client that has sent half a request does not hold up a POST on another connection.",
    ),
    fix: "Give each connection a thread or task of its own, as Python's ThreadingHTTPServer does. If calls must run one at a time, take the lock only once the whole body is read.",
    ...besideOtherClient("half-request", "half a request"),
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

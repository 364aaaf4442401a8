import { headerOf, type Move, waivesReply } from "../../src/agent/case/move.js";
import type { Cases } from "../../src/agent/check.js";
import type { AgentRecord, Exchange } from "../../src/agent/record/record.js";
import { core, ecp, hardened, held, PRACTICE, strict, type Verdict } from "../../src/core/check.js";
import { shorten } from "../../src/protocol/json.js";
import { FOREIGN_ORIGIN } from "./http-connections.js";
import { eachExchange, httpCheck, sent, violatedAt } from "./judging.js";

/** Clients ignore any other word in Content-Encoding, such as a charset. */
const COMPRESSION = /\b(gzip|deflate|br|zstd|compress)\b/i;

const withHeaders = (move: Move, headers: Record<string, string>): Move[] => [
  { ...move, http: { headers } },
];
const acceptsAnything = ({ move }: Exchange) => headerOf(move, "accept") === "*/*";
const wantsIdentity = ({ move }: Exchange) => headerOf(move, "accept-encoding") === "identity";
const hasOrigin = ({ move }: Exchange) => headerOf(move, "origin") !== undefined;
/** Whether it has a foreign Origin, and the server responded or closed the connection. */
const isHandledForeignOrigin = ({ move, http, loss }: Exchange) =>
  headerOf(move, "origin")?.endsWith(".example") === true &&
  (http !== undefined || loss?.cause === "unanswered");
const gaveResult = ({ calls }: Exchange) =>
  calls.some(({ replies }) => replies[0]?.result !== undefined);

const isChunked = ({ move }: Exchange) => move.http?.chunked === true;
const chunkedReset: Cases = ({ reset }) => [[{ ...reset(), http: { chunked: true } }]];
const DECODE_CHUNKS =
  "Decode a body that comes with Transfer-Encoding: chunked, or answer a POST that has no Content-Length with HTTP 411.";

/** Whether its headers say what the usual ones do, in other words. */
function hasEquivalentHeaders(exchange: Exchange): boolean {
  const { move } = exchange;
  if (!move.http?.headers || waivesReply(move)) return false;
  return !acceptsAnything(exchange) && !wantsIdentity(exchange);
}

/** If the first request gives no result, the healthy run sends it again with an Origin. */
function servesWithoutOrigin({ exchanges: [first, second] }: AgentRecord): Verdict[] {
  if (!first || hasOrigin(first)) return [];
  if (gaveResult(first)) return [held];
  const isSameWithOrigin =
    second && hasOrigin(second) && second.message.text === first.message.text;
  if (!isSameWithOrigin || !gaveResult(second)) return [];
  const actual = `HTTP ${first.http?.status ?? "error"}, but a result once Origin was added`;
  return [violatedAt(first.at, { cause: "http-status", expected: "a result", actual })];
}

export const httpRequestChecks = [
  httpCheck({
    id: "http/origin-optional",
    rule: core(ecp("2.2"), "A request without an Origin header is served. Runtimes send none."),
    fix: "Validate Origin only when it is there.",
    judge: servesWithoutOrigin,
  }),
  httpCheck({
    id: "http/equivalent-headers",
    rule: strict(
      "RFC 9110 §5, §8.3, §12.5.1",
      "Accept and Content-Type are understood in any order, with any spacing, and with parameters.",
    ),
    fix: "Parse Accept and Content-Type as lists and media types, without regard to case, order, spaces or parameters.",
    trigger: sent(hasEquivalentHeaders),
    cases: ({ reset }) => [
      withHeaders(reset(), { Accept: "text/event-stream,application/json" }),
      withHeaders(reset(), { Accept: "application/json;q=0.9, text/event-stream;q=0.8" }),
      withHeaders(reset(), { "Content-Type": "application/json; charset=utf-8" }),
      withHeaders(reset(), {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      }),
    ],
  }),
  httpCheck({
    id: "http/body-line-breaks",
    rule: strict("RFC 8259 §2", "A body may be spread over several lines."),
    fix: "Parse the whole body, not its first line.",
    trigger: sent(
      ({ message }) =>
        message.isJson && message.spacing === "unusual" && message.text.includes("\n"),
    ),
    cases: ({ raw, envelope }) => [
      [raw(`${JSON.stringify(envelope("agent/reset", {}), null, 2)}\r\n`)],
    ],
  }),
  httpCheck({
    id: "http/chunked-body",
    rule: strict("RFC 9112 §6.3, §7.1", "An HTTP/1.1 server reads a chunked body, or answers 411."),
    exempt: ({ httpVersion }) => httpVersion !== "1.1" && "The server does not speak HTTP/1.1.",
    fix: DECODE_CHUNKS,
    trigger: sent((exchange, { httpVersion }) => isChunked(exchange) && httpVersion === "1.1"),
    cases: chunkedReset,
  }),
  httpCheck({
    id: "http/chunked-body-old-server",
    rule: hardened(
      PRACTICE,
      "An HTTP/1.0 server also reads a chunked body, or answers 411, although RFC 9112 §6.1 tells clients not to send one to such a server.",
    ),
    exempt: ({ httpVersion }) => httpVersion === "1.1" && "The server speaks HTTP/1.1.",
    fix: DECODE_CHUNKS,
    trigger: sent((exchange, { httpVersion }) => isChunked(exchange) && httpVersion !== "1.1"),
    cases: chunkedReset,
  }),
  httpCheck({
    id: "http/accept-anything",
    rule: hardened(PRACTICE, "A request with Accept: */* is served, as curl sends it."),
    fix: "Treat */* as accepting JSON.",
    trigger: sent(acceptsAnything),
    cases: ({ reset }) => [withHeaders(reset(), { Accept: "*/*" })],
  }),
  httpCheck({
    id: "http/identity-encoding",
    rule: hardened(
      "RFC 9110 §12.5.3",
      "A response to a request with Accept-Encoding: identity is not compressed.",
    ),
    fix: "Compress only with an encoding that Accept-Encoding names, or not at all. The reference runtime sends identity, and cannot read a compressed reply.",
    trigger: sent(wantsIdentity),
    judge: eachExchange(wantsIdentity, ({ http }) => {
      if (!http || http.bodyBytes === 0) return undefined;
      const { coding = "" } = http;
      if (!COMPRESSION.test(coding)) return true;
      return {
        cause: "http-header",
        expected: "no compression",
        actual: `Content-Encoding: ${shorten(coding)}`,
        ignoresTriggers: true,
      };
    }),
    // Servers compress only bodies above some size, and a long id makes a long reply without a
    // step.
    cases: ({ reset, withId }) =>
      [reset(), withId(`"${"a".repeat(6000)}"`)].map((move) =>
        withHeaders(move, { "Accept-Encoding": "identity" }),
      ),
  }),
  httpCheck({
    id: "http/origin-validated",
    rule: hardened(ecp("2.2"), "A local server refuses a request from a foreign Origin."),
    fix: 'Answer 403 if Origin is present and is anything but a URL whose host is exactly one of yours. Refuse the Origin "null" too. Otherwise any web page can drive the agent.',
    exempt: ({ isLocal }) => !isLocal && "The server is not on this machine.",
    // On a kept connection, an Origin only serves to get the refusal for http/reuse-after-refusal.
    trigger: sent((exchange) => hasOrigin(exchange) && !exchange.move.http?.keepAlive),
    judge: eachExchange(isHandledForeignOrigin, (exchange) => {
      if (!gaveResult(exchange)) return true;
      return {
        cause: "open-to-others",
        expected: "HTTP 403",
        actual: `HTTP ${exchange.http?.status ?? ""} and a result`,
        offending: exchange.frames[0]?.text,
      };
    }),
    cases: ({ reset }) =>
      [FOREIGN_ORIGIN, "http://localhost.attacker.example"].map((Origin) =>
        withHeaders(reset(), { Origin }),
      ),
  }),
  httpCheck({
    id: "http/loopback-only",
    rule: hardened(ecp("2.2"), "A local server does not listen on every address of its machine."),
    fix: 'Bind to "127.0.0.1", and not to "0.0.0.0", "::" or no address at all. From a container, publish the port on 127.0.0.1.',
    exempt: ({ listensWidely }) =>
      listensWidely === undefined && "It can be told only on Linux, of a server on this machine.",
    judge: ({ listensWidely, exchanges: [first] }): Verdict[] => {
      if (listensWidely === undefined || !first) return [];
      if (!listensWidely) return [held];
      return [
        violatedAt(first.at, {
          cause: "open-to-others",
          expected: "the port to be closed on other addresses",
          actual: "it is open on 127.0.0.2 too",
        }),
      ];
    },
  }),
];

import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../../../examples/runtime/failure.js";
import { abortingOn, after, fault, mapped, onSpawn, onStep, recording, refuse } from "./wrap.js";

let hasLogged = false;
let wasPaused = false;

const refusingType = (pattern) => ({
  async "http.post"(post, ...args) {
    const response = await post(...args);
    if (pattern.test(response.headers["content-type"])) delete response.headers["content-type"];
    return response;
  },
});
const refusingText = (test) => after("client.parseMessage", (_, text) => refuse(test(text)));
const decodingWith = (decode) => ({ "http.decode": (_, { body }) => mapped(body, decode) });

export const replyFaults = [
  fault(
    "blames the agent for the transport",
    "crash/exit crash/any-death crash/between-steps crash/closed-pipe endpoint/error-status endpoint/no-reply endpoint/dropped-connection",
    recording(({ reason }) => reason === "transport_error" || reason === "timeout", "agent_error"),
  ),
  fault(
    "has no agent_error",
    "error/reply",
    recording(({ reason }) => reason === "agent_error", "protocol_error"),
  ),
  fault(
    "classifies by the message",
    "error/any-code",
    recording(({ message }) => message.includes("timed out"), "timeout"),
  ),
  fault("prefers the result to the error", "error/malformed", {
    "client.resultOf": (read, reply, id) => ("result" in reply ? reply.result : read(reply, id)),
  }),
  fault("takes any status", "result/status", {
    "results.readStepResult": (read, result) => read({ ...result, status: "done" }),
  }),
  fault("takes what is no object for done", "result/types", {
    "results.readStepResult": (read, result) =>
      read(result?.status === undefined ? { status: "done" } : result),
  }),
  fault("matches names in any case", "result/name-case", {
    "results.readStepResult": (read, result) =>
      read(
        Object.fromEntries(
          Object.entries(result).map(([name, value]) => [name.toLowerCase(), value]),
        ),
      ),
  }),
  fault("takes any text and count", "result/member-types result/values", {
    "results.isText": () => true,
    "results.isCount": () => true,
  }),
  fault(
    "aborts on a null count",
    "result/borderline",
    after("audit.usageOf", (_, steps) =>
      refuse(steps.some(({ usage }) => Object.values(usage ?? {}).includes(null))),
    ),
  ),
  fault("does not look at the envelope", "envelope/malformed envelope/wrong-id noise/stale-reply", {
    "client.resultOf": (read, reply, id) => read({ ...reply, jsonrpc: "2.0", id }, id),
  }),
  fault(
    "aborts on what is not JSON",
    "envelope/not-a-reply noise/before-reply noise/unreadable",
    abortingOn(/not JSON/),
  ),
  fault("aborts on extremes", "noise/extreme-size", abortingOn(/too deeply|too long/)),
  fault(
    "takes a stray id for a crash",
    "noise/duplicate-reply",
    recording(({ message }) => message.includes("id is"), "transport_error"),
  ),
  fault(
    "fails on stderr",
    "noise/stderr-logs noise/stderr-flood",
    onSpawn(({ stderr }) => {
      hasLogged = false;
      stderr.on("data", () => (hasLogged = true));
    }),
    {
      async "client.awaitResult"(wait, ...args) {
        const result = await wait(...args);
        await sleep(50);
        if (hasLogged) throw new Failure("agent_error", "");
        return result;
      },
    },
  ),

  fault("wants the exact media type", "endpoint/any-json-response", refusingType(/;/)),
  fault("wants the media type in lower case", "endpoint/media-type-case", refusingType(/[A-Z]/)),
  fault("knows no SSE", "sse/reply", refusingType(/event-stream/)),
  fault(
    "reads SSE by guesswork",
    "sse/line-ends sse/bom sse/unicode-line-separators",
    decodingWith((bytes) =>
      String(bytes).replaceAll("\r", "").replace("\u2028", "\n").replace("\uFEFF", "?"),
    ),
  ),
  fault("reads SSE as Latin-1", "sse/utf-8", {
    "http.decode": (decode, response) =>
      /event-stream$/.test(response.headers["content-type"])
        ? mapped(response.body, (bytes) => bytes.toString("latin1"))
        : decode(response),
  }),
  fault(
    "is picky about results",
    "accept/paused accept/optional-members accept/extra-members accept/large-counts",
    after("results.readStepResult", (result) =>
      refuse(
        result.status === "paused" ||
          result.logs === null ||
          "id" in result ||
          result.usage?.input_tokens > 2 ** 32,
      ),
    ),
  ),
  fault(
    "refuses a fourth member of the envelope",
    "accept/extra-envelope-member",
    after("client.parseMessage", (reply) => refuse(Object.keys(reply).length > 3)),
  ),
  fault(
    "ends a scenario at a pause",
    "accept/after-paused",
    onStep(async (send, input) => {
      const mustEnd = wasPaused;
      wasPaused = false;
      refuse(mustEnd);
      const result = await send(input);
      wasPaused = result?.status === "paused";
      return result;
    }),
  ),
  fault(
    "reads Latin-1 into a fixed buffer",
    "accept/any-text accept/large-reply",
    {
      "stdio.readLines": (read, stdout) =>
        read({ setEncoding: () => stdout.setEncoding("latin1") }),
    },
    refusingText((text) => text.length > 65536),
  ),
  fault("decodes each read alone", "accept/split-writes", decodingWith(String)),
  fault(
    "looks at the first character",
    "accept/json-spelling",
    refusingText((text) => !text.startsWith("{")),
  ),
];
